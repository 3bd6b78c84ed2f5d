//! Exact-match metrics for spans detected in raw text.

use std::collections::HashSet;

use serde::Serialize;
use sortal::Taxonomy;
use sortal::text::ByteSpan;

use super::scores::{MatchCounts, Scores};

/// A gold or predicted mention.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct TypedSpan<'a> {
    pub document_index: usize,
    pub bytes: ByteSpan,
    /// `None` is unknown.
    pub r#type: Option<&'a str>,
}

/// The scores of span detection and typing together.
#[derive(Clone, Debug, Serialize)]
pub struct SpanScores {
    /// The number of gold mentions.
    #[serde(rename = "mentions")]
    pub gold_count: usize,
    /// The number of detected mentions.
    #[serde(rename = "found")]
    pub predicted_count: usize,
    /// A match requires the same boundaries.
    pub boundaries: Scores,
    /// A match requires the same boundaries and top-level type.
    pub coarse: Scores,
    /// A match requires the same boundaries and full type. A known mention that is predicted as unknown is
    /// both a false negative and a false positive.
    pub fine: Scores,
    /// `fine` without gold or predicted unknowns, because datasets rarely annotate mentions outside their types.
    pub typed: Scores,
}

impl SpanScores {
    pub(super) fn new<'a>(gold: &[TypedSpan<'a>], predicted: &[TypedSpan<'a>]) -> Self {
        let compute_scores = |include_unknown: bool, map_type: fn(&'a str) -> Option<&'a str>| {
            let [gold, predicted] = [gold, predicted].map(|spans| {
                spans
                    .iter()
                    .filter(|span| include_unknown || span.r#type.is_some())
                    .map(|span| TypedSpan { r#type: span.r#type.and_then(map_type), ..span.clone() })
                    .collect::<HashSet<_>>()
            });
            let true_positives = gold.intersection(&predicted).count();
            Scores::from(MatchCounts {
                true_positives,
                gold_count: gold.len(),
                predicted_count: predicted.len(),
            })
        };
        Self {
            gold_count: gold.len(),
            predicted_count: predicted.len(),
            boundaries: compute_scores(true, |_| None),
            coarse: compute_scores(true, |path| Taxonomy::ancestors(path).next()),
            fine: compute_scores(true, Some),
            typed: compute_scores(false, Some),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn f1_decreases_with_stricter_match_criteria() {
        let build_span = |(document_index, bytes, r#type)| TypedSpan { document_index, bytes, r#type };
        let gold =
            [(0, 0..1, Some("/a/x")), (0, 2..3, Some("/a/x")), (1, 0..1, Some("/b")), (1, 2..4, Some("/b"))];
        let predicted =
            [(0, 0..1, Some("/a/x")), (0, 2..3, Some("/a/y")), (1, 0..1, None), (1, 2..3, Some("/b"))];
        let scores = SpanScores::new(&gold.map(build_span), &predicted.map(build_span));
        assert_eq!([scores.boundaries.f1, scores.coarse.f1, scores.fine.f1], [0.75, 0.5, 0.25]);
        assert_eq!((scores.typed.precision, scores.typed.recall), (1.0 / 3.0, 0.25));
    }
}
