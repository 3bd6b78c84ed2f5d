//! The selection of results in a label search.

use crate::math::top_k;

/// The score of one label for one mention.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LabelScore {
    /// The label's row in the table.
    pub row: usize,
    /// The logarithm of the probability that the label applies.
    pub log_probability: f32,
}

/// The labels that a search returns: the `min_count` best, and every other that exceeds `threshold`.
#[derive(Clone, Copy, Debug)]
pub struct SearchLimits {
    /// The number of labels to return whatever their probability.
    pub min_count: usize,
    /// The probability above which a label is always returned.
    pub threshold: f32,
}

impl SearchLimits {
    /// Limits that return exactly the `count` best labels.
    pub fn top_k(count: usize) -> Self {
        Self { min_count: count, threshold: 1.0 }
    }

    /// The `scores` within the limits, best first.
    pub(crate) fn select_scores(self, scores: Vec<LabelScore>) -> Vec<LabelScore> {
        let log_threshold = self.threshold.ln();
        let count =
            scores.iter().filter(|score| score.log_probability > log_threshold).count().max(self.min_count);
        let top_scores = top_k(scores.into_iter().map(|score| (score.row, score.log_probability)), count);
        top_scores.into_iter().map(|(row, log_probability)| LabelScore { row, log_probability }).collect()
    }
}
