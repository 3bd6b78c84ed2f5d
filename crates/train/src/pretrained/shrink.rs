//! Compresses an encoder before training, so that training recovers the lost accuracy.

use sortal::backend::to_matrix;
use sortal::format::{EncoderConfig, ProductQuantizedMatrix, StoredTensor, Weights};
use sortal::math::Matrix;
use sortal::nn::{
    Encoder, EncoderInput, EncoderLayerSpec, EncoderSpec, ForwardContext, LayerInput, ParameterSpec,
    StoredParameters,
};
use sortal_kernels::add_scaled;

use crate::Result;
use crate::tensors::top_k_indices;

/// Prunes each feed-forward layer to `intermediate_size` units, unless it is already that small.
///
/// The units' activations are measured on `activation_sample`, which is on the CPU.
pub(super) fn prune_ffn_units(
    config: &mut EncoderConfig,
    weights: &mut Weights,
    intermediate_size: usize,
    activation_sample: &EncoderInput,
) -> Result<()> {
    if intermediate_size >= config.intermediate_size {
        return Ok(());
    }
    let context = ForwardContext::with_recording();
    Encoder::load(config, &StoredParameters::on_cpu(weights))?.forward(activation_sample, &context);
    let layer_specs: Vec<_> =
        (0..config.num_layers).map(|index| EncoderLayerSpec::new(config, index)).collect();
    for LayerInput { weight_name, input } in context.into_recorded_inputs() {
        if let Some(spec) = layer_specs.iter().find(|spec| *spec.ffn_down.weight.name == *weight_name) {
            prune_layer(weights, spec, &to_matrix(input), intermediate_size);
        }
    }
    config.intermediate_size = intermediate_size;
    Ok(())
}

/// Product-quantizes the token embeddings to `embedding_bytes` per token, unless they are already that small.
pub(super) fn quantize_token_embeddings(
    config: &EncoderConfig,
    weights: &mut Weights,
    embedding_bytes: usize,
) {
    let spec = EncoderSpec::new(config).token_embeddings;
    let embeddings = get_tensor(weights, &spec);
    let current_bytes = match embeddings {
        StoredTensor::ProductQuantized(matrix) => matrix.group_count,
        // Export stores float embeddings as int8.
        _ => config.hidden_size,
    };
    if embedding_bytes < current_bytes {
        let quantized = ProductQuantizedMatrix::quantize(&embeddings.to_matrix(), embedding_bytes);
        weights.insert(spec.name, StoredTensor::ProductQuantized(quantized));
    }
}

/// Keeps the `unit_count` units that contribute most to the variance of the layer's output.
///
/// The mean contribution of each pruned unit is folded into the output bias.
/// Shapes: `activations` is `[rows, intermediate_size]`.
fn prune_layer(weights: &mut Weights, spec: &EncoderLayerSpec, activations: &Matrix, unit_count: usize) {
    let EncoderLayerSpec { ffn_up, ffn_down, .. } = spec;
    let [up_weight, up_bias, down_weight, mut down_bias] =
        [&ffn_up.weight, &ffn_up.bias, &ffn_down.weight, &ffn_down.bias]
            .map(|spec| get_tensor(weights, spec).to_matrix());

    let compute_importance = |unit: usize| {
        let unit_activations = copy_column(activations, unit);
        sum_squared_deviations(&unit_activations, compute_mean(&unit_activations))
            * sum_squared_deviations(&copy_column(&down_weight, unit), 0.0)
    };
    let all_units = 0..activations.column_count();
    let kept_units =
        top_k_indices(all_units.clone().map(|unit| (unit, compute_importance(unit))), unit_count);
    for unit in all_units.filter(|unit| !kept_units.contains(unit)) {
        let mean_activation = compute_mean(&copy_column(activations, unit));
        add_scaled(down_bias.values_mut(), &copy_column(&down_weight, unit), mean_activation);
    }

    let pruned_up_bias = select_columns(&up_bias, &kept_units).into_values();
    ffn_up.insert_into(weights, up_weight.select_rows(kept_units.iter().copied()), pruned_up_bias);
    ffn_down.insert_into(weights, select_columns(&down_weight, &kept_units), down_bias.into_values());
}

fn get_tensor<'a>(weights: &'a Weights, spec: &ParameterSpec) -> &'a StoredTensor<'a> {
    weights.get(&spec.name).expect("a pretrained model has all encoder weights")
}

fn copy_column(matrix: &Matrix, column: usize) -> Vec<f32> {
    matrix.rows().map(|row| row[column]).collect()
}

fn select_columns(matrix: &Matrix, columns: &[usize]) -> Matrix {
    let values = matrix.rows().flat_map(|row| columns.iter().map(|&column| row[column]));
    Matrix::new(values.collect(), columns.len())
}

fn compute_mean(values: &[f32]) -> f32 {
    values.iter().sum::<f32>() / values.len() as f32
}

fn sum_squared_deviations(values: &[f32], center: f32) -> f32 {
    values.iter().map(|value| (value - center).powi(2)).sum()
}
