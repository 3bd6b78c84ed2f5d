//! A normalized text, and the mapping of its offsets to the source text.

use std::borrow::Cow;

use crate::offsets::ByteSpan;

/// A part of the normalized text that differs from the source, or is a separator. Either span may be empty.
struct Replacement {
    normalized: ByteSpan,
    source: ByteSpan,
    is_separator: bool,
}

/// The text that the model sees.
pub(crate) struct NormalizedText<'a> {
    source: &'a str,
    text: Cow<'a, str>,
    /// In text order. The text between two replacements equals the source.
    replacements: Vec<Replacement>,
    /// The end of the part of `source` that `text` covers.
    source_end: usize,
}

impl<'a> NormalizedText<'a> {
    /// Borrows a `source` that needs no changes.
    pub(super) fn from_unchanged(source: &'a str) -> Self {
        Self { source, text: source.into(), replacements: Vec::new(), source_end: source.len() }
    }

    /// Creates an empty text, to which the parts of `source` are appended in order.
    pub(super) fn new(source: &'a str) -> Self {
        let text = String::with_capacity(source.len()).into();
        Self { source, text, replacements: Vec::new(), source_end: 0 }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Appends `text` for the bytes `source`. The bytes between the previous part and `source` are deleted.
    pub(super) fn append_text(&mut self, text: &str, source: ByteSpan) {
        if self.is_separator(self.text.len().saturating_sub(1)) && !text.starts_with(char::is_whitespace) {
            self.insert_space();
        }
        self.append_part(text, source, false);
    }

    /// Appends `separator` for the bytes `source`, as a word of its own.
    pub(super) fn append_separator(&mut self, separator: char, source: ByteSpan) {
        if self.text.ends_with(|character: char| !character.is_whitespace()) {
            self.insert_space();
        }
        self.append_part(separator.encode_utf8(&mut [0; 4]), source, true);
    }

    fn insert_space(&mut self) {
        self.append_part(" ", self.source_end..self.source_end, false);
    }

    fn append_part(&mut self, text: &str, source: ByteSpan, is_separator: bool) {
        let start = self.text.len();
        if self.source_end < source.start {
            let source = self.source_end..source.start;
            self.replacements.push(Replacement { normalized: start..start, source, is_separator: false });
        }
        self.source_end = source.end;
        self.text.to_mut().push_str(text);
        if is_separator || *text != self.source[source.clone()] {
            self.replacements.push(Replacement { normalized: start..self.text.len(), source, is_separator });
        }
    }

    /// Returns the last replacement that starts at or before the normalized `offset`.
    fn find_replacement(&self, offset: usize) -> Option<&Replacement> {
        let is_before = |replacement: &Replacement| replacement.normalized.start <= offset;
        // While the text is built, every query is for the last replacement.
        let last = self.replacements.last().filter(|last| is_before(last));
        last.or_else(|| self.replacements[..self.replacements.partition_point(is_before)].last())
    }

    /// Whether the byte at the normalized `offset` belongs to a separator.
    pub fn is_separator(&self, offset: usize) -> bool {
        self.find_replacement(offset)
            .is_some_and(|replacement| replacement.is_separator && offset < replacement.normalized.end)
    }

    /// Maps a non-empty `span` of the normalized text to the source. The result covers every replacement that
    /// `span` overlaps, and excludes deleted text at its ends.
    pub fn to_source_span(&self, span: &ByteSpan) -> ByteSpan {
        self.map_byte(span.start).start..self.map_byte(span.end - 1).end
    }

    fn map_byte(&self, offset: usize) -> ByteSpan {
        let start = match self.find_replacement(offset) {
            Some(replacement) if offset < replacement.normalized.end => return replacement.source.clone(),
            Some(replacement) => replacement.source.end + (offset - replacement.normalized.end),
            None => offset,
        };
        start..start + 1
    }
}
