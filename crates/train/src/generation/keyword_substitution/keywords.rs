//! Selects keywords and banned words from the extractor's scores, and evaluates the scores.

use std::collections::{BTreeMap, HashSet};

use fastrand::Rng;
use sortal::backend::{create_tensor, to_matrix};

use super::frozen_classifier::{BATCH_SIZE, FrozenClassifier};
use crate::Result;
use crate::config::KeywordSubstitutionConfig;
use crate::generation::instance::Instance;
use crate::generation::statistics::compute_mean;
use crate::tensors::top_k_indices;

/// The number of batches on which [`evaluate_masking`] runs.
const EVALUATION_BATCH_COUNT: usize = 3;
/// The number of words that [`evaluate_masking`] masks in each instance.
const MASKED_WORD_COUNT: usize = 2;

/// Returns the indices of an instance's keywords, in the order of substitution.
pub(super) fn select_keywords(
    scores: &[f32],
    config: &KeywordSubstitutionConfig,
    rng: &mut Rng,
) -> Vec<usize> {
    let candidates =
        scores.iter().copied().enumerate().filter(|&(_, score)| score > config.keyword_threshold);
    let keywords = top_k_indices(candidates, config.max_substitutions);
    if config.random_keywords { sample_indices(scores.len(), keywords.len(), rng) } else { keywords }
}

/// Samples `sample_count` indices from `0..length` without replacement.
fn sample_indices(length: usize, sample_count: usize, rng: &mut Rng) -> Vec<usize> {
    top_k_indices((0..length).map(|index| (index, rng.f32())), sample_count)
}

/// Returns the top-scoring `ban_fraction` of each class's words, in lowercase (Appendix A).
pub(super) fn collect_banned_words(
    instances: &[Instance],
    word_scores: &[Vec<f32>],
    ban_fraction: f32,
) -> HashSet<String> {
    let mut max_scores_by_class = BTreeMap::<usize, BTreeMap<String, f32>>::new();
    for (instance, scores) in instances.iter().zip(word_scores) {
        let max_scores = max_scores_by_class.entry(instance.class).or_default();
        for (word_index, &score) in scores.iter().enumerate() {
            let max_score = max_scores.entry(instance.get_word(word_index).to_lowercase()).or_default();
            *max_score = score.max(*max_score);
        }
    }

    let mut banned_words = HashSet::new();
    for max_scores in max_scores_by_class.into_values() {
        let (words, scores): (Vec<_>, Vec<_>) = max_scores.into_iter().unzip();
        let banned_count = (words.len() as f32 * ban_fraction).ceil() as usize;
        let indices = top_k_indices(scores.into_iter().enumerate(), banned_count);
        banned_words.extend(indices.into_iter().map(|index| words[index].clone()));
    }
    banned_words
}

/// Returns the mean probability of the gold class: unmasked, with random words masked, and with the top
/// keywords masked.
pub(super) fn evaluate_masking(
    classifier: &FrozenClassifier,
    instances: &[Instance],
    word_scores: &[Vec<f32>],
    rng: &mut Rng,
) -> Result<[f32; 3]> {
    let instances = Vec::from_iter(instances);
    let batches = instances.chunks(BATCH_SIZE).zip(word_scores.chunks(BATCH_SIZE));
    let mut gold_probabilities: [Vec<f32>; 3] = Default::default();
    for (batch, batch_scores) in batches.rev().take(EVALUATION_BATCH_COUNT) {
        let mut word_masks: [Vec<f32>; 3] = Default::default();
        for scores in batch_scores {
            let random_words = sample_indices(scores.len(), MASKED_WORD_COUNT, rng);
            let keywords = top_k_indices(scores.iter().copied().enumerate(), MASKED_WORD_COUNT);
            for (word_mask, masked_words) in word_masks.iter_mut().zip([Vec::new(), random_words, keywords]) {
                word_mask.extend((0..scores.len()).map(|index| f32::from(masked_words.contains(&index))));
            }
        }
        for (probabilities, word_mask) in gold_probabilities.iter_mut().zip(word_masks) {
            // The fast float matrix products are used only in a forward pass that tracks gradients.
            let word_mask = create_tensor(word_mask, 1, &classifier.device).require_grad();
            let losses = to_matrix(classifier.compute_masked_losses(batch, word_mask)?);
            probabilities.extend(losses.iter().map(|loss| (-loss).exp()));
        }
    }
    Ok(gold_probabilities.map(compute_mean))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn selects_keywords_above_threshold_in_descending_score_order() {
        let config =
            KeywordSubstitutionConfig { keyword_threshold: 0.1, max_substitutions: 9, ..Default::default() };
        assert_eq!(select_keywords(&[0.2, 0.05, 0.9, 0.4], &config, &mut Rng::with_seed(0)), [2, 3, 0]);
    }

    #[test]
    fn bans_top_scoring_words_per_class() {
        let create_instance =
            |text: &str, class| Instance { text: text.into(), mention: 0..1, words: vec![0..1, 2..3], class };
        let instances = [create_instance("A b", 0), create_instance("c d", 0), create_instance("e F", 1)];
        let word_scores = [vec![0.9, 0.8], vec![0.7, 0.1], vec![0.01, 0.02]];
        assert_eq!(
            collect_banned_words(&instances, &word_scores, 0.5),
            ["a", "b", "f"].map(String::from).into()
        );
    }
}
