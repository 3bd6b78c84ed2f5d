//! `--device` and `--threads`.

use anyhow::Result;
use clap::{Args, ValueEnum};
use sortal::Device;

use crate::gpu::open_gpu;
use crate::log::log_message;

#[derive(Args)]
#[command(next_help_heading = "Device options")]
pub struct DeviceArgs {
    /// Device for the encoder; auto uses a hardware GPU for training if there is one, and the CPU for inference
    #[arg(long, global = true, value_enum, default_value_t = DeviceKind::Auto)]
    device: DeviceKind,
    /// Number of CPU threads [default: one per core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum DeviceKind {
    Auto,
    Cpu,
    Gpu,
}

impl DeviceArgs {
    pub fn initialize_thread_pool(&self) -> Result<()> {
        Ok(rayon::ThreadPoolBuilder::new().num_threads(self.threads.unwrap_or(0).into()).build_global()?)
    }

    /// `auto` selects the CPU: opening a GPU and compiling its shaders takes longer than typing most inputs.
    pub fn open_inference_device(&self) -> Result<Device> {
        match self.device {
            DeviceKind::Gpu => open_requested_gpu(),
            DeviceKind::Auto | DeviceKind::Cpu => Ok(Device::flex()),
        }
    }

    /// `auto` selects a hardware GPU if there is one, and otherwise the CPU.
    pub fn open_training_device(&self) -> Result<Device> {
        match self.device {
            DeviceKind::Gpu => open_requested_gpu(),
            DeviceKind::Auto if let Some(gpu) = open_gpu().ok().filter(|gpu| !gpu.is_software) => {
                log_message(format!("device: {}", gpu.name));
                Ok(gpu.device)
            }
            DeviceKind::Auto | DeviceKind::Cpu => {
                log_message(format!("device: CPU, threads: {}", rayon::current_num_threads()));
                Ok(Device::flex())
            }
        }
    }
}

/// Opens the GPU for `--device gpu`, even if it is emulated.
fn open_requested_gpu() -> Result<Device> {
    let gpu = open_gpu()?;
    // benches/gpu.py searches stderr for "software adapter".
    let warning =
        if gpu.is_software { ", a software adapter that is far slower than --device cpu" } else { "" };
    log_message(format!("device: {}{warning}", gpu.name));
    Ok(gpu.device)
}
