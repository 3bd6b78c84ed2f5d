//! The architecture and settings of a model. The serde names are the keys of format 1.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use sortal_kernels::{Gumbel, K_BLOCK, SIMD_BLOCK};
use sortal_text::{InputFormat, MAX_WINDOW_TOKENS, Taxonomy};

use super::confidence_calibration::ConfidenceCalibration;
use super::unknown_calibration::UnknownCalibration;
use crate::error::{Error, Result};

/// Everything about a model except its weights and its tokenizer.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelConfig {
    /// The dimensions of the encoder.
    pub encoder: EncoderConfig,
    /// The heads that predict types and labels.
    pub kind: ModelKind,
    /// The trained types.
    pub taxonomy: Taxonomy,
    /// How a mention is presented to the encoder.
    pub input_format: InputFormat,
    /// Whether the model finds mentions in raw text. One trained on given spans alone does not.
    pub has_mention_head: bool,
    /// Converts the open-set head's outputs to a probability of unknown.
    pub unknown_calibration: UnknownCalibration,
    /// The default probability of unknown above which a mention gets no type.
    pub unknown_threshold: f32,
    /// Divides the closed-set logits before the softmax that gives `score`.
    pub temperature: f32,
    /// Converts the probability of a detected span and its type to `confidence`.
    pub confidence_calibration: ConfidenceCalibration,
    /// The Unicode names of the scripts that the model supports. An empty list allows every script.
    pub scripts: Vec<String>,
    /// The number of prototypes that represent the training data. `teach` and `discover` need at least one.
    pub negative_prototype_count: usize,
    /// The types that were added from examples.
    pub taught_types: Vec<TaughtType>,
    /// The licenses and credits.
    pub provenance: Provenance,
}

/// The head that gives a mention its type.
#[derive(Clone, Debug, PartialEq)]
pub enum ModelKind {
    /// The open-set head predicts one type, or unknown.
    OpenSet {
        /// An additional head that predicts open-vocabulary labels.
        labels: Option<LabelConfig>,
    },
    /// The label head predicts a set of types, and the best one is the mention's type.
    MultiLabel {
        /// The label head.
        labels: LabelConfig,
    },
}

impl ModelConfig {
    /// The settings of the label head, if the model has one.
    pub fn label_config(&self) -> Option<&LabelConfig> {
        match &self.kind {
            ModelKind::OpenSet { labels } => labels.as_ref(),
            ModelKind::MultiLabel { labels } => Some(labels),
        }
    }

    /// The settings of the label head, to modify.
    pub fn label_config_mut(&mut self) -> Option<&mut LabelConfig> {
        match &mut self.kind {
            ModelKind::OpenSet { labels } => labels.as_mut(),
            ModelKind::MultiLabel { labels } => Some(labels),
        }
    }

    /// Whether the label head gives the types, in which case there is no open-set head.
    pub fn is_multi_label(&self) -> bool {
        matches!(self.kind, ModelKind::MultiLabel { .. })
    }

    /// The name of each row of the label head: the types, then the open-vocabulary labels that are not types.
    ///
    /// The list is empty if the model has no label head.
    pub fn list_label_names(&self) -> Vec<&str> {
        let Some(labels) = self.label_config() else { return Vec::new() };
        let mut names = self.taxonomy.paths();
        let types: HashSet<&str> = names.iter().copied().collect();
        names.extend(
            labels.open_vocabulary_labels.iter().map(String::as_str).filter(|label| !types.contains(label)),
        );
        names
    }

    /// The taxonomy of the trained types and the taught types together.
    pub fn build_full_taxonomy(&self) -> Taxonomy {
        let taught_paths = self.taught_types.iter().map(|taught_type| &taught_type.path);
        Vec::from_iter(self.taxonomy.classes().iter().chain(taught_paths).cloned()).into()
    }

    /// Checks the values that inference depends on.
    pub fn validate(&self) -> Result<()> {
        let max_path_bytes = self.build_full_taxonomy().classes().iter().map(String::len).max().unwrap_or(0);
        if self.taxonomy.classes().is_empty() {
            return Err(Error::invalid_model("the model has no types"));
        }
        if max_path_bytes > Taxonomy::MAX_PATH_BYTES {
            return Err(Error::invalid_model(format!(
                "a type's path has {max_path_bytes} bytes, and may have at most {} bytes",
                Taxonomy::MAX_PATH_BYTES
            )));
        }
        if !(0.01..=100.0).contains(&self.temperature) {
            return Err(Error::invalid_model(format!(
                "the model's temperature is {}, and must be from 0.01 to 100",
                self.temperature
            )));
        }
        self.confidence_calibration.validate()?;
        self.label_config().map_or(Ok(()), LabelConfig::validate)
    }
}

/// The dimensions of a transformer encoder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EncoderConfig {
    /// The number of token embeddings.
    #[serde(rename = "vocabulary")]
    pub vocab_size: usize,
    /// The size of a hidden state.
    #[serde(rename = "width")]
    pub hidden_size: usize,
    /// The number of transformer layers.
    #[serde(rename = "layers")]
    pub num_layers: usize,
    /// The number of attention heads in a layer.
    #[serde(rename = "heads")]
    pub num_heads: usize,
    /// The number of units in a feed-forward layer.
    #[serde(rename = "feed_forward")]
    pub intermediate_size: usize,
    /// The constant that layer normalization adds to the variance.
    #[serde(rename = "epsilon")]
    pub layer_norm_eps: f32,
    /// Whether each token also gets an embedding of its word's letter case.
    #[serde(rename = "letter_case")]
    pub has_case_embeddings: bool,
}

impl EncoderConfig {
    /// The number of position embeddings: a window and its two special tokens.
    pub const MAX_POSITIONS: usize = MAX_WINDOW_TOKENS + 2;

    /// Checks that the kernels' block sizes divide the dimensions.
    pub fn validate(&self) -> Result<()> {
        let constraints = [
            ("hidden_size", self.hidden_size, K_BLOCK),
            ("intermediate_size", self.intermediate_size, K_BLOCK),
            ("hidden_size", self.hidden_size, self.num_heads.saturating_mul(SIMD_BLOCK)),
        ];
        match constraints.into_iter().find(|&(_, size, divisor)| size == 0 || !size.is_multiple_of(divisor)) {
            Some((name, size, divisor)) => Err(Error::invalid_model(format!(
                "the encoder's {name} is {size}, and must be a multiple of {divisor} (num_heads is {})",
                self.num_heads
            ))),
            None => Ok(()),
        }
    }
}

/// The settings of a label head.
#[derive(Clone, Debug, PartialEq)]
pub struct LabelConfig {
    /// The labels that an open-set model predicts. Empty in a multi-label model, whose labels are its types.
    pub open_vocabulary_labels: Vec<String>,
    /// The box space, or `None` for a head that scores labels with vectors.
    pub boxes: Option<BoxConfig>,
    /// The number of highway layers before the output projection.
    pub num_highway_layers: usize,
    /// The probability above which a label is predicted.
    pub threshold: f32,
}

impl LabelConfig {
    fn validate(&self) -> Result<()> {
        if self.boxes.is_some_and(|boxes| !boxes.is_valid()) {
            return Err(Error::invalid_model(BoxConfig::CONSTRAINTS));
        }
        if !(0.0..=1.0).contains(&self.threshold) {
            let message = format!("the label threshold is {}, and must be from 0 to 1", self.threshold);
            return Err(Error::invalid_model(message));
        }
        Ok(())
    }
}

/// The box space, and the smoothing of its volumes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BoxConfig {
    /// The number of dimensions of the unit cube that holds the boxes.
    pub dimensions: usize,
    /// The Gumbel temperature of a box's bounds.
    pub temperature: f32,
    /// The inverse temperature of the softplus that keeps a side's length positive.
    pub sharpness: f32,
}

/// Box4Types' settings, with its 109 dimensions rounded up to a multiple of the SIMD block size.
impl Default for BoxConfig {
    fn default() -> Self {
        Self { dimensions: 112, temperature: 0.00036, sharpness: 1.2471 }
    }
}

impl BoxConfig {
    /// The conditions that [`Self::is_valid`] checks, as an error message.
    pub const CONSTRAINTS: &str = "boxes need dimensions that are a multiple of 16 up to 2048, a temperature from \
                                   0.00001 to 0.1 and a sharpness from 0.1 to 20";

    /// Whether the values are in the range where the kernels' softplus never reaches its lower limit.
    pub fn is_valid(self) -> bool {
        (1..=2048).contains(&self.dimensions)
            && self.dimensions.is_multiple_of(SIMD_BLOCK)
            && (1e-5..=0.1).contains(&self.temperature)
            && (0.1..=20.0).contains(&self.sharpness)
    }

    /// The number of values in a box: its minimum corner, then its maximum corner.
    pub fn row_size(self) -> usize {
        2 * self.dimensions
    }

    /// The smoothing parameters, as the kernels take them.
    pub fn to_gumbel(self) -> Gumbel {
        Gumbel { temperature: self.temperature, sharpness: self.sharpness }
    }
}

/// A type that was added from examples. It has one prototype and, in a model with boxes, one box.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TaughtType {
    /// The path of the type.
    pub path: String,
    /// The number of examples that the prototype is the mean of.
    #[serde(rename = "examples")]
    pub example_count: usize,
    /// Added to a span's cosine similarity to the prototype before it is compared with the negative prototypes'.
    pub margin: f32,
}

/// The licenses of a model, and the credits for its encoder and data.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    /// Every license that applies.
    #[serde(rename = "licences")]
    pub licenses: Vec<String>,
    /// One line for each source.
    pub credits: Vec<String>,
}
