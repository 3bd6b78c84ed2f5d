//! The open-set paper's metrics, computed as its authors do, and several that the paper does not report.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sortal::Taxonomy;

use super::scores::{MatchCounts, Scores, compute_ratio};

/// The gold and predicted types of one mention.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct MentionPrediction<'a> {
    /// The gold type, or `None` for unknown.
    #[serde(borrow)]
    pub gold: Option<&'a str>,
    /// The predicted type, or `None` for unknown.
    pub predicted: Option<&'a str>,
    /// The model's probability that the mention is unknown.
    #[serde(rename = "unknown")]
    pub unknown_probability: f32,
}

/// The scores of a model's types on given spans.
#[derive(Clone, Debug, Serialize)]
pub struct OpenSetScores {
    /// The number of mentions evaluated.
    #[serde(rename = "mentions")]
    pub mention_count: usize,
    /// The number of mentions whose gold type is unknown.
    #[serde(rename = "unknown_mentions")]
    pub unknown_mention_count: usize,
    /// The fraction of mentions whose full path is correct.
    pub acc_all: f64,
    /// The mean F1 of all taxonomy nodes and of unknown, weighted by gold count.
    pub f1_all: f64,
    /// `f1_all` without unknown.
    pub f1_known: f64,
    /// The F1 of known versus unknown, with known as the positive class.
    pub f1_binary: f64,
    /// The F1 of known versus unknown, with unknown as the positive class.
    pub f1_unknown: f64,
    /// The AUROC of the unknown probability. `None` unless there are both known and unknown mentions.
    pub auroc: Option<f64>,
    /// The fraction of known mentions that are not predicted as unknown.
    #[serde(rename = "known_kept")]
    pub known_recall: f64,
    /// The scores of unknown and of each node on a gold or predicted path.
    pub types: Vec<TypeScores>,
}

/// The scores of one taxonomy node.
#[derive(Clone, Debug, Serialize)]
pub struct TypeScores {
    /// The node's path, or `None` for unknown.
    pub r#type: Option<String>,
    /// The number of gold mentions at or below the node.
    #[serde(rename = "mentions")]
    pub mention_count: usize,
    /// The node's precision, recall and F1.
    #[serde(flatten)]
    pub scores: Scores,
}

impl OpenSetScores {
    /// Computes all scores from one prediction per mention.
    pub fn new(mentions: &[MentionPrediction]) -> Self {
        let types = compute_type_scores(mentions);
        let known_scores = compute_binary_scores(mentions, |path| path.is_some());
        let unknown_scores = compute_binary_scores(mentions, |path| path.is_none());
        let correct_count = mentions.iter().filter(|mention| mention.gold == mention.predicted).count();
        Self {
            mention_count: mentions.len(),
            unknown_mention_count: mentions.iter().filter(|mention| mention.gold.is_none()).count(),
            acc_all: compute_ratio(correct_count, mentions.len()),
            f1_all: compute_weighted_f1(types.iter()),
            f1_known: compute_weighted_f1(types.iter().filter(|node| node.r#type.is_some())),
            f1_binary: known_scores.f1,
            f1_unknown: unknown_scores.f1,
            auroc: compute_auroc(mentions),
            known_recall: known_scores.recall,
            types,
        }
    }
}

/// Scores each node separately. A mention counts for its type and for all ancestors of that type.
fn compute_type_scores(mentions: &[MentionPrediction]) -> Vec<TypeScores> {
    let mut counts_by_node = BTreeMap::<Option<&str>, MatchCounts>::new();
    for mention in mentions {
        let [gold_nodes, predicted_nodes] = [mention.gold, mention.predicted]
            .map(|path| path.map_or(vec![None], |path| Taxonomy::ancestors(path).map(Some).collect()));
        for node in gold_nodes {
            let counts = counts_by_node.entry(node).or_default();
            counts.gold_count += 1;
            counts.true_positives += usize::from(predicted_nodes.contains(&node));
        }
        for node in predicted_nodes {
            counts_by_node.entry(node).or_default().predicted_count += 1;
        }
    }
    counts_by_node
        .into_iter()
        .map(|(node, counts)| TypeScores {
            r#type: node.map(String::from),
            mention_count: counts.gold_count,
            scores: counts.into(),
        })
        .collect()
}

fn compute_weighted_f1<'a>(nodes: impl Iterator<Item = &'a TypeScores> + Clone) -> f64 {
    nodes.clone().fold(0.0, |sum, node| sum + node.scores.f1 * node.mention_count as f64)
        / nodes.map(|node| node.mention_count).sum::<usize>().max(1) as f64
}

fn compute_binary_scores(mentions: &[MentionPrediction], is_positive: fn(Option<&str>) -> bool) -> Scores {
    let gold_positives = mentions.iter().filter(|mention| is_positive(mention.gold));
    Scores::from(MatchCounts {
        true_positives: gold_positives.clone().filter(|mention| is_positive(mention.predicted)).count(),
        gold_count: gold_positives.count(),
        predicted_count: mentions.iter().filter(|mention| is_positive(mention.predicted)).count(),
    })
}

/// Returns the probability that an unknown mention scores above a known one. A tie counts as one half.
fn compute_auroc(mentions: &[MentionPrediction]) -> Option<f64> {
    let select_scores = |is_known: bool| {
        let selected_mentions = mentions.iter().filter(move |mention| mention.gold.is_some() == is_known);
        selected_mentions.map(|mention| mention.unknown_probability)
    };
    let mut known_scores: Vec<f32> = select_scores(true).collect();
    known_scores.sort_by(f32::total_cmp);
    // Doubling keeps the rank an integer when there are ties.
    let compute_doubled_rank = |score: f32| {
        known_scores.partition_point(|&other| other < score)
            + known_scores.partition_point(|&other| other <= score)
    };
    let pair_count = known_scores.len() * select_scores(false).count();
    (pair_count > 0)
        .then(|| compute_ratio(select_scores(false).map(compute_doubled_rank).sum(), 2 * pair_count))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each pair is a gold type and a predicted type, where "U" is unknown.
    fn score_pairs(pairs: impl Iterator<Item = (&'static str, &'static str)>) -> OpenSetScores {
        let parse_type = |path| Some(path).filter(|&path| path != "U");
        let mentions = pairs.map(|(gold, predicted)| MentionPrediction {
            gold: parse_type(gold),
            predicted: parse_type(predicted),
            unknown_probability: f32::from(predicted == "U"),
        });
        OpenSetScores::new(&mentions.collect::<Vec<_>>())
    }

    fn format_paper_metrics(scores: &OpenSetScores) -> String {
        format!("{:.4} {:.4} {:.4} {:.4}", scores.acc_all, scores.f1_all, scores.f1_known, scores.f1_binary)
    }

    #[test]
    fn open_set_scores_match_worked_example() {
        let gold = ["G/C", "P", "G/C", "U", "U", "G"];
        let predicted = ["G/C", "U", "G/N", "U", "P", "G/C"];
        let scores = score_pairs(gold.into_iter().zip(predicted));
        assert_eq!(format_paper_metrics(&scores), "0.3333 0.6250 0.6667 0.7500");
        assert_eq!((scores.f1_unknown, scores.known_recall, scores.auroc), (0.5, 0.75, Some(0.625)));
    }

    #[test]
    fn constant_predictions_match_bbn_baselines() {
        // The scores of a constant prediction depend only on these counts, so other types are merged by depth.
        let counts = [("U", 961), ("/PERSON", 193), ("/OTHER", 84), ("/OTHER/CHILD", 683)];
        let score_constant = |predicted| {
            score_pairs(
                counts
                    .into_iter()
                    .flat_map(move |(gold, count)| std::iter::repeat_n((gold, predicted), count)),
            )
        };
        assert_eq!(format_paper_metrics(&score_constant("U")), "0.5003 0.2461 0.0000 0.0000");
        assert_eq!(format_paper_metrics(&score_constant("/PERSON")), "0.1005 0.0135 0.0214 0.6664");
    }
}
