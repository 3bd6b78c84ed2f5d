//! The formatters and linters, fastest first.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::{import_cycles, npm, tools};

/// Runs every formatter in check mode, and every linter with warnings denied.
pub fn run_linters(shell: &Shell) -> Result<()> {
    tools::install_lint_components(shell)?;
    tools::install_node_modules(shell, ".")?;
    cmd!(shell, "cargo fmt --all --check").run()?;
    tools::build_node_tool_command(shell, "biome")?.args(["ci", "--error-on-warnings"]).run()?;
    // xtask is not a default member, so the Rust suite does not run the tests of these checks.
    cmd!(shell, "cargo test --quiet --locked -p xtask").run()?;
    import_cycles::check_workspace(shell)?;
    lint_python(shell)?;
    lint_rust(shell)
}

/// Runs ruff on every Python file that ruff.toml does not exclude, and mypy on those that are not tests.
fn lint_python(shell: &Shell) -> Result<()> {
    let python =
        tools::install_python_environment(shell, "target/tools/python-lint", ".ci/requirements.txt")?;
    let listing = cmd!(shell, "{python} -m ruff check --quiet --show-files").read()?;
    if listing.is_empty() {
        return Ok(());
    }
    cmd!(shell, "{python} -m ruff check").run()?;
    cmd!(shell, "{python} -m ruff format --check").run()?;

    // Each directory of scripts is its own import root, and several have a `__main__` module.
    let mut files_by_directory = BTreeMap::<_, Vec<_>>::new();
    let root = shell.current_dir().canonicalize()?;
    for line in listing.lines() {
        let file = Path::new(line).strip_prefix(&root)?;
        if !is_python_test(file) {
            files_by_directory.entry(file.parent()).or_default().push(file);
        }
    }
    for files in files_by_directory.into_values() {
        cmd!(shell, "{python} -m mypy {files...}").run()?;
    }
    Ok(())
}

fn is_python_test(relative_path: &Path) -> bool {
    relative_path
        .iter()
        .any(|component| component == "tests" || component.to_string_lossy().starts_with("test_"))
}

fn lint_rust(shell: &Shell) -> Result<()> {
    // The release profile shares its build scripts and proc macros with the tests, and rustdoc reuses the
    // dependency metadata that clippy builds with the same arguments.
    let workspace = ["--release", "--locked", "--workspace", "--features", "sortal-wasm/webgpu"];
    let deny_warnings = ["--", "-D", "warnings"];
    cmd!(shell, "cargo clippy {workspace...} --all-targets {deny_warnings...}").run()?;
    cmd!(shell, "cargo doc {workspace...} --no-deps").env("RUSTDOCFLAGS", "-D warnings").run()?;
    // The quick start builds without the `gpu` feature.
    cmd!(shell, "cargo clippy --release --locked -p sortal-cli --no-default-features {deny_warnings...}")
        .run()?;
    for (target, package) in [
        (tools::ARM_TARGET, "-p sortal-kernels"),
        (npm::WASM_TARGET, "-p sortal-wasm --features relaxed-simd"),
    ] {
        tools::build_cargo_command(shell, target, "clippy")?
            .args(["--release", "--all-targets"])
            .args(package.split(' '))
            .args(deny_warnings)
            .run()?;
    }
    Ok(())
}
