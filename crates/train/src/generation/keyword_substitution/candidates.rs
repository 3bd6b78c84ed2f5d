//! The masked LM's candidates for replacing a keyword (Appendix A).

use std::ops::Range;

use burn::tensor::Tensor;
use rayon::prelude::*;
use sortal::Device;
use sortal::backend::mean_pool_spans;
use sortal::nn::{Encoder, EncoderInput, ForwardContext, StoredParameters};
use sortal::text::{LetterCase, Token, Tokenizer, find_token_range};

use crate::Result;
use crate::export::quantize_weights;
use crate::generation::instance::{Instance, WordRef};
use crate::pretrained::{MaskedLmHead, PretrainedModel};
use crate::tensors::top_k_indices;

/// The number of sentences in a forward pass. It is small so that a layer's activations fit in a core's cache.
const SENTENCES_PER_BATCH: usize = 8;
/// The limit on each side of the mask. The masked LM is the most expensive step, and the nearest tokens matter most.
const MAX_CONTEXT_TOKENS: usize = 12;
/// The number of instances from which quantization estimates the layers' input ranges.
const CALIBRATION_INSTANCE_COUNT: usize = 12;

/// A masked LM with an int8 encoder, restricted to the allowed whole words of its vocabulary.
pub(super) struct CandidateGenerator {
    /// The allowed words. A candidate is an index into this list.
    pub words: Vec<String>,
    /// The token ID of each of `words`.
    token_ids: Vec<u32>,
    tokenizer: Tokenizer,
    mask_token_id: u32,
    encoder: Encoder,
    head: MaskedLmHead,
}

impl CandidateGenerator {
    /// `model` must have a masked-LM head. `instances` provide the calibration data for quantization.
    pub(super) fn new(
        model: PretrainedModel,
        instances: &[Instance],
        is_allowed: impl Fn(&str) -> bool + Sync,
    ) -> Result<Self> {
        let tokenizer = model.load_tokenizer()?;
        let decode_allowed_word = |token_id| {
            Some((token_id, tokenizer.decode_whole_word(token_id).filter(|word| is_allowed(word))?))
        };
        let (token_ids, words) =
            (0..model.config.vocab_size as u32).into_par_iter().filter_map(decode_allowed_word).unzip();
        let mask_token_id = tokenizer.find_mask_token_id()?;

        let calibration_targets: Vec<_> = (instances.iter().take(CALIBRATION_INSTANCE_COUNT))
            .map(|instance| WordRef { instance, word_index: 0 })
            .collect();
        let (calibration_input, _) = build_masked_input(&calibration_targets, &tokenizer, mask_token_id)?;
        let model_config = model.build_model_config(Vec::new().into());
        let weights = quantize_weights(&model.weights, &model_config, &calibration_input)?;

        let head = model.load_masked_lm_head()?.expect("the model has a masked-LM head");
        let encoder = Encoder::load(&model.config, &StoredParameters::on_cpu(&weights))?;
        Ok(Self { words, token_ids, tokenizer, mask_token_id, encoder, head })
    }

    /// Returns the `candidate_count` most probable replacements of each target, as indices into [`Self::words`].
    pub(super) fn propose_candidates(
        &self,
        targets: &[WordRef],
        candidate_count: usize,
    ) -> Result<Vec<Vec<usize>>> {
        let encode_masks = |batch: &[WordRef]| {
            let (input, mask_rows) = build_masked_input(batch, &self.tokenizer, self.mask_token_id)?;
            Ok(mean_pool_spans(self.encoder.forward(&input, &ForwardContext::default()), &mask_rows))
        };
        let hidden_states =
            targets.par_chunks(SENTENCES_PER_BATCH).map(encode_masks).collect::<Result<_>>()?;
        let logits = self.head.forward(Tensor::cat(hidden_states, 0));
        Ok((logits.par_chunks(logits.column_count()).zip(targets))
            .map(|(token_logits, target)| self.select_top_candidates(token_logits, target, candidate_count))
            .collect())
    }

    /// Returns the allowed words with the highest logits, except the target word itself.
    fn select_top_candidates(
        &self,
        token_logits: &[f32],
        target: &WordRef,
        candidate_count: usize,
    ) -> Vec<usize> {
        let word_logits = self.token_ids.iter().map(|&token_id| token_logits[token_id as usize]);
        let mut candidates = top_k_indices(word_logits.enumerate(), candidate_count.saturating_add(1));
        let original_word = target.instance.get_word(target.word_index).to_lowercase();
        candidates.retain(|&candidate| self.words[candidate].to_lowercase() != original_word);
        candidates.truncate(candidate_count);
        candidates
    }
}

/// Replaces all tokens of each target word with one mask token, and returns the input and the row of each mask.
fn build_masked_input(
    targets: &[WordRef],
    tokenizer: &Tokenizer,
    mask_token_id: u32,
) -> Result<(EncoderInput, Vec<Range<usize>>)> {
    let (mut windows, mut mask_indices) = (Vec::new(), Vec::new());
    for &WordRef { instance: Instance { text, words, .. }, word_index } in targets {
        let mut tokens = tokenizer.tokenize(text, 0..text.len())?;
        let bytes = words[word_index].clone();
        let word_tokens = find_token_range(&tokens, &bytes);
        let mask_index = word_tokens.start;
        tokens.splice(
            word_tokens,
            [Token {
                id: mask_token_id,
                bytes,
                starts_word: true,
                is_separator: false,
                case: LetterCase::Unknown,
            }],
        );

        let window_start = mask_index.saturating_sub(MAX_CONTEXT_TOKENS);
        tokens.truncate(mask_index + 1 + MAX_CONTEXT_TOKENS);
        windows.push(tokens.split_off(window_start));
        mask_indices.push(mask_index - window_start);
    }
    let windows: Vec<_> = windows.iter().map(Vec::as_slice).collect();
    let input = EncoderInput::new(&windows, tokenizer, &Device::flex());
    let mask_rows = (mask_indices.into_iter().enumerate())
        .map(|(window_index, mask_index)| input.get_token_rows(window_index, &(mask_index..mask_index + 1)))
        .collect();
    Ok((input, mask_rows))
}
