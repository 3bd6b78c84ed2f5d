//! The `sortal` command. Data goes to stdout; progress and errors go to stderr.

mod allocator;
mod args;
mod commands;
mod gpu;
mod log;
mod models;
mod output_paths;
mod printer;
mod progress;
mod records;

use std::io;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::args::DeviceArgs;
use crate::commands::{completions, discover, eval, generate, inspect, label, teach, train, type_text};
use crate::log::log_message;

/// Open-set entity typing on your own device.
#[derive(Parser)]
#[command(
    name = "sortal",
    version,
    after_help = "Example:\n  sortal type \"Ada Lovelace was born in London.\""
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    device_args: DeviceArgs,
}

#[derive(Subcommand)]
enum Command {
    Type(type_text::TypeArgs),
    Teach(teach::TeachArgs),
    Discover(discover::DiscoverArgs),
    Train(train::TrainArgs),
    Eval(eval::EvalArgs),
    Generate(generate::GenerateArgs),
    Label(label::LabelArgs),
    Inspect(inspect::InspectArgs),
    Completions(completions::CompletionsArgs),
}

fn dispatch_command(Cli { command, device_args }: Cli) -> anyhow::Result<()> {
    device_args.initialize_thread_pool()?;
    match command {
        Command::Type(args) => type_text::run_command(args, &device_args),
        Command::Teach(args) => teach::run_command(args, &device_args),
        Command::Discover(args) => discover::run_command(args, &device_args),
        Command::Train(args) => train::run_command(args, &device_args),
        Command::Eval(args) => eval::run_command(args, &device_args),
        Command::Generate(args) => generate::run_command(args),
        Command::Label(args) => label::run_command(args, &device_args),
        Command::Inspect(args) => inspect::run_command(args),
        Command::Completions(args) => completions::run_command(args, Cli::command()),
    }
}

fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

fn main() -> ExitCode {
    match dispatch_command(Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        // The reader closed stdout early, as `head` does.
        Err(error) if is_broken_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            log_message(format!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}
