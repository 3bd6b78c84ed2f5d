//! Tensor functions that the trainer and the generators share.

use std::collections::BTreeMap;

use burn::tensor::{Int, Tensor, TensorData};
use sortal::Device;
use sortal::backend::create_tensor;
use sortal::math::top_k;
use sortal::nn::{Parameter, ParameterSource, ParameterSpec};

use crate::error::{Result, TrainingError};

/// Added to a logit to exclude it from a softmax or a maximum. Finite, because WebGPU has no infinities.
pub(crate) const MASKED_LOGIT: f32 = -1e4;

/// The leaf tensors of an autodiff graph, by parameter name. Shapes are not checked again on loading.
#[derive(Clone)]
pub(crate) struct TrainableParameters(pub BTreeMap<String, Tensor<2>>);

impl ParameterSource for TrainableParameters {
    fn load(&self, spec: &ParameterSpec) -> sortal::Result<Parameter<'_>> {
        Ok(Parameter::Tensor(self.0[&spec.name].clone()))
    }
}

/// Copies the values of `tensor` from its device, in row-major order.
pub(crate) fn download_values(tensor: Tensor<2>) -> Result<Vec<f32>> {
    tensor.try_into_vec_as().map_err(|error| TrainingError::DeviceFailure { cause: error.to_string() }.into())
}

/// A `[classes.len(), column_count]` tensor with a 1 at each row's class.
pub(crate) fn one_hot(
    classes: impl Iterator<Item = usize>,
    column_count: usize,
    device: &Device,
) -> Tensor<2> {
    let encode_class = |class| (0..column_count).map(move |column| f32::from(column == class));
    create_tensor(classes.flat_map(encode_class).collect(), column_count, device)
}

/// An integer tensor of row-major `indices`, for `gather`.
pub(crate) fn create_index_tensor(indices: Vec<i32>, column_count: usize, device: &Device) -> Tensor<2, Int> {
    let row_count = indices.len() / column_count;
    Tensor::from_data(TensorData::new(indices, [row_count, column_count]), device)
}

/// Scales each row to an L2 norm of 1.
pub(crate) fn normalize_rows(rows: Tensor<2>) -> Tensor<2> {
    rows.clone() / (rows.square().sum_dim(1) + 1e-12).sqrt()
}

/// The indices of the `k` highest scores, in descending order of score.
pub(crate) fn top_k_indices(scores: impl Iterator<Item = (usize, f32)>, k: usize) -> Vec<usize> {
    top_k(scores, k).into_iter().map(|(index, _)| index).collect()
}
