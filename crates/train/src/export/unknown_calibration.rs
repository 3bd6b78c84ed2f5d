//! Fits the softmax temperature and the unknown probability to the open-set logits of dev's mentions.

use sortal::format::{OodScores, UnknownCalibration};
use sortal::nn::OpenSetLogits;

use crate::tensors::MASKED_LOGIT;

/// With fewer mentions the estimate is unreliable, and the temperature is 1.
const MIN_TEMPERATURE_MENTIONS: usize = 100;
/// Keeps a few similar mentions from giving a score an excessive weight.
const MIN_STANDARD_DEVIATION: f32 = 0.1;

/// The temperature from 0.5 to 3 that maximizes the likelihood of `gold_classes` (Guo et al. 2017).
pub(super) fn fit_temperature(logits: &[OpenSetLogits], gold_classes: &[usize]) -> f32 {
    if gold_classes.len() < MIN_TEMPERATURE_MENTIONS {
        return 1.0;
    }
    find_minimizer((10..=60u8).map(|numerator| f32::from(numerator) / 20.0), |temperature| {
        let mentions = logits.iter().zip(gold_classes);
        mentions.map(|(logits, &class)| -logits.compute_log_probabilities(temperature)[class]).sum()
    })
}

/// Standardizes the out-of-distribution scores, and fits a logistic function of their weighted sum that is at
/// most 0.5 for `known_recall` of the correctly typed mentions.
pub(super) fn fit_unknown_calibration(
    mut logits: Vec<OpenSetLogits>,
    gold_classes: &[usize],
    ood_weights: OodScores,
    known_recall: f32,
) -> UnknownCalibration {
    let weights = standardize_weights(&logits, ood_weights);
    let unscaled_calibration = UnknownCalibration { weights: weights.into(), bias: 0.0 };
    let compute_scores = |logits: &[OpenSetLogits]| {
        Vec::from_iter(
            logits.iter().map(|logits| unscaled_calibration.compute_logit(logits.compute_ood_scores())),
        )
    };
    let known_scores = compute_scores(&logits);

    // Mistyped mentions are excluded, because calling one of them unknown loses nothing.
    let is_correct = |&index: &usize| logits[index].find_nearest_class() == gold_classes[index];
    let correct_scores: Vec<f32> =
        (0..logits.len()).filter(is_correct).map(|index| known_scores[index]).collect();
    let reference_scores = if correct_scores.is_empty() { known_scores.clone() } else { correct_scores };
    let threshold = compute_quantile(reference_scores, known_recall) + 0.01;

    // With its gold class masked, a dev mention simulates an unknown one, which determines the slope.
    if logits[0].closed_set.len() > 1 {
        for (logits, &class) in logits.iter_mut().zip(gold_classes) {
            (logits.closed_set[class], logits.distances[class]) = (MASKED_LOGIT, f32::MAX);
        }
    }
    let known_margins = known_scores.iter().map(|score| threshold - score);
    let margins: Vec<f32> =
        known_margins.chain(compute_scores(&logits).iter().map(|score| score - threshold)).collect();
    let slope = find_minimizer((2..=40u8).map(|tenths| f32::from(tenths) / 10.0), |slope| {
        margins.iter().map(|margin| (-slope * margin).min(50.0).exp().ln_1p()).sum()
    });
    UnknownCalibration { weights: weights.map(|weight| weight * slope).into(), bias: -threshold * slope }
}

/// Divides each of `ood_weights` by the standard deviation of its score over `logits`.
fn standardize_weights(logits: &[OpenSetLogits], ood_weights: OodScores) -> [f32; 3] {
    let scores: Vec<[f32; 3]> = logits.iter().map(|logits| logits.compute_ood_scores().into()).collect();
    let mention_count = scores.len() as f32;
    std::array::from_fn(|index| {
        let mean = scores.iter().map(|row| row[index]).sum::<f32>() / mention_count;
        let variance = scores.iter().map(|row| (row[index] - mean).powi(2)).sum::<f32>() / mention_count;
        <[f32; 3]>::from(ood_weights)[index] / variance.sqrt().max(MIN_STANDARD_DEVIATION)
    })
}

/// The value of rank `ceil((n + 1) * fraction)` among the `n` `values`, or else their maximum.
fn compute_quantile(mut values: Vec<f32>, fraction: f32) -> f32 {
    values.sort_by(f32::total_cmp);
    let rank = ((values.len() + 1) as f32 * fraction).ceil() as usize;
    values[rank.clamp(1, values.len()) - 1]
}

/// The first of `candidates` with the lowest loss.
pub(super) fn find_minimizer<T: Copy>(
    candidates: impl Iterator<Item = T>,
    compute_loss: impl Fn(T) -> f32,
) -> T {
    let losses = candidates.map(|candidate| (candidate, compute_loss(candidate)));
    losses.min_by(|left, right| left.1.total_cmp(&right.1)).expect("there is a candidate").0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calibration_attains_known_recall_on_correct_mentions() {
        let mut rng = fastrand::Rng::with_seed(3);
        let mut sample_pair = |offset: f32| vec![rng.f32() * 4.0 + offset, rng.f32()];
        let correct_logits: Vec<_> = (0..500)
            .map(|_| OpenSetLogits {
                closed_set: sample_pair(2.0),
                one_vs_all: sample_pair(0.0),
                distances: sample_pair(0.0),
            })
            .collect();
        let incorrect_logits =
            OpenSetLogits { closed_set: vec![-9.0, -8.0], one_vs_all: vec![0.0; 2], distances: vec![1.0; 2] };
        let logits = [correct_logits.clone(), vec![incorrect_logits; 100]].concat();
        let calibration = fit_unknown_calibration(logits, &[0; 600], [1.0; 3].into(), 0.9);
        let is_known =
            |logits: &&OpenSetLogits| calibration.compute_probability(logits.compute_ood_scores()) <= 0.5;
        let known_count = correct_logits.iter().filter(is_known).count();
        assert!((450..=455).contains(&known_count), "{known_count}");
    }
}
