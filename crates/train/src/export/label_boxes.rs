//! Converts a label head's trainable boxes to the table that inference searches.

use sortal::backend::{to_cpu_tensor, to_matrix};
use sortal::boxes::BoxTable;
use sortal::format::{ModelConfig, StoredTensor, Weights};
use sortal::math::Matrix;
use sortal::nn::{EncoderSpec, LabelHeadSpec, LabelOutput, Network, StoredParameters, embed_names};
use sortal::text::Tokenizer;

use crate::batching::HierarchyConstraints;
use crate::error::Result;

/// The rescaled embedding of each label's name, `[labels, hidden_size]`.
pub(crate) fn embed_label_names(
    config: &ModelConfig,
    weights: &Weights,
    tokenizer: &Tokenizer,
) -> Result<Matrix> {
    let token_embeddings = EncoderSpec::new(&config.encoder).token_embeddings.find_in(weights)?;
    Ok(embed_names(&config.list_label_names(), token_embeddings, tokenizer, true)?)
}

/// Every label's box, clipped to its parents' and quantized. `None` for a model without boxes.
pub(super) fn compute_label_boxes(
    weights: &Weights,
    config: &ModelConfig,
    tokenizer: &Tokenizer,
    hierarchy: &HierarchyConstraints,
) -> Result<Option<StoredTensor<'static>>> {
    if config.label_config().is_none() {
        return Ok(None);
    }
    let label_head = Network::load_for_training(config, &StoredParameters::on_cpu(weights))?.label_head;
    let Some(LabelOutput::TrainableBoxes(trainable_boxes)) = label_head.map(|head| head.output) else {
        return Ok(None);
    };
    let name_embeddings = embed_label_names(config, weights, tokenizer)?;
    let label_indices = Vec::from_iter(0..name_embeddings.row_count() as u32);
    let mut boxes = to_matrix(trainable_boxes.compute_boxes(&to_cpu_tensor(name_embeddings), &label_indices));
    hierarchy.clip_boxes(boxes.values_mut(), &label_indices);
    Ok(Some(StoredTensor::Int8(BoxTable::from_corners(trainable_boxes.config, &boxes).to_stored())))
}

/// Stores `boxes` in place of the per-label parameters that they were computed from.
pub(super) fn insert_label_boxes(
    weights: &mut Weights<'static>,
    config: &ModelConfig,
    boxes: StoredTensor<'static>,
) {
    let spec = LabelHeadSpec::new(config);
    weights.remove(&spec.box_corrections.name);
    weights.remove(&spec.box_sizes.name);
    weights.insert(spec.boxes.name, boxes);
}
