//! Sortal's development tasks. Each finds or installs the tools that it needs.

mod bench;
mod import_cycles;
mod lint;
mod npm;
mod test;
mod tools;
mod web;

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Parser;
use xshell::{Shell, cmd};

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "Sortal's development tasks")]
enum Task {
    /// Runs the linters and every test
    Test {
        /// Runs only these suites
        #[arg(value_enum)]
        suites: Vec<test::Suite>,
        /// Also runs the slow suites
        #[arg(long)]
        all: bool,
    },
    /// Builds the npm package, and writes its tarball to target/npm/
    Npm {
        /// Builds dist/ without packing it
        #[arg(long)]
        no_pack: bool,
    },
    /// Builds the demo into target/web/, and serves it on localhost
    Web {
        /// Builds the demo without serving it
        #[arg(long)]
        no_serve: bool,
    },
    /// Trains the shipped models, which takes about two hours on two cores
    Models {
        /// The directory of public data sets, as described in models/README.md
        #[arg(long = "data", value_name = "DATA", default_value = "../shared/data")]
        data_directory: PathBuf,
    },
    /// Runs a benchmark
    Bench(bench::BenchArgs),
}

fn main() -> Result<()> {
    let (task, shell) = (Task::parse(), Shell::new()?);
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("xtask is in crates/");
    shell.change_dir(root);
    // The scripts expect cargo's output in this directory.
    shell.set_var("CARGO_TARGET_DIR", root.join("target"));
    match task {
        Task::Test { suites, all } => test::run_suites(&shell, &suites, all),
        Task::Npm { no_pack: true } => npm::build_package(&shell),
        Task::Npm { no_pack: false } => npm::pack(&shell),
        Task::Web { no_serve } => {
            npm::build_package(&shell)?;
            web::build_demo(&shell)?;
            if no_serve { Ok(()) } else { web::serve_demo(&shell) }
        }
        Task::Models { data_directory } => {
            cmd!(shell, "cargo build --release --locked").run()?;
            let recipe = cmd!(shell, "python3 models/recipe");
            Ok(recipe.env("SORTAL_DATA", std::path::absolute(data_directory)?).run()?)
        }
        Task::Bench(arguments) => bench::run_benchmark(&shell, &arguments),
    }
}
