//! The backward pass of [`crate::residual_layer_norm`].

use super::linear::sum_columns;
use crate::layer_norm::center_row;
use crate::parallel::{ROWS_PER_TASK, parallel_for_each};
use crate::simd::{dispatch_simd, sum_terms};

/// The gradients of a residual layer normalization.
pub struct LayerNormGradients {
    /// With respect to `x`. It equals the gradient with respect to `residual`.
    pub input: Vec<f32>,
    /// With respect to the weight.
    pub weight: Vec<f32>,
    /// With respect to the bias.
    pub bias: Vec<f32>,
}

/// Returns the gradients of the inputs and parameters, given the `gradient` of the output.
pub fn residual_layer_norm_backward(
    x: &[f32],
    residual: &[f32],
    weight: &[f32],
    epsilon: f32,
    gradient: &[f32],
) -> LayerNormGradients {
    assert!(x.len() == residual.len() && x.len() == gradient.len());
    let (hidden_size, task_length) = (weight.len(), ROWS_PER_TASK * weight.len());
    let mut input = vec![0.0; x.len()];
    let mut partial_weight_gradients = vec![0.0; x.len().div_ceil(task_length) * hidden_size];
    parallel_for_each(
        input.chunks_mut(task_length).zip(partial_weight_gradients.chunks_mut(hidden_size)).enumerate(),
        |(task_index, (input, partial_weight_gradient))| {
            dispatch_simd(
                #[inline(always)]
                || {
                    let mut normalized = vec![0.0; hidden_size];
                    for (row, input) in input.chunks_mut(hidden_size).enumerate() {
                        let start = task_index * task_length + row * hidden_size;
                        let [x, residual, gradient] =
                            [x, residual, gradient].map(|values| &values[start..start + hidden_size]);
                        let scale = center_row(x, residual, epsilon, &mut normalized);
                        for ((normalized, partial_sum), gradient) in
                            normalized.iter_mut().zip(&mut *partial_weight_gradient).zip(gradient)
                        {
                            *normalized *= scale;
                            *partial_sum += gradient * *normalized;
                        }
                        input
                            .iter_mut()
                            .zip(gradient)
                            .zip(weight)
                            .for_each(|((input, gradient), weight)| *input = gradient * weight);
                        let mean = sum_terms(input, input, |value, _| value) / hidden_size as f32;
                        let projection = sum_terms(input, &normalized, |a, b| a * b) / hidden_size as f32;
                        input.iter_mut().zip(&normalized).for_each(|(input, normalized)| {
                            *input = (*input - mean - normalized * projection) * scale
                        });
                    }
                },
            )
        },
    );
    LayerNormGradients {
        input,
        weight: sum_columns(&partial_weight_gradients, hidden_size),
        bias: sum_columns(gradient, hidden_size),
    }
}
