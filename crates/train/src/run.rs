//! The inputs of a training run.

use std::path::PathBuf;

use sortal::Device;
use sortal_data::{Dataset, Document};

use crate::config::Recipe;
use crate::generation::LlmClient;
use crate::pretrained::PretrainedModel;

/// Everything that a training run depends on.
pub struct TrainingRun {
    /// The model to start from.
    pub pretrained: PretrainedModel,
    /// Data in which every mention is labeled.
    pub train: Dataset,
    /// Data in which unlabeled words may be mentions.
    pub partial: Dataset,
    /// Data that selects the best epoch and calibrates the model. If `None`, it is split off the training data.
    pub dev: Option<Dataset>,
    /// The LLM that generates pseudo-unknowns. If `None`, no text is sent anywhere.
    pub llm: Option<LlmClient>,
    /// The settings.
    pub recipe: Recipe,
    /// The seed of every random number generator.
    pub seed: u64,
    /// The device to train on.
    pub device: Device,
    /// The directory in which the run saves checkpoints, and from which it resumes.
    pub checkpoint_directory: PathBuf,
}

impl TrainingRun {
    /// The documents of `train`, then those of `partial`.
    pub(crate) fn iter_documents(&self) -> impl Iterator<Item = &Document> {
        self.train.documents.iter().chain(&self.partial.documents)
    }

    /// Whether some training document has every mention labeled.
    pub(crate) fn has_full_annotations(&self) -> bool {
        self.train.documents.iter().any(|document| !document.is_partial)
    }
}
