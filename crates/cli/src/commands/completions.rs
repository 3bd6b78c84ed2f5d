//! `sortal completions`.

use std::io::{self, Write};

use anyhow::Result;
use clap::{Args, Command};
use clap_complete::Shell;

/// Print a shell completion script
#[derive(Args)]
#[command(after_help = "Example:\n  source <(sortal completions bash)")]
pub struct CompletionsArgs {
    /// Shell to generate the script for
    shell: Shell,
}

pub fn run_command(CompletionsArgs { shell }: CompletionsArgs, mut root_command: Command) -> Result<()> {
    // `generate` panics on a write error, such as a closed pipe, so it writes to a buffer.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut root_command, "sortal", &mut script);
    Ok(io::stdout().write_all(&script)?)
}
