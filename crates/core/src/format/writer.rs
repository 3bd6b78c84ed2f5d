//! Serializes a model as a `.sortal` file.

use std::collections::HashMap;

use safetensors::Dtype;
use safetensors::tensor::TensorView;

use super::container::{
    CODEBOOK_SUFFIX, FORMAT_VERSION, FileMetadata, METADATA_KEY, SCALES_SUFFIX, SMOOTHING_SCALES_SUFFIX,
    TOKENIZER_TENSOR, TensorViews, compute_checksum,
};
use super::header_v1::HeaderV1;
use super::model::Model;
use super::product_quantized::ProductQuantizedMatrix;
use super::quantized::QuantizedMatrix;
use super::stored_tensor::StoredTensor;

impl Model<'_> {
    /// The bytes of a `.sortal` file that holds this model.
    pub fn to_bytes(&self) -> Vec<u8> {
        let tokenizer = create_view(Dtype::U8, &[self.tokenizer_json.len()], &self.tokenizer_json);
        let mut views = TensorViews::from([(TOKENIZER_TENSOR.into(), tokenizer)]);
        for (name, tensor) in self.weights.iter() {
            match tensor {
                StoredTensor::Float(matrix) => {
                    views.insert(name.into(), create_view(Dtype::F32, &tensor.shape(), matrix));
                }
                StoredTensor::Int8(matrix) => insert_quantized(&mut views, name, matrix),
                StoredTensor::ProductQuantized(ProductQuantizedMatrix { codes, group_count, codebook }) => {
                    views.insert(
                        name.into(),
                        create_view(Dtype::U8, &[tensor.shape()[0], *group_count], codes),
                    );
                    insert_quantized(&mut views, &format!("{name}{CODEBOOK_SUFFIX}"), codebook);
                }
            }
        }
        let header =
            serde_json::to_value(HeaderV1::from_config(&self.config)).expect("the header is serializable");
        let metadata = FileMetadata { version: FORMAT_VERSION, checksum: compute_checksum(&views), header };
        let metadata = serde_json::to_string(&metadata).expect("the metadata is serializable");
        safetensors::serialize(views, Some(HashMap::from([(METADATA_KEY.into(), metadata)])))
            .expect("the views are valid")
    }
}

fn create_view<'a>(dtype: Dtype, shape: &[usize], values: &'a [impl bytemuck::Pod]) -> TensorView<'a> {
    TensorView::new(dtype, shape.to_vec(), bytemuck::cast_slice(values)).expect("the values fill the shape")
}

fn insert_quantized<'a>(views: &mut TensorViews<'a>, name: &str, matrix: &'a QuantizedMatrix) {
    views.insert(name.into(), create_view(Dtype::I8, &matrix.shape(), &matrix.values));
    let parts =
        [(SCALES_SUFFIX, Some(&matrix.scales)), (SMOOTHING_SCALES_SUFFIX, matrix.smoothing_scales.as_ref())];
    for (suffix, scales) in parts {
        if let Some(scales) = scales {
            views.insert(format!("{name}{suffix}"), create_view(Dtype::F32, &[scales.len()], scales));
        }
    }
}
