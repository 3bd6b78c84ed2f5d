//! AdamW with gradient clipping, and a learning rate for each parameter group.

use std::collections::BTreeMap;

use burn::tensor::Tensor;
use sortal::backend::{adamw_step, sum_squares};
use sortal::nn::ParameterGroup;
use sortal_kernels::train::AdamW;

use super::state::{ParameterState, TrainingState};
use crate::config::Recipe;
use crate::error::Result;
use crate::tensors::download_values;

const MAX_GRADIENT_NORM: f32 = 1.0;
/// For each label's bias or box size, by which it learns whether it is frequent or rare.
const LABEL_BIAS_LEARNING_RATE: f32 = 4e-3;

/// Gradients by parameter name. A parameter that the loss does not depend on has none.
pub(super) type Gradients = BTreeMap<String, Tensor<2>>;

/// The L2 norm over all `gradients`.
pub(super) fn compute_gradient_norm(gradients: &Gradients) -> Result<f32> {
    if gradients.is_empty() {
        return Ok(0.0);
    }
    let sums = gradients.values().map(|gradient| sum_squares(gradient.clone())).collect();
    Ok(download_values(Tensor::cat(sums, 0))?.iter().sum::<f32>().sqrt())
}

/// Takes one optimizer step, at `learning_rate_scale` times the peak learning rates.
pub(super) fn apply_gradients(
    state: &mut TrainingState,
    gradients: Gradients,
    gradient_norm: f32,
    learning_rate_scale: f32,
    recipe: &Recipe,
) {
    state.completed_steps += 1;
    for (name, gradient) in gradients {
        // The tensors are moved out of the map, so that the CPU kernel can update them in place.
        let parameter = state.parameters.remove(&name).expect("only trainable parameters have gradients");
        let optimizer = AdamW {
            learning_rate: learning_rate_scale * get_peak_learning_rate(parameter.group, recipe),
            // Biases and layer norms have one row.
            weight_decay: if gradient.dims()[0] > 1 { recipe.weight_decay } else { 0.0 },
            step: state.completed_steps as i32,
            gradient_scale: (MAX_GRADIENT_NORM / gradient_norm).min(1.0),
        };
        let adamw = adamw_step(optimizer, parameter.adamw, gradient);
        state.parameters.insert(name, ParameterState { adamw, ..parameter });
    }
}

fn get_peak_learning_rate(group: ParameterGroup, recipe: &Recipe) -> f32 {
    match group {
        ParameterGroup::TokenEmbeddings
        | ParameterGroup::InputEmbeddings
        | ParameterGroup::EncoderLayer(_)
        | ParameterGroup::MaskedLm => recipe.learning_rate,
        ParameterGroup::MentionHead | ParameterGroup::Head | ParameterGroup::LabelProjection => {
            recipe.head_learning_rate
        }
        ParameterGroup::LabelEmbeddings => recipe.labels.correction_learning_rate,
        ParameterGroup::LabelBiases => LABEL_BIAS_LEARNING_RATE,
        // These are fitted in closed form after training.
        ParameterGroup::Calibration | ParameterGroup::Prototypes => 0.0,
    }
}

#[cfg(test)]
mod tests {
    use sortal::Device;
    use sortal::backend::create_tensor;

    use super::*;

    #[test]
    fn gradient_norm_covers_all_parameters() {
        let gradients = [("weight", vec![3.0, -4.0]), ("bias", vec![12.0])]
            .map(|(name, values)| (name.to_string(), create_tensor(values, 1, &Device::flex())));
        assert_eq!(compute_gradient_norm(&gradients.into()).unwrap(), 13.0);
    }
}
