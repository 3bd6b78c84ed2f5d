//! The masked-LM head. Its output layer is tied to the encoder's token embeddings.

use burn::tensor::Tensor;
use sortal::backend::to_matrix;
use sortal::format::{EncoderConfig, Weights};
use sortal::math::Matrix;
use sortal::nn::{EncoderSpec, ForwardContext, MaskedLmSpec, MaskedLmTransform, StoredParameters};
use sortal_kernels::train::{Precision, linear};

use crate::Result;

/// Predicts a masked token from its hidden state, on the CPU.
pub struct MaskedLmHead {
    transform: MaskedLmTransform,
    /// Shapes: `[vocab_size, hidden_size]`.
    token_embeddings: Matrix,
    /// Shapes: `[1, vocab_size]`.
    output_bias: Matrix,
}

impl MaskedLmHead {
    pub(super) fn load(config: &EncoderConfig, weights: &Weights) -> Result<Self> {
        Ok(Self {
            transform: MaskedLmTransform::load(config, &StoredParameters::on_cpu(weights))?,
            token_embeddings: EncoderSpec::new(config).token_embeddings.find_in(weights)?.to_matrix(),
            output_bias: MaskedLmSpec::new(config).output_bias.find_in(weights)?.to_matrix(),
        })
    }

    /// Returns the logits of all tokens. Shapes: `[rows, hidden_size]` to `[rows, vocab_size]`.
    pub fn forward(&self, hidden_states: Tensor<2>) -> Matrix {
        let transformed_states = to_matrix(self.transform.forward(hidden_states, &ForwardContext::default()));
        let logits = linear(&transformed_states, &self.token_embeddings, &self.output_bias, Precision::F32);
        Matrix::new(logits, self.output_bias.column_count())
    }
}
