//! Constrains a label's box to lie inside the boxes of the labels that it implies.
//!
//! The loss moves only the bounds that exclude some mention. In about a hundred dimensions, the other bounds
//! leave a child's box far outside its parent's.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use sortal::Taxonomy;
use sortal_data::select_likely_labels;

use super::example::SoftTargets;

/// Which labels imply which others. A path always implies its ancestors.
#[derive(Default)]
pub(crate) struct HierarchyConstraints {
    /// Pairs `[child, parent]` of label indices, where the child implies the parent.
    ///
    /// In topological order: every pair with a label as its child precedes those with that label as its parent,
    /// except between labels that imply each other.
    pairs: Vec<[usize; 2]>,
    /// For each label, every other label that it implies. Empty if the pairs are inferred from the data.
    declared_ancestors: Vec<Vec<usize>>,
    /// The labels that have declared parents and are not paths.
    declared_words: Vec<u32>,
}

impl HierarchyConstraints {
    /// Uses the recipe's `parents` or, if there are none, infers the pairs from the labels of `mentions`.
    pub(super) fn new<'a>(
        label_names: &[&str],
        parents: &BTreeMap<String, Vec<String>>,
        mentions: impl Iterator<Item = &'a SoftTargets>,
    ) -> Self {
        if parents.is_empty() {
            Self::from_cooccurrences(label_names, mentions)
        } else {
            Self::from_parents(label_names, parents)
        }
    }

    /// The transitive closure of `parents`. A name that is not in `label_names` only links other names.
    pub(super) fn from_parents(label_names: &[&str], parents: &BTreeMap<String, Vec<String>>) -> Self {
        let label_indices: HashMap<&str, usize> = label_names.iter().copied().zip(0..).collect();
        let find_ancestors = |&label: &&str| {
            let (mut visited, mut stack) = (BTreeSet::new(), vec![label]);
            while let Some(name) = stack.pop() {
                if visited.insert(name) {
                    stack.extend(Taxonomy::ancestors(name));
                    stack.extend(parents.get(name).into_iter().flatten().map(String::as_str));
                }
            }
            visited.remove(label);
            Vec::from_iter(visited.into_iter().filter_map(|name| label_indices.get(name).copied()))
        };
        let declared_ancestors = Vec::from_iter(label_names.iter().map(find_ancestors));
        let mut pairs = Vec::new();
        for (child, ancestors) in declared_ancestors.iter().enumerate() {
            pairs.extend(ancestors.iter().map(|&parent| [child, parent]));
        }
        // A label has more ancestors than any of its ancestors that does not imply it.
        pairs.sort_unstable_by_key(|pair| pair.map(|label| (declared_ancestors[label].len(), label)));
        let declared_words = (0..)
            .zip(label_names)
            .filter(|&(_, &name)| parents.contains_key(name) && !name.starts_with('/'))
            .map(|(label, _)| label)
            .collect();
        Self { pairs, declared_ancestors, declared_words }
    }

    /// A label implies a more frequent one that nearly always co-occurs with it.
    fn from_cooccurrences<'a>(label_names: &[&str], mentions: impl Iterator<Item = &'a SoftTargets>) -> Self {
        let mut counts = vec![0usize; label_names.len()];
        let mut cooccurrences = HashMap::<[usize; 2], usize>::new();
        for targets in mentions {
            let mut labels: Vec<usize> = select_likely_labels(targets).copied().collect();
            labels.sort_unstable();
            labels.dedup();
            for &child in &labels {
                counts[child] += 1;
                labels.iter().for_each(|&parent| *cooccurrences.entry([child, parent]).or_default() += 1);
            }
        }
        // Adding 0.5 to the child's count requires at least five mentions.
        let is_implied = |&([child, parent], joint_count): &([usize; 2], usize)| {
            counts[parent] > counts[child] && joint_count as f32 >= 0.9 * (counts[child] as f32 + 0.5)
        };
        let mut pairs: Vec<_> = cooccurrences.into_iter().filter(is_implied).map(|(pair, _)| pair).collect();
        let label_indices: HashMap<&str, usize> = label_names.iter().copied().zip(0..).collect();
        for (child, name) in label_names.iter().enumerate() {
            let ancestors = Taxonomy::ancestors(name).filter(|path| path != name);
            pairs.extend(ancestors.filter_map(|path| label_indices.get(path)).map(|&parent| [child, parent]));
        }
        // A parent has a lower index than its children, and is at least as frequent.
        pairs.sort_unstable_by_key(|pair| pair.map(|label| (Reverse(counts[label]), label)));
        Self { pairs, ..Self::default() }
    }

    /// `label`, and the labels that it implies by the recipe's `parents`.
    pub(super) fn iter_implied_labels(&self, label: usize) -> impl Iterator<Item = usize> {
        self.declared_ancestors.get(label).into_iter().flatten().copied().chain([label])
    }

    pub(super) fn declared_words(&self) -> &[u32] {
        &self.declared_words
    }

    /// The labels that contain another label, with repetitions.
    pub(super) fn iter_parents(&self) -> impl Iterator<Item = usize> {
        self.pairs.iter().map(|&[_, parent]| parent)
    }

    /// Clips each child's box to its parents'. `boxes` has a row of corners for each of the sorted `label_indices`.
    pub(crate) fn clip_boxes(&self, boxes: &mut [f32], label_indices: &[u32]) {
        let row_size = boxes.len() / label_indices.len();
        let find_row = |label: usize| label_indices.binary_search(&(label as u32)).ok();
        for &[child, parent] in &self.pairs {
            let Some((child_row, parent_row)) =
                find_row(child).and_then(|row| Some((row, find_row(parent)?)))
            else {
                continue;
            };
            let parent_box = boxes[parent_row * row_size..][..row_size].to_vec();
            let (min_corner, max_corner) = parent_box.split_at(row_size / 2);
            let bounds = min_corner.iter().zip(max_corner).cycle();
            for (coordinate, (min, max)) in boxes[child_row * row_size..][..row_size].iter_mut().zip(bounds) {
                *coordinate = coordinate.max(*min).min(*max);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clips_to_ancestors_and_frequently_cooccurring_labels_only() {
        let label_names = ["/a", "/a/b", "cellist", "musician", "person", "rare"];
        let label_sets: [(&[usize], usize); 4] = [(&[2, 3, 4], 5), (&[3, 4], 2), (&[4], 2), (&[4, 5], 4)];
        let mentions: Vec<SoftTargets> = label_sets
            .iter()
            .flat_map(|&(labels, count)| vec![labels.iter().map(|&label| (label, 1.0)).collect(); count])
            .collect();
        let mut boxes = [0.4, 0.6, 0.7, 0.9, 0.0, 0.5, 0.1, 0.9, 0.2, 0.8, 0.0, 1.0];
        HierarchyConstraints::new(&label_names, &BTreeMap::new(), mentions.iter())
            .clip_boxes(&mut boxes, &[0, 1, 2, 3, 4, 5]);
        assert_eq!(boxes, [0.4, 0.6, 0.6, 0.6, 0.2, 0.5, 0.2, 0.8, 0.2, 0.8, 0.0, 1.0]);
    }

    #[test]
    fn declared_parents_are_transitive_and_may_form_cycles() {
        let label_names = ["/a", "/a/b", "city", "location", "place", "rare"];
        let parents = toml::from_str(
            r#"
            "/a" = ["city"]
            city = ["not_a_label"]
            not_a_label = ["place"]
            place = ["location"]
            location = ["place"]
            "#,
        )
        .unwrap();
        // With inferred pairs, these would put "rare" inside "place".
        let mut mentions = vec![vec![(4, 1.0), (5, 1.0)]; 9];
        mentions.push(vec![(4, 1.0)]);
        let hierarchy = HierarchyConstraints::new(&label_names, &parents, mentions.iter());
        let mut boxes = [0.0, 1.0, 0.0, 0.4, 0.0, 0.5, 0.2, 0.9, 0.1, 0.8, 0.0, 1.0];
        hierarchy.clip_boxes(&mut boxes, &[0, 1, 2, 3, 4, 5]);
        assert_eq!(boxes, [0.2, 0.5, 0.2, 0.4, 0.2, 0.5, 0.2, 0.8, 0.2, 0.8, 0.0, 1.0]);
        assert_eq!(hierarchy.declared_words(), [2, 3, 4]);
    }
}
