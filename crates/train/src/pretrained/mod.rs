//! The model that training starts from: a Hugging Face encoder, or the encoder of a Sortal model.

mod architecture;
mod checkpoint;
mod hub;
mod import;
mod masked_lm;
mod model;
mod shrink;

pub use masked_lm::MaskedLmHead;
pub use model::PretrainedModel;

pub use crate::error::{DownloadError, PretrainedError};
