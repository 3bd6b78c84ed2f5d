//! Builds inference models from the weights that the optimizer updates.

use sortal::Model;
use sortal::format::Weights;

use super::label_boxes::{compute_label_boxes, insert_label_boxes};
use super::quantization::quantize_weights;
use crate::batching::TrainingData;
use crate::context::TrainingContext;
use crate::error::Result;
use crate::task::TrainingTask;

/// The best epoch of a run, with and without quantization.
pub struct TrainedModel {
    /// The model to deploy, with its large matrices in int8. Calibration is fitted to this one.
    pub quantized_model: Model<'static>,
    /// The same model before quantization, with the calibration of `quantized_model`.
    pub float_model: Model<'static>,
}

/// Converts `weights` to their inference form, and quantizes them. The result is not calibrated.
pub(crate) fn export_model(
    context: &TrainingContext,
    data: &TrainingData,
    mut weights: Weights<'static>,
) -> Result<TrainedModel> {
    let config = &context.config;
    let mut quantized_weights = quantize_weights(&weights, config, &data.activation_sample)?;
    if let Some(boxes) = compute_label_boxes(&weights, config, &context.tokenizer, &data.hierarchy)? {
        insert_label_boxes(&mut weights, config, boxes.clone());
        insert_label_boxes(&mut quantized_weights, config, boxes);
    }
    match &context.task {
        TrainingTask::OpenSet | TrainingTask::MultiLabel => {}
        TrainingTask::AddLabels { frozen_weights } => {
            weights.extend(frozen_weights.clone());
            quantized_weights.extend(frozen_weights.clone());
        }
    }
    Ok(TrainedModel {
        quantized_model: context.build_model(quantized_weights),
        float_model: context.build_model(weights),
    })
}
