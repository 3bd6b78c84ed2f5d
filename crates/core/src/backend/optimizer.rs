//! The optimizer's operations, which run outside the autodiff graph.

use burn::tensor::Tensor;
use sortal_kernels::train::AdamW;

use super::cpu_matrix::CpuMatrix;
use super::device::is_cpu;

/// A parameter with AdamW's running averages.
#[derive(Clone)]
pub struct AdamWState {
    /// The value of the parameter.
    pub weights: Tensor<2>,
    /// The running average of the gradient.
    pub first_moment: Tensor<2>,
    /// The running average of the squared gradient.
    pub second_moment: Tensor<2>,
}

/// Applies one update. The CPU updates in place any tensor of `state` that is not shared.
pub fn adamw_step(adamw: AdamW, state: AdamWState, gradient: Tensor<2>) -> AdamWState {
    let update = if is_cpu(&gradient.device()) { update_with_kernel } else { update_with_reference };
    update(adamw, state, gradient)
}

/// The sum of the squares of all values, as a `[1, 1]` tensor on the same device.
pub fn sum_squares(x: Tensor<2>) -> Tensor<2> {
    if is_cpu(&x.device()) {
        CpuMatrix::new(vec![sortal_kernels::train::sum_squares(&CpuMatrix::from(x))], 1).into()
    } else {
        x.square().sum().unsqueeze()
    }
}

fn update_with_kernel(adamw: AdamW, state: AdamWState, gradient: Tensor<2>) -> AdamWState {
    let [mut weights, mut first_moment, mut second_moment, gradient] =
        [state.weights, state.first_moment, state.second_moment, gradient].map(CpuMatrix::from);
    adamw.update(weights.values_mut(), &gradient, first_moment.values_mut(), second_moment.values_mut());
    AdamWState {
        weights: weights.into(),
        first_moment: first_moment.into(),
        second_moment: second_moment.into(),
    }
}

fn update_with_reference(adamw: AdamW, state: AdamWState, gradient: Tensor<2>) -> AdamWState {
    let ([beta1, beta2], [correction1, correction2]) = (AdamW::BETAS, adamw.compute_bias_corrections());
    let gradient = gradient * adamw.gradient_scale;
    let first_moment = state.first_moment * beta1 + gradient.clone() * (1.0 - beta1);
    let second_moment = state.second_moment * beta2 + gradient.square() * (1.0 - beta2);
    let direction =
        first_moment.clone() * correction1 / ((second_moment.clone() * correction2).sqrt() + AdamW::EPSILON);
    let weights =
        state.weights * (1.0 - adamw.learning_rate * adamw.weight_decay) - direction * adamw.learning_rate;
    AdamWState { weights, first_moment, second_moment }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adamw_kernel_matches_reference() {
        let mut rng = fastrand::Rng::with_seed(1);
        let [weights, first_moment, second_moment, gradient] =
            [(); 4].map(|()| Tensor::from(CpuMatrix::new((0..3 * 21).map(|_| rng.f32()).collect(), 21)));
        let state = AdamWState { weights, first_moment, second_moment };
        let adamw = AdamW { learning_rate: 0.1, weight_decay: 0.2, step: 3, gradient_scale: 0.5 };
        let [actual, expected] = [update_with_kernel, update_with_reference]
            .map(|update| update(adamw, state.clone(), gradient.clone()))
            .map(|state| [state.weights, state.first_moment, state.second_moment]);
        for (actual, expected) in actual.into_iter().zip(expected) {
            assert!((actual - expected).abs().max().into_scalar::<f32>() < 1e-6);
        }
    }
}
