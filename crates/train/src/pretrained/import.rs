//! Imports a directory with a Hugging Face BERT, DistilBERT or RoBERTa model.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use sortal::format::{EncoderConfig, Weights};
use sortal_data::files;

use super::architecture::Architecture;
use super::checkpoint::Checkpoint;
use crate::error::PretrainedError;
use crate::{Error, Result};

pub(super) const REQUIRED_FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];

pub(super) struct ImportedEncoder {
    pub config: EncoderConfig,
    pub tokenizer_json: Vec<u8>,
    pub weights: Weights<'static>,
}

/// The keys of `config.json` that Sortal uses. The aliases are DistilBERT's names.
#[derive(Deserialize)]
struct HuggingFaceConfig {
    vocab_size: usize,
    #[serde(alias = "dim")]
    hidden_size: usize,
    #[serde(alias = "n_layers")]
    num_hidden_layers: usize,
    #[serde(alias = "n_heads")]
    num_attention_heads: usize,
    #[serde(alias = "hidden_dim")]
    intermediate_size: usize,
    #[serde(alias = "activation")]
    hidden_act: String,
    layer_norm_eps: Option<f32>,
    pad_token_id: Option<usize>,
    position_embedding_type: Option<String>,
}

impl HuggingFaceConfig {
    fn to_encoder_config(&self) -> EncoderConfig {
        EncoderConfig {
            vocab_size: self.vocab_size,
            hidden_size: self.hidden_size,
            num_layers: self.num_hidden_layers,
            num_heads: self.num_attention_heads,
            intermediate_size: self.intermediate_size,
            layer_norm_eps: self.layer_norm_eps.unwrap_or(1e-12),
            has_case_embeddings: false,
        }
    }
}

/// Reads the [`REQUIRED_FILES`] of `directory`.
pub(super) fn import_encoder(directory: &Path) -> Result<ImportedEncoder> {
    let [config_path, tokenizer_path, weights_path] =
        REQUIRED_FILES.map(|file_name| directory.join(file_name));
    let add_path = |error: PretrainedError, path: &Path| Error::from(error).with_location(path.display());

    let (architecture, source_config) =
        parse_config(&files::read_text(&config_path)?).map_err(|error| add_path(error, &config_path))?;
    let config = source_config.to_encoder_config();
    let position_offset = if architecture.has_position_offset {
        source_config.pad_token_id.unwrap_or(1).saturating_add(1)
    } else {
        0
    };

    let weights = Checkpoint::from_bytes(&files::read_bytes(&weights_path)?, architecture)
        .and_then(|checkpoint| checkpoint.convert_weights(&config, position_offset))
        .map_err(|error| add_path(error, &weights_path))?;
    let tokenizer_json =
        minify_json(&files::read_text(&tokenizer_path)?).map_err(|error| add_path(error, &tokenizer_path))?;
    Ok(ImportedEncoder { config, tokenizer_json, weights })
}

fn parse_config(json: &str) -> std::result::Result<(Architecture, HuggingFaceConfig), PretrainedError> {
    let json: Value = serde_json::from_str(json).map_err(PretrainedError::InvalidJson)?;
    let model_type = &json["model_type"];
    let architecture = (model_type.as_str().and_then(Architecture::from_model_type))
        .ok_or_else(|| PretrainedError::UnsupportedModelType(model_type.clone()))?;
    let config: HuggingFaceConfig = serde_json::from_value(json).map_err(PretrainedError::InvalidJson)?;
    if config.hidden_act != "gelu" {
        return Err(PretrainedError::UnsupportedActivation(config.hidden_act));
    }
    if let Some(embedding_type) = &config.position_embedding_type
        && embedding_type != "absolute"
    {
        return Err(PretrainedError::UnsupportedPositionEmbeddings(embedding_type.clone()));
    }
    Ok((architecture, config))
}

/// Removes whitespace. The tokenizer is stored in the model file, which every user downloads and parses.
fn minify_json(json: &str) -> std::result::Result<Vec<u8>, PretrainedError> {
    let value: Value = serde_json::from_str(json).map_err(PretrainedError::InvalidJson)?;
    Ok(value.to_string().into_bytes())
}
