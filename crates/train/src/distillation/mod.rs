//! Weak labels: a teacher model's predictions for text that is partially labeled or unlabeled.

mod input;
mod masked_lm;
mod multi_label;
mod record;
mod single_label;
mod teacher;
mod type_labels;

pub use input::{detect_mentions, read_documents};
pub use record::WeakRecord;
pub use teacher::Teacher;
pub(crate) use type_labels::add_type_labels;

pub use crate::error::DistillationError;
