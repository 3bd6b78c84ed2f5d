//! Typing times for `cargo xtask bench native` and `gpu`.

use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use sortal::{Device, Input, Model, Options, Typer};

pub fn time_calls(model_path: &Path, device_name: &str) -> Result<()> {
    let device = open_device(device_name)?;
    let typer = Typer::new(&Model::from_bytes(&std::fs::read(model_path)?)?, &device)?;
    for line in std::io::stdin().lines() {
        let calls: Vec<Vec<String>> = serde_json::from_str(&line?)?;
        let start = Instant::now();
        for texts in &calls {
            let inputs: Vec<Input> = texts.iter().map(|text| text.as_str().into()).collect();
            std::hint::black_box(typer.type_batch(&inputs, &Options::default())?);
        }
        println!("{}", start.elapsed().as_secs_f64());
    }
    Ok(())
}

/// `name` is `gpu`, or a number of CPU threads.
fn open_device(name: &str) -> Result<Device> {
    match name {
        #[cfg(feature = "gpu")]
        "gpu" => Ok(pollster::block_on(sortal::Gpu::open())?.device),
        #[cfg(not(feature = "gpu"))]
        "gpu" => anyhow::bail!("this binary was built without the `gpu` feature"),
        thread_count => {
            rayon::ThreadPoolBuilder::new().num_threads(thread_count.parse()?).build_global()?;
            Ok(Device::flex())
        }
    }
}
