//! Finds or installs compilers, packages and programs. Project-local tools are installed in target/tools/.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use xshell::{Cmd, Shell, cmd};

/// The target on which the NEON kernels are checked.
pub const ARM_TARGET: &str = "aarch64-unknown-linux-gnu";

/// Builds `cargo COMMAND --target TARGET`. If rustup cannot add `target`, it falls back to conda-forge's
/// compiler, which may be older.
pub fn build_cargo_command<'a>(shell: &'a Shell, target: &str, command: &str) -> Result<Cmd<'a>> {
    let has_target =
        Path::new(&cmd!(shell, "rustc --print target-libdir --target {target}").read()?).exists();
    let prefix = shell.current_dir().join("target/tools").join(target);
    if has_target || !prefix.exists() && cmd!(shell, "rustup target add {target}").run().is_ok() {
        return Ok(cmd!(shell, "cargo {command} --locked --target {target}"));
    }
    if !prefix.exists() {
        // Old builds of the standard library do not constrain the compiler's version, and would mismatch it.
        cmd!(shell, "micromamba create -y -q -p {prefix} -c conda-forge rust rust-std-{target}>=1.94")
            .run()
            .with_context(|| format!("neither rustup nor micromamba could install Rust's {target} target"))?;
    }
    let bin_directory = prefix.join("bin");
    let path = std::env::join_paths(
        [bin_directory.clone()].into_iter().chain(std::env::split_paths(&shell.var("PATH")?)),
    )?;
    Ok(cmd!(shell, "{bin_directory}/cargo {command} --locked --target {target} --ignore-rust-version")
        .env("PATH", path))
}

/// Installs rustfmt and clippy if either is missing.
pub fn install_lint_components(shell: &Shell) -> Result<()> {
    let is_installed = |tool: &str| cmd!(shell, "cargo {tool} --version").quiet().read().is_ok();
    if !(is_installed("fmt") && is_installed("clippy")) {
        cmd!(shell, "rustup component add rustfmt clippy").run()?;
    }
    Ok(())
}

/// Installs Debian's `packages` unless `is_present`.
pub fn install_system_packages(shell: &Shell, is_present: bool, packages: &[&str]) -> Result<()> {
    if is_present {
        return Ok(());
    }
    if which::which("apt-get").is_err() {
        bail!("install your system's equivalent of Debian's {}", packages.join(", "));
    }
    let privilege_command = if cmd!(shell, "id -u").read()? == "0" { "env" } else { "sudo" };
    cmd!(shell, "{privilege_command} apt-get update -qq").run()?;
    cmd!(shell, "{privilege_command} DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends {packages...}")
        .ignore_stdout()
        .run()?;
    Ok(())
}

/// Sets `CHROMIUM` to the browser's path, unless it is already set.
pub fn install_chromium(shell: &Shell) -> Result<()> {
    if shell.var_os("CHROMIUM").is_none() {
        let find_browser = || {
            ["chromium", "chromium-browser", "google-chrome"].iter().find_map(|name| which::which(name).ok())
        };
        install_system_packages(shell, find_browser().is_some(), &["chromium"])
            .context("or set CHROMIUM to the browser's path")?;
        shell.set_var("CHROMIUM", find_browser().context("Chromium is not on the PATH")?);
    }
    Ok(())
}

/// Installs Deno and Bun, and sets `SORTAL_RUNTIMES` to their directory.
pub fn install_runtimes(shell: &Shell) -> Result<()> {
    let prefix = shell.current_dir().join("target/tools/runtimes");
    if !prefix.exists() {
        cmd!(shell, "micromamba create -y -q -p {prefix} -c conda-forge deno bun")
            .run()
            .context("micromamba could not install Deno and Bun")?;
    }
    shell.set_var("SORTAL_RUNTIMES", prefix.join("bin"));
    Ok(())
}

/// Builds an `npm` command. On Windows npm is a script, which only a PATH search finds.
pub fn build_npm_command(shell: &Shell) -> Result<Cmd<'_>> {
    Ok(shell.cmd(which::which("npm").context("install Node.js 26 or later")?))
}

/// Builds a command that runs `name` from node_modules, without downloading it.
pub fn build_node_tool_command<'a>(shell: &'a Shell, name: &str) -> Result<Cmd<'a>> {
    Ok(build_npm_command(shell)?.args(["exec", "--no", "--", name]))
}

/// Installs the packages of the lock file in `directory`.
pub fn install_node_modules(shell: &Shell, directory: &str) -> Result<()> {
    let _directory_guard = shell.push_dir(directory);
    run_if_changed(shell, &["package-lock.json"], "node_modules/.installed", || {
        Ok(build_npm_command(shell)?.args(["ci", "--ignore-scripts"]).run()?)
    })
}

/// Installs the benchmarks' Python dependencies, and returns the path of the interpreter.
pub fn install_benchmark_python(shell: &Shell) -> Result<PathBuf> {
    install_python_environment(shell, "target/tools/python", "benches/requirements.txt")
}

/// Creates a virtual environment in `directory` from `requirements`, and returns the path of its interpreter.
pub fn install_python_environment(shell: &Shell, directory: &str, requirements: &str) -> Result<PathBuf> {
    let python = shell.current_dir().join(directory).join("bin/python");
    run_if_changed(shell, &[requirements], &format!("{directory}/.installed"), || {
        cmd!(shell, "python3 -m venv {directory}").run()?;
        Ok(cmd!(shell, "{python} -m pip install --quiet -r {requirements}").run()?)
    })?;
    Ok(python)
}

/// Runs `build` unless the file at `stamp_path` holds the current hash of `sources`, which are files or
/// directories.
pub fn run_if_changed(
    shell: &Shell,
    sources: &[&str],
    stamp_path: &str,
    build: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let mut hasher = DefaultHasher::new();
    let mut pending_paths = Vec::from_iter(sources.iter().map(|source| shell.current_dir().join(source)));
    while let Some(path) = pending_paths.pop() {
        match path.is_dir() {
            true => pending_paths.extend(shell.read_dir(path)?),
            false => shell.read_binary_file(path)?.hash(&mut hasher),
        }
    }
    let digest = hasher.finish().to_string();
    if shell.read_file(stamp_path).ok().as_ref() != Some(&digest) {
        build()?;
        shell.write_file(stamp_path, digest)?;
    }
    Ok(())
}
