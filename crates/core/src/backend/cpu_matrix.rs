//! Gives the kernels access to the memory of burn's CPU tensors without a copy.

use std::ops::Deref;

use burn::backend::flex::FlexTensor;
use burn::backend::{Flex, TensorMetadata};
use burn::tensor::{Tensor, TensorData};

/// A contiguous, row-major CPU tensor. Clones share their memory.
#[derive(Clone, Debug)]
pub(super) struct CpuMatrix(pub FlexTensor);

impl CpuMatrix {
    pub(super) fn new(values: Vec<f32>, column_count: usize) -> Self {
        let row_count = values.len() / column_count;
        Self(FlexTensor::from_data(TensorData::new(values, [row_count, column_count])))
    }

    /// Copies the values only if `tensor` is a strided or partial view.
    pub(super) fn from_primitive(tensor: FlexTensor) -> Self {
        if tensor.as_slice::<f32>().is_some_and(|values| values.len() == tensor.storage::<f32>().len()) {
            return Self(tensor);
        }
        let (storage, layout, shape) = (tensor.storage::<f32>(), tensor.layout(), tensor.shape());
        let get_value = |row: usize, column: usize| {
            let offset = row as isize * layout.strides()[0] + column as isize * layout.strides()[1];
            storage[layout.start_offset().wrapping_add_signed(offset)]
        };
        let values = (0..shape[0] * shape[1]).map(|index| get_value(index / shape[1], index % shape[1]));
        Self::new(values.collect(), shape[1])
    }

    pub(super) fn column_count(&self) -> usize {
        self.0.shape()[1]
    }

    /// Copies the values first if their memory is shared.
    pub(super) fn values_mut(&mut self) -> &mut [f32] {
        self.0.storage_mut()
    }
}

impl Deref for CpuMatrix {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        self.0.storage()
    }
}

/// Panics unless the tensor is on the CPU.
impl From<Tensor<2>> for CpuMatrix {
    fn from(tensor: Tensor<2>) -> Self {
        #[cfg(feature = "train")]
        let tensor = tensor.without_autodiff();
        Self::from_primitive(tensor.try_into_primitive::<Flex>().expect("the tensor is on the CPU"))
    }
}

impl From<&Tensor<2>> for CpuMatrix {
    fn from(tensor: &Tensor<2>) -> Self {
        tensor.clone().into()
    }
}

impl From<CpuMatrix> for Tensor<2> {
    fn from(matrix: CpuMatrix) -> Self {
        Tensor::from_primitive::<Flex>(matrix.0)
    }
}
