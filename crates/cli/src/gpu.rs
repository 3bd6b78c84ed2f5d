//! Opens a GPU. This is the only module that depends on the `gpu` feature.

use anyhow::Result;
use sortal::Device;

/// An open wgpu adapter.
pub struct GpuAdapter {
    pub device: Device,
    pub name: String,
    /// Whether the adapter emulates a GPU on the CPU.
    pub is_software: bool,
}

#[cfg(feature = "gpu")]
pub fn open_gpu() -> Result<GpuAdapter> {
    let sortal::Gpu { device, name, is_software } = pollster::block_on(sortal::Gpu::open())?;
    Ok(GpuAdapter { device, name, is_software })
}

#[cfg(not(feature = "gpu"))]
pub fn open_gpu() -> Result<GpuAdapter> {
    anyhow::bail!(
        "--device gpu is unavailable, because this binary was built without the `gpu` feature\n  \
         help: use --device cpu, or rebuild without --no-default-features: `cargo install --locked --path crates/cli`"
    )
}
