//! Builds Sortal, installs the baseline libraries, and runs a script in benches/.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use xshell::{Shell, cmd};

use crate::{npm, tools};

#[derive(Args)]
pub struct BenchArgs {
    #[arg(value_enum)]
    name: Benchmark,
    /// For models, open-set and boxes: the tables to produce, as named in docs/results/ [default: all]
    parts: Vec<String>,
    /// For open-set: the LLM server for stage two. Without it, the stage two rows are omitted
    #[arg(long, value_name = "URL")]
    llm: Option<String>,
    /// The directory of public data sets, as described in docs/results/README.md
    #[arg(long = "data", value_name = "DATA", default_value = "../shared/data")]
    data_directory: PathBuf,
    /// Skips the 1 MB document, which takes most of the time
    #[arg(long)]
    quick: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Benchmark {
    /// Training on the CPU, compared with PyTorch
    Train,
    /// Typing in Node and Chromium, compared with onnxruntime-web and transformers.js
    Wasm,
    /// Typing from Rust, compared with ONNX Runtime
    Native,
    /// Time from import to first result, compared with onnxruntime-web
    Load,
    /// Wasm memory use, and run time by text length
    Memory,
    /// Typing and training on a real GPU, compared with PyTorch
    Gpu,
    /// Agreement of wgpu's and WebGPU's entities with the CPU's
    Agreement,
    /// Hidden states and masked-LM scores, compared with Python's transformers
    Parity,
    /// The Worker example's startup time, memory and CPU time, compared with onnxruntime-web
    Edge,
    /// A page's main-thread stalls, and the speedup from workers, on a long document
    Page,
    /// The shipped models' scores, and teaching, training and discovery from them
    Models,
    /// The open-set paper's results, variants and ablations, and Sortal's additions
    OpenSet,
    /// The box paper's results and ablations, and how the boxes nest
    Boxes,
    /// The overhead of label prediction in Node and Chromium
    Labels,
}

/// Prepares and runs the benchmark `name`.
pub fn run_benchmark(
    shell: &Shell,
    &BenchArgs { name, ref parts, ref llm, ref data_directory, quick }: &BenchArgs,
) -> Result<()> {
    let data_directory = std::path::absolute(data_directory)?;
    let required_dataset = match name {
        Benchmark::OpenSet => "bbn-open",
        Benchmark::Boxes | Benchmark::Labels => "ufet",
        _ => "few-nerd",
    };
    ensure!(
        data_directory.join(required_dataset).is_dir(),
        "{} has no {required_dataset} directory; set the data directory with --data",
        data_directory.display()
    );
    shell.set_var("SORTAL_DATA", data_directory);
    cmd!(shell, "cargo build --release --locked -p sortal -p sortal-cli -p sortal-bench-tools").run()?;
    let script = name.to_possible_value().expect("no variant is skipped").get_name().replace('-', "_");
    shell.set_var("PYTHONPATH", "benches");
    if matches!(name, Benchmark::OpenSet | Benchmark::Boxes) {
        let llm = llm.iter().flat_map(|url| ["--llm", url]);
        return Ok(cmd!(shell, "python3 benches/{script} {parts...} {llm...}").run()?);
    } else if matches!(name, Benchmark::Labels) {
        cmd!(shell, "python3 benches/boxes added").run()?;
    }
    let python = tools::install_benchmark_python(shell)?;
    if matches!(name, Benchmark::Models) {
        return Ok(cmd!(shell, "{python} benches/models {parts...}").run()?);
    }
    let quick = quick.then_some("--quick");
    cmd!(shell, "{python} benches/workloads.py {quick...}").run()?;

    if matches!(name, Benchmark::Train | Benchmark::Native | Benchmark::Gpu | Benchmark::Parity) {
        return Ok(cmd!(shell, "{python} benches/{script}.py").run()?);
    }
    tools::install_chromium(shell)?;
    npm::pack(shell)?;
    if matches!(name, Benchmark::Wasm | Benchmark::Load | Benchmark::Edge) {
        tools::install_node_modules(shell, "benches")?;
        cmd!(shell, "{python} benches/peer_models.py").run()?;
    }
    let app_directory = shell.create_temp_dir()?;
    if matches!(name, Benchmark::Edge) {
        npm::install(shell, app_directory.path())?;
        shell.set_var("SORTAL_APP", app_directory.path());
    }
    Ok(cmd!(shell, "node benches/{script}.js").run()?)
}
