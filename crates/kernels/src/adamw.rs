//! The AdamW update, fused into one pass over memory.

use crate::parallel::{VALUES_PER_TASK, parallel_for_each};
use crate::simd::{SIMD_BLOCK, dispatch_simd, sum_terms};

/// One step of AdamW (Loshchilov and Hutter 2019).
#[derive(Clone, Copy, Debug)]
pub struct AdamW {
    /// The learning rate of this step.
    pub learning_rate: f32,
    /// The decoupled weight decay coefficient.
    pub weight_decay: f32,
    /// The step number, starting at 1.
    pub step: i32,
    /// Multiplies the gradient, for clipping.
    pub gradient_scale: f32,
}

impl AdamW {
    /// The decay rates of the first and second moment.
    pub const BETAS: [f32; 2] = [0.9, 0.99];
    /// Added to the update's denominator, to avoid division by zero.
    pub const EPSILON: f32 = 1e-8;

    /// Returns the bias correction factors of the first and second moment.
    pub fn compute_bias_corrections(&self) -> [f32; 2] {
        Self::BETAS.map(|beta| 1.0 / (1.0 - beta.powi(self.step)))
    }

    /// Updates `weights` and both moments in place. All four slices have the same length.
    pub fn update(
        &self,
        weights: &mut [f32],
        gradient: &[f32],
        first_moment: &mut [f32],
        second_moment: &mut [f32],
    ) {
        assert!([gradient.len(), first_moment.len(), second_moment.len()] == [weights.len(); 3]);
        let ([beta1, beta2], [correction1, correction2]) = (Self::BETAS, self.compute_bias_corrections());
        let Self { learning_rate, weight_decay, gradient_scale, .. } = *self;
        let moments = first_moment.chunks_mut(VALUES_PER_TASK).zip(second_moment.chunks_mut(VALUES_PER_TASK));
        let tasks = weights.chunks_mut(VALUES_PER_TASK).zip(gradient.chunks(VALUES_PER_TASK)).zip(moments);
        parallel_for_each(tasks, |((weights, gradient), (first_moment, second_moment))| {
            dispatch_simd(
                #[inline(always)]
                move || {
                    for ((weight, gradient), (first_moment, second_moment)) in
                        weights.iter_mut().zip(gradient).zip(first_moment.iter_mut().zip(second_moment))
                    {
                        let gradient = gradient * gradient_scale;
                        *first_moment = beta1 * *first_moment + (1.0 - beta1) * gradient;
                        *second_moment = beta2 * *second_moment + (1.0 - beta2) * gradient * gradient;
                        let direction = *first_moment * correction1
                            / ((*second_moment * correction2).sqrt() + Self::EPSILON);
                        *weight -= learning_rate * (direction + weight_decay * *weight);
                    }
                },
            )
        });
    }
}

/// Returns the squared L2 norm of `values`, for gradient clipping.
pub fn sum_squares(values: &[f32]) -> f32 {
    let mut sums = vec![0.0; values.len().div_ceil(VALUES_PER_TASK)];
    parallel_for_each(sums.iter_mut().zip(values.chunks(VALUES_PER_TASK)), |(sum, values)| {
        let (blocks, remainder) = values.split_at(values.len() / SIMD_BLOCK * SIMD_BLOCK);
        *sum = remainder.iter().map(|x| x * x).sum::<f32>()
            + dispatch_simd(
                #[inline(always)]
                || sum_terms(blocks, blocks, |a, b| a * b),
            );
    });
    sums.iter().sum()
}
