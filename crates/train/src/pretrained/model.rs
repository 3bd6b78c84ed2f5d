//! The pretrained model and its constructors.

use std::path::Path;

use sortal::format::{
    ConfidenceCalibration, EncoderConfig, ModelConfig, ModelKind, Provenance, StoredTensor,
    UnknownCalibration, Weights,
};
use sortal::nn::{
    Encoder, EncoderInput, MaskedLmSpec, Network, OpenSetHead, ParameterGroup, StoredParameters,
};
use sortal::text::{InputFormat, Tokenizer};
use sortal::{Device, Model, Taxonomy};

use super::hub::{download_model, is_hub_name};
use super::import::{ImportedEncoder, REQUIRED_FILES, import_encoder};
use super::masked_lm::MaskedLmHead;
use super::shrink::{prune_ffn_units, quantize_token_embeddings};
use crate::Result;
use crate::config::ShrinkConfig;
use crate::error::PretrainedError;

/// An encoder with f32 layers, and its masked-LM head or mention head if it has one.
#[derive(Clone)]
pub struct PretrainedModel {
    /// The encoder's dimensions.
    pub config: EncoderConfig,
    /// The contents of a Hugging Face `tokenizer.json`.
    pub tokenizer_json: Vec<u8>,
    /// The weights, under Sortal's tensor names.
    pub weights: Weights<'static>,
    /// The licenses and credits that a model trained from this one inherits.
    pub provenance: Provenance,
    /// The Sortal model that the encoder was taken from, if any.
    pub source_model: Option<Model<'static>>,
}

impl PretrainedModel {
    /// Loads a Hugging Face model from a directory, or downloads it if `source` is a hub name.
    ///
    /// A directory must contain `config.json`, `tokenizer.json` and `model.safetensors`. `on_download` receives
    /// the name of each file that is not in the download cache.
    pub fn load(source: &str, on_download: &mut dyn FnMut(&str)) -> Result<Self> {
        let path = Path::new(source);
        let (directory, name) = if path.is_dir() {
            (path.to_owned(), get_directory_name(path).unwrap_or_default())
        } else if is_hub_name(source) {
            (download_model(source, &REQUIRED_FILES, on_download)?, source.to_owned())
        } else {
            return Err(PretrainedError::InvalidSource(source.into()).into());
        };
        let ImportedEncoder { config, tokenizer_json, weights } = import_encoder(&directory)?;
        let provenance = Provenance { licenses: Vec::new(), credits: vec![format!("Encoder: {name}")] };
        Ok(Self { config, tokenizer_json, weights, provenance, source_model: None })
    }

    /// Takes the encoder and the mention head of `model`. Its other heads are specific to its taxonomy.
    pub fn from_model(model: &Model) -> Result<Self> {
        let network = Network::load_for_inference(model, &Device::flex())?;
        let weights = (network.parameters().iter())
            .filter(|spec| spec.group.is_encoder() || spec.group == ParameterGroup::MentionHead)
            .filter_map(|spec| Some((spec.name.clone(), to_training_format(model.weights.get(&spec.name)?))))
            .collect();
        Ok(Self {
            config: model.config.encoder.clone(),
            tokenizer_json: model.tokenizer_json.to_vec(),
            weights,
            provenance: model.config.provenance.clone(),
            source_model: Some(model.clone().into_owned()),
        })
    }

    /// Adds the source model's open-set head to the weights, if `config` has the same classes.
    pub(crate) fn restore_open_set_head(&mut self, config: &ModelConfig) -> Result<()> {
        let has_same_classes =
            |model: &&Model| !model.config.is_multi_label() && model.config.taxonomy == config.taxonomy;
        let Some(model) = self.source_model.as_ref().filter(has_same_classes) else { return Ok(()) };
        for spec in OpenSetHead::list_specs(config).into_iter().flat_map(|layer| [layer.weight, layer.bias]) {
            let tensor = to_training_format(spec.find_in(&model.weights)?);
            self.weights.insert(spec.name, tensor);
        }
        Ok(())
    }

    /// Returns whether the weights include a mention head.
    pub fn has_mention_head(&self) -> bool {
        self.source_model.as_ref().is_some_and(|model| model.config.has_mention_head)
    }

    pub(crate) fn has_masked_lm_head(&self) -> bool {
        self.weights.contains(&MaskedLmSpec::new(&self.config).output_bias.name)
    }

    /// Parses the tokenizer.
    pub fn load_tokenizer(&self) -> Result<Tokenizer> {
        Ok(Tokenizer::from_json(&self.tokenizer_json, self.config.vocab_size)?)
    }

    /// Loads the encoder on the CPU.
    pub fn load_encoder(&self) -> Result<Encoder> {
        Ok(Encoder::load(&self.config, &StoredParameters::on_cpu(&self.weights))?)
    }

    /// Loads the masked-LM head on the CPU. Returns `None` for a model without one, such as a sentence encoder.
    pub fn load_masked_lm_head(&self) -> Result<Option<MaskedLmHead>> {
        self.has_masked_lm_head().then(|| MaskedLmHead::load(&self.config, &self.weights)).transpose()
    }

    /// Returns the configuration of an uncalibrated open-set model on this encoder, without a mention head.
    pub(crate) fn build_model_config(&self, taxonomy: Taxonomy) -> ModelConfig {
        ModelConfig {
            encoder: self.config.clone(),
            kind: ModelKind::OpenSet { labels: None },
            taxonomy,
            input_format: InputFormat::Sentence,
            has_mention_head: false,
            unknown_calibration: UnknownCalibration::ONE_VS_ALL,
            unknown_threshold: 0.5,
            temperature: 1.0,
            confidence_calibration: ConfidenceCalibration::default(),
            scripts: self.source_model.as_ref().map(|model| model.config.scripts.clone()).unwrap_or_default(),
            negative_prototype_count: 0,
            taught_types: Vec::new(),
            provenance: self.provenance.clone(),
        }
    }

    /// Compresses the encoder. `activation_sample` is on the CPU. A setting that would enlarge the encoder is ignored.
    pub(crate) fn shrink(&mut self, config: ShrinkConfig, activation_sample: &EncoderInput) -> Result<()> {
        if let Some(intermediate_size) = config.intermediate_size {
            prune_ffn_units(&mut self.config, &mut self.weights, intermediate_size, activation_sample)?;
        }
        if let Some(embedding_bytes) = config.embedding_bytes {
            quantize_token_embeddings(&self.config, &mut self.weights, embedding_bytes);
        }
        Ok(())
    }
}

fn get_directory_name(directory: &Path) -> Option<String> {
    Some(directory.canonicalize().ok()?.file_name()?.to_string_lossy().into_owned())
}

/// Dequantizes `tensor` unless it is product-quantized. Such embeddings stay frozen, which keeps the model small.
fn to_training_format(tensor: &StoredTensor) -> StoredTensor<'static> {
    match tensor {
        StoredTensor::ProductQuantized(_) => tensor.clone().into_owned(),
        _ => tensor.to_matrix().into(),
    }
}
