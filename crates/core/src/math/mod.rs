//! Arithmetic on plain slices: matrices, scores and clustering. Nothing here depends on a device.

mod k_means;
mod matrix;
mod scores;

pub use k_means::{CentroidIndex, compute_group_means, k_means};
pub use matrix::{Matrix, dot};
pub use scores::{log_softmax, log_sum_exp, max_value, top_k};
