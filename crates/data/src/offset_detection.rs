//! Detects the unit of a file's offsets.
//!
//! The documented unit is characters, but doccano counts UTF-16 code units, some scripts count bytes, and
//! offsets from a browser or another operating system may count CRLF as one character.

use std::fmt;
use std::ops::Range;

use sortal_text::{ByteSpan, Unit, is_word_break};

use crate::diagnostics::{Diagnostics, WarningKind};
use crate::error::{ErrorKind, Result};
use crate::location::SourceLocation;

/// A span with offsets in the file's unit.
pub(crate) struct RawSpan<'a> {
    pub range: Range<usize>,
    /// The file's copy of the mention, if it has one.
    pub text: Option<&'a str>,
}

/// One interpretation of offsets.
#[derive(Clone, Copy, PartialEq)]
struct OffsetConvention {
    unit: Unit,
    counts_crlf_as_one: bool,
}

impl OffsetConvention {
    const DEFAULT: Self = Self { unit: Unit::Characters, counts_crlf_as_one: false };

    /// Converts `spans` to bytes, and checks them against their copies of the mention.
    fn to_byte_spans(self, text: &str, spans: &[RawSpan]) -> Result<Vec<ByteSpan>> {
        let ranges = Vec::from_iter(spans.iter().map(|span| span.range.clone()));
        let byte_spans = if self.counts_crlf_as_one {
            // The offset of each CRLF after the conversion to LF.
            let newline_offsets = Vec::from_iter(
                text.match_indices("\r\n").enumerate().map(|(index, (offset, _))| offset - index),
            );
            let restore_offset = |offset: usize| {
                offset + newline_offsets.partition_point(|&newline_offset| newline_offset < offset)
            };
            let normalized_spans = self.unit.to_byte_spans(&text.replace("\r\n", "\n"), &ranges)?;
            normalized_spans
                .into_iter()
                .map(|span| restore_offset(span.start)..restore_offset(span.end))
                .collect()
        } else {
            self.unit.to_byte_spans(text, &ranges)?
        };
        for (span, bytes) in spans.iter().zip(&byte_spans) {
            let actual = &text[bytes.clone()];
            if let Some(expected) = span.text
                && strip_whitespace(expected) != strip_whitespace(actual)
            {
                let (range, expected, actual) = (span.range.clone(), expected.into(), actual.into());
                return Err(ErrorKind::MentionTextMismatch { range, expected, actual }.into());
            }
        }
        Ok(byte_spans)
    }
}

impl fmt::Display for OffsetConvention {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(
            formatter,
            "{}{}",
            self.unit.name(),
            if self.counts_crlf_as_one { ", with CRLF as one" } else { "" }
        )
    }
}

/// Removes whitespace and escaped line breaks, because Label Studio's copy of a mention collapses spaces and
/// escapes line breaks.
pub(crate) fn strip_whitespace(text: &str) -> String {
    text.replace("\\n", "").replace("\\r", "").split_whitespace().collect()
}

/// Whether `span` starts or ends inside a word of `text`.
pub(crate) fn splits_word(text: &str, span: &ByteSpan) -> bool {
    [span.start, span.end].iter().any(|&offset| !is_word_break(&text[..offset], &text[offset..]))
}

/// Narrows down the offset convention of one file, record by record.
pub(crate) struct OffsetUnitDetector {
    /// The conventions that are consistent with all records so far. The first is in use.
    candidates: Vec<OffsetConvention>,
    /// The `candidates` that would have given an earlier record different spans, so cannot be switched to.
    conflicting_candidates: Vec<OffsetConvention>,
}

impl Default for OffsetUnitDetector {
    fn default() -> Self {
        let units = [Unit::Characters, Unit::Utf16, Unit::Bytes];
        let candidates = [false, true]
            .into_iter()
            .flat_map(|counts_crlf_as_one| units.map(|unit| OffsetConvention { unit, counts_crlf_as_one }));
        Self { candidates: candidates.collect(), conflicting_candidates: Vec::new() }
    }
}

impl OffsetUnitDetector {
    /// Converts the `spans` of the next record to bytes, and warns if that changes the convention in use.
    pub(crate) fn convert_spans(
        &mut self,
        text: &str,
        spans: &[RawSpan],
        location: &SourceLocation,
        diagnostics: &mut Diagnostics,
    ) -> Result<Vec<ByteSpan>> {
        let default_spans = OffsetConvention::DEFAULT.to_byte_spans(text, spans);
        // All conventions agree on such a record.
        if spans.is_empty() || text.is_ascii() && !text.contains('\r') {
            return default_spans;
        }
        let is_word_aligned =
            |byte_spans: &[ByteSpan]| !byte_spans.iter().any(|span| splits_word(text, span));
        let try_convention =
            |&convention: &OffsetConvention| Some((convention, convention.to_byte_spans(text, spans).ok()?));
        let mut conversions = Vec::from_iter(self.candidates.iter().filter_map(try_convention));
        let is_default_aligned = default_spans.as_ref().is_ok_and(|byte_spans| is_word_aligned(byte_spans));
        if is_default_aligned || conversions.iter().any(|(_, byte_spans)| is_word_aligned(byte_spans)) {
            conversions.retain(|(_, byte_spans)| is_word_aligned(byte_spans));
        }

        let previous_convention = self.candidates[0];
        let create_conflict_error =
            || ErrorKind::InconsistentOffsetUnit(previous_convention.to_string()).into();
        let Some((convention, byte_spans)) = conversions.first().cloned() else {
            return default_spans.and_then(|_| Err(create_conflict_error()));
        };
        if self.conflicting_candidates.contains(&convention) {
            return Err(create_conflict_error());
        } else if convention != previous_convention {
            diagnostics.add_warning_with_detail(WarningKind::NonDefaultOffsetUnit, location, || {
                convention.to_string()
            });
        }

        self.candidates = conversions.iter().map(|(candidate, _)| *candidate).collect();
        conversions.retain(|(candidate, candidate_spans)| {
            *candidate_spans != byte_spans || self.conflicting_candidates.contains(candidate)
        });
        self.conflicting_candidates = conversions.into_iter().map(|(candidate, _)| candidate).collect();
        Ok(byte_spans)
    }
}
