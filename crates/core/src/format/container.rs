//! The layout that the reader and the writer share: a safetensors file with one metadata entry.

use std::collections::BTreeMap;

use safetensors::tensor::TensorView;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The format version that this build writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 1;
pub(super) const METADATA_KEY: &str = "sortal";
pub(super) const TOKENIZER_TENSOR: &str = "tokenizer";
pub(super) const SCALES_SUFFIX: &str = ".scales";
pub(super) const SMOOTHING_SCALES_SUFFIX: &str = ".balance";
pub(super) const CODEBOOK_SUFFIX: &str = ".book";

#[derive(Serialize, Deserialize)]
pub(super) struct FileMetadata {
    pub version: u32,
    #[serde(default)]
    pub checksum: String,
    /// Untyped, so that `version` can be read from a file with any header.
    #[serde(default)]
    pub header: serde_json::Value,
}

pub(super) type TensorViews<'a> = BTreeMap<String, TensorView<'a>>;

/// Safetensors has no checksum, and a corrupted weight would otherwise give wrong results without an error.
pub(super) fn compute_checksum(views: &TensorViews) -> String {
    format!("{:016x}", views.values().fold(0, |seed, view| xxh3_64_with_seed(view.data(), seed)))
}
