//! Combines a mention's type distribution with the evidence of the name's earlier mentions in its text.
//!
//! The earlier mentions act as a prior: each type's probability is multiplied by a bounded factor, so a context
//! that plainly indicates another type still decides.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sortal_text::Taxonomy;

use super::type_distribution::{EVIDENCE_CLASS_COUNT, TypeDistribution};

/// The factor of a class, or of unknown, that the earlier mentions were certain of.
const CLASS_FACTOR: f32 = 100.0;
/// The factor of the other classes in the same top-level branch.
const BRANCH_FACTOR: f32 = 15.0;
/// The number of classes that are kept for a name.
const MAX_CLASSES_PER_NAME: usize = 4;

/// The evidence for each name so far in one text, by the keys of [`PendingEntity::names`](super::PendingEntity).
pub type NameMemory = BTreeMap<String, NameEvidence>;

/// The weighted sum of the type distributions of a name's mentions.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct NameEvidence {
    weight: f32,
    classes: Vec<(usize, f32)>,
    unknown: f32,
}

impl NameEvidence {
    fn add_mention(&mut self, distribution: &TypeDistribution, weight: f32) {
        let known_weight = weight * (1.0 - distribution.unknown_probability);
        for &(class, probability) in distribution.ranked_types.iter().take(MAX_CLASSES_PER_NAME) {
            match self.classes.iter_mut().find(|(other_class, _)| *other_class == class) {
                Some((_, sum)) => *sum += known_weight * probability,
                None => self.classes.push((class, known_weight * probability)),
            }
        }
        sort_by_probability(&mut self.classes);
        self.classes.truncate(MAX_CLASSES_PER_NAME);
        self.unknown += weight * distribution.unknown_probability;
        self.weight += weight;
    }

    fn apply_to(&self, distribution: &mut TypeDistribution, class_names: &[String]) {
        let get_root = |class: usize| Taxonomy::ancestors(&class_names[class]).next();
        let (total_weight, mut normalizer) = (self.weight.max(1.0), 1.0);
        for (class, probability) in distribution.ranked_types.iter_mut().take(EVIDENCE_CLASS_COUNT) {
            let same_branch = self.classes.iter().filter(|(other, _)| get_root(*other) == get_root(*class));
            let support: f32 = same_branch
                .map(|(other, sum)| sum * if other == class { CLASS_FACTOR } else { BRANCH_FACTOR })
                .sum();
            let increase = *probability * support / total_weight;
            *probability += increase;
            normalizer += increase;
        }
        distribution
            .ranked_types
            .iter_mut()
            .for_each(|(_, probability)| *probability = (*probability / normalizer).min(1.0));
        sort_by_probability(&mut distribution.ranked_types);
        let unknown_mass =
            distribution.unknown_probability * (1.0 + CLASS_FACTOR * self.unknown / total_weight);
        let known_mass = (1.0 - distribution.unknown_probability) * normalizer;
        distribution.unknown_probability = unknown_mass / (unknown_mass + known_mass);
    }
}

fn sort_by_probability(classes: &mut [(usize, f32)]) {
    classes.sort_by(|left, right| right.1.total_cmp(&left.1));
}

/// Updates `distribution` from the evidence under the first of `names`, then adds it to the evidence under each.
pub(super) fn reconcile_mention(
    distribution: &mut TypeDistribution,
    names: Vec<(String, f32)>,
    memory: &mut NameMemory,
    class_names: &[String],
) {
    if let Some(evidence) = names.first().and_then(|(key, _)| memory.get(key)) {
        evidence.apply_to(distribution, class_names);
    }
    for (key, weight) in names {
        memory.entry(key).or_default().add_mention(distribution, weight);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each mention is its probabilities of a person, a city and unknown. Returns those of the last one.
    fn reconcile_mentions(mentions: &[[f32; 3]]) -> [f32; 3] {
        let (class_names, mut memory) = (["/person", "/location/city"].map(String::from), NameMemory::new());
        let mut result = [0.0; 3];
        for &[person, city, unknown_probability] in mentions {
            let mut ranked_types = vec![(0, person / (person + city)), (1, city / (person + city))];
            sort_by_probability(&mut ranked_types);
            let mut distribution = TypeDistribution { ranked_types, unknown_probability, is_rejected: false };
            reconcile_mention(&mut distribution, vec![("name".into(), 1.0)], &mut memory, &class_names);
            result[2] = distribution.unknown_probability;
            for (class, probability) in distribution.ranked_types {
                result[class] = probability * (1.0 - result[2]);
            }
        }
        result
    }

    #[test]
    fn earlier_mention_decides_a_doubtful_one() {
        let [person, city, unknown] = reconcile_mentions(&[[0.999, 0.001, 0.0], [0.1, 0.5, 0.4]]);
        assert!(person > 0.9 && (person + city + unknown - 1.0).abs() < 1e-5);
        assert!(reconcile_mentions(&[[0.01, 0.01, 0.98], [0.4, 0.4, 0.2]])[2] > 0.8);
    }

    #[test]
    fn plain_context_overrules_any_number_of_earlier_mentions() {
        let mut mentions = vec![[0.999, 0.001, 0.0]; 50];
        mentions.push([0.001, 0.999, 0.0]);
        assert!(reconcile_mentions(&mentions)[1] > 0.9);
    }
}
