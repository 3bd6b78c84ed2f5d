//! The initial weights of a training phase.

use sortal::backend::{select_rows, to_matrix};
use sortal::format::{ModelConfig, StoredTensor, Weights};
use sortal::math::Matrix;
use sortal::nn::{
    EncoderInput, ForwardContext, LabelHead, LabelHeadSpec, LabelOutput, MaskedLmSpec, Network,
    ParameterGroup, ParameterSpec, StoredParameters, embed_names, initialize_parameters,
};
use sortal::text::Tokenizer;
use sortal::{Device, Model};

use crate::error::{Result, TrainingError};
use crate::tensors::top_k_indices;

/// A mention has a few labels, so a masked LM's prediction of this rank is given a probability of 0.5.
pub(crate) const ZERO_LOGIT_RANK: usize = 3;

/// Every weight of a network for `config`, with its specification: copied from `pretrained`, or else
/// initialized from `seed`. `activation_sample` is on the CPU.
pub(crate) fn initialize_weights(
    config: &ModelConfig,
    pretrained: &Weights<'static>,
    tokenizer: &Tokenizer,
    activation_sample: &EncoderInput,
    seed: u64,
) -> Result<(Weights<'static>, Vec<ParameterSpec>)> {
    let is_cloze = config.input_format.is_cloze();
    if is_cloze && !pretrained.contains(&MaskedLmSpec::new(&config.encoder).dense.weight.name) {
        return Err(TrainingError::MissingMaskedLmHead.into());
    }
    let (mut weights, specs) = initialize_parameters(config, pretrained, tokenizer, seed)?;
    if is_cloze && config.label_config().is_some_and(|labels| labels.boxes.is_none()) {
        let biases = compute_cloze_biases(config, pretrained, &weights, tokenizer, activation_sample)?;
        let label_count = biases.len();
        weights.insert(LabelHeadSpec::new(config).vectors.bias.name, Matrix::new(biases, label_count));
    }
    Ok((weights, specs))
}

/// The weights of `model` that a further phase continues from: all except its calibration.
pub(crate) fn select_training_weights(
    Model { config, mut weights, .. }: Model<'static>,
) -> Result<Weights<'static>> {
    let network = Network::load_for_training(&config, &StoredParameters::on_cpu(&weights))?;
    weights.retain(|name| network.parameters().iter().any(|spec| spec.name == name));
    Ok(weights)
}

/// The weights of `model` that adding labels preserves: all except an earlier label head's.
pub(crate) fn select_frozen_weights(model: &Model) -> Result<Weights<'static>> {
    let mut weights = model.weights.clone().into_owned();
    for spec in Network::load_for_inference(model, &Device::flex())?.parameters() {
        match spec.group {
            ParameterGroup::LabelProjection
            | ParameterGroup::LabelEmbeddings
            | ParameterGroup::LabelBiases => {
                weights.remove(&spec.name);
            }
            ParameterGroup::TokenEmbeddings
            | ParameterGroup::InputEmbeddings
            | ParameterGroup::EncoderLayer(_)
            | ParameterGroup::MaskedLm
            | ParameterGroup::MentionHead
            | ParameterGroup::Head
            | ParameterGroup::Calibration
            | ParameterGroup::Prototypes => {}
        }
    }
    Ok(weights)
}

/// The masked LM's mean output bias over each label's tokens, shifted so that the logits suit a sigmoid: on
/// `activation_sample`, the label of rank [`ZERO_LOGIT_RANK`] has a mean logit of 0.
fn compute_cloze_biases(
    config: &ModelConfig,
    pretrained: &Weights,
    weights: &Weights,
    tokenizer: &Tokenizer,
    activation_sample: &EncoderInput,
) -> Result<Vec<f32>> {
    let token_biases = MaskedLmSpec::new(&config.encoder).output_bias.find_in(pretrained)?.to_matrix();
    let token_biases = StoredTensor::from(Matrix::new(token_biases.into_values(), 1));
    let biases = embed_names(&config.list_label_names(), &token_biases, tokenizer, false)?;

    let mask_token_id = tokenizer.find_mask_token_id()?;
    let mask_rows: Vec<u32> = (0..)
        .zip(&activation_sample.token_ids)
        .filter(|&(_, &id)| id == mask_token_id)
        .map(|(row, _)| row)
        .collect();
    let (parameters, forward_context) = (StoredParameters::on_cpu(weights), ForwardContext::default());
    let network = Network::load_for_training(config, &parameters)?;
    let Some(LabelHead { projection, output: LabelOutput::Vectors(label_vectors) }) = network.label_head
    else {
        unreachable!("the configuration has a vector head");
    };
    let hidden_states = select_rows(network.encoder.forward(activation_sample, &forward_context), &mask_rows);
    let dot_products = to_matrix(label_vectors.forward(projection.forward(hidden_states, &forward_context)));

    let find_reference_logit = |row: &[f32]| {
        let compute_logit = |label: usize| row[label] + biases[label];
        let top_labels =
            top_k_indices((0..row.len()).map(|label| (label, compute_logit(label))), ZERO_LOGIT_RANK);
        compute_logit(top_labels[top_labels.len() - 1])
    };
    let shift = dot_products.rows().map(find_reference_logit).sum::<f32>() / mask_rows.len() as f32;
    Ok(biases.iter().map(|bias| bias - shift).collect())
}
