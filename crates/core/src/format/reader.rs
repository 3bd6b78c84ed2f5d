//! Parses and validates a `.sortal` file.

use std::borrow::Cow;
use std::fmt::Display;

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensorError, SafeTensors};

use super::container::{
    CODEBOOK_SUFFIX, FORMAT_VERSION, FileMetadata, METADATA_KEY, SCALES_SUFFIX, SMOOTHING_SCALES_SUFFIX,
    TOKENIZER_TENSOR, TensorViews, compute_checksum,
};
use super::header_v1::HeaderV1;
use super::model::Model;
use super::product_quantized::ProductQuantizedMatrix;
use super::quantized::QuantizedMatrix;
use super::stored_tensor::{StoredTensor, Weights};
use crate::error::{Error, Result};
use crate::math::Matrix;

/// The only tensor that may be product-quantized. The restriction also bounds the recursion of `read_tensor`.
const TOKEN_EMBEDDINGS_TENSOR: &str = "embeddings.words";

impl<'a> Model<'a> {
    /// Parses the bytes of a `.sortal` file. The quantized weights borrow from `bytes`.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self> {
        let metadata = read_metadata(bytes)?;
        let file = SafeTensors::deserialize(bytes).map_err(build_corruption_error)?;
        let views: TensorViews = file.tensors().into_iter().collect();
        if metadata.checksum != compute_checksum(&views) {
            return Err(build_corruption_error("its checksum does not match"));
        }
        let weights = read_weights(&views)?;
        let tokenizer =
            views.get(TOKENIZER_TENSOR).ok_or_else(|| build_corruption_error("it has no tokenizer"))?;
        let header: HeaderV1 = serde_json::from_value(metadata.header).map_err(build_corruption_error)?;
        Ok(Self { config: header.into_config(&weights), tokenizer_json: tokenizer.data().into(), weights })
    }
}

fn read_metadata(bytes: &[u8]) -> Result<FileMetadata> {
    let (_, header) =
        SafeTensors::read_metadata(bytes).map_err(|error| diagnose_invalid_file(bytes, &error))?;
    let Some(json) = header.metadata().as_ref().and_then(|entries| entries.get(METADATA_KEY)) else {
        return Err(Error::invalid_model(
            "this is a safetensors file but not a Sortal model; `sortal train --from` makes one from an encoder",
        ));
    };
    let metadata: FileMetadata = serde_json::from_str(json).map_err(build_corruption_error)?;
    if metadata.version > FORMAT_VERSION {
        return Err(Error::invalid_model(format!(
            "the model has format version {}, and this Sortal reads up to {FORMAT_VERSION}; upgrade Sortal",
            metadata.version
        )));
    }
    Ok(metadata)
}

fn read_weights<'a>(views: &TensorViews<'a>) -> Result<Weights<'a>> {
    let suffixes = [SCALES_SUFFIX, SMOOTHING_SCALES_SUFFIX, CODEBOOK_SUFFIX];
    let is_parameter =
        |name: &str| name != TOKENIZER_TENSOR && !suffixes.iter().any(|suffix| name.ends_with(suffix));
    let read_entry = |name: &String| match read_tensor(views, name) {
        Some(tensor) => Ok((name.clone(), tensor)),
        None => Err(build_corruption_error(format!("{name} is not a finite matrix"))),
    };
    views.keys().filter(|name| is_parameter(name)).map(read_entry).collect()
}

fn read_tensor<'a>(views: &TensorViews<'a>, name: &str) -> Option<StoredTensor<'a>> {
    let view = views.get(name).filter(|view| !view.data().is_empty())?;
    let find_part = |suffix: &str| views.get(&format!("{name}{suffix}"));
    match (view.dtype(), view.shape()) {
        (Dtype::F32, &[_, column_count]) => Some(Matrix::new(read_finite_floats(view)?, column_count).into()),
        (Dtype::I8, &[row_count, column_count]) => Some(StoredTensor::Int8(QuantizedMatrix {
            values: Cow::Borrowed(bytemuck::cast_slice(view.data())),
            scales: read_finite_floats(find_part(SCALES_SUFFIX)?)
                .filter(|scales| scales.len() == row_count)?,
            smoothing_scales: match find_part(SMOOTHING_SCALES_SUFFIX) {
                Some(view) => Some(read_finite_floats(view).filter(|scales| scales.len() == column_count)?),
                None => None,
            },
        })),
        (Dtype::U8, &[_, group_count]) if name == TOKEN_EMBEDDINGS_TENSOR => {
            let StoredTensor::Int8(codebook) = read_tensor(views, &format!("{name}{CODEBOOK_SUFFIX}"))?
            else {
                return None;
            };
            let [row_count, column_count] = codebook.shape();
            let matrix = ProductQuantizedMatrix { codes: view.data().into(), group_count, codebook };
            (row_count == ProductQuantizedMatrix::CODEBOOK_SIZE && group_count <= column_count)
                .then_some(StoredTensor::ProductQuantized(matrix))
        }
        _ => None,
    }
}

fn read_finite_floats(view: &TensorView) -> Option<Vec<f32>> {
    let values: Vec<f32> = (view.dtype() == Dtype::F32).then(|| bytemuck::pod_collect_to_vec(view.data()))?;
    values.iter().all(|value| value.is_finite()).then_some(values)
}

fn build_corruption_error(cause: impl Display) -> Error {
    Error::invalid_model(format!("the model file is damaged ({cause}); download or copy it again"))
}

/// Identifies what `bytes` are when they are not a valid safetensors file.
fn diagnose_invalid_file(bytes: &[u8], error: &SafeTensorError) -> Error {
    let has_json_header = bytes.get(8..10) == Some(b"{\"");
    Error::invalid_model(match error {
        _ if bytes.is_empty() => "the model file is empty".into(),
        SafeTensorError::InvalidHeaderLength | SafeTensorError::MetadataIncompleteBuffer
            if has_json_header =>
        {
            format!(
                "the model file is truncated or has the wrong length, at {} bytes; download or copy it again",
                bytes.len()
            )
        }
        _ if has_json_header => return build_corruption_error(error),
        _ if bytes.trim_ascii_start().starts_with(b"<") => "this is an HTML page, not a Sortal model".into(),
        _ => {
            String::from("this is not a Sortal model; those are the .sortal files that `sortal train` writes")
        }
    })
}
