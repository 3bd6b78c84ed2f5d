//! Precision, recall and F1.

use serde::Serialize;

/// Precision, recall and their harmonic mean. A score whose denominator is zero is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Scores {
    /// The fraction of predictions that are correct.
    pub precision: f64,
    /// The fraction of gold items that are predicted.
    pub recall: f64,
    /// The harmonic mean of `precision` and `recall`.
    pub f1: f64,
}

/// The counts from which [`Scores`] are computed.
#[derive(Clone, Copy, Default)]
pub(super) struct MatchCounts {
    pub true_positives: usize,
    pub gold_count: usize,
    pub predicted_count: usize,
}

impl From<MatchCounts> for Scores {
    fn from(MatchCounts { true_positives, gold_count, predicted_count }: MatchCounts) -> Self {
        Self {
            precision: compute_ratio(true_positives, predicted_count),
            recall: compute_ratio(true_positives, gold_count),
            f1: compute_ratio(2 * true_positives, gold_count + predicted_count),
        }
    }
}

/// Divides two counts. A `denominator` of zero is treated as one.
pub(super) fn compute_ratio(numerator: usize, denominator: usize) -> f64 {
    numerator as f64 / denominator.max(1) as f64
}
