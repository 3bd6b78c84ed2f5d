//! Programs that the scripts in benches/ run. They are subcommands of one binary, so that it links once.
//!
//! Unlike the `sortal` command, it uses the system allocator: `timer` measures what a program that links the
//! library gets by default.

mod hidden_states;
mod hierarchy;
mod points;
mod score;
mod timer;

use std::path::PathBuf;

use clap::Parser;

/// Programs that the benchmark scripts run.
#[derive(Parser)]
enum Tool {
    /// Prints each text's last hidden states and its first token's masked-LM logits, from one packed batch
    HiddenStates {
        /// A Hugging Face model ID
        model: String,
        #[arg(allow_hyphen_values = true)]
        texts: Vec<String>,
    },
    /// Prints the containment between the boxes of a model's types, and each type's inferred parent
    Hierarchy { model: PathBuf },
    /// Prints the contextual features of a file's mentions, and the points that `discover` clusters
    Points { model: PathBuf, file: PathBuf },
    /// Prints the open-set metrics of a JSON array of predictions on stdin, so that baselines use the same metrics
    Score,
    /// Reads a JSON array of calls per line, each an array of texts, and prints the seconds that typing takes
    #[command(name = "timer")]
    TimeCalls {
        model: PathBuf,
        #[arg(value_name = "THREADS|gpu")]
        device: String,
    },
}

fn main() -> anyhow::Result<()> {
    match Tool::parse() {
        Tool::HiddenStates { model, texts } => hidden_states::print_hidden_states(&model, &texts),
        Tool::Hierarchy { model } => hierarchy::print_hierarchy(&model),
        Tool::Points { model, file } => points::print_points(&model, file),
        Tool::Score => score::print_scores(),
        Tool::TimeCalls { model, device } => timer::time_calls(&model, &device),
    }
}
