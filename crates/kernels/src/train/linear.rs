//! A linear layer's forward and backward passes for training.

use crate::gemm::operand::Operand;
use crate::gemm::{self, int16, isa};
use crate::parallel::parallel_for_each;
use crate::simd::dispatch_simd;

/// The precision of a matrix product's operands. The stored weights stay f32.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Precision {
    /// Single precision.
    F32,
    /// int16 if the CPU multiplies it faster and the shapes allow it, otherwise f32.
    Mixed,
}

/// `x · weightsᵀ + bias`, where `weights` is `[bias.len(), input_size]`.
pub fn linear(x: &[f32], weights: &[f32], bias: &[f32], precision: Precision) -> Vec<f32> {
    let input_size = weights.len() / bias.len();
    multiply(
        Operand::from_rows(x, input_size),
        Operand::from_rows(weights, input_size),
        Some(bias),
        precision,
    )
}

/// Returns `gradient · weights`, the gradient with respect to the input.
pub fn compute_input_gradient(
    gradient: &[f32],
    weights: &[f32],
    input_size: usize,
    precision: Precision,
) -> Vec<f32> {
    multiply(
        Operand::from_rows(gradient, weights.len() / input_size),
        Operand::from_columns(weights, input_size),
        None,
        precision,
    )
}

/// Returns `gradientᵀ · x`, the gradient with respect to the weights.
pub fn compute_weight_gradient(
    gradient: &[f32],
    x: &[f32],
    input_size: usize,
    precision: Precision,
) -> Vec<f32> {
    let x = Operand::from_columns(x, input_size);
    multiply(Operand::from_columns(gradient, gradient.len() / x.inner_size), x, None, precision)
}

/// Returns the sum of each column. For an output gradient, that is the gradient with respect to the bias.
pub fn sum_columns(values: &[f32], column_count: usize) -> Vec<f32> {
    const COLUMNS_PER_TASK: usize = 192;
    let mut sums = vec![0.0; column_count];
    parallel_for_each(sums.chunks_mut(COLUMNS_PER_TASK).enumerate(), |(task_index, sums)| {
        dispatch_simd(
            #[inline(always)]
            || {
                values
                    .chunks(column_count)
                    .for_each(|row| add_assign(sums, &row[task_index * COLUMNS_PER_TASK..]))
            },
        )
    });
    sums
}

#[inline(always)]
fn add_assign(sums: &mut [f32], values: &[f32]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
}

fn multiply(left: Operand, right: Operand, bias: Option<&[f32]>, precision: Precision) -> Vec<f32> {
    assert!(left.inner_size == right.inner_size && left.inner_size > 0);
    if precision == Precision::Mixed
        && let Some(kernel) = isa::detect_int16_kernel()
        && let Some(output) = int16::multiply(kernel, left, right, bias)
    {
        return output;
    }
    gemm::f32::multiply(left, right, bias)
}
