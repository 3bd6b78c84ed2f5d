//! Runs the encoder on batches of windows.

use burn::tensor::Tensor;

use super::batcher::InputWindow;
use crate::backend::copy_to_cpu;
use crate::error::Result;
use crate::loaded_model::LoadedModel;
use crate::nn::{EncoderInput, ForwardContext};

/// The encoder's output for some windows.
pub(super) struct EncodedBatch<'a> {
    pub windows: &'a [InputWindow<'a>],
    pub input: EncoderInput,
    /// `[input.layout.row_count, hidden_size]`, on the model's device until [`Self::copy_to_cpu`].
    pub hidden_states: Tensor<2>,
}

pub(super) fn encode_batch<'a>(model: &LoadedModel, windows: &'a [InputWindow<'a>]) -> EncodedBatch<'a> {
    let tokens = Vec::from_iter(windows.iter().map(|input_window| &input_window.window.tokens[..]));
    let input = EncoderInput::new(&tokens, &model.tokenizer, &model.device);
    let hidden_states = model.network.encoder.forward(&input, &ForwardContext::default());
    EncodedBatch { windows, input, hidden_states }
}

impl EncodedBatch<'_> {
    /// Reads the hidden states back from a GPU, since the heads run on the CPU.
    pub(super) async fn copy_to_cpu(self) -> Result<Self> {
        Ok(Self { hidden_states: copy_to_cpu(self.hidden_states).await?, ..self })
    }
}
