//! Fused residual addition and layer normalization.

use crate::parallel::{ROWS_PER_TASK, parallel_for_each};
use crate::simd::{SIMD_BLOCK, dispatch_simd, sum_terms};

/// Writes `x + residual` minus its mean to `centered`, and returns the inverse standard deviation.
#[inline(always)]
pub(crate) fn center_row(x: &[f32], residual: &[f32], epsilon: f32, centered: &mut [f32]) -> f32 {
    let hidden_size = centered.len() as f32;
    let mean = sum_terms(x, residual, |x, residual| x + residual) / hidden_size;
    for ((centered, x), residual) in centered.iter_mut().zip(x).zip(residual) {
        *centered = (x + residual) - mean;
    }
    1.0 / (sum_terms(centered, centered, |a, b| a * b) / hidden_size + epsilon).sqrt()
}

/// Layer normalization of `x + residual`, whose rows have `weight.len()` values.
pub fn residual_layer_norm(
    x: &[f32],
    residual: &[f32],
    weight: &[f32],
    bias: &[f32],
    epsilon: f32,
) -> Vec<f32> {
    let hidden_size = weight.len();
    assert!(hidden_size.is_multiple_of(SIMD_BLOCK) && bias.len() == hidden_size && x.len() == residual.len());
    let mut output = vec![0.0; x.len()];
    let task_length = ROWS_PER_TASK * hidden_size;
    parallel_for_each(
        output.chunks_mut(task_length).zip(x.chunks(task_length).zip(residual.chunks(task_length))),
        |(output, (x, residual))| {
            dispatch_simd(
                #[inline(always)]
                || {
                    for (row, (x, residual)) in output
                        .chunks_mut(hidden_size)
                        .zip(x.chunks(hidden_size).zip(residual.chunks(hidden_size)))
                    {
                        let scale = center_row(x, residual, epsilon, row);
                        for ((value, weight), bias) in row.iter_mut().zip(weight).zip(bias) {
                            *value = *value * scale * weight + bias;
                        }
                    }
                },
            )
        },
    );
    output
}
