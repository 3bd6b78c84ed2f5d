//! Ranking and normalization of scores.

/// `ln(Σ exp(score))`, computed without overflow.
pub fn log_sum_exp(scores: &[f32]) -> f32 {
    let max_score = max_value(scores);
    max_score + scores.iter().map(|score| (score - max_score).exp()).sum::<f32>().ln()
}

/// Converts logits to log-probabilities.
pub fn log_softmax(logits: &[f32]) -> Vec<f32> {
    let log_partition = log_sum_exp(logits);
    logits.iter().map(|logit| logit - log_partition).collect()
}

/// The largest of `scores`, or `f32::MIN` if there is none.
pub fn max_value(scores: &[f32]) -> f32 {
    scores.iter().copied().fold(f32::MIN, f32::max)
}

/// The `count` highest scores with their indices, best first. A tie goes to the lower index.
pub fn top_k(scores: impl Iterator<Item = (usize, f32)>, count: usize) -> Vec<(usize, f32)> {
    let mut scores: Vec<_> = scores.collect();
    let compare = |a: &(usize, f32), b: &(usize, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
    if count < scores.len() {
        scores.select_nth_unstable_by(count, compare);
        scores.truncate(count);
    }
    scores.sort_unstable_by(compare);
    scores
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn top_k_breaks_ties_by_lower_index() {
        let scores = [0.5, 2.0, 0.5, -1.0].into_iter().enumerate();
        assert_eq!(top_k(scores, 2), [(1, 2.0), (0, 0.5)]);
    }

    #[test]
    fn log_softmax_does_not_overflow_on_large_logits() {
        assert!(log_softmax(&[500.0, 500.0]).iter().all(|value| (value.exp() - 0.5).abs() < 1e-4));
    }
}
