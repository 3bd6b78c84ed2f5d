//! Finds the mentions of taught types in raw text. Every span here is a range of words.
//!
//! The mention head may tag such a word as outside every mention, but it still knows where a phrase begins and
//! ends. So the prototype classifier decides which words are in a mention, and the mention head its boundaries.

use std::ops::Range;

use super::scoring::LOGIT_SCALE;
use crate::math::{Matrix, log_sum_exp, max_value};
use crate::nn::{Tag, viterbi_decode};

/// The similarity margin that a span needs in raw text, where almost no span is a mention.
const MIN_DETECTION_MARGIN: f32 = 0.1;

fn compute_detection_score(similarity_margins: &[f32]) -> f32 {
    max_value(similarity_margins) - MIN_DETECTION_MARGIN
}

/// The probability that a span with these margins is a mention of a taught type.
pub(crate) fn compute_detection_probability(similarity_margins: &[f32]) -> f32 {
    1.0 / (1.0 + (-LOGIT_SCALE * compute_detection_score(similarity_margins)).exp())
}

/// Decodes the tags again, with each word's logit of [`Tag::Outside`] set from its row of `word_margins`.
pub(crate) fn build_candidate_spans(word_logits: &[&[f32]], word_margins: &Matrix) -> Vec<Range<usize>> {
    let rescore_word = |(logits, margins): (&&[f32], &[f32])| {
        let mut logits = logits.to_vec();
        logits[Tag::Outside as usize] =
            log_sum_exp(&logits[Tag::Single as usize..]) - LOGIT_SCALE * compute_detection_score(margins);
        logits
    };
    let logits = Vec::from_iter(word_logits.iter().zip(word_margins.rows()).map(rescore_word));
    viterbi_decode(logits.iter().map(Vec::as_slice))
}

/// Inserts into the sorted `spans` each candidate whose row of `candidate_margins` is high enough.
///
/// A candidate replaces the spans that it contains, and is dropped if it overlaps a span without containing it.
pub(crate) fn merge_taught_spans(
    spans: &mut Vec<Range<usize>>,
    candidates: &[Range<usize>],
    candidate_margins: &Matrix,
) {
    for (candidate, margins) in candidates.iter().zip(candidate_margins.rows()) {
        let first_index = spans.partition_point(|span| span.end <= candidate.start);
        let overlap_range = first_index..spans.partition_point(|span| span.start < candidate.end);
        let is_contained = |span: &Range<usize>| candidate.start <= span.start && span.end <= candidate.end;
        if compute_detection_score(margins) > 0.0 && spans[overlap_range.clone()].iter().all(is_contained) {
            spans.splice(overlap_range, [candidate.clone()]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn candidates_cover_similar_words_that_the_tagger_puts_outside() {
        let [single, begin, end] = [Tag::Single, Tag::Begin, Tag::End].map(|tag| {
            Tag::ALL.map(|other| if other == Tag::Outside { 9.0 } else { 3.0 * f32::from(other == tag) })
        });
        let word_logits = [&single[..], &single, &begin, &end];
        let candidates = build_candidate_spans(&word_logits, &Matrix::new(vec![0.3, -0.2, 0.3, 0.3], 1));
        assert_eq!(candidates, [0..1, 2..4]);
    }

    #[test]
    fn candidate_replaces_only_the_spans_that_it_contains() {
        let mut spans = vec![1..2, 4..7, 9..10];
        merge_taught_spans(
            &mut spans,
            &[0..3, 5..6, 7..8, 8..11],
            &Matrix::new(vec![0.3, 0.3, 0.3, 0.05], 1),
        );
        assert_eq!(spans, [0..3, 4..7, 7..8, 9..10]);
    }
}
