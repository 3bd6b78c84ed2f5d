//! Converts between tensors and plain matrices, and copies between devices.

use std::fmt::Display;

use burn::tensor::{Device, Tensor, TensorData};

use super::cpu_matrix::CpuMatrix;
use super::device::is_cpu;
use crate::error::{Error, ErrorKind, Result};
use crate::math::Matrix;

/// A tensor on `device` from row-major `values`.
pub fn create_tensor(values: Vec<f32>, column_count: usize, device: &Device) -> Tensor<2> {
    let row_count = values.len() / column_count;
    Tensor::from_data(TensorData::new(values, [row_count, column_count]), device)
}

/// Moves `matrix` to `device`.
pub fn upload_matrix(matrix: Matrix, device: &Device) -> Tensor<2> {
    let column_count = matrix.column_count();
    create_tensor(matrix.into_values(), column_count, device)
}

/// Wraps `matrix` as a CPU tensor without a copy.
pub fn to_cpu_tensor(matrix: Matrix) -> Tensor<2> {
    let column_count = matrix.column_count();
    CpuMatrix::new(matrix.into_values(), column_count).into()
}

/// Copies the values of `tensor`. Panics unless it is on the CPU.
pub fn to_matrix(tensor: Tensor<2>) -> Matrix {
    let values = CpuMatrix::from(tensor);
    Matrix::new(values.to_vec(), values.column_count())
}

/// Copies the values of a tensor on any device. It blocks, so it cannot be used under WebGPU.
pub fn download_matrix(tensor: Tensor<2>) -> Result<Matrix> {
    let [_, column_count] = tensor.dims();
    Ok(Matrix::new(tensor.try_into_vec_as().map_err(build_device_error)?, column_count))
}

/// Reads a tensor back from a GPU. A CPU tensor is returned unchanged.
pub(crate) async fn copy_to_cpu(tensor: Tensor<2>) -> Result<Tensor<2>> {
    if is_cpu(&tensor.device()) {
        return Ok(tensor);
    }
    Ok(Tensor::from_data(tensor.into_data_async().await.map_err(build_device_error)?, &Device::flex()))
}

fn build_device_error(cause: impl Display) -> Error {
    Error::new(ErrorKind::Device, format!("the GPU failed: {cause}"))
}
