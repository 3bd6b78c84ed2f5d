//! The basic layers: linear, embedding and layer normalization.

use std::sync::Arc;

use burn::tensor::Tensor;
use sortal_kernels::{InstructionSet, Int8Linear, K_BLOCK};

use super::forward_context::ForwardContext;
use super::parameter_source::{Parameter, ParameterSource};
use super::parameter_spec::{LayerSpec, ParameterSpec};
use crate::backend::{self, Activation, to_cpu_tensor, to_matrix};
use crate::error::Result;
use crate::format::{QuantizedMatrix, StoredTensor};
use crate::math::Matrix;

/// A linear layer.
#[derive(Clone)]
pub struct Linear(LinearWeights);

#[derive(Clone)]
#[allow(clippy::large_enum_variant, reason = "a network has few layers, and does not move them")]
enum LinearWeights {
    Float { weight_name: Arc<str>, weight: Tensor<2>, bias: Tensor<2> },
    Int8(Arc<Int8Linear>),
}

impl Linear {
    /// Uses the int8 kernels if `source` supplies weights that were quantized for them.
    pub fn load(spec: &LayerSpec, source: &dyn ParameterSource) -> Result<Self> {
        let (weight, bias) = (source.load(&spec.weight)?, source.load(&spec.bias)?);
        let [_, input_size] = spec.weight.shape;
        Ok(Self(match weight {
            Parameter::Stored(StoredTensor::Int8(QuantizedMatrix {
                values,
                scales,
                smoothing_scales: Some(smoothing_scales),
            })) if input_size.is_multiple_of(K_BLOCK) => LinearWeights::Int8(Arc::new(Int8Linear::new(
                InstructionSet::detect_fastest(),
                values,
                scales.clone(),
                smoothing_scales.clone(),
                bias.into_matrix().into_values(),
            ))),
            _ => LinearWeights::Float {
                weight_name: spec.weight.name.as_str().into(),
                weight: weight.into_tensor(),
                bias: bias.into_tensor(),
            },
        }))
    }

    /// Applies the layer with no activation, and in f32 if it trains.
    ///
    /// Shapes: `[rows, input_size]` to `[rows, output_size]`.
    pub fn forward(&self, x: Tensor<2>) -> Tensor<2> {
        self.forward_with(x, Activation::None, &ForwardContext::default())
    }

    /// [`Self::forward`] on a plain matrix. The layer is on the CPU.
    pub fn forward_matrix(&self, x: Matrix) -> Matrix {
        to_matrix(self.forward(to_cpu_tensor(x)))
    }

    /// Applies the layer and `activation`, with the settings of `context`.
    pub fn forward_with(&self, x: Tensor<2>, activation: Activation, context: &ForwardContext) -> Tensor<2> {
        match &self.0 {
            LinearWeights::Int8(layer) => backend::linear_int8(x, layer, activation),
            LinearWeights::Float { weight_name, weight, bias } => {
                context.record_input(weight_name, &x);
                backend::linear(x, weight.clone(), bias.clone(), activation, context.mixed_precision)
            }
        }
    }
}

/// A table of embeddings.
#[derive(Clone)]
pub struct Embedding(EmbeddingWeights);

#[derive(Clone)]
#[allow(clippy::large_enum_variant, reason = "a network has few embeddings, and does not move them")]
enum EmbeddingWeights {
    Tensor(Tensor<2>),
    /// On the CPU. Only the rows that are looked up are dequantized.
    Stored(Arc<StoredTensor<'static>>),
}

impl Embedding {
    /// Keeps the table quantized if `source` supplies it so.
    pub fn load(spec: &ParameterSpec, source: &dyn ParameterSource) -> Result<Self> {
        Ok(Self(match source.load(spec)? {
            Parameter::Tensor(tensor) => EmbeddingWeights::Tensor(tensor),
            Parameter::Stored(stored) => EmbeddingWeights::Stored(stored.clone().into_owned().into()),
        }))
    }

    /// The embedding of each of `ids`, `[ids, size]`.
    pub fn lookup(&self, ids: &[u32]) -> Tensor<2> {
        match &self.0 {
            EmbeddingWeights::Tensor(table) => backend::select_rows(table.clone(), ids),
            EmbeddingWeights::Stored(table) => to_cpu_tensor(table.lookup_rows(ids)),
        }
    }
}

/// Layer normalization of the sum of an input and a residual.
#[derive(Clone)]
pub struct ResidualLayerNorm {
    weight: Tensor<2>,
    bias: Tensor<2>,
    eps: f32,
}

impl ResidualLayerNorm {
    /// `eps` is added to the variance.
    pub fn load(spec: &LayerSpec, eps: f32, source: &dyn ParameterSource) -> Result<Self> {
        Ok(Self {
            weight: source.load(&spec.weight)?.into_tensor(),
            bias: source.load(&spec.bias)?.into_tensor(),
            eps,
        })
    }

    /// Shapes: all `[rows, size]`.
    pub fn forward(&self, x: Tensor<2>, residual: Tensor<2>) -> Tensor<2> {
        backend::residual_layer_norm(x, residual, self.weight.clone(), self.bias.clone(), self.eps)
    }
}
