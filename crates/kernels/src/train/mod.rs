//! Kernels for training: large matrix products, backward passes and the optimizer.
//!
//! Their results do not depend on the thread count, but may differ between CPUs.

mod activation;
mod attention;
mod box_volume;
mod dropout;
mod layer_norm;
mod linear;

pub use activation::gelu_backward;
pub use attention::attention_backward;
pub use box_volume::sum_pair_terms_backward;
pub use dropout::dropout;
pub use layer_norm::{LayerNormGradients, residual_layer_norm_backward};
pub use linear::{Precision, compute_input_gradient, compute_weight_gradient, linear, sum_columns};

pub use crate::adamw::{AdamW, sum_squares};
