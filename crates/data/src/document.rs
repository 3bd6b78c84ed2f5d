//! A text with its labeled mentions.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use sortal_text::{ByteSpan, Taxonomy};

use crate::error::{ErrorKind, Result};
use crate::labels::ScoredLabels;
use crate::location::SourceLocation;

/// A text whose labels are resolved to taxonomy paths. `spans`, `types` and `labels` are parallel vectors.
#[derive(Clone, Debug)]
pub struct Document {
    /// The text.
    pub text: String,
    /// The position of each mention.
    pub spans: Vec<ByteSpan>,
    /// The type of each mention, or `None` for one that is labeled unknown.
    pub types: Vec<Option<String>>,
    /// The labels of each mention; empty for one that is labeled unknown.
    pub labels: Vec<ScoredLabels>,
    /// By index, for each mention whose label is a set, the types of which one is right. The entry of `types`
    /// is the first of them.
    pub type_sets: BTreeMap<usize, Vec<String>>,
    /// The branches in which every mention is labeled, if that does not hold for all types.
    pub exhaustive_branches: Option<Vec<String>>,
    /// Whether the text may contain mentions outside `spans`.
    pub is_partial: bool,
    /// The mentions that the initial model detects outside `spans`, sorted by start offset. `None` if it has
    /// not been run on the text.
    pub pseudo_label_spans: Option<Vec<ByteSpan>>,
    /// Where the document's record starts.
    pub location: SourceLocation,
}

impl Document {
    /// Creates a partial document with no mentions.
    pub fn new_unlabeled(text: String, location: SourceLocation) -> Self {
        let (spans, types, labels, type_sets, exhaustive_branches, pseudo_label_spans) = Default::default();
        Self {
            text,
            spans,
            types,
            labels,
            type_sets,
            exhaustive_branches,
            is_partial: true,
            pseudo_label_spans,
            location,
        }
    }

    /// Adds a mention at `bytes`, without leading or trailing whitespace.
    pub fn add_mention(
        &mut self,
        bytes: &ByteSpan,
        r#type: Option<String>,
        labels: ScoredLabels,
    ) -> Result<()> {
        let mention = &self.text[bytes.clone()];
        if mention.trim().is_empty() {
            return Err(ErrorKind::BlankMention.into());
        }
        let start = bytes.end - mention.trim_start().len();
        self.spans.push(start..start + mention.trim().len());
        self.types.push(r#type);
        self.labels.push(labels);
        Ok(())
    }

    /// The types that the label of the mention at `index` allows. There is none for an unknown mention.
    pub fn get_allowed_types(&self, index: usize) -> &[String] {
        self.type_sets.get(&index).map_or(self.types[index].as_slice(), Vec::as_slice)
    }

    /// Whether every mention of the type `path` is labeled. `None` stands for unknown mentions.
    pub fn is_exhaustive_for(&self, path: Option<&str>) -> bool {
        let includes_path = |branches: &Vec<String>| {
            path.is_some_and(|path| branches.iter().any(|branch| Taxonomy::is_within(path, branch)))
        };
        !self.is_partial && self.exhaustive_branches.as_ref().is_none_or(includes_path)
    }

    /// Whether one of `pseudo_label_spans` starts where `span` does.
    pub fn is_pseudo_labeled(&self, span: &ByteSpan) -> bool {
        self.pseudo_label_spans
            .as_ref()
            .is_some_and(|spans| spans.binary_search_by_key(&span.start, |span| span.start).is_ok())
    }

    /// Returns the `items` whose span overlaps none of the document's `spans`.
    pub fn remove_overlapping<T>(&self, mut items: Vec<T>, get_span: impl Fn(&T) -> ByteSpan) -> Vec<T> {
        let mut is_labeled = vec![false; self.text.len()];
        self.spans.iter().for_each(|span| is_labeled[span.clone()].fill(true));
        items.retain(|item| !is_labeled[get_span(item)].contains(&true));
        items
    }

    /// Whether the document has mentions, and all of them are labeled unknown.
    pub fn is_all_unknown(&self) -> bool {
        !self.types.is_empty() && self.types.iter().all(Option::is_none)
    }
}

/// Excludes `location`, so that moving a file does not change the hash.
impl Hash for Document {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.text, &self.spans, &self.types, self.is_partial, &self.pseudo_label_spans).hash(hasher);
        (&self.type_sets, &self.exhaustive_branches).hash(hasher);
        self.labels.iter().flatten().for_each(|(label, score)| (label, score.to_bits()).hash(hasher));
    }
}
