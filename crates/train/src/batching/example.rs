//! Converts a document to windows with targets.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

use sortal::Taxonomy;
use sortal::nn::Tag;
use sortal::text::{
    self, ByteSpan, InputBuilder, Token, TokenRange, Tokenizer, Window, find_token_range, split_sentences,
};
use sortal_data::{Document, extract_soft_labels};

use super::negative_spans::{NegativeSpanFilter, NegativeSpans};

/// A mention's class or label indices, each with its probability.
pub(crate) type SoftTargets = Vec<(usize, f32)>;

/// The open-set head's target for one mention.
pub(crate) enum ClassTarget {
    /// No type fits.
    Unknown,
    /// A probability for each of some classes, the labeled one first.
    Distribution(SoftTargets),
    /// One of these classes is right.
    Set(Vec<usize>),
}

impl ClassTarget {
    /// The labeled class, or the first class of a set. Panics for [`Self::Unknown`].
    pub(crate) fn get_first_class(&self) -> usize {
        match self {
            Self::Unknown => unreachable!("an unknown mention has no class"),
            Self::Distribution(targets) => targets[0].0,
            Self::Set(classes) => classes[0],
        }
    }
}

/// One window with its targets.
#[derive(Default)]
pub(crate) struct Example {
    pub tokens: Vec<Token>,
    /// The index of the first token of each word that has a target, with that target.
    pub tags: Vec<(usize, Tag)>,
    /// The index of the first token of each word that is outside every mention, or else in a mention of one of
    /// `unlabeled_classes`.
    pub ambiguous_words: Vec<usize>,
    /// The classes that the document does not label exhaustively, if it has `exhaustive_branches`.
    pub unlabeled_classes: Vec<usize>,
    /// For the open-set head: each mention's target.
    pub class_targets: Vec<(TokenRange, ClassTarget)>,
    /// For a label head: each mention's pooled rows of the window, and its labels.
    pub label_targets: Vec<(Range<usize>, SoftTargets)>,
    pub negative_spans: NegativeSpans,
    /// Whether no word is known to be outside every mention.
    pub is_partial: bool,
    /// Whether the example is from data that may never label some of the types.
    pub has_partial_taxonomy: bool,
}

impl Example {
    /// The number of tokens, including the two special tokens.
    pub(crate) fn count_tokens(&self) -> usize {
        self.tokens.len() + 2
    }

    fn has_targets(&self) -> bool {
        !(self.tags.is_empty()
            && self.ambiguous_words.is_empty()
            && self.class_targets.is_empty()
            && self.label_targets.is_empty())
    }
}

/// The targets of the head that types mentions.
pub(super) enum TargetKind<'a> {
    /// For the open-set head.
    Classes(&'a Taxonomy),
    /// For a label head, with the index of each label.
    Labels(HashMap<&'a str, usize>),
}

/// Builds the examples of one data set.
pub(super) struct ExampleBuilder<'a> {
    pub target_kind: &'a TargetKind<'a>,
    pub tokenizer: &'a Tokenizer,
    pub input_builder: &'a InputBuilder,
    pub negative_filter: &'a NegativeSpanFilter,
    /// Whether the data set may never label some of the types.
    pub has_partial_taxonomy: bool,
}

/// The words of a window, classified by the spans that they overlap.
#[derive(Default)]
struct TaggedWords<'a> {
    tags: Vec<(usize, Tag)>,
    /// The first token of each unlabeled word, in a document that labels only some branches exhaustively.
    ambiguous_words: Vec<usize>,
    /// The words that fully labeled data leaves outside every mention.
    outside_words: Vec<TokenRange>,
    /// The pseudo-labeled spans of fully labeled data that start in the window.
    pseudo_label_spans: Vec<&'a ByteSpan>,
}

impl ExampleBuilder<'_> {
    /// An example for each window of `document` that has a target.
    pub(super) fn build_examples(&self, document: &Document) -> text::Result<Vec<Example>> {
        let Document { text, spans, pseudo_label_spans, .. } = document;
        let outermost_spans = select_outermost_spans(
            spans.iter().chain(pseudo_label_spans.iter().flatten()).cloned().collect(),
        );
        let mut examples = Vec::new();
        for segment in split_sentences(text, spans) {
            let windows = self.input_builder.build_windows(self.tokenizer, text, &segment, spans)?;
            examples.extend(
                windows.into_iter().map(|window| self.build_example(document, window, &outermost_spans)),
            );
        }
        examples.retain(Example::has_targets);
        Ok(examples)
    }

    fn build_example(&self, document: &Document, window: Window, outermost_spans: &[ByteSpan]) -> Example {
        let is_partial = self.has_partial_taxonomy || document.is_partial;
        let words = self.tag_words(document, &window, outermost_spans, is_partial);
        let mut example = Example {
            tags: words.tags,
            is_partial: is_partial && document.pseudo_label_spans.is_none(),
            has_partial_taxonomy: self.has_partial_taxonomy,
            ..Example::default()
        };
        match self.target_kind {
            TargetKind::Classes(taxonomy) => {
                for part in &window.span_parts {
                    let target = build_class_target(taxonomy, document, part.span_index);
                    example.class_targets.push((part.tokens.clone(), target));
                }
                if !words.ambiguous_words.is_empty() {
                    let classes = taxonomy.classes();
                    let is_unlabeled = |&class: &usize| !document.is_exhaustive_for(Some(&classes[class]));
                    example.unlabeled_classes = (0..classes.len()).filter(is_unlabeled).collect();
                    example.ambiguous_words = words.ambiguous_words;
                }
                // With `exhaustive_branches`, an unlabeled mention may have any of the other types.
                for span in words.pseudo_label_spans {
                    if document.exhaustive_branches.is_none()
                        && !self.negative_filter.is_labeled_phrase(&document.text[span.clone()])
                    {
                        example
                            .class_targets
                            .push((find_token_range(&window.tokens, span), ClassTarget::Unknown));
                    }
                }
                example.negative_spans =
                    self.negative_filter.select_spans(&document.text, &window, &words.outside_words);
            }
            TargetKind::Labels(label_indices) => {
                for part in &window.span_parts {
                    let labels = document.labels[part.span_index].iter();
                    // A set with no shared ancestor would train all of its members as false.
                    if labels.len() == 0 && document.type_sets.contains_key(&part.span_index) {
                        continue;
                    }
                    let targets =
                        labels.map(|(label, probability)| (label_indices[label.as_str()], *probability));
                    example.label_targets.push((window.get_pooled_rows(part), targets.collect()));
                }
            }
        }
        Example { tokens: window.tokens, ..example }
    }

    fn tag_words<'a>(
        &self,
        document: &Document,
        window: &Window,
        outermost_spans: &'a [ByteSpan],
        is_partial: bool,
    ) -> TaggedWords<'a> {
        let mut tagged_words = TaggedWords::default();
        for word in window.split_words().into_iter().filter(|word| window.core_range.contains(&word.start)) {
            let bytes = window.get_byte_span(&document.text, &word);
            let next_span =
                outermost_spans.get(outermost_spans.partition_point(|span| span.end <= bytes.start));
            match next_span.filter(|span| span.start < bytes.end) {
                Some(span) => {
                    let is_first = bytes.start <= span.start;
                    tagged_words.tags.push((word.start, Tag::from_position(is_first, span.end <= bytes.end)));
                    if is_first && !is_partial && document.is_pseudo_labeled(span) {
                        tagged_words.pseudo_label_spans.push(span);
                    }
                }
                None if !is_partial && document.exhaustive_branches.is_some() => {
                    tagged_words.ambiguous_words.push(word.start);
                }
                None if !is_partial => {
                    tagged_words.tags.push((word.start, Tag::Outside));
                    tagged_words.outside_words.push(word);
                }
                // The starting model's prediction is the target, unless the data often labels this word.
                None if document.pseudo_label_spans.is_some()
                    && !self.negative_filter.is_frequently_labeled(&document.text[bytes]) =>
                {
                    tagged_words.tags.push((word.start, Tag::Outside));
                }
                None => {}
            }
        }
        tagged_words
    }
}

/// In a distribution, the labeled class has the probability that a teacher's other soft labels leave.
fn build_class_target(taxonomy: &Taxonomy, document: &Document, span_index: usize) -> ClassTarget {
    if let Some(paths) = document.type_sets.get(&span_index) {
        let find_class = |path: &String| taxonomy.find_class(path).expect("every type of a set is a class");
        return ClassTarget::Set(paths.iter().map(find_class).collect());
    }
    let Some(gold_class) = document.types[span_index].as_ref().and_then(|path| taxonomy.find_class(path))
    else {
        return ClassTarget::Unknown;
    };
    let soft_labels = extract_soft_labels(&document.labels[span_index]).into_iter().flatten();
    let mut targets: SoftTargets = soft_labels
        .filter_map(|(path, probability)| Some((taxonomy.find_class(path)?, probability)))
        .filter(|&(class, _)| class != gold_class)
        .collect();
    targets.insert(0, (gold_class, 1.0 - targets.iter().map(|(_, probability)| probability).sum::<f32>()));
    ClassTarget::Distribution(targets)
}

/// The mention head predicts disjoint spans, so among overlapping spans it learns the first and longest.
fn select_outermost_spans(mut spans: Vec<ByteSpan>) -> Vec<ByteSpan> {
    spans.sort_by_key(|span| (span.start, Reverse(span.end)));
    spans.dedup_by(|next, previous| next.start < previous.end);
    spans
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outermost_spans_exclude_nested_and_overlapping_spans() {
        assert_eq!(select_outermost_spans(vec![4..9, 0..3, 0..9, 8..12, 12..14]), [0..9, 12..14]);
    }
}
