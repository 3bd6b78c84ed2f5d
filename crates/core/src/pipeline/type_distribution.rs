//! A mention's probability of each type, and the back-off from its best class to an ancestor.

use serde::{Deserialize, Serialize};
use sortal_text::Taxonomy;

/// Back-off and name consistency read this many of the best classes, whatever the option `top` is.
pub(super) const EVIDENCE_CLASS_COUNT: usize = 16;
/// The model is sure of a node whose branch has over this much of the probability of all classes.
const MIN_SURE_PROBABILITY: f32 = 0.5;

/// The probabilities of a mention's types.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct TypeDistribution {
    /// The indices of the best types, best first, each with its probability if some type fits. There is at least one.
    pub ranked_types: Vec<(usize, f32)>,
    /// The probability that no type fits.
    pub unknown_probability: f32,
    /// Whether a multi-label model predicts none of the types that the caller selected.
    pub is_rejected: bool,
}

impl TypeDistribution {
    /// The deepest of the best class and its ancestors that the model is sure of, with the probability of its
    /// branch. Doubt between top-level branches gives the top-level ancestor.
    pub(super) fn find_deepest_sure_node<'a>(&self, class_names: &'a [String]) -> (&'a str, f32) {
        let evidence = self.ranked_types.iter().take(EVIDENCE_CLASS_COUNT);
        let mut nodes = Taxonomy::ancestors(&class_names[self.ranked_types[0].0]).map(|node| {
            let descendants =
                evidence.clone().filter(|(class, _)| Taxonomy::is_within(&class_names[*class], node));
            (node, descendants.map(|(_, probability)| probability).sum())
        });
        let root = nodes.next().expect("every path has a top-level node");
        nodes.take_while(|(_, probability)| *probability > MIN_SURE_PROBABILITY).last().unwrap_or(root)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn backs_off_to_deepest_node_with_enough_probability() {
        let class_names = ["/a/x/1", "/a/x/2", "/a/y", "/b"].map(String::from);
        let cases = [
            ([0.75, 0.125, 0.125, 0.0], ("/a/x/1", 0.75)),
            ([0.5, 0.25, 0.25, 0.0], ("/a/x", 0.75)),
            ([0.375, 0.125, 0.375, 0.125], ("/a", 0.875)),
            ([0.5, 0.0, 0.0, 0.5], ("/a", 0.5)),
        ];
        for (probabilities, expected) in cases {
            let ranked_types = probabilities.into_iter().enumerate().collect();
            let distribution =
                TypeDistribution { ranked_types, unknown_probability: 0.0, is_rejected: false };
            assert_eq!(distribution.find_deepest_sure_node(&class_names), expected);
        }
    }
}
