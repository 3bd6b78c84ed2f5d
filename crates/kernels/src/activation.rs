//! Activation functions.

use crate::approximation::{exp_negative, ln_1p, normal_cdf};
use crate::parallel::{VALUES_PER_TASK, parallel_for_each};
use crate::simd::{dispatch_simd, fast_max};

/// `ln(1 + e^x)`, which is never zero.
#[inline(always)]
pub fn softplus(x: f32) -> f32 {
    fast_max(x, 0.0) + ln_1p(exp_negative(-x.abs()))
}

/// `1 / (1 + e^-x)`.
#[inline(always)]
pub fn sigmoid(x: f32) -> f32 {
    let exponential = exp_negative(-x.abs());
    (if x < 0.0 { exponential } else { 1.0 }) / (1.0 + exponential)
}

/// A highway layer's gated update of `x` (Srivastava et al. 2015).
///
/// Each row of `projection` holds `hidden_size` update values, followed by as many gate logits.
#[inline(never)]
pub fn highway(x: &[f32], projection: &[f32], hidden_size: usize) -> Vec<f32> {
    assert_eq!(projection.len(), 2 * x.len());
    let mut output = x.to_vec();
    for (row, projection) in output.chunks_mut(hidden_size).zip(projection.chunks(2 * hidden_size)) {
        for ((x, &update), &gate) in row.iter_mut().zip(projection).zip(&projection[hidden_size..]) {
            *x += sigmoid(gate) * (update * normal_cdf(update) - *x);
        }
    }
    output
}

/// The exact (erf) form of GELU.
pub fn gelu(values: &[f32]) -> Vec<f32> {
    let mut output = vec![0.0; values.len()];
    parallel_for_each(
        output.chunks_mut(VALUES_PER_TASK).zip(values.chunks(VALUES_PER_TASK)),
        |(output, values)| {
            dispatch_simd(
                #[inline(always)]
                || output.iter_mut().zip(values).for_each(|(output, &x)| *output = x * normal_cdf(x)),
            )
        },
    );
    output
}
