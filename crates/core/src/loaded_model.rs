//! A model with everything that inference derives from it once.

use std::collections::HashSet;

use burn::tensor::Device;
use sortal_text::{InputBuilder, Taxonomy, Tokenizer, is_supported_script};

use crate::error::{Error, Result};
use crate::format::{Model, ModelConfig, StoredTensor};
use crate::nn::{EncoderSpec, LabelBoxes, LabelHead, Network};

pub(crate) struct LoadedModel {
    pub model: Model<'static>,
    pub network: Network,
    pub device: Device,
    pub tokenizer: Tokenizer,
    pub input_builder: InputBuilder,
    /// The trained types and the taught types.
    pub taxonomy: Taxonomy,
    /// The name of each row of the label head.
    pub label_names: Vec<String>,
    /// The rows of the label head that can appear in an entity's `labels`.
    pub output_label_rows: Vec<usize>,
}

impl LoadedModel {
    pub(crate) fn new(model: Model<'static>, device: &Device) -> Result<Self> {
        let config = &model.config;
        let network = Network::load_for_inference(&model, device)?;
        let tokenizer = Tokenizer::from_json(&model.tokenizer_json, config.encoder.vocab_size)?;
        let label_names = config.list_label_names();
        Ok(Self {
            network,
            device: device.clone(),
            input_builder: InputBuilder::new(&config.input_format, &tokenizer)?,
            tokenizer,
            taxonomy: config.build_full_taxonomy(),
            output_label_rows: find_output_label_rows(config, &label_names)?,
            label_names: label_names.into_iter().map(String::from).collect(),
            model,
        })
    }

    pub(crate) fn config(&self) -> &ModelConfig {
        &self.model.config
    }

    /// The token embeddings in main memory, whichever device runs the encoder.
    pub(crate) fn get_token_embeddings(&self) -> &StoredTensor<'_> {
        let spec = EncoderSpec::new(&self.config().encoder).token_embeddings;
        spec.find_in(&self.model.weights).expect("the encoder has loaded its token embeddings")
    }

    /// Whether `text` is in a script that the model was trained on. Its outputs for any other are noise.
    pub(crate) fn supports_script_of(&self, text: &str) -> bool {
        is_supported_script(text, &self.config().scripts)
    }

    pub(crate) fn require_label_head(&self) -> Result<&LabelHead> {
        self.network.label_head.as_ref().ok_or_else(|| {
            Error::invalid_option(
                "this model has no labels or boxes; `sortal train --add-labels` gives it some",
            )
        })
    }

    pub(crate) fn require_boxes(&self) -> Result<&LabelBoxes> {
        let boxes = self.require_label_head()?.boxes();
        boxes.ok_or_else(|| {
            Error::invalid_option("this model scores its labels with vectors, and has no boxes")
        })
    }
}

fn find_output_label_rows(config: &ModelConfig, label_names: &[&str]) -> Result<Vec<usize>> {
    let Some(labels) = config.label_config() else { return Ok(Vec::new()) };
    let mut rows = Vec::from_iter(0..label_names.len());
    if !config.is_multi_label() {
        let open_vocabulary: HashSet<&str> =
            labels.open_vocabulary_labels.iter().map(String::as_str).collect();
        rows.retain(|&row| open_vocabulary.contains(label_names[row]));
    }
    if rows.is_empty() {
        return Err(Error::invalid_model("the model's label head has no labels"));
    }
    Ok(rows)
}
