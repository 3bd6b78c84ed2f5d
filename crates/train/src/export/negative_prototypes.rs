//! Fits the negative prototypes: a few vectors that represent the training data's types and non-mentions.
//!
//! A span gets a taught type only if it is more similar to that type's prototype than to all of these.

use std::ops::RangeInclusive;

use fastrand::Rng;
use sortal::format::Weights;
use sortal::math::{Matrix, compute_group_means, k_means};
use sortal::nn::{PrototypeSpec, SimilaritySpace, SpanFeatures, StoredParameters};
use sortal::text::{ByteSpan, Tokenizer, build_windows, split_sentences};
use sortal::{Input, Typer};
use sortal_data::Document;

use super::quantization::quantize_if_large;
use crate::context::TrainingContext;
use crate::error::Result;

/// Non-mention phrases are clustered separately for each of these word counts.
const PHRASE_LENGTHS: [RangeInclusive<usize>; 2] = [1..=1, 2..=3];
/// The number of prototypes for each entry of [`PHRASE_LENGTHS`].
const CLUSTER_COUNT: usize = 24;
/// The number of phrases that are clustered for each entry of [`PHRASE_LENGTHS`].
const MAX_PHRASES: usize = 10_000;
const MAX_SEGMENTS_PER_DOCUMENT: usize = 100;

/// Adds the feature mean and the negative prototypes to `weights`, which must hold the Mahalanobis scorer's.
/// `mention_features` has a row for each of `classes`. Returns the number of prototypes.
pub(super) fn fit_negative_prototypes(
    context: &TrainingContext,
    typer: &Typer,
    mention_features: &SpanFeatures,
    classes: &[usize],
    weights: &mut Weights<'static>,
) -> Result<usize> {
    let (config, spec) = (&context.config, PrototypeSpec::new(&context.config));
    let concatenated_features = mention_features.to_concatenated();
    let feature_size = concatenated_features.column_count();
    let feature_mean = compute_group_means(&concatenated_features, feature_size, &vec![0; classes.len()], 1);
    weights.insert(spec.feature_mean.name, Matrix::new(feature_mean, feature_size));
    let space = SimilaritySpace::load(config, &StoredParameters::on_cpu(weights))?;
    let mut prototypes = compute_group_means(
        &space.embed(mention_features),
        feature_size,
        classes,
        config.taxonomy.classes().len(),
    );

    let mut documents: Vec<_> = context.iter_documents().collect();
    Rng::with_seed(context.seed).shuffle(&mut documents);
    // Partial data comes last, because its unlabeled words may be mentions.
    documents.sort_by_key(|document| document.is_partial);
    for word_counts in PHRASE_LENGTHS {
        let phrases = sample_phrases(context, &documents, word_counts)?;
        let inputs: Vec<_> = (documents.iter().zip(&phrases))
            .map(|(document, spans)| Input { text: &document.text, spans: Some(spans) })
            .collect();
        let features = typer.extract_features(&inputs)?;
        let phrase_count = features.span_count();
        if phrase_count > 0 {
            prototypes
                .extend(k_means(&space.embed(&features), feature_size, CLUSTER_COUNT.min(phrase_count)).0);
        }
    }

    let prototypes = Matrix::new(prototypes, feature_size);
    let prototype_count = prototypes.row_count();
    weights.insert(spec.negative_prototypes.name, quantize_if_large(prototypes));
    Ok(prototype_count)
}

/// The non-mention phrases of each of the first `documents`, up to [`MAX_PHRASES`] in total. Each document's
/// phrase length is drawn from `word_counts`.
fn sample_phrases(
    context: &TrainingContext,
    documents: &[&Document],
    word_counts: RangeInclusive<usize>,
) -> Result<Vec<Vec<ByteSpan>>> {
    let mut rng = Rng::with_seed(context.seed);
    let (mut phrases_by_document, mut remaining_count) = (Vec::new(), MAX_PHRASES);
    for document in documents.iter().take(MAX_PHRASES) {
        let mut phrases =
            find_non_mention_phrases(&context.tokenizer, document, rng.usize(word_counts.clone()))?;
        phrases.truncate(remaining_count);
        remaining_count -= phrases.len();
        phrases_by_document.push(phrases);
        if remaining_count == 0 {
            break;
        }
    }
    Ok(phrases_by_document)
}

/// Disjoint phrases of `word_count` words that overlap no labeled or pseudo-labeled span.
fn find_non_mention_phrases(
    tokenizer: &Tokenizer,
    document: &Document,
    word_count: usize,
) -> Result<Vec<ByteSpan>> {
    let text = &document.text;
    let mentions = document.spans.iter().chain(document.pseudo_label_spans.iter().flatten());
    let is_non_mention = |phrase: &ByteSpan| {
        !phrase.is_empty()
            && mentions.clone().all(|span| span.end <= phrase.start || phrase.end <= span.start)
    };
    let mut phrases = Vec::new();
    for segment in split_sentences(text, &[]).iter().take(MAX_SEGMENTS_PER_DOCUMENT) {
        if let Some(window) = build_windows(tokenizer, text, segment, &[])?.first() {
            let words = window.split_words();
            let candidates = (words.chunks_exact(word_count))
                .map(|chunk| window.get_byte_span(text, &(chunk[0].start..chunk[word_count - 1].end)));
            phrases.extend(candidates.filter(is_non_mention));
        }
    }
    Ok(phrases)
}
