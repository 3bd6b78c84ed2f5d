//! Opens a GPU through wgpu.

use burn::tensor::Device;
use burn::tensor::wgpu::wgpu::DeviceType;

use crate::error::{Error, ErrorKind, Result};

/// The best adapter that wgpu offers.
#[derive(Clone, Debug)]
pub struct Gpu {
    /// The device to pass to `Typer::new`.
    pub device: Device,
    /// The names of the adapter and its graphics API.
    pub name: String,
    /// Whether the adapter emulates a GPU on the CPU, which is far slower than Sortal's CPU kernels.
    pub is_software: bool,
}

impl Gpu {
    /// Opens the adapter. A process can do that only once, so clone the result to share it.
    pub async fn open() -> Result<Self> {
        let (device, setup) = Device::wgpu_options()
            .init_with_setup_async()
            .await
            .map_err(|error| Error::new(ErrorKind::Device, format!("no GPU could be opened: {error}")))?;
        let adapter = setup.adapter.get_info();
        Ok(Self {
            device,
            name: format!("{} ({:?})", adapter.name, adapter.backend),
            is_software: adapter.device_type == DeviceType::Cpu,
        })
    }
}
