//! Post-training quantization to int8, guided by each layer's activations on sample text.

use rayon::prelude::*;
use sortal::backend::to_matrix;
use sortal::format::{ModelConfig, QuantizedMatrix, StoredTensor, Weights};
use sortal::math::Matrix;
use sortal::nn::{
    Encoder, EncoderInput, EncoderSpec, ForwardContext, LabelHeadSpec, LabelOutput, LayerInput, Network,
    StoredParameters,
};

use crate::error::Result;

/// A matrix with fewer values is stored in f32, unless it is a linear layer that runs in int8.
const MIN_QUANTIZED_SIZE: usize = 16_384;

/// `weights` with every large matrix in int8. `activation_sample` is on the CPU.
///
/// With a label head, `weights` are those of the training network. Otherwise only the encoder's are required.
pub(crate) fn quantize_weights(
    weights: &Weights<'static>,
    config: &ModelConfig,
    activation_sample: &EncoderInput,
) -> Result<Weights<'static>> {
    let quantize_layer = |LayerInput { weight_name, input }| {
        let weight =
            weights.get(&weight_name).expect("a recorded layer was loaded from these weights").to_matrix();
        let smoothing_scales = compute_smoothing_scales(&to_matrix(input), &weight);
        (
            weight_name.to_string(),
            StoredTensor::Int8(QuantizedMatrix::quantize_linear(&weight, smoothing_scales)),
        )
    };
    let layers: Vec<_> = record_layer_inputs(weights, config, activation_sample)?
        .into_par_iter()
        .map(quantize_layer)
        .collect();
    let mut quantized = Weights::from_iter(layers);

    let token_embeddings = EncoderSpec::new(&config.encoder).token_embeddings;
    for (name, tensor) in weights.iter() {
        if quantized.contains(name) {
            continue;
        }
        let tensor = match tensor {
            StoredTensor::Float(matrix) if name == token_embeddings.name => {
                StoredTensor::Int8(QuantizedMatrix::quantize_rows(matrix))
            }
            StoredTensor::Float(matrix) => quantize_if_large(matrix.clone()),
            StoredTensor::Int8(_) | StoredTensor::ProductQuantized(_) => tensor.clone(),
        };
        quantized.insert(name, tensor);
    }
    Ok(quantized)
}

/// The input, on `activation_sample`, of each linear layer that the int8 kernels will run.
fn record_layer_inputs(
    weights: &Weights,
    config: &ModelConfig,
    activation_sample: &EncoderInput,
) -> Result<Vec<LayerInput>> {
    let (parameters, forward_context) = (StoredParameters::on_cpu(weights), ForwardContext::with_recording());
    if config.label_config().is_none() {
        Encoder::load(&config.encoder, &parameters)?.forward(activation_sample, &forward_context);
        return Ok(forward_context.into_recorded_inputs());
    }
    let network = Network::load_for_training(config, &parameters)?;
    let label_head = network.label_head.expect("the configuration has a label head");
    let projected_vectors = label_head
        .projection
        .forward(network.encoder.forward(activation_sample, &forward_context), &forward_context);
    let mut inputs = forward_context.into_recorded_inputs();
    if let LabelOutput::Vectors(_) = label_head.output {
        // The label vectors' output is not needed, so their input is recorded without running them.
        inputs.push(LayerInput {
            weight_name: LabelHeadSpec::new(config).vectors.weight.name.into(),
            input: projected_vectors,
        });
    }
    Ok(inputs)
}

/// Stores a large matrix in int8 to reduce the file size, although the int8 kernels do not run it.
pub(super) fn quantize_if_large(matrix: Matrix) -> StoredTensor<'static> {
    if matrix.len() >= MIN_QUANTIZED_SIZE && matrix.row_count() >= 2 {
        StoredTensor::Int8(QuantizedMatrix::quantize_rows(&matrix))
    } else {
        StoredTensor::Float(matrix)
    }
}

/// A scale for each input feature that balances its magnitude with its weights' (SmoothQuant, Xiao et al. 2023).
///
/// Quantization noise is proportional to `|input * scale| * |weight / scale|`, which the square root minimizes.
fn compute_smoothing_scales(inputs: &Matrix, weight: &Matrix) -> Vec<f32> {
    // Inputs use the fourth power, because their outliers determine a row's quantization scale.
    let input_magnitudes = compute_column_magnitudes::<4>(inputs);
    let weight_magnitudes = compute_column_magnitudes::<2>(weight);
    weight_magnitudes.iter().zip(input_magnitudes).map(|(weight, input)| (weight / input).sqrt()).collect()
}

/// Each column's power mean, raised to at least a quarter of their average: a sample leaves some features at 0.
fn compute_column_magnitudes<const POWER: i32>(matrix: &Matrix) -> Vec<f32> {
    let column_count = matrix.column_count();
    let mut sums = vec![0.0; column_count];
    for row in matrix.rows() {
        sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += value.powi(POWER));
    }
    let magnitudes: Vec<f32> = sums
        .iter()
        .map(|sum| (sum * column_count as f32 / matrix.len() as f32).powf(1.0 / POWER as f32))
        .collect();
    let min_magnitude = 0.25 * magnitudes.iter().sum::<f32>() / column_count as f32 + 1e-12;
    magnitudes.into_iter().map(|magnitude| magnitude.max(min_magnitude)).collect()
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use fastrand::Rng;
    use sortal::Device;
    use sortal::nn::EncoderLayerSpec;

    use super::*;
    use crate::pretrained::PretrainedModel;

    /// The tiny BERT fixture, its configuration and a sample input.
    fn load_fixture() -> (Weights<'static>, ModelConfig, EncoderInput) {
        let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/bert");
        let model = PretrainedModel::load(directory.to_str().unwrap(), &mut |_| {}).unwrap();
        let (tokenizer, text) =
            (model.load_tokenizer().unwrap(), "Ada Lovelace wrote to Babbage from London");
        let tokens = tokenizer.tokenize(text, 0..text.len()).unwrap();
        let activation_sample = EncoderInput::new(&[&tokens], &tokenizer, &Device::flex());
        let config = model.build_model_config(Vec::new().into());
        (model.weights, config, activation_sample)
    }

    fn create_random_matrix(row_count: usize, column_count: usize, rng: &mut Rng) -> Matrix {
        Matrix::new((0..row_count * column_count).map(|_| rng.f32() - 0.5).collect(), column_count)
    }

    fn compute_relative_error(actual: &[f32], expected: &[f32]) -> f32 {
        let squared_error: f32 =
            actual.iter().zip(expected).map(|(actual, expected)| (actual - expected).powi(2)).sum();
        (squared_error / expected.iter().map(|value| value * value).sum::<f32>()).sqrt()
    }

    #[test]
    fn quantizes_linear_layers_and_token_embeddings_but_not_vectors() {
        let (weights, config, activation_sample) = load_fixture();
        let quantized = quantize_weights(&weights, &config, &activation_sample).unwrap();
        let list_shapes = |weights: &Weights| {
            Vec::from_iter(weights.iter().map(|(name, tensor)| (name.to_string(), tensor.shape())))
        };
        assert_eq!(list_shapes(&quantized), list_shapes(&weights));

        let get_int8 = |name: &str| match quantized.get(name) {
            Some(StoredTensor::Int8(matrix)) => matrix,
            _ => panic!("{name} is not int8"),
        };
        assert!(
            get_int8(&EncoderSpec::new(&config.encoder).token_embeddings.name).smoothing_scales.is_none()
        );
        for index in 0..config.encoder.num_layers {
            let layer = EncoderLayerSpec::new(&config.encoder, index);
            for linear in [layer.qkv, layer.attention_output, layer.ffn_up, layer.ffn_down] {
                assert!(get_int8(&linear.weight.name).smoothing_scales.is_some());
                assert_eq!(quantized.get(&linear.bias.name), weights.get(&linear.bias.name));
            }
        }
    }

    #[test]
    fn quantized_encoder_approximates_float_encoder() {
        let (weights, config, activation_sample) = load_fixture();
        let [actual, expected] = [quantize_weights(&weights, &config, &activation_sample).unwrap(), weights]
            .map(|weights| {
                let encoder = Encoder::load(&config.encoder, &StoredParameters::on_cpu(&weights)).unwrap();
                to_matrix(encoder.forward(&activation_sample, &ForwardContext::default()))
            });
        let error = compute_relative_error(&actual, &expected);
        assert!(error > 0.0 && error < 0.05, "{error}");
    }

    #[test]
    fn storage_quantization_skips_small_matrices_and_vectors() {
        let mut rng = Rng::with_seed(1);
        for (row_count, column_count, expected) in [(128, 128, true), (127, 128, false), (1, 20_000, false)] {
            let matrix = create_random_matrix(row_count, column_count, &mut rng);
            let stored = quantize_if_large(matrix.clone());
            assert_eq!(matches!(stored, StoredTensor::Int8(_)), expected);
            assert!(compute_relative_error(&stored.to_matrix(), &matrix) < 0.01);
        }
    }

    #[test]
    fn smoothing_scales_equalize_input_and_weight_magnitudes() {
        let inputs = Matrix::new(vec![4.0, 1.0, -4.0, 1.0], 2);
        let weight = Matrix::new(vec![1.0, 4.0, 1.0, -4.0], 2);
        assert_eq!(compute_smoothing_scales(&inputs, &weight), [0.5, 2.0]);
    }

    #[test]
    fn smoothing_scales_are_finite_and_positive_for_zero_columns() {
        let (zero_column, all_zero) = (Matrix::new(vec![2.0, 0.0], 2), Matrix::new(vec![0.0; 2], 2));
        assert_eq!(compute_column_magnitudes::<2>(&zero_column), [2.0, 0.25]);
        for (inputs, weight) in [(&zero_column, &all_zero), (&all_zero, &zero_column)] {
            assert!(
                compute_smoothing_scales(inputs, weight)
                    .iter()
                    .all(|scale| scale.is_finite() && *scale > 0.0)
            );
        }
    }
}
