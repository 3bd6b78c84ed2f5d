//! Locates the spans of an encoded batch, and pools their features.

use std::collections::HashMap;
use std::ops::Range;

use sortal_text::{ByteSpan, SpanPart, TokenRange};

use super::executor::EncodedBatch;
use crate::backend::{mean_pool_spans, to_cpu_tensor, to_matrix};
use crate::few_shot::{build_candidate_spans, compute_detection_probability, merge_taught_spans};
use crate::loaded_model::LoadedModel;
use crate::math::Matrix;
use crate::nn::{SpanFeatures, Tag, compute_span_probabilities, viterbi_decode};

/// Forces [`Tag::Outside`], which is the first tag.
const SEPARATOR_LOGITS: [f32; Tag::ALL.len()] = [0.0, -1e4, -1e4, -1e4, -1e4];

/// Where a span of one window comes from.
pub(super) enum SpanSource {
    /// The mention head found it, with this probability. A neighboring window may report it too.
    Detected(ByteSpan, f32),
    /// The caller gave it. Other windows may hold its other parts.
    Given(SpanPart),
}

/// The spans of one batch, in the order of its windows.
pub(super) struct PooledSpans {
    /// The input index and the source of each row of `features`.
    pub sources: Vec<(usize, SpanSource)>,
    pub features: SpanFeatures,
}

/// The hidden states of `batch` are on the CPU.
pub(super) fn pool_spans(model: &LoadedModel, batch: &EncodedBatch) -> PooledSpans {
    let mention_head = model.network.mention_head.as_ref();
    let tag_logits = mention_head.map(|head| to_matrix(head.forward(batch.hidden_states.clone())));
    let (mut sources, mut span_rows) = (Vec::new(), Vec::new());
    for (window_index, input_window) in batch.windows.iter().enumerate() {
        let (input_index, input, window) =
            (input_window.input_index, input_window.input, &input_window.window);
        if let (None, Some(tag_logits)) = (input.spans, &tag_logits) {
            for (tokens, probability) in detect_spans(model, batch, window_index, tag_logits) {
                let bytes = window.get_byte_span(input.text, &tokens);
                if model.supports_script_of(&input.text[bytes.clone()]) {
                    sources.push((input_index, SpanSource::Detected(bytes, probability)));
                    span_rows.push(batch.input.get_token_rows(window_index, &tokens));
                }
            }
        }
        for part in &window.span_parts {
            sources.push((input_index, SpanSource::Given(part.clone())));
            span_rows.push(batch.input.to_batch_rows(window_index, window.get_pooled_rows(part)));
        }
    }
    PooledSpans { sources, features: pool_features(model, batch, &span_rows) }
}

/// The mentions that overlap the core range of a window, each with its probability.
fn detect_spans(
    model: &LoadedModel,
    batch: &EncodedBatch,
    window_index: usize,
    tag_logits: &Matrix,
) -> Vec<(TokenRange, f32)> {
    let window = &batch.windows[window_index].window;
    let words = window.split_words();
    let to_tokens = |span: &Range<usize>| words[span.start].start..words[span.end - 1].end;
    let to_rows = |tokens: &TokenRange| batch.input.get_token_rows(window_index, tokens);
    let get_logits = |word: &TokenRange| match window.tokens[word.start].is_separator {
        true => &SEPARATOR_LOGITS,
        false => tag_logits.row(to_rows(word).start),
    };
    let word_logits = Vec::from_iter(words.iter().map(get_logits));
    let mut spans = viterbi_decode(word_logits.iter().copied());

    let mut taught_probabilities = HashMap::new();
    if let Some(classifier) = &model.network.prototype_classifier {
        let compute_margins =
            |rows: Vec<_>| classifier.compute_similarity_margins(&pool_features(model, batch, &rows));
        let word_margins = compute_margins(words.iter().map(to_rows).collect());
        let mut candidates = build_candidate_spans(&word_logits, &word_margins);
        candidates.retain(|span| window.tokens[to_tokens(span)].iter().all(|token| !token.is_separator));
        let candidate_margins =
            compute_margins(candidates.iter().map(|span| to_rows(&to_tokens(span))).collect());
        merge_taught_spans(&mut spans, &candidates, &candidate_margins);
        taught_probabilities
            .extend(candidates.into_iter().zip(candidate_margins.rows().map(compute_detection_probability)));
    }
    let core_range = &window.core_range;
    (spans.iter().zip(compute_span_probabilities(&word_logits, &spans)))
        .map(|(span, probability)| {
            (
                to_tokens(span),
                taught_probabilities.get(span).map_or(probability, |other| probability.max(*other)),
            )
        })
        .filter(|(tokens, _)| tokens.start < core_range.end && core_range.start < tokens.end)
        .collect()
}

/// `span_rows` are non-empty ranges of the batch's rows.
fn pool_features(model: &LoadedModel, batch: &EncodedBatch, span_rows: &[Range<usize>]) -> SpanFeatures {
    if span_rows.is_empty() {
        return SpanFeatures::empty(model.config().encoder.hidden_size);
    }
    let (mut token_ids, mut token_ranges) = (Vec::new(), Vec::new());
    for rows in span_rows {
        token_ranges.push(token_ids.len()..token_ids.len() + rows.len());
        token_ids.extend_from_slice(&batch.input.token_ids[rows.clone()]);
    }
    let token_embeddings = to_cpu_tensor(model.get_token_embeddings().lookup_rows(&token_ids));
    SpanFeatures {
        contextual: to_matrix(mean_pool_spans(batch.hidden_states.clone(), span_rows)),
        lexical: to_matrix(mean_pool_spans(token_embeddings, &token_ranges)),
    }
}
