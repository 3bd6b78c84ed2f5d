//! Supplies the values of parameters to the modules that declare them.

use burn::tensor::{Device, Tensor};

use super::parameter_spec::ParameterSpec;
use crate::backend::{supports_quantized_weights, to_cpu_tensor, to_matrix, upload_matrix};
use crate::error::Result;
use crate::format::{StoredTensor, Weights};
use crate::math::Matrix;

/// The value of a parameter.
#[allow(clippy::large_enum_variant, reason = "a value lives only until its layer is built")]
pub enum Parameter<'a> {
    /// Floats on any device, possibly in an autodiff graph.
    Tensor(Tensor<2>),
    /// The stored form, for a layer on the CPU, which may compute with it directly.
    Stored(&'a StoredTensor<'a>),
}

impl Parameter<'_> {
    /// The value as a float tensor.
    pub fn into_tensor(self) -> Tensor<2> {
        match self {
            Self::Tensor(tensor) => tensor,
            Self::Stored(stored) => to_cpu_tensor(stored.to_matrix()),
        }
    }

    /// The value as a matrix. Panics unless it is on the CPU.
    pub fn into_matrix(self) -> Matrix {
        match self {
            Self::Tensor(tensor) => to_matrix(tensor),
            Self::Stored(stored) => stored.to_matrix(),
        }
    }
}

/// A model's weights, or the tensors that training updates.
pub trait ParameterSource {
    /// The value of the parameter, in the shape that `spec` states.
    fn load(&self, spec: &ParameterSpec) -> Result<Parameter<'_>>;
}

/// Loads stored weights for one device.
pub struct StoredParameters<'a> {
    weights: &'a Weights<'a>,
    device: Device,
}

impl<'a> StoredParameters<'a> {
    /// A source for `device`. A GPU gets quantized matrices dequantized.
    pub fn new(weights: &'a Weights<'a>, device: &Device) -> Self {
        Self { weights, device: device.clone() }
    }

    /// A source for the CPU.
    pub fn on_cpu(weights: &'a Weights<'a>) -> Self {
        Self::new(weights, &Device::flex())
    }
}

impl ParameterSource for StoredParameters<'_> {
    fn load(&self, spec: &ParameterSpec) -> Result<Parameter<'_>> {
        let stored = spec.find_in(self.weights)?;
        Ok(match supports_quantized_weights(&self.device) {
            true => Parameter::Stored(stored),
            false => Parameter::Tensor(upload_matrix(stored.to_matrix(), &self.device)),
        })
    }
}
