//! Builds the npm package: three wasm files, the bundled TypeScript with its declarations, and the models.

use std::path::Path;

use anyhow::{Result, ensure};
use wasm_bindgen_cli_support::Bindgen;
use xshell::{Shell, cmd};

use crate::tools;

/// The Rust target of the wasm files.
pub const WASM_TARGET: &str = "wasm32-unknown-unknown";
/// The output of [`pack`].
pub const TARBALL: &str = concat!("target/npm/sortal-", env!("CARGO_PKG_VERSION"), ".tgz");

/// Where the TypeScript imports wasm-bindgen's JavaScript glue from.
const GLUE_DIRECTORY: &str = "npm/src/wasm";
const MODEL_NAMES: [&str; 2] = ["base", "small"];

/// Every file or directory that affects a wasm file.
const WASM_SOURCES: [&str; 8] = [
    "Cargo.lock",
    "Cargo.toml",
    ".cargo",
    "crates/kernels",
    "crates/text",
    "crates/core",
    "crates/wasm",
    file!(),
];

struct WasmBuild {
    /// The file stem in dist/.
    name: &'static str,
    /// The features of sortal-wasm.
    features: &'static str,
    /// The file stem of the glue. The CPU builds share theirs.
    glue_name: &'static str,
    max_bytes: usize,
}

const WASM_BUILDS: [WasmBuild; 3] = [
    WasmBuild { name: "plain", features: "", glue_name: "cpu", max_bytes: 4_000_000 },
    WasmBuild { name: "relaxed", features: "relaxed-simd", glue_name: "cpu", max_bytes: 4_000_000 },
    WasmBuild { name: "webgpu", features: "webgpu", glue_name: "webgpu", max_bytes: 12_000_000 },
];

/// Builds the package into dist/.
pub fn build_package(shell: &Shell) -> Result<()> {
    tools::install_node_modules(shell, ".")?;
    shell.remove_path("dist")?;
    shell.remove_path(GLUE_DIRECTORY)?;
    for wasm_build in &WASM_BUILDS {
        let bindgen_directory = compile_wasm(shell, wasm_build)?;
        copy_wasm_and_glue(shell, wasm_build, &bindgen_directory)?;
    }
    shell.copy_file(format!("{GLUE_DIRECTORY}/webgpu.js"), "dist")?;
    let model_sizes = copy_models(shell)?;
    emit_declarations(shell)?;
    bundle_entry_points(shell, &model_sizes)
}

/// Builds the package, and packs it into [`TARBALL`].
pub fn pack(shell: &Shell) -> Result<()> {
    build_package(shell)?;
    shell.create_dir("target/npm")?;
    let args = ["pack", "--silent", "--ignore-scripts", "--pack-destination", "target/npm"];
    Ok(tools::build_npm_command(shell)?.args(args).run()?)
}

/// Copies the examples to `app_directory`, and installs their dependencies and [`TARBALL`] there, as a user would.
pub fn install(shell: &Shell, app_directory: &Path) -> Result<()> {
    for path in cmd!(shell, "git ls-files --cached --others --exclude-standard examples").read()?.lines() {
        shell.write_file(app_directory.join(&path["examples/".len()..]), shell.read_binary_file(path)?)?;
    }
    let tarball = shell.current_dir().join(TARBALL);
    let _directory_guard = shell.push_dir(app_directory);
    let args = ["install", "--silent", "--no-save", "--ignore-scripts", "--prefer-offline"];
    Ok(tools::build_npm_command(shell)?.args(args).arg(tarball).run()?)
}

/// Runs cargo and wasm-bindgen, and returns the directory that holds the wasm file and its glue.
fn compile_wasm(shell: &Shell, &WasmBuild { name, features, .. }: &WasmBuild) -> Result<String> {
    let output_directory = format!("target/wasm-bindgen/{name}");
    // Cargo alone would relink for minutes every time, because each build has different features from the last.
    tools::run_if_changed(shell, &WASM_SOURCES, &format!("{output_directory}/.source-digest"), || {
        tools::build_cargo_command(shell, WASM_TARGET, "build")?
            .args(["--profile", "wasm", "-p", "sortal-wasm", "--features", features])
            .run()?;
        Bindgen::new()
            .input_path(shell.current_dir().join(format!("target/{WASM_TARGET}/wasm/sortal_wasm.wasm")))
            .out_name("glue")
            .web(true)?
            .typescript(true)
            .reset_state_function(name != "webgpu")
            .omit_default_module_path(true)
            .remove_name_section(true)
            .remove_producers_section(true)
            .generate(shell.current_dir().join(&output_directory))
    })?;
    Ok(output_directory)
}

/// Fails if the wasm file exceeds its size limit, or if two builds that share glue generate different code.
fn copy_wasm_and_glue(shell: &Shell, wasm_build: &WasmBuild, bindgen_directory: &str) -> Result<()> {
    let &WasmBuild { name, glue_name, max_bytes, .. } = wasm_build;
    let wasm = shell.read_binary_file(format!("{bindgen_directory}/glue_bg.wasm"))?;
    eprintln!("{name}.wasm: {} bytes", wasm.len());
    ensure!(wasm.len() <= max_bytes, "{name}.wasm has {} bytes, and max_bytes is {max_bytes}", wasm.len());
    shell.write_file(format!("dist/{name}.wasm"), wasm)?;

    let glue = shell.read_file(format!("{bindgen_directory}/glue.js"))?;
    let glue_path = format!("{GLUE_DIRECTORY}/{glue_name}.js");
    ensure!(
        shell.read_file(&glue_path).ok().is_none_or(|existing_glue| existing_glue == glue),
        "the glue of {name}.wasm differs from {glue_path}; give the build its own glue_name"
    );
    shell.write_file(glue_path, glue)?;
    Ok(shell
        .copy_file(format!("{bindgen_directory}/glue.d.ts"), format!("{GLUE_DIRECTORY}/{glue_name}.d.ts"))?)
}

/// Returns a JSON object with the size in bytes of each model.
fn copy_models(shell: &Shell) -> Result<String> {
    let mut size_entries = Vec::new();
    for name in MODEL_NAMES {
        let model_bytes = shell.read_binary_file(format!("models/{name}.sortal"))?;
        size_entries.push(format!("\"{name}\":{}", model_bytes.len()));
        shell.write_file(format!("dist/{name}.sortal"), model_bytes)?;
    }
    Ok(format!("{{{}}}", size_entries.join(",")))
}

/// TypeScript takes a declaration's module format from the nearest package.json, so `require` needs its own copy.
fn emit_declarations(shell: &Shell) -> Result<()> {
    for output_directory in ["dist/types", "dist/types/commonjs"] {
        tools::build_node_tool_command(shell, "tsc")?
            .args(["--project", "npm", "--outDir", output_directory])
            .run()?;
    }
    Ok(shell.write_file("dist/types/commonjs/package.json", r#"{"type": "commonjs"}"#)?)
}

/// Writes one file per entry point, because each level of imports costs a page a network round trip.
fn bundle_entry_points(shell: &Shell, model_sizes: &str) -> Result<()> {
    let run_esbuild = |entry_points: &[&str], extra_args: &[&str]| -> Result<()> {
        let command = tools::build_node_tool_command(shell, "esbuild")?
            .args(entry_points)
            .args([
                "--bundle",
                "--target=es2022",
                "--entry-names=[name]",
                "--outdir=dist",
                "--log-level=warning",
            ])
            .args(["--external:node:*", "--external:sortal/*"]);
        Ok(command.args(extra_args).run()?)
    };
    run_esbuild(
        &["npm/src/entries/web*.ts", "npm/src/entries/node*.ts", "npm/src/runtime/browser/worker.ts"],
        &["--format=esm", &format!("--define:MODEL_SIZES={model_sizes}")],
    )?;
    run_esbuild(
        &["npm/src/entries/workerd*.ts"],
        &[
            "--format=esm",
            "--define:globalThis.crypto=cryptoShim",
            "--inject:./npm/src/runtime/workerd/crypto-shim.ts",
        ],
    )?;
    run_esbuild(
        &["npm/src/entries/node*.ts"],
        &[
            "--format=cjs",
            "--platform=node",
            "--out-extension:.js=.cjs",
            "--define:import.meta.url=moduleUrl",
            r#"--banner:js="use strict"; const moduleUrl = require("node:url").pathToFileURL(__filename).href;"#,
        ],
    )
}
