//! The top-level table of a recipe.

use std::path::Path;

use serde::{Deserialize, Serialize};
use sortal::format::OodScores;
use sortal::text::is_script_name;
use sortal_data::files;

use super::generation::{KeywordSubstitutionConfig, LlmConfig};
use super::label_head::LabelHeadConfig;
use super::losses::{ContrastiveConfig, UnlabeledWeights};
use super::shrink::ShrinkConfig;
use super::validation::{check_fraction, check_non_negative, check_non_zero, check_value};
use crate::error::{Error, RecipeError, Result};

/// The settings of a training run. Every key is optional.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Recipe {
    /// The number of epochs before generation. By default from 2 to 20, more for less data.
    pub epochs: Option<usize>,
    /// The number of epochs after generation. By default a third of `epochs`.
    pub refine_epochs: Option<usize>,
    /// The approximate number of tokens per batch. By default from 192 to 1,024, fewer for less data.
    /// Key: `batch_pieces`.
    #[serde(rename = "batch_pieces")]
    pub batch_tokens: Option<usize>,
    /// The peak learning rate of the encoder.
    pub learning_rate: f32,
    /// The peak learning rate of the heads.
    pub head_learning_rate: f32,
    /// The fraction of steps over which the learning rates rise, before they decay to 0. Key: `warm_up`.
    #[serde(rename = "warm_up")]
    pub warmup_fraction: f32,
    /// AdamW's weight decay. It does not apply to biases and layer norms.
    pub weight_decay: f32,
    /// The encoder's dropout probability.
    pub dropout: f32,
    /// Lets the CPU compute large matrix products in int16. The weights stay f32.
    pub mixed_precision: bool,
    /// The number of lower encoder layers that are frozen, together with the embeddings. They run in int8.
    pub frozen_layers: usize,
    /// The maximum number of partially labeled sentences in an epoch, per fully labeled sentence.
    pub partial_ratio: f32,
    /// Adds letter-case embeddings to an encoder that has none.
    pub letter_case: bool,
    /// The probability that a training sentence's letter-case features are removed.
    pub case_dropout: f32,
    /// Keeps detecting the mentions that the starting model detects, and trains the unlabeled ones as unknown.
    pub keep_mentions: bool,
    /// The Unicode scripts that the model supports, in addition to those of the starting model and the data.
    pub scripts: Vec<String>,
    /// Whether the mention head's loss is backpropagated into the encoder.
    pub tagging_trains_encoder: bool,
    /// A mention's loss weight is its type's count raised to the negative of this exponent.
    pub class_balance: f32,
    /// Trains unknown as one more class of the softmax, in place of the one-vs-all classifiers.
    pub unknown_class: bool,
    /// Whether to train a multi-label model. By default it is inferred from the data.
    pub multi_label: Option<bool>,
    /// Compression of the pretrained encoder.
    pub shrink: ShrinkConfig,
    /// The label head.
    pub labels: LabelHeadConfig,
    /// The loss weights of unlabeled spans. Key: `unlabelled`.
    #[serde(rename = "unlabelled")]
    pub unlabeled: UnlabeledWeights,
    /// The contrastive loss.
    pub contrastive: ContrastiveConfig,
    /// Pseudo-unknowns by keyword substitution. Key: `stage_one`.
    #[serde(rename = "stage_one")]
    pub keyword_substitution: KeywordSubstitutionConfig,
    /// Pseudo-unknowns from an LLM. Key: `stage_two`.
    #[serde(rename = "stage_two")]
    pub llm: LlmConfig,
    /// Calibrates the unknown probability on dev. If `false`, it is 1 minus the one-vs-all probability, as
    /// in the open-set paper.
    pub calibrate: bool,
    /// The weight of each standardized out-of-distribution score in the unknown probability. Key: `signals`.
    #[serde(rename = "signals")]
    pub ood_weights: OodScores,
    /// The fraction of dev's correctly typed mentions that stay known at the default threshold. Key: `keep`.
    #[serde(rename = "keep")]
    pub known_recall: f32,
    /// The minimum interval between checkpoints.
    pub checkpoint_seconds: f32,
    /// A license to add to the model's. Key: `licence`.
    #[serde(rename = "licence")]
    pub license: Option<String>,
    /// Credits to add to the model's.
    pub credits: Vec<String>,
}

impl Default for Recipe {
    fn default() -> Self {
        Self {
            epochs: None,
            refine_epochs: None,
            batch_tokens: None,
            learning_rate: 1.5e-4,
            head_learning_rate: 2e-3,
            warmup_fraction: 0.08,
            weight_decay: 0.01,
            dropout: 0.1,
            mixed_precision: true,
            frozen_layers: 0,
            partial_ratio: 3.0,
            letter_case: false,
            case_dropout: 0.25,
            keep_mentions: true,
            scripts: Vec::new(),
            tagging_trains_encoder: true,
            class_balance: 0.0,
            unknown_class: false,
            multi_label: None,
            shrink: ShrinkConfig::default(),
            labels: LabelHeadConfig::default(),
            unlabeled: UnlabeledWeights::default(),
            contrastive: ContrastiveConfig::default(),
            keyword_substitution: KeywordSubstitutionConfig::default(),
            llm: LlmConfig::default(),
            calibrate: true,
            ood_weights: OodScores { one_vs_all: 1.0, energy: 1.0, distance: 1.0 },
            known_recall: 0.9,
            checkpoint_seconds: 60.0,
            license: None,
            credits: Vec::new(),
        }
    }
}

impl Recipe {
    /// Reads and validates a TOML file.
    pub fn read(path: &Path) -> Result<Self> {
        Self::from_toml(&files::read_text(path)?)
            .map_err(|error| Error::from(error).with_location(path.display()))
    }

    fn from_toml(text: &str) -> std::result::Result<Self, RecipeError> {
        let recipe: Self = toml::from_str(text).map_err(|error| RecipeError::Parse(Box::new(error)))?;
        recipe.validate()?;
        Ok(recipe)
    }

    /// A copy with defaults for the settings that do not affect a phase's trained weights, so that changing
    /// them does not invalidate its checkpoint.
    pub(crate) fn to_checkpoint_key(&self) -> Self {
        let Self {
            keyword_substitution, llm, calibrate, ood_weights, known_recall, checkpoint_seconds, ..
        } = Self::default();
        Self {
            keyword_substitution,
            llm,
            calibrate,
            ood_weights,
            known_recall,
            checkpoint_seconds,
            ..self.clone()
        }
    }

    /// Checks that every value is in range.
    pub(crate) fn validate(&self) -> std::result::Result<(), RecipeError> {
        for (key, epochs) in [("epochs", self.epochs), ("refine_epochs", self.refine_epochs)] {
            if let Some(epochs) = epochs {
                check_value(key, epochs, "from 1 to 10000", |epochs| (1..=10_000).contains(&epochs))?;
            }
        }
        if let Some(batch_tokens) = self.batch_tokens {
            check_non_zero("batch_pieces", batch_tokens)?;
        }
        check_non_negative("learning_rate", self.learning_rate)?;
        check_non_negative("head_learning_rate", self.head_learning_rate)?;
        check_fraction("warm_up", self.warmup_fraction)?;
        check_non_negative("weight_decay", self.weight_decay)?;
        check_fraction("dropout", self.dropout)?;
        check_value("partial_ratio", self.partial_ratio, "above 0", |ratio| ratio > 0.0)?;
        check_fraction("case_dropout", self.case_dropout)?;
        check_value("scripts", &self.scripts, "Unicode script names, such as \"Latin\"", |scripts| {
            scripts.iter().all(|name| is_script_name(name))
        })?;
        check_value("class_balance", self.class_balance, "from 0 to 1", |exponent| {
            (0.0..=1.0).contains(&exponent)
        })?;

        let ood_weights = <[f32; 3]>::from(self.ood_weights);
        check_value("signals", ood_weights, "finite, at least 0 and not all 0", |weights| {
            weights.iter().all(|weight| (0.0..f32::INFINITY).contains(weight)) && weights != [0.0; 3]
        })?;
        let has_energy = self.calibrate && self.ood_weights.energy > 0.0;
        let constraint = "false unless calibrate is true and signals.energy is above 0";
        check_value("unknown_class", self.unknown_class, constraint, |is_enabled| has_energy || !is_enabled)?;
        check_value("keep", self.known_recall, "above 0 and at most 1", |recall| {
            recall > 0.0 && recall <= 1.0
        })?;
        check_non_negative("checkpoint_seconds", self.checkpoint_seconds)?;

        self.shrink.validate()?;
        self.labels.validate()?;
        self.unlabeled.validate()?;
        self.contrastive.validate()?;
        self.keyword_substitution.validate()?;
        self.llm.validate()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn committed_recipes_are_valid() {
        let paths = std::fs::read_dir("../../recipes").unwrap().map(|entry| entry.unwrap().path());
        let recipes: Vec<_> = paths.map(|path| Recipe::read(&path).unwrap()).collect();
        assert!(recipes.len() >= 5);
    }

    #[test]
    fn parses_every_documented_key() {
        let recipe = Recipe::from_toml(include_str!("../../tests/all-keys.toml")).unwrap();
        assert_eq!(recipe.batch_tokens, Some(256));
        assert_eq!(recipe.license.as_deref(), Some("CC0-1.0"));
    }

    #[test]
    fn validation_error_names_key_and_value() {
        let cases = [
            ("warm_up = 1.5", "warm_up is 1.5, and must be at least 0 and below 1"),
            ("epochs = 0", "epochs is 0, and must be from 1 to 10000"),
            ("learning_rate = nan", "learning_rate is NaN, and must be finite and at least 0"),
            ("stage_two.parallel = 257", "stage_two.parallel is 257, and must be from 1 to 256"),
            (
                "shrink.feed_forward = 100",
                "shrink.feed_forward is 100, and must be a positive multiple of 64",
            ),
        ];
        for (text, expected) in cases {
            assert_eq!(Recipe::from_toml(text).unwrap_err().to_string(), expected);
        }
    }
}
