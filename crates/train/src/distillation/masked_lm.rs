//! Converts a masked LM to a multi-label model without training.

use sortal::Model;
use sortal::format::{ModelConfig, ModelKind};
use sortal::text::InputFormat;
use sortal_data::Document;

use crate::Result;
use crate::config::LabelHeadConfig;
use crate::documents::sample_encoder_input;
use crate::error::DistillationError;
use crate::export::quantize_weights;
use crate::initialization::initialize_weights;
use crate::pretrained::PretrainedModel;

/// The template of MLMET (Dai et al. 2021). "Any other" elicits a singular noun, which is the form of a label.
const DEFAULT_CLOZE_TEMPLATE: &str = "{mention} and any other {mask}";
/// The approximate number of mentions from which the label biases and the quantization scales are estimated.
const CALIBRATION_MENTION_COUNT: usize = 64;

/// Returns a quantized model whose label head gives the masked LM's logits for `labels`.
pub(super) fn build_cloze_model<'a>(
    masked_lm: &'a PretrainedModel,
    labels: Vec<String>,
    input_format: &InputFormat,
    documents: &[Document],
) -> Result<Model<'a>> {
    if labels.is_empty() {
        return Err(DistillationError::NoCandidateLabels.into());
    }
    let input_format = if input_format.is_cloze() {
        input_format.clone()
    } else {
        InputFormat::Cloze(DEFAULT_CLOZE_TEMPLATE.into())
    };
    let head_config = LabelHeadConfig { use_vectors: true, highway_layers: 0, ..LabelHeadConfig::default() };
    let config = ModelConfig {
        kind: ModelKind::MultiLabel { labels: head_config.to_label_config(Vec::new()) },
        input_format,
        ..masked_lm.build_model_config(labels.into())
    };

    let tokenizer = masked_lm.load_tokenizer()?;
    let documents = Vec::from_iter(documents);
    let activation_sample =
        sample_encoder_input(&config.input_format, &tokenizer, &documents, CALIBRATION_MENTION_COUNT)?;
    // This head has no randomly initialized weights, so the seed has no effect.
    let (weights, _) = initialize_weights(&config, &masked_lm.weights, &tokenizer, &activation_sample, 0)?;
    let weights = quantize_weights(&weights, &config, &activation_sample)?;
    Ok(Model { config, tokenizer_json: masked_lm.tokenizer_json.as_slice().into(), weights })
}
