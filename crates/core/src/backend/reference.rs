//! The definition of each operation in burn's tensor calls.
//!
//! A box is a row that holds its minimum corner and then its maximum corner.

use std::ops::Range;

use burn::tensor::activation::{gelu, log_sigmoid, sigmoid, softmax};
use burn::tensor::{Distribution, Int, Tensor, TensorData};
use sortal_kernels::Gumbel;

use super::transfer::create_tensor;

/// The sharpness of the softplus that keeps a box's offsets positive, as in Box4Types.
pub(super) const OFFSET_SHARPNESS: f32 = 10.0;

/// The function applied to a linear layer's output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activation {
    /// The identity.
    None,
    /// The Gaussian error linear unit.
    Gelu,
}

/// `activation(x weightᵀ + bias)`.
pub fn linear(x: Tensor<2>, weight: Tensor<2>, bias: Tensor<2>, activation: Activation) -> Tensor<2> {
    let output = x.matmul(weight.transpose()) + bias;
    match activation {
        Activation::None => output,
        Activation::Gelu => gelu(output),
    }
}

/// Layer normalization of `x + residual`.
pub fn residual_layer_norm(
    x: Tensor<2>,
    residual: Tensor<2>,
    weight: Tensor<2>,
    bias: Tensor<2>,
    eps: f32,
) -> Tensor<2> {
    let sum = x + residual;
    let centered_rows = sum.clone() - sum.mean_dim(1);
    let standard_deviation = (centered_rows.clone().square().mean_dim(1) + eps).sqrt();
    centered_rows / standard_deviation * weight + bias
}

/// Multi-head attention. `mask` is `[pack_count, 1, packed_length, packed_length]`.
pub fn attention(qkv: Tensor<2>, num_heads: usize, mask: Tensor<4>) -> Tensor<2> {
    let ([pack_count, _, packed_length, _], hidden_size) = (mask.dims(), qkv.dims()[1] / 3);
    let head_size = hidden_size / num_heads;
    let qkv = qkv.reshape([pack_count, packed_length, 3 * num_heads, head_size]).swap_dims(1, 2);
    let [queries, keys, values] = [0, 1, 2].map(|part| qkv.clone().narrow(1, part * num_heads, num_heads));
    let scores = queries.matmul(keys.transpose()) / (head_size as f32).sqrt();
    softmax(scores + mask, 3)
        .matmul(values)
        .swap_dims(1, 2)
        .reshape([pack_count * packed_length, hidden_size])
}

/// The rows of `x` at `indices`.
pub fn select_rows(x: Tensor<2>, indices: &[u32]) -> Tensor<2> {
    let indices = TensorData::new(indices.iter().map(|&index| index as i32).collect(), [indices.len()]);
    let indices = Tensor::<1, Int>::from_data(indices, &x.device());
    x.select(0, indices)
}

/// The mean of each range of rows.
pub fn mean_pool_spans(x: Tensor<2>, spans: &[Range<usize>]) -> Tensor<2> {
    let (row_count, device) = (x.dims()[0], x.device());
    let build_column = |get_value: fn(&Range<usize>) -> f32| {
        create_tensor(spans.iter().map(get_value).collect(), 1, &device)
    };
    // The mask is built on the device, because it has an entry for each span and row.
    let midpoints = build_column(|span| (span.start + span.end - 1) as f32 / 2.0);
    let row_indices = create_tensor((0..row_count).map(|row| row as f32).collect(), row_count, &device);
    let distances = (row_indices - midpoints).abs();
    let mask = (build_column(|span| (span.len() + 1) as f32 / 2.0) - distances).clamp(0.0, 1.0);
    mask.matmul(x) * build_column(|span| 1.0 / span.len() as f32)
}

/// Zeroes each value with `probability`, and scales the others to keep the mean.
pub fn dropout(x: Tensor<2>, probability: f32) -> Tensor<2> {
    let mask = x.random_like(Distribution::Bernoulli(f64::from(1.0 - probability)));
    x * mask / (1.0 - probability)
}

/// The first and the second half of each row.
pub fn split_halves(x: Tensor<2>) -> [Tensor<2>; 2] {
    let half_size = x.dims()[1] / 2;
    [0, half_size].map(|start| x.clone().narrow(1, start, half_size))
}

/// `ln(1 + exp(x))`, through `log_sigmoid`, which does not overflow.
pub fn softplus<const D: usize>(x: Tensor<D>) -> Tensor<D> {
    -log_sigmoid(-x)
}

/// Interpolates between `x` and an update. Each row of `update_and_gates` holds the update and then its gates.
pub fn highway(x: Tensor<2>, update_and_gates: Tensor<2>) -> Tensor<2> {
    let [update, gates] = split_halves(update_and_gates);
    x.clone() + sigmoid(gates) * (gelu(update) - x)
}

/// Converts rows that hold a center and then offsets to boxes.
pub fn compute_box_corners(centers_and_offsets: Tensor<2>) -> Tensor<2> {
    let [centers, offsets] = split_halves(centers_and_offsets);
    let radii = softplus(offsets * OFFSET_SHARPNESS) / OFFSET_SHARPNESS;
    sigmoid(Tensor::cat(vec![centers.clone() - radii.clone(), centers + radii], 1))
}

/// The log-volumes of boxes whose side lengths are in the last dimension of `lengths`.
pub fn compute_log_volumes<const D: usize>(lengths: Tensor<D>, gumbel: Gumbel) -> Tensor<D> {
    softplus((lengths - gumbel.compute_shrinkage()) * gumbel.sharpness).clamp_min(1e-17).log().sum_dim(D - 1)
}

/// The minimum and maximum corners of each side, as `[left_count, 1, dimensions]` and `[1, right_count, dimensions]`.
fn broadcast_corners(left: Tensor<2>, right: Tensor<2>) -> [[Tensor<3>; 2]; 2] {
    [(left, 1), (right, 0)]
        .map(|(boxes, axis)| split_halves(boxes).map(|corners| corners.unsqueeze_dim(axis)))
}

/// The log-volume of the intersection of each box of `left` with each box of `right`.
pub fn log_intersections(left: Tensor<2>, right: Tensor<2>, gumbel: Gumbel) -> Tensor<2> {
    let [[left_min, left_max], [right_min, right_max]] = broadcast_corners(left, right);
    let smooth_relu = |difference: Tensor<3>| softplus(difference / gumbel.temperature) * gumbel.temperature;
    let min = left_min.clone() + smooth_relu(right_min - left_min);
    let max = left_max.clone() - smooth_relu(left_max - right_max);
    compute_log_volumes(max - min, gumbel).squeeze_dim(2)
}

/// The squared diagonal of the smallest box that encloses each pair of boxes.
pub fn squared_hull_diagonals(left: Tensor<2>, right: Tensor<2>) -> Tensor<2> {
    let [[left_min, left_max], [right_min, right_max]] = broadcast_corners(left, right);
    let min = left_min.clone() - (left_min - right_min).clamp_min(0.0);
    let max = left_max.clone() + (right_max - left_max).clamp_min(0.0);
    (max - min).square().sum_dim(2).squeeze_dim(2)
}
