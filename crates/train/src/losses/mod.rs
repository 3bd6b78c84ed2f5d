//! The loss function of each head.

mod boxes;
mod class_sets;
mod contrastive;
mod labels;
mod open_set;
mod tagging;

pub(crate) use contrastive::MemoryBank;
pub(crate) use labels::LabelLoss;
pub(crate) use open_set::{add_open_set_loss, closed_set_loss};
pub(crate) use tagging::tagging_loss;
