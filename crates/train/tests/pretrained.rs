//! Compares imported models with the outputs of Python's transformers. tests/fixtures/make.py wrote the fixtures.

use std::fs;
use std::path::{Path, PathBuf};

use sortal::Device;
use sortal::backend::to_matrix;
use sortal::nn::{EncoderInput, ForwardContext};
use sortal_train::pretrained::PretrainedModel;

const TOLERANCE: f32 = 1e-4;

#[derive(serde::Deserialize)]
struct ExpectedOutput {
    text: String,
    #[serde(rename = "hidden")]
    hidden_states: Vec<f32>,
    /// The masked-LM logits of the first token.
    first_logits: Vec<f32>,
}

fn get_fixture_directory(architecture: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures").join(architecture)
}

fn load_model(directory: &Path) -> sortal_train::Result<PretrainedModel> {
    PretrainedModel::load(directory.to_str().unwrap(), &mut |_| {
        panic!("a local model must not be downloaded")
    })
}

/// Returns the error from loading a copy of the BERT fixture in which `file_name` has `contents`.
fn get_load_error(file_name: &str, contents: &[u8]) -> String {
    let directory = tempfile::tempdir().unwrap();
    for name in ["config.json", "tokenizer.json", "model.safetensors"] {
        fs::copy(get_fixture_directory("bert").join(name), directory.path().join(name)).unwrap();
    }
    fs::write(directory.path().join(file_name), contents).unwrap();
    load_model(directory.path()).err().expect("the model is invalid").to_string()
}

fn assert_close(actual: &[f32], expected: &[f32], architecture: &str) {
    assert_eq!(actual.len(), expected.len(), "{architecture}");
    assert!(actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < TOLERANCE), "{architecture}");
}

#[test]
fn hidden_states_and_masked_lm_logits_match_transformers() {
    for architecture in ["bert", "distilbert", "roberta"] {
        let directory = get_fixture_directory(architecture);
        let expected: ExpectedOutput =
            serde_json::from_slice(&fs::read(directory.join("expected.json")).unwrap()).unwrap();
        let model = load_model(&directory).unwrap();
        let tokenizer = model.load_tokenizer().unwrap();
        let tokens = tokenizer.tokenize(&expected.text, 0..expected.text.len()).unwrap();
        let input = EncoderInput::new(&[&tokens], &tokenizer, &Device::flex());

        let hidden_states = model.load_encoder().unwrap().forward(&input, &ForwardContext::default());
        let head = model.load_masked_lm_head().unwrap().unwrap();
        let logits = head.forward(hidden_states.clone().narrow(0, 0, 1));
        assert_close(&to_matrix(hidden_states), &expected.hidden_states, architecture);
        assert_close(&logits, &expected.first_logits, architecture);
    }
}

#[test]
fn rejects_unsupported_config_values() {
    let config_json = fs::read(get_fixture_directory("bert").join("config.json")).unwrap();
    for (key, value, expected) in [
        ("model_type", "gpt2", "config.json: the model type is \"gpt2\""),
        ("hidden_act", "relu", "config.json: hidden_act is \"relu\""),
        (
            "position_embedding_type",
            "relative_key",
            "config.json: position_embedding_type is \"relative_key\"",
        ),
    ] {
        let mut config: serde_json::Value = serde_json::from_slice(&config_json).unwrap();
        config[key] = value.into();
        let message = get_load_error("config.json", config.to_string().as_bytes());
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn rejects_truncated_safetensors_file() {
    let bytes = fs::read(get_fixture_directory("bert").join("model.safetensors")).unwrap();
    let message = get_load_error("model.safetensors", &bytes[..bytes.len() / 2]);
    assert!(message.contains("model.safetensors: the safetensors file is truncated"), "{message}");
}
