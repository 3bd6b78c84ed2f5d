//! The interface that each back end implements.

use std::ops::Range;

use burn::tensor::Tensor;
#[cfg(feature = "train")]
use sortal_kernels::Gumbel;

use super::layout::PackedLayout;
use super::reference::{self, Activation};

/// The operations of the network. Each defaults to its reference definition, and a back end overrides those
/// that it has a kernel for. The functions of the same names in `dispatch` document them.
pub(super) trait Backend {
    fn linear(
        &self,
        [x, weight, bias]: [Tensor<2>; 3],
        activation: Activation,
        _mixed_precision: bool,
    ) -> Tensor<2> {
        reference::linear(x, weight, bias, activation)
    }

    fn residual_layer_norm(&self, [x, residual, weight, bias]: [Tensor<2>; 4], eps: f32) -> Tensor<2> {
        reference::residual_layer_norm(x, residual, weight, bias, eps)
    }

    fn attention(&self, qkv: Tensor<2>, num_heads: usize, layout: &PackedLayout) -> Tensor<2> {
        reference::attention(qkv, num_heads, layout.attention_mask())
    }

    fn select_rows(&self, x: Tensor<2>, indices: &[u32]) -> Tensor<2> {
        reference::select_rows(x, indices)
    }

    fn mean_pool_spans(&self, x: Tensor<2>, spans: &[Range<usize>]) -> Tensor<2> {
        reference::mean_pool_spans(x, spans)
    }

    fn add(&self, x: Tensor<2>, y: Tensor<2>) -> Tensor<2> {
        x + y
    }

    fn highway(&self, x: Tensor<2>, update_and_gates: Tensor<2>) -> Tensor<2> {
        reference::highway(x, update_and_gates)
    }

    fn compute_box_corners(&self, centers_and_offsets: Tensor<2>) -> Tensor<2> {
        reference::compute_box_corners(centers_and_offsets)
    }

    #[cfg(feature = "train")]
    fn dropout(&self, x: Tensor<2>, probability: f32, _seed: u32) -> Tensor<2> {
        reference::dropout(x, probability)
    }

    #[cfg(feature = "train")]
    fn log_intersections(&self, left: Tensor<2>, right: Tensor<2>, gumbel: Gumbel) -> Tensor<2> {
        reference::log_intersections(left, right, gumbel)
    }

    #[cfg(feature = "train")]
    fn squared_hull_diagonals(&self, left: Tensor<2>, right: Tensor<2>) -> Tensor<2> {
        reference::squared_hull_diagonals(left, right)
    }
}

/// Runs every reference definition. A GPU uses it.
pub(super) struct Reference;

impl Backend for Reference {}
