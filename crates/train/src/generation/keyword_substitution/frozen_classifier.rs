//! The classifier with frozen weights, differentiable with respect to its input embeddings.

use std::ops::Range;

use burn::tensor::Tensor;
use sortal::backend::{mean_pool_spans, select_rows, to_matrix, upload_matrix};
use sortal::format::{ModelConfig, ModelKind};
use sortal::math::Matrix;
use sortal::nn::{
    Embedding, EncoderInput, EncoderSpec, ForwardContext, Network, OpenSetHead, StoredParameters,
};
use sortal::text::{ByteSpan, MAX_WINDOW_TOKENS, Tokenizer, find_token_range};
use sortal::{Device, Model};

use crate::Result;
use crate::generation::instance::{Instance, WordRef};
use crate::losses::closed_set_loss;
use crate::tensors::{TrainableParameters, one_hot, top_k_indices};

/// The number of instances in a forward pass.
///
/// That is about 1,000 tokens, which amortizes packing the weights and bounds the memory of a backward pass.
pub(super) const BATCH_SIZE: usize = 32;

pub(super) struct FrozenClassifier<'a> {
    /// The CPU with autodiff enabled.
    pub device: Device,
    /// The model's configuration, reduced to the encoder and the open-set head.
    config: ModelConfig,
    /// All weights except the token embeddings, as float tensors that do not require gradients.
    parameters: TrainableParameters,
    token_embeddings: Embedding,
    tokenizer: &'a Tokenizer,
    mask_token_id: u32,
}

/// A batch of instances whose token embeddings have been looked up.
struct EmbeddedBatch {
    /// Its `token_ids` are row indices into `embeddings`, which replaces the embedding table.
    input: EncoderInput,
    /// Shapes: `[rows, hidden_size]`.
    embeddings: Tensor<2>,
    /// The rows of each instance's mention.
    mention_rows: Vec<Range<usize>>,
    /// The rows of each word of each instance.
    word_rows: Vec<Vec<Range<usize>>>,
}

impl<'a> FrozenClassifier<'a> {
    pub(super) fn new(model: &Model, tokenizer: &'a Tokenizer) -> Result<Self> {
        let device = Device::flex().autodiff();
        let embedding_spec = EncoderSpec::new(&model.config.encoder).token_embeddings;
        let tensors = (model.weights.iter())
            .filter(|&(name, _)| name != embedding_spec.name)
            .map(|(name, tensor)| (name.to_owned(), upload_matrix(tensor.to_matrix(), &device)));
        let parameters = TrainableParameters(tensors.collect());
        Ok(Self {
            config: ModelConfig {
                kind: ModelKind::OpenSet { labels: None },
                has_mention_head: false,
                ..model.config.clone()
            },
            token_embeddings: Embedding::load(&embedding_spec, &StoredParameters::on_cpu(&model.weights))?,
            mask_token_id: tokenizer.find_mask_token_id()?,
            device,
            parameters,
            tokenizer,
        })
    }

    /// Returns the mean embedding of the tokens of `word`, or `None` if it has no tokens.
    pub(super) fn embed_word(&self, word: &str) -> Result<Option<Vec<f32>>> {
        let token_ids: Vec<_> =
            self.tokenizer.tokenize(word, 0..word.len())?.iter().map(|token| token.id).collect();
        if token_ids.is_empty() {
            return Ok(None);
        }
        let all_rows = 0..token_ids.len();
        let mean_embedding = mean_pool_spans(self.token_embeddings.lookup(&token_ids), &[all_rows]);
        Ok(Some(to_matrix(mean_embedding).into_values()))
    }

    /// Returns each instance's closed-set loss after its words are masked by the weights in `word_mask`.
    ///
    /// Shapes: `[words of all instances, 1]` to `[instances, 1]`.
    pub(super) fn compute_masked_losses(
        &self,
        instances: &[&Instance],
        word_mask: Tensor<2>,
    ) -> Result<Tensor<2>> {
        let batch = self.embed_instances(instances)?;
        let (mention_vectors, head) =
            self.encode_mentions(&batch, self.mask_embeddings(&batch, word_mask))?;
        let logits = head.closed_set.forward(mention_vectors);
        let targets =
            one_hot(instances.iter().map(|instance| instance.class), logits.dims()[1], &self.device);
        Ok(closed_set_loss(logits, targets))
    }

    /// Returns the gradient of the predicted class's one-vs-all logit with respect to each target word's embedding.
    ///
    /// The gradient is averaged over the word's tokens. Shapes: `[targets, hidden_size]`.
    pub(super) fn compute_word_gradients(&self, targets: &[WordRef]) -> Result<Matrix> {
        let instances: Vec<_> = targets.iter().map(|target| target.instance).collect();
        let batch = self.embed_instances(&instances)?;
        let embeddings = batch.embeddings.clone().require_grad();
        let (mention_vectors, head) = self.encode_mentions(&batch, embeddings.clone())?;

        let closed_set_logits = to_matrix(head.closed_set.forward(mention_vectors.clone()));
        let predicted_classes =
            closed_set_logits.rows().flat_map(|logits| top_k_indices(logits.iter().copied().enumerate(), 1));
        let predicted_logits = head.one_vs_all.forward(mention_vectors)
            * one_hot(predicted_classes, closed_set_logits.column_count(), &self.device);
        let mut gradients = predicted_logits.sum().backward();
        let gradient = embeddings.grad_remove(&mut gradients).expect("the logits depend on the embeddings");

        let target_rows: Vec<_> = batch
            .word_rows
            .iter()
            .zip(targets)
            .map(|(rows, target)| rows[target.word_index].clone())
            .collect();
        Ok(to_matrix(mean_pool_spans(gradient, &target_rows)))
    }

    fn embed_instances(&self, instances: &[&Instance]) -> Result<EmbeddedBatch> {
        let mut windows = Vec::new();
        for Instance { text, .. } in instances {
            let mut tokens = self.tokenizer.tokenize(text, 0..text.len())?;
            // Truncation is rare and only makes a gradient less accurate: the typer scores the whole text.
            tokens.truncate(MAX_WINDOW_TOKENS);
            windows.push(tokens);
        }
        let token_slices: Vec<_> = windows.iter().map(Vec::as_slice).collect();
        let mut input = EncoderInput::new(&token_slices, self.tokenizer, &Device::flex());

        let (mut mention_rows, mut word_rows) = (Vec::new(), Vec::new());
        for (index, (instance, tokens)) in instances.iter().zip(&windows).enumerate() {
            let find_rows = |bytes: &ByteSpan| input.get_token_rows(index, &find_token_range(tokens, bytes));
            mention_rows.push(find_rows(&instance.mention));
            word_rows.push(instance.words.iter().map(find_rows).collect());
        }
        let embeddings = self.token_embeddings.lookup(&input.token_ids).autodiff();
        input.token_ids = (0..input.token_ids.len() as u32).collect();
        Ok(EmbeddedBatch { input, embeddings, mention_rows, word_rows })
    }

    /// Interpolates each word's embeddings toward the mask token's, by its weight in `word_mask`, from 0 to 1.
    ///
    /// Shapes: `[words of all instances, 1]` to `[rows, hidden_size]`.
    fn mask_embeddings(&self, batch: &EmbeddedBatch, word_mask: Tensor<2>) -> Tensor<2> {
        // Rows outside any word select a zero weight that is appended to `word_mask`.
        let word_count = word_mask.dims()[0];
        let mut word_indices = vec![word_count as u32; batch.input.layout.row_count];
        for (rows, word_index) in batch.word_rows.iter().flatten().zip(0..) {
            word_indices[rows.clone()].fill(word_index);
        }
        let padded_mask = Tensor::cat(vec![word_mask, Tensor::zeros([1, 1], &self.device)], 0);
        let row_mask = select_rows(padded_mask, &word_indices);
        let mask_embedding = self.token_embeddings.lookup(&[self.mask_token_id]).autodiff();
        batch.embeddings.clone() + (mask_embedding - batch.embeddings.clone()) * row_mask
    }

    /// Loads the network with `embeddings` as its embedding table. Returns the mention vectors, and the head
    /// that classifies them.
    ///
    /// Shapes: `[rows, hidden_size]` to `[instances, hidden_size]`.
    fn encode_mentions(
        &self,
        batch: &EmbeddedBatch,
        embeddings: Tensor<2>,
    ) -> Result<(Tensor<2>, OpenSetHead)> {
        let mut parameters = self.parameters.clone();
        parameters.0.insert(EncoderSpec::new(&self.config.encoder).token_embeddings.name, embeddings);
        let Network { encoder, open_set_head, .. } = Network::load_for_training(&self.config, &parameters)?;
        let context = ForwardContext { mixed_precision: true, ..ForwardContext::default() };
        let mention_vectors = mean_pool_spans(encoder.forward(&batch.input, &context), &batch.mention_rows);
        Ok((mention_vectors, open_set_head.expect("the configuration has no label head")))
    }
}
