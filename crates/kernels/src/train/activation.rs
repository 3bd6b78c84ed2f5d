//! The backward pass of [`crate::gelu`].

use crate::approximation::{exp_negative, normal_cdf};
use crate::parallel::{VALUES_PER_TASK, parallel_for_each};
use crate::simd::dispatch_simd;

/// Multiplies `gradient` by GELU's derivative at `x`.
pub fn gelu_backward(x: &[f32], gradient: &mut [f32]) {
    const FRAC_1_SQRT_2PI: f32 = 0.398_942_3;
    assert_eq!(x.len(), gradient.len());
    parallel_for_each(
        gradient.chunks_mut(VALUES_PER_TASK).zip(x.chunks(VALUES_PER_TASK)),
        |(gradient, x)| {
            dispatch_simd(
                #[inline(always)]
                || {
                    for (gradient, &x) in gradient.iter_mut().zip(x) {
                        *gradient *= normal_cdf(x) + x * FRAC_1_SQRT_2PI * exp_negative(-0.5 * x * x);
                    }
                },
            )
        },
    );
}
