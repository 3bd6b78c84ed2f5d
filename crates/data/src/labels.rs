//! Resolves a mention's labels to a type and to training targets.

use std::collections::{BTreeMap, HashSet};

use sortal_text::{Taxonomy, UNKNOWN_LABEL};

use crate::error::{ErrorKind, Result};
use crate::record::Mention;
use crate::tag_map::TagMap;

/// A mention's labels and their ancestors, each with its probability.
pub type ScoredLabels = Vec<(String, f32)>;

/// The annotation of one mention, as taxonomy paths.
#[derive(Clone, Debug, PartialEq)]
pub struct GoldLabels {
    /// The first of the deepest labels, or `None` if that is [`UNKNOWN_LABEL`].
    pub r#type: Option<String>,
    /// Every label and ancestor, sorted by path. An ancestor has the maximum score of its descendants.
    pub labels: ScoredLabels,
    /// Whether several unrelated labels are true together, instead of being alternatives.
    pub is_multi_label: bool,
    /// The types of which one is right, if the label is a set of several. Otherwise it is empty.
    pub type_set: Vec<String>,
}

impl GoldLabels {
    /// Resolves the labels of `mention` through `tag_map`. Returns `None` if it has no label.
    pub fn from_mention(mention: &Mention, tag_map: &TagMap) -> Result<Option<Self>> {
        let scores = mention.scores.iter().copied().chain(std::iter::repeat(1.0));
        let tags =
            mention.labels.iter().map(|label| label.trim()).zip(scores).filter(|(tag, _)| !tag.is_empty());
        let paths: Vec<_> =
            tags.map(|(tag, score)| Ok((tag_map.resolve_path(tag)?, score))).collect::<Result<_>>()?;
        if mention.is_label_set && paths.len() > 1 {
            return Self::from_type_set(paths.into_iter().map(|(path, _)| path.into()).collect()).map(Some);
        }
        let mut node_scores = BTreeMap::<&str, f32>::new();
        for &(path, score) in &paths {
            for node in Taxonomy::ancestors(path) {
                node_scores
                    .entry(node)
                    .and_modify(|max_score| *max_score = max_score.max(score))
                    .or_insert(score);
            }
        }
        let leaves = remove_ancestors(paths);
        let Some(&(first_path, _)) = leaves.first() else { return Ok(None) };
        let has_multiple_leaves = leaves.iter().any(|(path, _)| *path != first_path);
        let is_unknown = first_path.eq_ignore_ascii_case(UNKNOWN_LABEL);
        // Among other labels, `unknown` is an ordinary label: UFET's vocabulary contains it.
        let labels = node_scores.into_iter().filter(|_| has_multiple_leaves || !is_unknown);
        Ok(Some(Self {
            r#type: (!is_unknown).then(|| first_path.to_string()),
            labels: labels.map(|(path, score)| (path.into(), score)).collect(),
            is_multi_label: has_multiple_leaves && !is_distribution(&leaves),
            type_set: Vec::new(),
        }))
    }

    /// The type is the first of `type_set`, and the labels are the nodes that hold for all of it.
    fn from_type_set(type_set: Vec<String>) -> Result<Self> {
        if type_set.iter().any(|path| path.eq_ignore_ascii_case(UNKNOWN_LABEL)) {
            return Err(ErrorKind::UnknownInLabelSet.into());
        }
        let labels = Taxonomy::ancestors(&type_set[0])
            .filter(|node| type_set.iter().all(|path| Taxonomy::is_within(path, node)))
            .map(|node| (node.into(), 1.0))
            .collect();
        Ok(Self { r#type: Some(type_set[0].clone()), labels, is_multi_label: false, type_set })
    }
}

/// Binarizes `labels`: yields those whose score is at least half of the maximum.
pub fn select_likely_labels<T>(labels: &[(T, f32)]) -> impl Iterator<Item = &T> {
    let min_score = labels.iter().map(|(_, score)| score / 2.0).fold(0.0, f32::max);
    labels.iter().filter(move |(_, score)| *score >= min_score).map(|(label, _)| label)
}

/// Returns the deepest `labels` with their probabilities, if those are a distribution over a single type.
pub fn extract_soft_labels(labels: &ScoredLabels) -> Option<Vec<(&str, f32)>> {
    let leaves = remove_ancestors(labels.iter().map(|(label, score)| (label.as_str(), *score)).collect());
    is_distribution(&leaves).then_some(leaves)
}

fn is_distribution(leaves: &[(&str, f32)]) -> bool {
    /// 1, plus a tolerance for rounded scores.
    const MAX_TOTAL_PROBABILITY: f32 = 1.005;
    leaves.iter().map(|(_, score)| score).sum::<f32>() <= MAX_TOTAL_PROBABILITY
}

/// Removes each path that is an ancestor of another.
fn remove_ancestors(mut paths: Vec<(&str, f32)>) -> Vec<(&str, f32)> {
    let get_proper_ancestors = |path| Taxonomy::ancestors(path).filter(move |node| *node != path);
    let ancestors: HashSet<&str> = paths.iter().flat_map(|&(path, _)| get_proper_ancestors(path)).collect();
    paths.retain(|(path, _)| !ancestors.contains(path));
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolve_labels(labels: &[&str], scores: &[f32]) -> Option<GoldLabels> {
        let labels = labels.iter().map(|label| label.to_string()).collect();
        GoldLabels::from_mention(
            &Mention { scores: scores.into(), ..Mention::new(0..1, labels) },
            &TagMap::default(),
        )
        .unwrap()
    }

    #[test]
    fn type_is_first_deepest_label() {
        let gold = resolve_labels(&["/a", "/a/y", "/a/x"], &[]).unwrap();
        assert_eq!(gold.r#type.as_deref(), Some("/a/y"));
        assert!(gold.is_multi_label && extract_soft_labels(&gold.labels).is_none());
        assert_eq!(resolve_labels(&[" "], &[]), None);
    }

    #[test]
    fn scores_that_sum_to_one_are_soft_labels() {
        let gold = resolve_labels(&["/a/x", "/b"], &[0.75, 0.25]).unwrap();
        assert!(!gold.is_multi_label);
        assert_eq!(extract_soft_labels(&gold.labels).unwrap(), [("/a/x", 0.75), ("/b", 0.25)]);
        assert_eq!(Vec::from_iter(select_likely_labels(&gold.labels)), ["/a", "/a/x"]);
    }

    #[test]
    fn label_set_has_shared_ancestors_as_labels() {
        let resolve_set = |labels: [&str; 2]| {
            let mention =
                Mention { is_label_set: true, ..Mention::new(0..1, labels.map(String::from).into()) };
            GoldLabels::from_mention(&mention, &TagMap::default())
        };
        let gold = resolve_set(["/a/x", "/a"]).unwrap().unwrap();
        assert_eq!(gold.type_set, ["/a/x", "/a"]);
        assert_eq!((gold.labels, gold.is_multi_label), (vec![("/a".into(), 1.0)], false));
        assert!(resolve_set(["/a/x", "unknown"]).is_err());
    }

    #[test]
    fn unknown_is_ordinary_label_only_among_others() {
        let gold = resolve_labels(&["Unknown"], &[]).unwrap();
        assert!(gold.r#type.is_none() && gold.labels.is_empty());
        assert_eq!(resolve_labels(&["unknown", "person"], &[]).unwrap().labels.len(), 2);
    }
}
