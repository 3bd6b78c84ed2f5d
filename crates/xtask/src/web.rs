//! Builds and serves the demo.

use anyhow::Result;
use xshell::Shell;

use crate::tools;

/// Builds the demo into target/web/, from the package in dist/.
pub fn build_demo(shell: &Shell) -> Result<()> {
    tools::build_node_tool_command(shell, "tsc")?.args(["--project", "web"]).run()?;
    Ok(tools::build_node_tool_command(shell, "vite")?.args(["build", "web", "--logLevel", "warn"]).run()?)
}

/// Serves target/web/ on localhost.
pub fn serve_demo(shell: &Shell) -> Result<()> {
    Ok(tools::build_node_tool_command(shell, "vite")?.args(["preview", "web"]).run()?)
}
