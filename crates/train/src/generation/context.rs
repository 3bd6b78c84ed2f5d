//! The state that both generation stages share.

use sortal::{Model, Typer};
use sortal_data::Dataset;

use super::instance::{Instance, sample_instances};
use crate::result_cache::ResultCache;

pub(super) struct GenerationContext<'a> {
    pub model: &'a Model<'a>,
    /// `model`, loaded on the CPU.
    pub typer: Typer,
    pub data: &'a Dataset,
    pub cache: ResultCache,
    pub seed: u64,
}

impl GenerationContext<'_> {
    /// Samples up to `max_count` mentions of the model's classes from the dataset.
    pub(super) fn sample_instances(&self, max_count: usize) -> Vec<Instance> {
        sample_instances(self.data, &self.typer, max_count, self.seed)
    }
}
