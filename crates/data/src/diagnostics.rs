//! Warnings about data that is readable but may be wrong.

use std::collections::BTreeMap;
use std::ops::RangeBounds;

use crate::location::SourceLocation;

/// Warnings are reported in this order. The kinds after `SplitWord` apply only to training data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum WarningKind {
    RejectedAnnotation,
    UnannotatedTask,
    MultipleAnnotations,
    NonDefaultOffsetUnit,
    MultipleTagColumns,
    DiscontinuousMention,
    AllSpanListsEmpty,
    SplitWord,
    OverlappingMentions,
    NumericLabel,
    SingleExample,
    UnusedExhaustiveBranch,
    MostlyEmptyRecords,
}

impl WarningKind {
    /// Returns the message and the help.
    fn get_message_and_help(self) -> (&'static str, &'static str) {
        match self {
            Self::RejectedAnnotation => {
                ("skipped a record or span that an annotator rejected or ignored", "accept it to train on it")
            }
            Self::UnannotatedTask => ("skipped a task with no annotation", "annotate it to train on it"),
            Self::MultipleAnnotations => (
                "read one of a task's annotations: its ground truth, or else the last",
                "mark the correct one as ground truth",
            ),
            Self::NonDefaultOffsetUnit => (
                "the offsets match the words only if they count",
                "they were read in that unit; if that is wrong, convert them to characters",
            ),
            Self::MultipleTagColumns => {
                ("several columns contain tags, and only one was read", "remove the others to select another")
            }
            Self::DiscontinuousMention => (
                "skipped a discontinuous mention, and treated its text as partly labelled",
                "annotate it as one span, or as several mentions",
            ),
            Self::AllSpanListsEmpty => (
                "every record has an empty list of spans, which states that it has no mentions",
                "remove the lists to enable mention detection",
            ),
            Self::SplitWord => (
                "a mention begins or ends inside a word",
                "check that offsets count from 0, and end is exclusive",
            ),
            Self::OverlappingMentions => (
                "a mention overlaps another; both train their types, but only the outer one can be detected",
                "remove one if the overlap is unintended",
            ),
            Self::NumericLabel => (
                "a label is only a number",
                "name it with a line such as 12<TAB>/person in a --taxonomy file",
            ),
            Self::SingleExample => (
                "a type has a single example, too few to train on",
                "check its spelling, or add about ten more",
            ),
            Self::UnusedExhaustiveBranch => (
                "no mention has a type in a branch that \"exhaustive\" lists",
                "check its spelling against the labels",
            ),
            Self::MostlyEmptyRecords => (
                "over half of the records have no mentions, and are used as negative examples",
                "remove any that are not annotated yet",
            ),
        }
    }
}

/// The first occurrence of a [`WarningKind`], and the number of occurrences.
#[derive(Clone, Debug)]
struct Warning {
    location: SourceLocation,
    /// The value that caused the warning. May be empty.
    detail: String,
    count: usize,
}

/// The warnings about some data, aggregated by kind.
#[derive(Clone, Debug, Default)]
pub struct Diagnostics {
    warnings: BTreeMap<WarningKind, Warning>,
}

impl Diagnostics {
    pub(crate) fn add_warning(&mut self, kind: WarningKind, location: &SourceLocation) {
        self.add_warning_with_detail(kind, location, String::new);
    }

    /// `format_detail` is called only for the first warning of `kind`.
    pub(crate) fn add_warning_with_detail(
        &mut self,
        kind: WarningKind,
        location: &SourceLocation,
        format_detail: impl FnOnce() -> String,
    ) {
        let create_warning = || Warning { location: location.clone(), detail: format_detail(), count: 0 };
        self.warnings.entry(kind).or_insert_with(create_warning).count += 1;
    }

    /// Adds the warnings of `other`, as later occurrences.
    pub fn merge(&mut self, other: Self) {
        for (kind, warning) in other.warnings {
            self.warnings
                .entry(kind)
                .and_modify(|existing| existing.count += warning.count)
                .or_insert(warning);
        }
    }

    /// Yields one message for each kind of warning, with its first location, its count and a remedy.
    pub fn format_warnings(&self) -> impl Iterator<Item = String> {
        self.format_range(..)
    }

    /// Like [`format_warnings`](Self::format_warnings), without the warnings that apply only to training
    /// data.
    pub fn format_reader_warnings(&self) -> impl Iterator<Item = String> {
        self.format_range(..=WarningKind::SplitWord)
    }

    fn format_range(&self, kinds: impl RangeBounds<WarningKind>) -> impl Iterator<Item = String> {
        self.warnings.range(kinds).map(|(kind, Warning { location, detail, count })| {
            let (message, help) = kind.get_message_and_help();
            let detail = if detail.is_empty() { String::new() } else { format!(": {detail}") };
            let total = if *count > 1 { format!(" ({count} in all)") } else { String::new() };
            format!("note: {location}: {message}{detail}{total}\n  help: {help}")
        })
    }
}
