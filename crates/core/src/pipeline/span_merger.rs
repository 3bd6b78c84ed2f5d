//! Reduces the spans of overlapping windows to one entry for each span of the text.

use std::collections::HashMap;

use sortal_kernels::add_scaled;
use sortal_text::{ByteSpan, SpanPart};

use super::span_pooling::{PooledSpans, SpanSource};
use crate::math::Matrix;
use crate::nn::SpanFeatures;

/// The position of a span in the inputs.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SpanLocation {
    pub input_index: usize,
    /// The index among the input's given spans, or `None` for a detected span.
    pub given_index: Option<usize>,
    pub bytes: ByteSpan,
    /// The probability that the span is a mention. It is 1 for a given span.
    pub probability: f32,
}

impl SpanLocation {
    /// Orders spans by input, and then given spans as they were given and detected spans by position.
    pub(crate) fn to_sort_key(&self) -> (usize, usize) {
        (self.input_index, self.given_index.unwrap_or(self.bytes.start))
    }
}

/// Complete spans with their features.
pub(crate) struct SpanBatch {
    /// The location of each row of `features`.
    pub locations: Vec<SpanLocation>,
    pub features: SpanFeatures,
}

impl SpanBatch {
    pub(crate) fn empty(hidden_size: usize) -> Self {
        Self { locations: Vec::new(), features: SpanFeatures::empty(hidden_size) }
    }

    /// Appends the span at `index` of `other`.
    pub(crate) fn push_from(&mut self, other: &Self, index: usize) {
        self.locations.push(other.locations[index].clone());
        self.features.push_from(&other.features, index);
    }

    /// The spans' indices in the order of [`SpanLocation::to_sort_key`].
    pub(crate) fn argsort(&self) -> Vec<usize> {
        let mut indices = Vec::from_iter(0..self.locations.len());
        indices.sort_by_key(|&index| self.locations[index].to_sort_key());
        indices
    }
}

/// Receives the batches in the order of the text.
#[derive(Default)]
pub(super) struct SpanMerger {
    /// The input index and the end offset of the last detected span.
    last_detected: Option<(usize, usize)>,
    /// For each incomplete given span, by input index and span index: the number of its tokens so far, and their
    /// contribution to its mean features.
    partial_spans: HashMap<(usize, usize), (usize, SpanFeatures)>,
}

impl SpanMerger {
    /// The spans that `pooled_spans` completes. `given_spans` has the given spans of each input.
    pub(super) fn merge_batch(
        &mut self,
        pooled_spans: PooledSpans,
        given_spans: &[Vec<ByteSpan>],
    ) -> SpanBatch {
        let mut batch = SpanBatch::empty(pooled_spans.features.contextual.column_count());
        for (row, (input_index, source)) in pooled_spans.sources.into_iter().enumerate() {
            match source {
                SpanSource::Detected(bytes, probability) => {
                    // Two windows detect a mention on their boundary, and the first detection is kept.
                    let is_duplicate = self
                        .last_detected
                        .is_some_and(|(index, end)| index == input_index && bytes.start < end);
                    if bytes.is_empty() || is_duplicate {
                        continue;
                    }
                    self.last_detected = Some((input_index, bytes.end));
                    batch.features.push_from(&pooled_spans.features, row);
                    batch.locations.push(SpanLocation { input_index, given_index: None, bytes, probability });
                }
                SpanSource::Given(part) => {
                    if part.tokens.len() == part.total_token_count {
                        batch.features.push_from(&pooled_spans.features, row);
                    } else if let Some(features) =
                        self.accumulate_part(input_index, &part, &pooled_spans.features, row)
                    {
                        batch.features.push_from(&features, 0);
                    } else {
                        continue;
                    }
                    let bytes = given_spans[input_index][part.span_index].clone();
                    batch.locations.push(SpanLocation {
                        input_index,
                        given_index: Some(part.span_index),
                        bytes,
                        probability: 1.0,
                    });
                }
            }
        }
        batch
    }

    /// Adds the part at `row` of `features` to its span's mean, and returns the mean if the span is complete.
    fn accumulate_part(
        &mut self,
        input_index: usize,
        part: &SpanPart,
        features: &SpanFeatures,
        row: usize,
    ) -> Option<SpanFeatures> {
        let (key, hidden_size) = ((input_index, part.span_index), features.contextual.column_count());
        let (token_count, mean) = self.partial_spans.entry(key).or_insert_with(|| {
            let zeros = Matrix::new(vec![0.0; hidden_size], hidden_size);
            (0, SpanFeatures { contextual: zeros.clone(), lexical: zeros })
        });
        let weight = part.tokens.len() as f32 / part.total_token_count as f32;
        add_scaled(mean.contextual.values_mut(), features.contextual.row(row), weight);
        add_scaled(mean.lexical.values_mut(), features.lexical.row(row), weight);
        *token_count += part.tokens.len();
        if *token_count < part.total_token_count {
            return None;
        }
        self.partial_spans.remove(&key).map(|(_, mean)| mean)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_pooled_spans(sources: Vec<(usize, SpanSource)>, values: &[f32]) -> PooledSpans {
        let matrix = Matrix::new(values.to_vec(), 1);
        PooledSpans { sources, features: SpanFeatures { contextual: matrix.clone(), lexical: matrix } }
    }

    #[test]
    fn keeps_first_detection_of_a_span_on_a_window_boundary() {
        let sources = [(0, 0..5), (0, 2..5), (0, 6..9), (1, 0..5)];
        let sources = sources.map(|(input_index, bytes)| (input_index, SpanSource::Detected(bytes, 0.9)));
        let batch = SpanMerger::default()
            .merge_batch(create_pooled_spans(sources.into(), &[1.0, 2.0, 3.0, 4.0]), &[]);
        assert_eq!(batch.features.contextual.values(), [1.0, 3.0, 4.0]);
    }

    #[test]
    fn weights_the_parts_of_a_given_span_by_token_count() {
        let (mut merger, given_spans) = (SpanMerger::default(), [vec![0..4, 7..30]]);
        let mut merge_part = |tokens, value| {
            let source = SpanSource::Given(SpanPart { span_index: 1, tokens, total_token_count: 4 });
            merger.merge_batch(create_pooled_spans(vec![(0, source)], &[value]), &given_spans)
        };
        assert!(merge_part(9..12, 4.0).locations.is_empty());
        let batch = merge_part(0..1, 8.0);
        assert_eq!(
            batch.locations,
            [SpanLocation { input_index: 0, given_index: Some(1), bytes: 7..30, probability: 1.0 }]
        );
        assert_eq!([batch.features.contextual[0], batch.features.lexical[0]], [5.0; 2]);
    }
}
