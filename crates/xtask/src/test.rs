//! The test suites, fastest first.

use std::time::Instant;

use anyhow::Result;
use clap::ValueEnum;
use xshell::{Shell, cmd};

use crate::{lint, npm, tools, web};

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Suite {
    /// rustfmt, Biome, import cycles, ruff, mypy, clippy and rustdoc
    Lint,
    /// The kernels of other CPUs: NEON under qemu, and both kinds of wasm SIMD in Node
    Kernels,
    /// Every crate, the command line and wgpu
    Rust,
    /// Strict tsc, and the packed package in Node, Chromium, Vite and webpack
    Package,
    /// The demo, in Chromium
    Web,
    /// Slow: the package in Next.js, Deno, Bun and workerd
    Runtimes,
    /// Slow: installing from git with npm and cargo, and from packaged crates
    Install,
}

/// Runs `suites`, or the default suites if it is empty.
pub fn run_suites(shell: &Shell, suites: &[Suite], include_slow: bool) -> Result<()> {
    let is_enabled = |suite: &&Suite| include_slow || !matches!(suite, Suite::Runtimes | Suite::Install);
    let default_suites = Vec::from_iter(Suite::value_variants().iter().filter(is_enabled).copied());
    for suite in if suites.is_empty() { &default_suites } else { suites } {
        let start = Instant::now();
        match suite {
            Suite::Lint => lint::run_linters(shell),
            Suite::Kernels => test_kernels(shell),
            Suite::Rust => test_rust(shell),
            Suite::Package => test_package(shell, "tests/package"),
            Suite::Web => test_demo(shell),
            Suite::Runtimes => {
                tools::install_runtimes(shell).and_then(|()| test_package(shell, "tests/runtimes"))
            }
            Suite::Install => run_node_tests(shell, "tests/install"),
        }?;
        eprintln!("{suite:?} passed in {} s", start.elapsed().as_secs());
    }
    Ok(())
}

fn test_kernels(shell: &Shell) -> Result<()> {
    let test_arguments = ["--release", "-p", "sortal-kernels", "--test", "inference"];
    // On an Arm machine the other tests cover NEON.
    if cfg!(all(target_os = "linux", target_arch = "x86_64")) {
        let is_present =
            ["qemu-aarch64", "aarch64-linux-gnu-gcc"].iter().all(|program| which::which(program).is_ok());
        tools::install_system_packages(
            shell,
            is_present,
            &["qemu-user", "gcc-aarch64-linux-gnu", "libc6-dev-arm64-cross"],
        )?;
        tools::build_cargo_command(shell, tools::ARM_TARGET, "test")?
            .args(test_arguments)
            .env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", "aarch64-linux-gnu-gcc")
            .env(
                "CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER",
                "qemu-aarch64 -cpu max -L /usr/aarch64-linux-gnu",
            )
            .run()?;
    }
    Ok(tools::build_cargo_command(shell, npm::WASM_TARGET, "test")?
        .args(test_arguments)
        .args(["--features", "relaxed-simd"])
        .run()?)
}

fn test_rust(shell: &Shell) -> Result<()> {
    // Mesa's software Vulkan driver provides an adapter where there is no GPU.
    let has_adapter = !cfg!(target_os = "linux")
        || shell.read_dir("/usr/share/vulkan/icd.d").is_ok_and(|drivers| !drivers.is_empty());
    tools::install_system_packages(shell, has_adapter, &["mesa-vulkan-drivers", "libvulkan1"])?;
    cmd!(shell, "cargo test --release --locked").run()?;
    // Checks that the generated TypeScript is current. It runs separately, in the dev profile: as a default member,
    // `sortal-wasm` would change the features of shared dependencies and rebuild them.
    Ok(cmd!(shell, "cargo test --locked -p sortal-wasm").run()?)
}

fn test_package(shell: &Shell, test_directory: &str) -> Result<()> {
    tools::install_chromium(shell)?;
    cmd!(shell, "cargo build --release --locked").run()?;
    npm::pack(shell)?;
    let app_directory = shell.create_temp_dir()?;
    npm::install(shell, app_directory.path())?;
    let _environment_guard = shell.push_env("SORTAL_APP", app_directory.path());
    run_node_tests(shell, test_directory)
}

fn test_demo(shell: &Shell) -> Result<()> {
    tools::install_chromium(shell)?;
    cmd!(shell, "cargo build --release --locked").run()?;
    npm::build_package(shell)?;
    web::build_demo(shell)?;
    run_node_tests(shell, "tests/web")
}

/// Runs the test files in `directory` sequentially, because each starts a browser or a compiler.
fn run_node_tests(shell: &Shell, directory: &str) -> Result<()> {
    let mut files = shell.read_dir(directory)?;
    files.retain(|file| file.to_string_lossy().ends_with(".test.js"));
    Ok(cmd!(shell, "node --test --test-reporter=spec --test-concurrency=1 --test-timeout=3600000 {files...}")
        .run()?)
}
