//! The settings of one forward pass.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use burn::tensor::Tensor;

/// The settings of one forward pass. The default is inference.
#[derive(Debug, Default)]
pub struct ForwardContext {
    /// The dropout probability.
    pub dropout: f32,
    /// Whether the CPU may quantize the operands of large matrix products to 16 bits.
    pub mixed_precision: bool,
    /// The seed of the next dropout mask. Each mask advances it.
    pub dropout_seed: Cell<u32>,
    /// If present, collects the input of each float linear layer.
    pub recorded_inputs: Option<RefCell<Vec<LayerInput>>>,
}

/// The input of a linear layer in one forward pass.
#[derive(Debug)]
pub struct LayerInput {
    /// The name of the layer's weight parameter.
    pub weight_name: Arc<str>,
    /// `[rows, input_size]`.
    pub input: Tensor<2>,
}

impl ForwardContext {
    /// An inference context that records each float linear layer's input, for quantization and pruning.
    pub fn with_recording() -> Self {
        Self { recorded_inputs: Some(RefCell::default()), ..Self::default() }
    }

    /// The recorded inputs, in the order of the forward pass.
    pub fn into_recorded_inputs(self) -> Vec<LayerInput> {
        self.recorded_inputs.unwrap_or_default().into_inner()
    }

    pub(super) fn record_input(&self, weight_name: &Arc<str>, input: &Tensor<2>) {
        if let Some(inputs) = &self.recorded_inputs {
            inputs.borrow_mut().push(LayerInput { weight_name: weight_name.clone(), input: input.clone() });
        }
    }

    pub(super) fn apply_dropout(&self, x: Tensor<2>) -> Tensor<2> {
        #[cfg(feature = "train")]
        if self.dropout > 0.0 {
            // Any large odd increment keeps the hashed positions of successive masks distinct.
            let seed = self.dropout_seed.replace(self.dropout_seed.get().wrapping_add(0x9e37_79b9));
            return crate::backend::dropout(x, self.dropout, seed);
        }
        x
    }
}
