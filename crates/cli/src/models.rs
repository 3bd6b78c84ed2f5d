//! Resolves a `MODEL` argument: a built-in model, a .sortal file or a pretrained encoder.

use std::borrow::Cow;
use std::path::Path;

use anyhow::{Context, Result};
use sortal::{Device, Model, Typer};
use sortal_train::pretrained::PretrainedModel;

use crate::log::log_message;

pub const BASE_MODEL_NAME: &str = "base";

pub fn find_builtin_model(name: &Path) -> Option<&'static [u8]> {
    match name.to_str()? {
        BASE_MODEL_NAME => Some(sortal_models::BASE),
        "small" => Some(sortal_models::SMALL),
        _ => None,
    }
}

/// Reads a built-in model or a file and passes it to `use_model`. A callback is needed because a `Model` borrows
/// the file's bytes.
pub fn with_model<T>(name: &Path, use_model: impl FnOnce(&Model) -> Result<T>) -> Result<T> {
    let bytes = match find_builtin_model(name) {
        Some(bytes) => Cow::Borrowed(bytes),
        None => sortal_data::files::read_bytes(name)?.into(),
    };
    use_model(&Model::from_bytes(&bytes).with_context(|| name.display().to_string())?)
}

pub fn load_typer(name: &Path, device: &Device) -> Result<Typer> {
    with_model(name, |model| Typer::new(model, device).with_context(|| name.display().to_string()))
}

/// Whether `name` refers to a Sortal model, as opposed to a Hugging Face model ID or a directory.
pub fn is_sortal_model(name: &str) -> bool {
    find_builtin_model(Path::new(name)).is_some() || Path::new(name).is_file()
}

/// Loads an encoder from a directory or the Hugging Face hub.
pub fn load_hugging_face_model(name: &str) -> Result<PretrainedModel> {
    Ok(PretrainedModel::load(name, &mut |file_name| {
        log_message(format!("downloading {file_name} of {name}"))
    })?)
}
