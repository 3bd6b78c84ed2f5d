//! Errors from downloading and importing a pretrained encoder.

use safetensors::{Dtype, SafeTensorError};

/// Why a pretrained encoder could not be loaded.
#[derive(Debug, thiserror::Error)]
pub enum PretrainedError {
    /// The source is neither a directory nor a valid hub name.
    #[error("{0} is not a model file, a directory or a Hugging Face name")]
    InvalidSource(String),
    /// The platform has no cache directory, and `SORTAL_CACHE` is not set.
    #[error("there is no cache directory for downloads\n  help: set SORTAL_CACHE to a directory")]
    NoCacheDirectory,
    /// One of the model's files could not be downloaded.
    #[error(
        "cannot download {file_name} of {model_name}: {cause}\n  \
         help: check the name and the connection, or pass a directory with {}",
        required_files.join(", ")
    )]
    Download {
        /// The model's hub name.
        model_name: String,
        /// The file that was requested.
        file_name: &'static str,
        /// The files that a model directory must contain.
        required_files: &'static [&'static str],
        /// The underlying failure.
        cause: Box<DownloadError>,
    },
    /// `config.json` or `tokenizer.json` is malformed, or lacks a required key.
    #[error("{0}")]
    InvalidJson(serde_json::Error),
    /// `model_type` in `config.json` is not a supported architecture.
    #[error(
        "the model type is {0}\n  help: Sortal supports BERT (including MiniLM), DistilBERT and RoBERTa encoders"
    )]
    UnsupportedModelType(serde_json::Value),
    /// `hidden_act` in `config.json` is not GELU.
    #[error("hidden_act is {0:?}, and must be \"gelu\"")]
    UnsupportedActivation(String),
    /// `position_embedding_type` in `config.json` is not `absolute`.
    #[error("position_embedding_type is {0:?}, and must be \"absolute\"")]
    UnsupportedPositionEmbeddings(String),
    /// `model.safetensors` cannot be parsed.
    #[error("the safetensors file is truncated or invalid ({0})")]
    InvalidSafetensors(SafeTensorError),
    /// The checkpoint has no tensor with this name, or the tensor is empty.
    #[error("the tensor {0} is missing")]
    MissingTensor(String),
    /// A tensor's elements are not floats.
    #[error("the tensor {name} has dtype {dtype}, and must be F32, F16 or BF16")]
    UnsupportedDtype {
        /// The tensor's name in the checkpoint.
        name: String,
        /// The tensor's element type.
        dtype: Dtype,
    },
}

/// Why a download from the Hugging Face hub failed.
#[derive(Debug, thiserror::Error)]
pub enum DownloadError {
    /// The request failed, or the response has an error status.
    #[error(transparent)]
    Http(ureq::Error),
    /// The response is HTML, such as a captive portal's sign-in page.
    #[error("the server responded with an HTML page")]
    HtmlResponse,
    /// The response body could not be copied to the cache.
    #[error(transparent)]
    Write(sortal_data::Error),
}
