//! Downloads a model from the Hugging Face hub into a local cache.
//!
//! This uses ureq directly: hf-hub 1 would add an async runtime and a second HTTP stack for three GET requests.

use std::env;
use std::path::PathBuf;
use std::time::Duration;

use sortal_data::files;

use crate::Result;
use crate::error::{DownloadError, PretrainedError};
use crate::http::create_agent_config;

const DEFAULT_ENDPOINT: &str = "https://huggingface.co";
const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(3600);

/// Returns whether `source` has the form `name` or `owner/name`, and is not the name of a model file.
pub(super) fn is_hub_name(source: &str) -> bool {
    let is_valid_component = |component: &str| {
        component.starts_with(|character: char| character.is_ascii_alphanumeric())
            && component
                .chars()
                .all(|character| character.is_ascii_alphanumeric() || "-_.".contains(character))
    };
    source.split('/').count() <= 2
        && source.split('/').all(is_valid_component)
        && !source.ends_with(".sortal")
}

/// Downloads those of `required_files` that are not cached, and returns the model's cache directory.
pub(super) fn download_model(
    model_name: &str,
    required_files: &'static [&'static str],
    on_download: &mut dyn FnMut(&str),
) -> Result<PathBuf> {
    let directory = get_cache_directory()?.join("encoders").join(model_name.replace('/', "--"));
    let endpoint = env::var("HF_ENDPOINT").unwrap_or_else(|_| DEFAULT_ENDPOINT.into());
    let agent = create_agent_config().timeout_recv_body(Some(DOWNLOAD_TIMEOUT)).build().new_agent();
    for &file_name in required_files {
        let path = directory.join(file_name);
        if path.exists() {
            continue;
        }
        on_download(file_name);
        let to_error = |cause| PretrainedError::Download {
            model_name: model_name.into(),
            file_name,
            required_files,
            cause: Box::new(cause),
        };

        let url = format!("{}/{model_name}/resolve/main/{file_name}", endpoint.trim_end_matches('/'));
        let mut request = agent.get(url);
        if let Ok(token) = env::var("HF_TOKEN") {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        let body = request.call().map_err(|error| to_error(DownloadError::Http(error)))?.into_body();
        // A captive portal's sign-in page must not be cached.
        if body.mime_type() == Some("text/html") {
            return Err(to_error(DownloadError::HtmlResponse).into());
        }
        files::create_directory(&directory)?;
        files::write_atomically(&path, body.into_reader())
            .map_err(|error| to_error(DownloadError::Write(error)))?;
    }
    Ok(directory)
}

fn get_cache_directory() -> Result<PathBuf> {
    let directory =
        env::var_os("SORTAL_CACHE").map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("sortal")));
    Ok(directory.ok_or(PretrainedError::NoCacheDirectory)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn distinguishes_hub_names_from_file_paths() {
        for name in ["bert-base-uncased", "sentence-transformers/all-MiniLM-L6-v2"] {
            assert!(is_hub_name(name), "{name}");
        }
        for path in ["", "../model", "/model", "a/b/c", "my model", "model.sortal"] {
            assert!(!is_hub_name(path), "{path}");
        }
    }
}
