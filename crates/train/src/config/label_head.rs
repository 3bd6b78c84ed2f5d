//! The `[labels]` table.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sortal::format::{BoxConfig, LabelConfig};
use sortal::text::InputFormat;

use super::validation::{check_fraction, check_non_negative, check_non_zero, check_value};
use crate::error::RecipeError;

/// The architecture and the loss of the label head. "The paper" is the box paper (ETUT).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LabelHeadConfig {
    /// How a mention is presented to the encoder. Key: `reading`.
    #[serde(rename = "reading")]
    pub input_format: InputFormat,
    /// Scores labels by a dot product, so that the model has no boxes. Key: `vectors`.
    #[serde(rename = "vectors")]
    pub use_vectors: bool,
    /// The dimensions of the boxes and the smoothing of their volumes.
    pub boxes: BoxConfig,
    /// The number of highway layers between a mention's vector and its box.
    pub highway_layers: usize,
    /// The learning rate of each label's own embedding: the correction to its box, or its vector.
    /// Key: `correction_rate`.
    #[serde(rename = "correction_rate")]
    pub correction_learning_rate: f32,
    /// The approximate number of labels sampled per step, in addition to the batch's gold labels.
    /// Key: `negatives`.
    #[serde(rename = "negatives")]
    pub negative_count: usize,
    /// The weight of the adaptive IoU loss (λ in the paper).
    pub iou_weight: f32,
    /// Interpolates the adaptive IoU between containment, at 0, and IoU, at 1 (α in the paper).
    pub iou_alpha: f32,
    /// The weight of the loss on the distance between box centers (η in the paper).
    pub distance_weight: f32,
    /// The relative distance below which two boxes count as coincident (β in the paper).
    pub distance_margin: f32,
    /// Clips each label's box to the boxes of the labels that it implies. Key: `nest`.
    #[serde(rename = "nest")]
    pub nest_boxes: bool,
    /// The labels that each label implies. If it is empty, the implications are inferred from the data.
    pub parents: BTreeMap<String, Vec<String>>,
    /// The weight of the loss that puts a label's box, and its name's, inside the boxes of its `parents` only.
    pub name_weight: f32,
    /// The probability above which a label is predicted. By default, the one with the best macro-F1 on dev.
    pub threshold: Option<f32>,
}

impl Default for LabelHeadConfig {
    fn default() -> Self {
        Self {
            input_format: InputFormat::Sentence,
            use_vectors: false,
            boxes: BoxConfig::default(),
            highway_layers: 2,
            correction_learning_rate: 4e-3,
            negative_count: 500,
            iou_weight: 0.0,
            iou_alpha: 0.02,
            distance_weight: 0.0,
            distance_margin: 0.0005,
            nest_boxes: true,
            parents: BTreeMap::new(),
            name_weight: 1.0,
            threshold: None,
        }
    }
}

impl LabelHeadConfig {
    /// With added labels, `type:/a/b` in the data trains the box of the model's type `/a/b`, and is not a label.
    pub(crate) const TYPE_PREFIX: &str = "type:";

    /// The part of these settings that a model file stores.
    pub(crate) fn to_label_config(&self, mut open_vocabulary_labels: Vec<String>) -> LabelConfig {
        open_vocabulary_labels.retain(|label| !label.starts_with(Self::TYPE_PREFIX));
        LabelConfig {
            open_vocabulary_labels,
            boxes: (!self.use_vectors).then_some(self.boxes),
            num_highway_layers: self.highway_layers,
            threshold: self.threshold.unwrap_or(0.5),
        }
    }

    pub(super) fn validate(&self) -> Result<(), RecipeError> {
        if !self.boxes.is_valid() {
            return Err(RecipeError::InvalidBoxes(self.boxes));
        }
        check_non_negative("labels.iou_weight", self.iou_weight)?;
        check_non_negative("labels.iou_alpha", self.iou_alpha)?;
        check_non_negative("labels.distance_weight", self.distance_weight)?;
        check_non_negative("labels.name_weight", self.name_weight)?;
        check_non_negative("labels.correction_rate", self.correction_learning_rate)?;
        check_fraction("labels.distance_margin", self.distance_margin)?;
        if let Some(threshold) = self.threshold {
            check_fraction("labels.threshold", threshold)?;
        }
        check_non_zero("labels.negatives", self.negative_count)?;
        check_value("labels.highway_layers", self.highway_layers, "at most 8", |count| count <= 8)
    }
}
