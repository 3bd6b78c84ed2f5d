//! The head of a pretrained masked language model.

use burn::tensor::Tensor;

use crate::backend::{Activation, create_tensor};
use crate::error::Result;
use crate::format::EncoderConfig;
use crate::nn::forward_context::ForwardContext;
use crate::nn::layers::{Linear, ResidualLayerNorm};
use crate::nn::parameter_source::ParameterSource;
use crate::nn::parameter_spec::{LayerSpec, ParameterGroup, ParameterSpec};

/// The parameters of a masked language model's head. Its output weights are the token embeddings.
pub struct MaskedLmSpec {
    /// The transform's linear layer.
    pub dense: LayerSpec,
    /// The transform's layer normalization.
    pub norm: LayerSpec,
    /// `[1, vocab_size]`.
    pub output_bias: ParameterSpec,
}

impl MaskedLmSpec {
    /// The parameters for `config`.
    pub fn new(config: &EncoderConfig) -> Self {
        let (hidden_size, group) = (config.hidden_size, ParameterGroup::MaskedLm);
        Self {
            dense: LayerSpec::for_linear("masked_lm.dense", hidden_size, hidden_size, group),
            norm: LayerSpec::for_layer_norm("masked_lm.norm", hidden_size, group),
            output_bias: ParameterSpec::new("masked_lm.bias", [1, config.vocab_size], group),
        }
    }
}

/// The layers that a masked language model applies to a hidden state before its output layer.
pub struct MaskedLmTransform {
    dense: Linear,
    norm: ResidualLayerNorm,
}

impl MaskedLmTransform {
    /// Loads the parameters from `source`.
    pub fn load(config: &EncoderConfig, source: &dyn ParameterSource) -> Result<Self> {
        let spec = MaskedLmSpec::new(config);
        Ok(Self {
            dense: Linear::load(&spec.dense, source)?,
            norm: ResidualLayerNorm::load(&spec.norm, config.layer_norm_eps, source)?,
        })
    }

    /// Shapes: both `[rows, hidden_size]`.
    pub fn forward(&self, hidden_states: Tensor<2>, context: &ForwardContext) -> Tensor<2> {
        let x = self.dense.forward_with(hidden_states, Activation::Gelu, context);
        let [row_count, hidden_size] = x.dims();
        self.norm.forward(create_tensor(vec![0.0; row_count * hidden_size], hidden_size, &x.device()), x)
    }
}
