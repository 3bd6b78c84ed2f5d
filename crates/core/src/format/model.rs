//! The contents of a model file.

use std::borrow::Cow;

use super::config::ModelConfig;
use super::stored_tensor::Weights;

/// A model as data. It may borrow from the bytes that it was read from.
#[derive(Clone)]
pub struct Model<'a> {
    /// The architecture and settings.
    pub config: ModelConfig,
    /// A Hugging Face `tokenizer.json`.
    pub tokenizer_json: Cow<'a, [u8]>,
    /// The stored value of each parameter.
    pub weights: Weights<'a>,
}

impl Model<'_> {
    /// Copies whatever is borrowed.
    pub fn into_owned(self) -> Model<'static> {
        let Self { config, tokenizer_json, weights } = self;
        Model { config, tokenizer_json: tokenizer_json.into_owned().into(), weights: weights.into_owned() }
    }
}
