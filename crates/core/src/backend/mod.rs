//! The coarse operations that the network is built from. This is the only module that branches on the device.
//!
//! Each operation has one definition in burn's tensor calls ([`reference`](mod@reference)), which a GPU runs and
//! the tests compare against. On the CPU a kernel replaces it, with its own backward pass in training.

mod cpu;
#[cfg(feature = "train")]
mod cpu_autodiff;
mod cpu_matrix;
mod device;
mod dispatch;
#[cfg(feature = "gpu")]
mod gpu;
mod layout;
mod operations;
#[cfg(feature = "train")]
mod optimizer;
pub mod reference;
mod transfer;

pub use device::seed_device;
pub(crate) use device::{BatchPolicy, supports_quantized_weights};
pub use dispatch::*;
#[cfg(feature = "gpu")]
pub use gpu::Gpu;
pub use layout::PackedLayout;
#[cfg(feature = "train")]
pub use optimizer::{AdamWState, adamw_step, sum_squares};
pub use reference::Activation;
pub(crate) use transfer::copy_to_cpu;
pub use transfer::{create_tensor, download_matrix, to_cpu_tensor, to_matrix, upload_matrix};
