//! Spans, and their conversion between bytes, characters and UTF-16 code units.

use std::ops::Range;

use crate::error::{Result, SpanError};

/// A range of UTF-8 byte offsets into the caller's text.
pub type ByteSpan = Range<usize>;
/// A range of indices into a sequence of tokens.
pub type TokenRange = Range<usize>;

/// The unit of an offset into a text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unit {
    /// UTF-8 bytes, as in Rust.
    #[default]
    Bytes,
    /// Unicode code points, as in Python and most annotation tools.
    Characters,
    /// UTF-16 code units, as in JavaScript.
    Utf16,
}

impl Unit {
    fn char_len(self, character: char) -> usize {
        match self {
            Self::Bytes => character.len_utf8(),
            Self::Characters => 1,
            Self::Utf16 => character.len_utf16(),
        }
    }

    /// The plural name of the unit, for messages.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bytes => "bytes",
            Self::Characters => "characters",
            Self::Utf16 => "UTF-16 units",
        }
    }

    /// Converts `spans` from this unit to bytes.
    ///
    /// # Errors
    /// If a span is reversed, empty, blank, out of bounds, or not on the character boundaries of `text`.
    pub fn to_byte_spans(self, text: &str, spans: &[Range<usize>]) -> Result<Vec<ByteSpan>> {
        let converted_spans = convert_offsets(text, spans, self, Self::Bytes);
        let validate_span = |(span, byte_offsets): (&Range<usize>, [Option<usize>; 2])| {
            let (span, unit_name) = (span.clone(), self.name());
            let error = match byte_offsets {
                _ if span.start > span.end => SpanError::Reversed(span),
                _ if span.is_empty() => SpanError::Empty(span),
                [Some(start), Some(end)] if text[start..end].trim_start().is_empty() => {
                    SpanError::Blank(span)
                }
                [Some(start), Some(end)] => return Ok(start..end),
                _ => match text.chars().map(|character| self.char_len(character)).sum::<usize>() {
                    text_length if span.end > text_length => {
                        SpanError::OutOfBounds { span, text_length, unit_name }
                    }
                    _ => SpanError::NotCharBoundary { span, unit_name },
                },
            };
            Err(error.into())
        };
        spans.iter().zip(converted_spans).map(validate_span).collect()
    }

    /// Converts `spans` from bytes to this unit.
    ///
    /// # Panics
    /// If a span is not on the character boundaries of `text`.
    pub fn from_byte_spans(self, text: &str, spans: &[ByteSpan]) -> Vec<Range<usize>> {
        let expect_boundary = |offset: Option<usize>| offset.expect("a span on character boundaries");
        convert_offsets(text, spans, Self::Bytes, self)
            .into_iter()
            .map(|[start, end]| expect_boundary(start)..expect_boundary(end))
            .collect()
    }
}

/// Converts both ends of every span in one pass over `text`. An offset that is not a character boundary
/// becomes `None`.
fn convert_offsets(
    text: &str,
    spans: &[Range<usize>],
    source_unit: Unit,
    target_unit: Unit,
) -> Vec<[Option<usize>; 2]> {
    let mut offsets: Vec<(usize, usize)> =
        spans.iter().flat_map(|span| [span.start, span.end]).zip(0..).collect();
    offsets.sort_unstable();
    let mut converted_spans = vec![[None; 2]; spans.len()];
    let (mut characters, mut source_offset, mut target_offset) = (text.chars(), 0, 0);
    for (offset, index) in offsets {
        while source_offset < offset
            && let Some(character) = characters.next()
        {
            source_offset += source_unit.char_len(character);
            target_offset += target_unit.char_len(character);
        }
        converted_spans[index / 2][index % 2] = (source_offset == offset).then_some(target_offset);
    }
    converted_spans
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn converts_offsets_of_multibyte_characters_in_both_directions() {
        let (text, bytes) = ("😀 Zoë 東京", [10..16, 5..9]);
        for (unit, spans) in [(Unit::Characters, [6..8, 2..5]), (Unit::Utf16, [7..9, 3..6])] {
            assert_eq!(unit.to_byte_spans(text, &spans).unwrap(), bytes);
            assert_eq!(unit.from_byte_spans(text, &bytes), spans);
        }
    }

    #[test]
    fn rejects_invalid_span_with_its_cause() {
        let cases = [
            ((3, 9), "the span 3..9 ends past its text, which has 6 UTF-16 units"),
            ((1, 4), "the span 1..4 cuts a character in two; offsets count UTF-16 units"),
            ((4, 3), "the span 4..3 ends before it starts"),
            ((3, 3), "the span 3..3 is empty"),
            ((2, 3), "the span 2..3 is blank"),
        ];
        for ((start, end), expected) in cases {
            let error = Unit::Utf16.to_byte_spans("😀 Zoë", &[3..6, start..end]).unwrap_err();
            assert_eq!(error.to_string(), expected);
        }
    }
}
