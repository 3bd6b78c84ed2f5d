//! The input and targets of one training step.

use std::ops::Range;

use sortal::nn::{EncoderInput, Tag};

use super::example::ClassTarget;
use super::label_sampler::SampledLabels;

/// One step's input and targets. Every row index and range refers to the rows of `input`.
pub(crate) struct TrainingBatch<'a> {
    pub input: EncoderInput,
    /// Includes special tokens, and excludes padding.
    pub token_count: usize,
    pub tags: Vec<TagTarget>,
    pub ambiguous_words: Vec<AmbiguousWord<'a>>,
    /// The mentions whose target is a set come last.
    pub known_mentions: Vec<KnownMention<'a>>,
    pub unknown_mentions: Vec<Range<usize>>,
    /// Content words and phrases outside mentions, as examples of unknown.
    pub unlabeled_words: Vec<Range<usize>>,
    /// Sequences of capitalized words outside mentions, as examples of unknown.
    pub unlabeled_names: Vec<Range<usize>>,
    /// `None` if the model has no label head or the batch has no mention.
    pub label_targets: Option<LabelTargets<'a>>,
}

/// The mention head's target for one word.
pub(crate) struct TagTarget {
    /// The row of the word's first token.
    pub row: usize,
    pub tag: Tag,
    /// Whether the word's sentence has no word that is known to be outside every mention.
    pub is_partial: bool,
}

/// An unlabeled word of a document that labels only some classes exhaustively.
pub(crate) struct AmbiguousWord<'a> {
    /// The row of the word's first token.
    pub row: usize,
    /// The word is outside every mention, or in a mention of one of these classes.
    pub unlabeled_classes: &'a [usize],
}

/// The open-set head's target for a mention that has a type.
pub(crate) struct KnownMention<'a> {
    pub rows: Range<usize>,
    /// Never [`ClassTarget::Unknown`].
    pub target: &'a ClassTarget,
    pub loss_weight: f32,
    /// For partial data, the value to add to each class's logit.
    pub logit_adjustments: Option<&'a [f32]>,
}

impl KnownMention<'_> {
    pub(crate) fn has_class_set(&self) -> bool {
        matches!(self.target, ClassTarget::Set(_))
    }
}

/// The label head's targets for a batch.
pub(crate) struct LabelTargets<'a> {
    /// The rows that are pooled into each mention's vector.
    pub mention_rows: Vec<Range<usize>>,
    /// The labels that the mentions are scored against.
    pub labels: SampledLabels<'a>,
}
