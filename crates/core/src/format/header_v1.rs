//! The JSON header of format 1, and its conversion to and from [`ModelConfig`].

use serde::{Deserialize, Serialize};
use sortal_text::{InputFormat, Taxonomy};

use super::confidence_calibration::ConfidenceCalibration;
use super::config::{BoxConfig, EncoderConfig, LabelConfig, ModelConfig, ModelKind, Provenance, TaughtType};
use super::stored_tensor::{StoredTensor, Weights};
use super::unknown_calibration::UnknownCalibration;

// The header does not list these optional parts. The presence of the tensor declares them.
const MENTION_HEAD_TENSOR: &str = "mention.weight";
const NEGATIVE_PROTOTYPES_TENSOR: &str = "background.points";

#[derive(Serialize, Deserialize)]
pub(super) struct HeaderV1 {
    encoder: EncoderConfig,
    taxonomy: Taxonomy,
    #[serde(rename = "unknown")]
    unknown_calibration: UnknownCalibration,
    #[serde(rename = "threshold")]
    unknown_threshold: f32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    labels: Option<LabelHeaderV1>,
    #[serde(rename = "reading", default, skip_serializing_if = "InputFormat::is_sentence")]
    input_format: InputFormat,
    #[serde(default = "get_default_temperature")]
    temperature: f32,
    #[serde(rename = "confidence", default, skip_serializing_if = "is_default_calibration")]
    confidence_calibration: ConfidenceCalibration,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    scripts: Vec<String>,
    #[serde(rename = "taught", default, skip_serializing_if = "Vec::is_empty")]
    taught_types: Vec<TaughtType>,
    provenance: Provenance,
}

#[derive(Serialize, Deserialize)]
struct LabelHeaderV1 {
    /// `None` declares a multi-label model.
    #[serde(rename = "free")]
    open_vocabulary_labels: Option<Vec<String>>,
    #[serde(rename = "space")]
    boxes: Option<BoxConfig>,
    #[serde(rename = "highway_layers")]
    num_highway_layers: usize,
    threshold: f32,
}

fn get_default_temperature() -> f32 {
    1.0
}

fn is_default_calibration(calibration: &ConfidenceCalibration) -> bool {
    *calibration == ConfidenceCalibration::default()
}

impl HeaderV1 {
    pub(super) fn from_config(config: &ModelConfig) -> Self {
        let labels = config.label_config().map(|labels| LabelHeaderV1 {
            open_vocabulary_labels: (!config.is_multi_label()).then(|| labels.open_vocabulary_labels.clone()),
            boxes: labels.boxes,
            num_highway_layers: labels.num_highway_layers,
            threshold: labels.threshold,
        });
        Self {
            encoder: config.encoder.clone(),
            taxonomy: config.taxonomy.clone(),
            unknown_calibration: config.unknown_calibration,
            unknown_threshold: config.unknown_threshold,
            labels,
            input_format: config.input_format.clone(),
            temperature: config.temperature,
            confidence_calibration: config.confidence_calibration,
            scripts: config.scripts.clone(),
            taught_types: config.taught_types.clone(),
            provenance: config.provenance.clone(),
        }
    }

    pub(super) fn into_config(self, weights: &Weights) -> ModelConfig {
        let prototype_shape = weights.get(NEGATIVE_PROTOTYPES_TENSOR).map(StoredTensor::shape);
        ModelConfig {
            encoder: self.encoder,
            kind: self.labels.map_or(ModelKind::OpenSet { labels: None }, LabelHeaderV1::into_model_kind),
            taxonomy: self.taxonomy,
            has_mention_head: weights.contains(MENTION_HEAD_TENSOR) && self.input_format.is_sentence(),
            input_format: self.input_format,
            unknown_calibration: self.unknown_calibration,
            unknown_threshold: self.unknown_threshold,
            temperature: self.temperature,
            confidence_calibration: self.confidence_calibration,
            scripts: self.scripts,
            negative_prototype_count: prototype_shape.map_or(0, |[row_count, _]| row_count),
            taught_types: self.taught_types,
            provenance: self.provenance,
        }
    }
}

impl LabelHeaderV1 {
    fn into_model_kind(self) -> ModelKind {
        let Self { open_vocabulary_labels, boxes, num_highway_layers, threshold } = self;
        let build_config = |open_vocabulary_labels| LabelConfig {
            open_vocabulary_labels,
            boxes,
            num_highway_layers,
            threshold,
        };
        match open_vocabulary_labels {
            Some(labels) => ModelKind::OpenSet { labels: Some(build_config(labels)) },
            None => ModelKind::MultiLabel { labels: build_config(Vec::new()) },
        }
    }
}
