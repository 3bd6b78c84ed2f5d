//! The CPU kernels, for inputs that need no gradient.

use std::ops::Range;

use burn::tensor::Tensor;
#[cfg(feature = "train")]
use sortal_kernels::{Gumbel, HullDiagonal, PairTerm};
use sortal_kernels::{add_scaled, sigmoid, softplus};

use super::cpu_matrix::CpuMatrix;
use super::layout::PackedLayout;
use super::operations::Backend;
use super::reference::{Activation, OFFSET_SHARPNESS};

pub(super) struct Cpu;

impl Backend for Cpu {
    fn linear(&self, inputs: [Tensor<2>; 3], activation: Activation, _mixed_precision: bool) -> Tensor<2> {
        let [x, weight, bias] = inputs.map(CpuMatrix::from);
        let output = sortal_kernels::linear_f32(&x, &weight, &bias);
        let output = match activation {
            Activation::None => output,
            Activation::Gelu => sortal_kernels::gelu(&output),
        };
        CpuMatrix::new(output, bias.len()).into()
    }

    fn residual_layer_norm(&self, inputs: [Tensor<2>; 4], eps: f32) -> Tensor<2> {
        let [x, residual, weight, bias] = inputs.map(CpuMatrix::from);
        CpuMatrix::new(sortal_kernels::residual_layer_norm(&x, &residual, &weight, &bias, eps), weight.len())
            .into()
    }

    fn attention(&self, qkv: Tensor<2>, num_heads: usize, layout: &PackedLayout) -> Tensor<2> {
        let qkv = CpuMatrix::from(qkv);
        let hidden_size = qkv.column_count() / 3;
        CpuMatrix::new(sortal_kernels::attention(&qkv, hidden_size, num_heads, &layout.segments), hidden_size)
            .into()
    }

    fn select_rows(&self, x: Tensor<2>, indices: &[u32]) -> Tensor<2> {
        self.mean_pool_spans(x, &to_single_row_spans(indices))
    }

    fn mean_pool_spans(&self, x: Tensor<2>, spans: &[Range<usize>]) -> Tensor<2> {
        let x = CpuMatrix::from(x);
        let column_count = x.column_count();
        let mut means = vec![0.0; spans.len() * column_count];
        for (mean, span) in means.chunks_mut(column_count).zip(spans) {
            for row in span.clone() {
                add_scaled(mean, &x[row * column_count..][..column_count], 1.0 / span.len() as f32);
            }
        }
        CpuMatrix::new(means, column_count).into()
    }

    fn add(&self, x: Tensor<2>, y: Tensor<2>) -> Tensor<2> {
        let mut sum = CpuMatrix::from(x);
        add_scaled(sum.values_mut(), &CpuMatrix::from(y), 1.0);
        sum.into()
    }

    fn highway(&self, x: Tensor<2>, update_and_gates: Tensor<2>) -> Tensor<2> {
        let [x, update_and_gates] = [x, update_and_gates].map(CpuMatrix::from);
        CpuMatrix::new(sortal_kernels::highway(&x, &update_and_gates, x.column_count()), x.column_count())
            .into()
    }

    fn compute_box_corners(&self, centers_and_offsets: Tensor<2>) -> Tensor<2> {
        let mut boxes = CpuMatrix::from(centers_and_offsets);
        let row_size = boxes.column_count();
        for row in boxes.values_mut().chunks_mut(row_size) {
            let (centers, offsets) = row.split_at_mut(row_size / 2);
            for (center, offset) in centers.iter_mut().zip(offsets) {
                let radius = softplus(*offset * OFFSET_SHARPNESS) / OFFSET_SHARPNESS;
                (*center, *offset) = (sigmoid(*center - radius), sigmoid(*center + radius));
            }
        }
        boxes.into()
    }

    #[cfg(feature = "train")]
    fn dropout(&self, x: Tensor<2>, probability: f32, seed: u32) -> Tensor<2> {
        let x = CpuMatrix::from(x);
        CpuMatrix::new(sortal_kernels::train::dropout(&x, probability, seed), x.column_count()).into()
    }

    #[cfg(feature = "train")]
    fn log_intersections(&self, left: Tensor<2>, right: Tensor<2>, gumbel: Gumbel) -> Tensor<2> {
        sum_pair_terms(gumbel, &left.into(), &right.into()).into()
    }

    #[cfg(feature = "train")]
    fn squared_hull_diagonals(&self, left: Tensor<2>, right: Tensor<2>) -> Tensor<2> {
        sum_pair_terms(HullDiagonal, &left.into(), &right.into()).into()
    }
}

/// Expresses row selection as pooling, so that both share one kernel and one backward pass.
pub(super) fn to_single_row_spans(indices: &[u32]) -> Vec<Range<usize>> {
    indices.iter().map(|&index| index as usize..index as usize + 1).collect()
}

#[cfg(feature = "train")]
pub(super) fn sum_pair_terms(term: impl PairTerm, left: &CpuMatrix, right: &CpuMatrix) -> CpuMatrix {
    let row_size = left.column_count();
    CpuMatrix::new(sortal_kernels::sum_pair_terms(term, left, right, row_size), right.len() / row_size)
}
