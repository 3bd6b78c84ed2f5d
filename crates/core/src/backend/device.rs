//! The properties of a device that the rest of the crate needs.

use burn::tensor::Device;

/// Always true in a build without a GPU back end, which lets the linker drop the reference operations.
pub(super) fn is_cpu(device: &Device) -> bool {
    !cfg!(feature = "gpu") || device.clone().without_autodiff() == Device::flex()
}

/// Whether `device` computes with quantized weights. A GPU gets them dequantized.
pub(crate) fn supports_quantized_weights(device: &Device) -> bool {
    is_cpu(device)
}

/// Seeds a GPU's random number generator. The CPU kernels take their seed as an argument.
pub fn seed_device(device: &Device, seed: u64) {
    if !is_cpu(device) {
        device.seed(seed);
    }
}

/// How to divide inference into batches on a device.
#[derive(Clone, Copy)]
pub(crate) struct BatchPolicy {
    /// The maximum number of tokens in a batch, special tokens included.
    pub max_row_count: usize,
    /// Whether each thread runs its own batch. Otherwise batches run in sequence, and each is read back.
    pub is_parallel: bool,
}

impl BatchPolicy {
    pub(crate) fn for_device(device: &Device) -> Self {
        if is_cpu(device) {
            // Small enough that a layer's activations stay in a core's cache.
            Self { max_row_count: 192, is_parallel: true }
        } else {
            Self { max_row_count: 6144, is_parallel: false }
        }
    }
}
