//! Checks that the modules of each crate do not import each other in a cycle, which rustc allows.

mod graph;
mod parser;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use parser::{ModulePath, Modules};
use xshell::Shell;

/// Fails with a list of the import cycles in the crates under crates/.
pub fn check_workspace(shell: &Shell) -> Result<()> {
    let mut cycles = Vec::new();
    for crate_directory in shell.read_dir("crates")?.into_iter().filter(|path| path.is_dir()) {
        let mut modules = Modules::new();
        parse_directory(shell, &crate_directory.join("src"), &ModulePath::new(), &mut modules)?;
        let describe_cycle = |cycle| format!("{}: {cycle}", crate_directory.display());
        cycles.extend(graph::find_cycles(&modules).into_iter().map(describe_cycle));
    }
    ensure!(cycles.is_empty(), "modules import each other:\n{}", cycles.join("\n"));
    Ok(())
}

fn parse_directory(shell: &Shell, directory: &Path, parent: &[String], modules: &mut Modules) -> Result<()> {
    for path in shell.read_dir(directory)? {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let module_path = match name.as_str() {
            "tests" => continue,
            "lib" | "main" | "mod" => parent.to_vec(),
            _ => [parent, &[name]].concat(),
        };
        if path.is_dir() {
            parse_directory(shell, &path, &module_path, modules)?;
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            parser::parse_module(&shell.read_file(&path)?, &module_path, modules)
                .with_context(|| format!("cannot tokenize {}", path.display()))?;
        }
    }
    Ok(())
}
