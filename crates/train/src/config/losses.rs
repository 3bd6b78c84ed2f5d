//! The `[unlabelled]` and `[contrastive]` tables, which configure the open-set head's auxiliary losses.

use serde::{Deserialize, Serialize};

use super::validation::{check_non_negative, check_value};
use crate::error::RecipeError;

/// The loss weights of unlabeled spans, which serve as examples of unknown. 0 disables a kind of span.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct UnlabeledWeights {
    /// The weight of content words outside mentions.
    pub words: f32,
    /// The weight of sequences of capitalized words outside mentions.
    pub names: f32,
}

impl Default for UnlabeledWeights {
    fn default() -> Self {
        Self { words: 1.0, names: 1.0 }
    }
}

impl UnlabeledWeights {
    pub(super) fn validate(&self) -> Result<(), RecipeError> {
        check_non_negative("unlabelled.words", self.words)?;
        check_non_negative("unlabelled.names", self.names)
    }
}

/// The unknown-aware hierarchical contrastive loss of the open-set paper.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ContrastiveConfig {
    /// The weight of this loss (α in the paper). 0 disables it.
    pub weight: f32,
    /// The number of hardest positives, and of hardest negatives per taxonomy level, that each mention is
    /// contrasted with (Q in the paper). Key: `hardest`.
    #[serde(rename = "hardest")]
    pub hard_key_count: usize,
    /// Divides the cosine similarities (τ in the paper).
    pub temperature: f32,
}

impl Default for ContrastiveConfig {
    fn default() -> Self {
        Self { weight: 0.1, hard_key_count: 25, temperature: 0.07 }
    }
}

impl ContrastiveConfig {
    pub(super) fn validate(&self) -> Result<(), RecipeError> {
        check_non_negative("contrastive.weight", self.weight)?;
        check_value("contrastive.hardest", self.hard_key_count, "from 1 to 1000", |count| {
            (1..=1000).contains(&count)
        })?;
        check_value("contrastive.temperature", self.temperature, "at least 0.01", |value| value >= 0.01)
    }
}
