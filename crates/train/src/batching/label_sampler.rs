//! Negative sampling for the label head: a step scores its gold labels and a weighted sample of the others.

use fastrand::Rng;

use super::example::SoftTargets;
use super::hierarchy::HierarchyConstraints;

/// The number of labels whose own boxes and names a step scores as if they were mentions.
const NAMES_PER_STEP: usize = 40;

/// Samples each label independently.
pub(super) struct LabelSampler {
    inclusion_probabilities: Vec<f32>,
}

/// The labels that one step scores.
pub(crate) struct SampledLabels<'a> {
    /// In ascending order.
    pub indices: Vec<u32>,
    /// The inverse of each label's inclusion probability, so that the expected loss is the sum over all labels.
    pub importance_weights: Vec<f32>,
    /// The gold probabilities, `[mentions, indices.len()]`.
    pub targets: Vec<f32>,
    /// Random labels that have declared parents, whose boxes and names are scored as if they were
    /// mentions. They are among `indices`.
    pub name_indices: Vec<u32>,
    /// 1 for the labels that each name implies, `[name_indices.len(), indices.len()]`.
    pub name_targets: Vec<f32>,
    /// Every parent label in it is among `indices`.
    pub hierarchy: &'a HierarchyConstraints,
}

impl LabelSampler {
    /// Half of `negative_count` is uniform. The other half favors frequent labels, whose errors cost the most.
    pub(super) fn new<'a>(
        label_count: usize,
        mentions: impl Iterator<Item = &'a SoftTargets>,
        negative_count: usize,
    ) -> Self {
        if negative_count >= label_count {
            return Self { inclusion_probabilities: vec![1.0; label_count] };
        }
        let mut counts = vec![0.0f32; label_count];
        mentions.flatten().for_each(|&(label, probability)| counts[label] += probability);
        let total: f32 = counts.iter().map(|count| count.powf(0.75)).sum();
        let compute_probability = |count: &f32| {
            let fraction = 0.5 / label_count as f32 + 0.5 * count.powf(0.75) / total.max(1e-9);
            (fraction * negative_count as f32).min(1.0)
        };
        Self { inclusion_probabilities: counts.iter().map(compute_probability).collect() }
    }

    pub(super) fn sample_labels<'a>(
        &self,
        mentions: &[&SoftTargets],
        hierarchy: &'a HierarchyConstraints,
        rng: &mut Rng,
    ) -> SampledLabels<'a> {
        let mut probabilities = self.inclusion_probabilities.clone();
        let gold_labels = mentions.iter().copied().flatten().map(|&(label, _)| label);
        // Label 0 is always included, so that no matrix is empty.
        gold_labels.chain(hierarchy.iter_parents()).chain([0]).for_each(|label| probabilities[label] = 1.0);
        let name_indices = rng.choose_multiple(hierarchy.declared_words().iter().copied(), NAMES_PER_STEP);
        name_indices.iter().for_each(|&label| probabilities[label as usize] = 1.0);
        let (indices, importance_weights): (Vec<u32>, _) = (0u32..)
            .zip(probabilities)
            .filter(|&(_, probability)| rng.f32() < probability)
            .map(|(label, probability)| (label, 1.0 / probability))
            .unzip();

        let build_target_row = |gold_labels: &[(usize, f32)]| {
            let mut row = vec![0.0f32; indices.len()];
            for &(gold_label, probability) in gold_labels {
                for label in hierarchy.iter_implied_labels(gold_label) {
                    if let Ok(column) = indices.binary_search(&(label as u32)) {
                        row[column] = row[column].max(probability);
                    }
                }
            }
            row
        };
        let targets = mentions.iter().flat_map(|mention| build_target_row(mention)).collect();
        let name_targets =
            name_indices.iter().flat_map(|&label| build_target_row(&[(label as usize, 1.0)])).collect();
        SampledLabels { indices, importance_weights, targets, name_indices, name_targets, hierarchy }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sample_includes_gold_labels_and_has_unbiased_weights() {
        const TRIAL_COUNT: usize = 200;
        let gold: SoftTargets = vec![(7, 1.0), (900, 0.25)];
        let sampler = LabelSampler::new(1000, [&vec![(3, 1.0)]].into_iter(), 100);
        let (hierarchy, mut rng) = (HierarchyConstraints::default(), Rng::with_seed(1));
        let mut mean_total_weight = 0.0;
        for _ in 0..TRIAL_COUNT {
            let sample = sampler.sample_labels(&[&gold], &hierarchy, &mut rng);
            let positives = sample.indices.iter().zip(&sample.targets).filter(|(_, target)| **target > 0.0);
            assert_eq!(Vec::from_iter(positives.map(|(&label, &target)| (label as usize, target))), gold);
            assert!(sample.indices.len() < 100);
            mean_total_weight += sample.importance_weights.iter().sum::<f32>() / TRIAL_COUNT as f32;
        }
        assert!((mean_total_weight - 1000.0).abs() < 30.0, "{mean_total_weight}");
    }

    #[test]
    fn targets_include_declared_ancestors() {
        let parents = toml::from_str("cellist = ['musician']\nmusician = ['person']").unwrap();
        let hierarchy =
            HierarchyConstraints::from_parents(&["cellist", "musician", "person", "place"], &parents);
        let gold: SoftTargets = vec![(0, 0.5), (1, 0.75)];
        let sampler = LabelSampler::new(4, [&gold].into_iter(), 4);
        let sample = sampler.sample_labels(&[&gold], &hierarchy, &mut Rng::with_seed(1));
        assert_eq!(sample.targets, [0.5, 0.75, 0.75, 0.0]);
        assert_eq!(sample.name_indices, [0, 1]);
        assert_eq!(sample.name_targets, [1.0, 1.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0]);
    }
}
