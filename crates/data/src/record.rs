//! The format-independent output of the readers.

use sortal_text::ByteSpan;

use crate::location::SourceLocation;

/// A text and its annotations, with labels as the file spells them.
#[derive(Clone, Debug)]
pub struct Record {
    /// The text. Tokens are joined with single spaces.
    pub text: String,
    /// `None` if the record has no list of mentions. An empty list states that the text has no mentions.
    pub mentions: Option<Vec<Mention>>,
    /// The branches in which every mention is labeled, if that does not hold for all types.
    pub exhaustive_labels: Option<Vec<String>>,
    /// The record's metadata.
    pub flags: RecordFlags,
    /// Where the record starts.
    pub location: SourceLocation,
}

impl Record {
    pub(crate) fn new(text: String, mentions: Option<Vec<Mention>>, location: SourceLocation) -> Self {
        Self { text, mentions, exhaustive_labels: None, flags: RecordFlags::default(), location }
    }
}

/// The metadata of a [`Record`].
#[derive(Clone, Copy, Debug, Default)]
pub struct RecordFlags {
    /// The text may contain mentions that are not labeled.
    pub is_partial: bool,
    /// Stage one of `sortal generate` wrote the record.
    pub is_from_stage_one: bool,
    /// The record is a Label Studio task without a completed annotation.
    pub is_unannotated: bool,
}

/// An annotated span of a [`Record`].
#[derive(Clone, Debug, PartialEq)]
pub struct Mention {
    /// The position in the record's text.
    pub bytes: ByteSpan,
    /// The labels, before any [`TagMap`](crate::TagMap) is applied.
    pub labels: Vec<String>,
    /// A model's probability for each label. Empty for hard labels.
    pub scores: Vec<f32>,
    /// Whether `labels` are alternatives, of which one is right.
    pub is_label_set: bool,
}

impl Mention {
    pub(crate) fn new(bytes: ByteSpan, labels: Vec<String>) -> Self {
        Self { bytes, labels, scores: Vec::new(), is_label_set: false }
    }
}
