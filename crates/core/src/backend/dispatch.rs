//! The entry point of each operation, which selects a back end from its inputs.

use std::ops::Range;

use burn::tensor::Tensor;
#[cfg(feature = "train")]
use sortal_kernels::Gumbel;
use sortal_kernels::Int8Linear;

use super::cpu::Cpu;
#[cfg(feature = "train")]
use super::cpu_autodiff::{CpuAutodiff, requires_gradient};
use super::cpu_matrix::CpuMatrix;
use super::device::is_cpu;
use super::layout::PackedLayout;
use super::operations::{Backend, Reference};
use super::reference::Activation;

fn select_backend(inputs: &[&Tensor<2>]) -> &'static dyn Backend {
    if !is_cpu(&inputs[0].device()) {
        return &Reference;
    }
    #[cfg(feature = "train")]
    if requires_gradient(inputs) {
        return &CpuAutodiff;
    }
    &Cpu
}

/// `activation(x weightᵀ + bias)`. With `mixed_precision`, CPU training quantizes large operands to 16 bits.
///
/// Shapes: `[rows, input_size]`, `[output_size, input_size]` and `[1, output_size]` to `[rows, output_size]`.
pub fn linear(
    x: Tensor<2>,
    weight: Tensor<2>,
    bias: Tensor<2>,
    activation: Activation,
    mixed_precision: bool,
) -> Tensor<2> {
    select_backend(&[&x, &weight, &bias]).linear([x, weight, bias], activation, mixed_precision)
}

/// A linear layer with quantized weights. `x` is on the CPU, and gets no gradient.
pub(crate) fn linear_int8(x: Tensor<2>, layer: &Int8Linear, activation: Activation) -> Tensor<2> {
    CpuMatrix::new(layer.forward(&CpuMatrix::from(x), activation == Activation::Gelu), layer.output_size())
        .into()
}

/// Layer normalization of `x + residual`. Shapes: `[rows, size]`, with `weight` and `bias` `[1, size]`.
pub fn residual_layer_norm(
    x: Tensor<2>,
    residual: Tensor<2>,
    weight: Tensor<2>,
    bias: Tensor<2>,
    eps: f32,
) -> Tensor<2> {
    select_backend(&[&x, &residual, &weight, &bias]).residual_layer_norm([x, residual, weight, bias], eps)
}

/// Multi-head attention within each segment of `layout`. Shapes: `[rows, 3 * hidden_size]` to `[rows, hidden_size]`.
pub fn attention(qkv: Tensor<2>, num_heads: usize, layout: &PackedLayout) -> Tensor<2> {
    select_backend(&[&qkv]).attention(qkv, num_heads, layout)
}

/// The rows of `x` at `indices`. Shapes: `[rows, size]` to `[indices, size]`.
pub fn select_rows(x: Tensor<2>, indices: &[u32]) -> Tensor<2> {
    select_backend(&[&x]).select_rows(x, indices)
}

/// The mean of each range of rows. There is at least one span, and none is empty.
///
/// Shapes: `[rows, size]` to `[spans, size]`.
pub fn mean_pool_spans(x: Tensor<2>, spans: &[Range<usize>]) -> Tensor<2> {
    select_backend(&[&x]).mean_pool_spans(x, spans)
}

/// The sum of two matrices of the same shape.
pub fn add(x: Tensor<2>, y: Tensor<2>) -> Tensor<2> {
    select_backend(&[&x, &y]).add(x, y)
}

/// A gated interpolation between `x` and an update. Shapes: `[rows, size]` and `[rows, 2 * size]` to `[rows, size]`.
pub fn highway(x: Tensor<2>, update_and_gates: Tensor<2>) -> Tensor<2> {
    select_backend(&[&x, &update_and_gates]).highway(x, update_and_gates)
}

/// Converts rows that hold a center and then offsets to boxes (ETUT, Eq. 2 and 4). The shape is unchanged.
pub fn compute_box_corners(centers_and_offsets: Tensor<2>) -> Tensor<2> {
    select_backend(&[&centers_and_offsets]).compute_box_corners(centers_and_offsets)
}

/// Zeroes each value with `probability`. `seed` determines the mask on the CPU; a GPU uses its own generator.
#[cfg(feature = "train")]
pub fn dropout(x: Tensor<2>, probability: f32, seed: u32) -> Tensor<2> {
    select_backend(&[&x]).dropout(x, probability, seed)
}

/// The log-volume of the intersection of each pair of boxes (ETUT, Eq. 5).
///
/// Shapes: `[left_count, row_size]` and `[right_count, row_size]` to `[left_count, right_count]`.
#[cfg(feature = "train")]
pub fn log_intersections(left: Tensor<2>, right: Tensor<2>, gumbel: Gumbel) -> Tensor<2> {
    select_backend(&[&left, &right]).log_intersections(left, right, gumbel)
}

/// The squared diagonal of the smallest box that encloses each pair of boxes. Shapes: as [`log_intersections`].
#[cfg(feature = "train")]
pub fn squared_hull_diagonals(left: Tensor<2>, right: Tensor<2>) -> Tensor<2> {
    select_backend(&[&left, &right]).squared_hull_diagonals(left, right)
}
