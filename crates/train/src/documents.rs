//! Adapters between the data crate's documents and a model's inputs.

use sortal::nn::EncoderInput;
use sortal::text::{InputBuilder, InputFormat, Tokenizer, split_sentences};
use sortal::{Device, Entity, Input};
use sortal_data::Document;

use crate::error::{Error, Result};

/// The text of `document` with its spans given.
pub fn to_input(document: &Document) -> Input<'_> {
    Input { text: &document.text, spans: Some(&document.spans) }
}

/// Adds the source location of the document that caused `error`. `documents` are the batch's inputs, in order.
pub fn locate_error(error: sortal::Error, documents: &[Document]) -> Error {
    match error.input_index() {
        Some(index) => Error::from(error).with_location(&documents[index].location),
        None => error.into(),
    }
}

/// The `entities` that overlap no span of `document`.
pub(crate) fn exclude_labeled_entities(document: &Document, entities: Vec<Entity>) -> Vec<Entity> {
    document.remove_overlapping(entities, |entity| entity.start..entity.end)
}

/// A CPU encoder input for about `mention_count` mentions, spaced evenly over `documents`, from which to
/// measure typical activations. Every document must have a span.
pub(crate) fn sample_encoder_input(
    input_format: &InputFormat,
    tokenizer: &Tokenizer,
    documents: &[&Document],
    mention_count: usize,
) -> Result<EncoderInput> {
    let input_builder = InputBuilder::new(input_format, tokenizer)?;
    let stride = documents.len().div_ceil(mention_count);
    let mut windows = Vec::new();
    for Document { text, spans, location, .. } in documents.iter().step_by(stride) {
        let segments = split_sentences(text, &spans[..1]);
        for segment in segments.iter().filter(|segment| !segment.span_indices.is_empty()) {
            let segment_windows = input_builder.build_windows(tokenizer, text, segment, spans);
            windows.extend(segment_windows.map_err(|error| Error::from(error).with_location(location))?);
        }
    }
    let sequences: Vec<_> = windows.iter().map(|window| &window.tokens[..]).collect();
    Ok(EncoderInput::new(&sequences, tokenizer, &Device::flex()))
}
