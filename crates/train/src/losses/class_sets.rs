//! Softmax probabilities of sets of classes, for labels that do not name a single class.

use burn::tensor::Tensor;

use crate::tensors::MASKED_LOGIT;

/// Appends a logit of 0 for unknown. Its log-odds under the softmax are then the energy of the other logits.
pub(super) fn append_unknown_logit(logits: Tensor<2>) -> Tensor<2> {
    let zeros = Tensor::zeros([logits.dims()[0], 1], &logits.device());
    Tensor::cat(vec![logits, zeros], 1)
}

/// The log of the softmax's total probability where `is_member` is 1. Shapes: two `[rows, classes]` to `[rows, 1]`.
pub(super) fn compute_set_log_probabilities(logits: Tensor<2>, is_member: Tensor<2>) -> Tensor<2> {
    log_sum_exp(logits.clone() + (-is_member + 1.0) * MASKED_LOGIT) - log_sum_exp(logits)
}

/// Shapes: `[rows, columns]` to `[rows, 1]`.
pub(super) fn log_sum_exp(logits: Tensor<2>) -> Tensor<2> {
    let max_logits = logits.clone().detach().max_dim(1);
    (logits - max_logits.clone()).exp().sum_dim(1).log() + max_logits
}

#[cfg(test)]
mod tests {
    use sortal::Device;
    use sortal::backend::{create_tensor, to_matrix};

    use super::*;

    #[test]
    fn set_probability_sums_its_members_and_excludes_unknown() {
        let device = Device::flex();
        let logits = append_unknown_logit(create_tensor([2f32, 3.0, 4.0].map(f32::ln).into(), 3, &device));
        let is_member = create_tensor(vec![1.0, 0.0, 1.0, 0.0], 4, &device);
        assert!((to_matrix(compute_set_log_probabilities(logits, is_member))[0].exp() - 0.6).abs() < 1e-5);
    }
}
