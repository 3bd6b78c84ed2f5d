//! Metrics for predicted label sets (ETUT, section 4.1.2).

use serde::Serialize;
use sortal::Entity;
use sortal_data::{Dataset, ScoredLabels, select_likely_labels};

use super::scores::{MatchCounts, Scores, compute_ratio};
use super::tiers::{TIERS, get_tier};

/// The scores of a model's label sets on given spans.
#[derive(Clone, Debug, Serialize)]
pub struct LabelScores {
    /// The number of mentions evaluated.
    #[serde(rename = "mentions")]
    pub mention_count: usize,
    /// The fraction of mentions whose predicted set equals the gold set.
    pub accuracy: f64,
    /// Precision and recall averaged over mentions, and the harmonic mean of the two averages.
    #[serde(rename = "macro")]
    pub macro_average: Scores,
    /// The scores over all pairs of a mention and a label.
    #[serde(rename = "micro")]
    pub micro_average: Scores,
    /// One entry for each tier that has a gold label in the dataset.
    pub tiers: Vec<TierScores>,
}

/// The scores restricted to the labels of one granularity.
#[derive(Clone, Debug, Serialize)]
pub struct TierScores {
    /// `general`, `fine` or `ultra-fine`.
    pub tier: &'static str,
    /// The macro average over this tier's labels.
    #[serde(rename = "macro")]
    pub macro_average: Scores,
}

/// The gold and predicted labels of one mention.
pub(super) struct LabelSets<'a> {
    gold: Vec<&'a str>,
    predicted: Vec<&'a str>,
}

impl LabelSets<'_> {
    fn count_true_positives(&self) -> usize {
        self.predicted.iter().filter(|label| self.gold.contains(label)).count()
    }

    fn is_exact_match(&self) -> bool {
        [self.gold.len(), self.predicted.len()] == [self.count_true_positives(); 2]
    }

    fn filter_by_tier(&self, tier: &str) -> Self {
        let [gold, predicted] = [&self.gold, &self.predicted]
            .map(|labels| labels.iter().copied().filter(|label| get_tier(label) == tier).collect());
        Self { gold, predicted }
    }
}

/// Pairs each mention's gold labels with its top label and all others whose score exceeds `threshold`.
pub(super) fn build_label_sets<'a>(
    dataset: &'a Dataset,
    entities: &'a [Entity],
    threshold: f32,
) -> Vec<LabelSets<'a>> {
    let build_sets = |(gold, entity): (&'a ScoredLabels, &'a Entity)| {
        let ranked_labels = entity.labels.iter().flatten().enumerate();
        let predicted = ranked_labels.take_while(|(rank, label)| *rank == 0 || label.score > threshold);
        LabelSets {
            gold: select_likely_labels(gold).map(String::as_str).collect(),
            predicted: predicted.map(|(_, label)| label.label.as_str()).collect(),
        }
    };
    dataset.documents.iter().flat_map(|document| &document.labels).zip(entities).map(build_sets).collect()
}

/// Follows Choi et al. (2018): each mean excludes the mentions for which its ratio is undefined.
pub(super) fn compute_macro_average(mentions: &[LabelSets]) -> Scores {
    let compute_mean = |get_denominator: fn(&LabelSets) -> usize| {
        let ratios = mentions
            .iter()
            .filter(|sets| get_denominator(sets) > 0)
            .map(|sets| compute_ratio(sets.count_true_positives(), get_denominator(sets)));
        ratios.clone().fold(0.0, |sum, ratio| sum + ratio) / ratios.count().max(1) as f64
    };
    let (precision, recall) =
        (compute_mean(|sets| sets.predicted.len()), compute_mean(|sets| sets.gold.len()));
    Scores { precision, recall, f1: 2.0 * precision * recall / (precision + recall).max(f64::MIN_POSITIVE) }
}

fn compute_micro_average(mentions: &[LabelSets]) -> Scores {
    Scores::from(MatchCounts {
        true_positives: mentions.iter().map(LabelSets::count_true_positives).sum(),
        gold_count: mentions.iter().map(|sets| sets.gold.len()).sum(),
        predicted_count: mentions.iter().map(|sets| sets.predicted.len()).sum(),
    })
}

/// Returns `None` if no mention has a gold label in `tier`.
fn compute_tier_scores(mentions: &[LabelSets], tier: &'static str) -> Option<TierScores> {
    let tier_sets: Vec<_> = mentions.iter().map(|sets| sets.filter_by_tier(tier)).collect();
    let has_gold_label = tier_sets.iter().any(|sets| !sets.gold.is_empty());
    has_gold_label.then(|| TierScores { tier, macro_average: compute_macro_average(&tier_sets) })
}

impl LabelScores {
    pub(super) fn new(mentions: &[LabelSets]) -> Self {
        let exact_match_count = mentions.iter().filter(|sets| sets.is_exact_match()).count();
        Self {
            mention_count: mentions.len(),
            accuracy: compute_ratio(exact_match_count, mentions.len()),
            macro_average: compute_macro_average(mentions),
            micro_average: compute_micro_average(mentions),
            tiers: TIERS.into_iter().filter_map(|tier| compute_tier_scores(mentions, tier)).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn label_scores_match_worked_example() {
        let scores = LabelScores::new(&[
            LabelSets {
                gold: vec!["person", "artist", "cellist", "man"],
                predicted: vec!["person", "athlete"],
            },
            LabelSets { gold: vec!["place"], predicted: vec!["place"] },
        ]);
        let Scores { precision, recall, f1 } = scores.macro_average;
        assert_eq!((scores.accuracy, precision, recall), (0.5, 0.75, 0.625));
        // The harmonic mean of the two averages, not the average of the mentions' F1 scores, 1/3 and 1.
        assert!((f1 - 15.0 / 22.0).abs() < 1e-12);
        assert_eq!(scores.micro_average, Scores { precision: 2.0 / 3.0, recall: 0.4, f1: 0.5 });
        let tiers: Vec<_> =
            scores.tiers.iter().map(|scores| (scores.tier, scores.macro_average.f1)).collect();
        assert_eq!(tiers, [("general", 1.0), ("fine", 0.0), ("ultra-fine", 0.0)]);
    }
}
