//! Converts documents to examples, and examples to batches.

mod batch;
mod example;
mod hierarchy;
mod label_sampler;
mod negative_spans;
mod training_data;

pub(crate) use batch::{AmbiguousWord, KnownMention, LabelTargets, TagTarget, TrainingBatch};
pub(crate) use example::{ClassTarget, Example};
pub(crate) use hierarchy::HierarchyConstraints;
pub(crate) use training_data::TrainingData;
