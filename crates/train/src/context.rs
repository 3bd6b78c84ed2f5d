//! The read-only state that training, export and calibration share.

use std::path::Path;

use sortal::format::{ModelConfig, Weights};
use sortal::text::Tokenizer;
use sortal::{Device, Model};
use sortal_data::{Dataset, Document};

use crate::config::Recipe;
use crate::task::TrainingTask;

/// The inputs of a run after preparation. They are the same in every phase.
pub(crate) struct TrainingContext<'a> {
    pub task: TrainingTask,
    /// The configuration of the model being trained, before calibration.
    pub config: ModelConfig,
    pub recipe: &'a Recipe,
    pub train: &'a Dataset,
    pub partial: &'a Dataset,
    pub dev: Dataset,
    pub tokenizer: Tokenizer,
    pub tokenizer_json: &'a [u8],
    pub seed: u64,
    pub device: &'a Device,
    pub checkpoint_directory: &'a Path,
}

impl TrainingContext<'_> {
    /// The documents of `train`, then those of `partial`.
    pub(crate) fn iter_documents(&self) -> impl Iterator<Item = &Document> {
        self.train.documents.iter().chain(&self.partial.documents)
    }

    /// The number of lower encoder layers that are not trained.
    pub(crate) fn count_frozen_layers(&self) -> usize {
        let layer_count = self.config.encoder.num_layers;
        match self.task {
            TrainingTask::OpenSet | TrainingTask::MultiLabel => self.recipe.frozen_layers.min(layer_count),
            TrainingTask::AddLabels { .. } => layer_count,
        }
    }

    /// A model with this run's configuration and tokenizer.
    pub(crate) fn build_model(&self, weights: Weights<'static>) -> Model<'static> {
        Model { config: self.config.clone(), tokenizer_json: self.tokenizer_json.to_vec().into(), weights }
    }
}
