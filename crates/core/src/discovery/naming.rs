//! Proposes a name and a parent for a group of unknown mentions.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use sortal_text::Taxonomy;

use crate::boxes::SearchLimits;
use crate::loaded_model::LoadedModel;
use crate::math::{Matrix, top_k};
use crate::nn::LabelHead;

pub(super) struct NameProposal {
    pub name: String,
    pub parent: Option<String>,
}

impl NameProposal {
    pub(super) fn to_path(&self) -> String {
        self.parent.as_ref().map_or_else(|| self.name.clone(), |parent| format!("{parent}/{}", self.name))
    }
}

/// Gives each group a name that no other group and no type has.
pub(super) struct GroupNamer<'a> {
    model: &'a LoadedModel,
    used_names: HashSet<String>,
}

impl<'a> GroupNamer<'a> {
    /// The number of mentions to name a group from. More would only take longer.
    pub(super) const MAX_MENTIONS: usize = 40;

    pub(super) fn new(model: &'a LoadedModel) -> Self {
        let used_names =
            model.taxonomy.classes().iter().flat_map(|class| class.split('/')).map(String::from).collect();
        Self { model, used_names }
    }

    /// `mentions` has the text and the nearest type of each mention, and `vectors` its contextual vector.
    pub(super) fn propose_name(&mut self, mentions: &[(&str, &str)], vectors: &Matrix) -> NameProposal {
        let label_head = self.model.network.label_head.as_ref();
        let (mut names, mut parents) =
            label_head.map(|head| self.rank_labels(head, vectors)).unwrap_or_default();
        // These are the only candidates in a model without labels.
        let get_last_word =
            |text: &str| text.split([' ', '/', '\n']).rfind(|word| !word.is_empty()).map(str::to_lowercase);
        names.extend(sort_by_frequency(mentions.iter().filter_map(|(text, _)| get_last_word(text))));
        parents.extend(sort_by_frequency(
            mentions.iter().flat_map(|(_, nearest_type)| Taxonomy::ancestors(nearest_type).map(String::from)),
        ));

        let classes = self.model.taxonomy.classes();
        let has_children =
            |path: &String| classes.iter().any(|class| class != path && Taxonomy::is_within(class, path));
        let mut names = names.into_iter().chain((1..).map(|number| format!("group_{number}")));
        let name = names.find(|name| !self.used_names.contains(name)).expect("the numbered names do not end");
        self.used_names.insert(name.clone());
        NameProposal { name, parent: parents.into_iter().find(has_children) }
    }

    /// The candidate names and the candidate parents, best first, by their total probability over the mentions.
    fn rank_labels(&self, head: &LabelHead, vectors: &Matrix) -> (Vec<String>, Vec<String>) {
        const CANDIDATE_NAME_COUNT: usize = 5;
        let label_names = &self.model.label_names;
        let (all_rows, mut total_scores) =
            (Vec::from_iter(0..label_names.len()), vec![0.0; label_names.len()]);
        for query in head.build_queries(vectors).rows() {
            for score in head.search(query, &all_rows, SearchLimits::top_k(all_rows.len())) {
                total_scores[score.row] += score.log_probability.exp();
            }
        }
        // A box that contains almost every mention is uninformative, so smaller boxes get more weight.
        let get_log_volume = |row| head.boxes().map_or(0.0, |boxes| boxes.table.compute_log_volume(row));
        let rows_by_volume =
            top_k(self.model.output_label_rows.iter().map(|&row| (row, get_log_volume(row))), usize::MAX);
        let weighted_scores = rows_by_volume
            .into_iter()
            .zip(1..)
            .map(|((row, _), rank)| (row, total_scores[row] * (rank as f32).powf(0.3)));
        let to_names = |ranked_rows: Vec<(usize, f32)>| {
            Vec::from_iter(ranked_rows.into_iter().map(|(row, _)| label_names[row].clone()))
        };
        (
            to_names(top_k(weighted_scores, CANDIDATE_NAME_COUNT)),
            to_names(top_k(total_scores.iter().copied().enumerate(), usize::MAX)),
        )
    }
}

/// The distinct `items`, the most frequent first.
fn sort_by_frequency(items: impl Iterator<Item = String>) -> Vec<String> {
    let mut counts = BTreeMap::<_, usize>::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| Reverse(count));
    counts.into_iter().map(|(item, _)| item).collect()
}
