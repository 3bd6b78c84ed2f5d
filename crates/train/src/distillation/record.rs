//! The records that `sortal label` writes.

use serde::{Deserialize, Serialize};
use sortal::Unit;
use sortal::text::ByteSpan;
use sortal_data::ScoredLabels;

/// A label with a lower probability is treated as false.
pub(super) const MIN_LABEL_SCORE: f32 = 0.015;

/// A text with a teacher's labels: one line of the output of `sortal label`.
#[derive(Serialize, Deserialize)]
pub struct WeakRecord {
    text: String,
    spans: Vec<WeakSpan>,
    #[serde(rename = "partial")]
    is_partial: bool,
    source: String,
}

/// A span with offsets in characters, and one score per label.
#[derive(Serialize, Deserialize)]
struct WeakSpan {
    start: usize,
    end: usize,
    labels: Vec<String>,
    scores: Vec<f32>,
}

impl WeakRecord {
    /// The labels of each of `spans` must be in descending order of score.
    pub(super) fn new(text: &str, spans: Vec<(ByteSpan, ScoredLabels)>, is_partial: bool) -> Self {
        let (byte_spans, span_labels): (Vec<_>, Vec<_>) = spans.into_iter().unzip();
        let spans = (Unit::Characters.from_byte_spans(text, &byte_spans).into_iter().zip(span_labels))
            .map(|(offsets, labels)| WeakSpan::new(offsets, labels))
            .collect();
        Self { text: text.into(), spans, is_partial, source: "model-labelled".into() }
    }

    /// Returns the number of labeled spans.
    pub fn mention_count(&self) -> usize {
        self.spans.len()
    }
}

impl WeakSpan {
    /// Keeps the first label and those that follow it down to [`MIN_LABEL_SCORE`], with scores to three decimals.
    fn new(offsets: std::ops::Range<usize>, ranked_labels: ScoredLabels) -> Self {
        let (labels, scores) = (ranked_labels.into_iter().enumerate())
            .take_while(|&(rank, (_, score))| rank == 0 || score >= MIN_LABEL_SCORE)
            .map(|(_, (label, score))| (label, (score * 1000.0).round() / 1000.0))
            .unzip();
        Self { start: offsets.start, end: offsets.end, labels, scores }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drops_labels_below_minimum_score_except_first() {
        let spans = vec![
            (0..4, vec![("a".into(), 0.98765), ("b".into(), 0.02), ("c".into(), 0.01)]),
            (5..9, vec![("d".into(), 0.01), ("e".into(), 0.005)]),
        ];
        let expected = concat!(
            r#"{"text":"Zoë sang","spans":[{"start":0,"end":3,"labels":["a","b"],"scores":[0.988,0.02]},"#,
            r#"{"start":4,"end":8,"labels":["d"],"scores":[0.01]}],"partial":true,"source":"model-labelled"}"#
        );
        assert_eq!(serde_json::to_string(&WeakRecord::new("Zoë sang", spans, true)).unwrap(), expected);
    }
}
