//! Iteration over the characters that a browser or a terminal would display.

use super::character_references::parse_character_reference;
use super::characters::{SOFT_HYPHEN, ZERO_WIDTH_SPACE, is_invisible};
use crate::offsets::ByteSpan;

/// Yields each character with its position in the source. It decodes HTML character references, and skips
/// terminal escape sequences and invisible characters.
///
/// The soft hyphen and the zero-width space are not skipped, because their meaning depends on the context.
#[derive(Clone)]
pub(super) struct Decoder<'a> {
    source: &'a str,
    offset: usize,
}

impl<'a> Decoder<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { source, offset: 0 }
    }

    /// The source text that has not been consumed.
    pub fn as_str(&self) -> &'a str {
        &self.source[self.offset..]
    }

    /// Returns the next character without consuming it.
    pub fn peek(&self) -> Option<char> {
        self.clone().next().map(|(character, _)| character)
    }

    /// Consumes the next character if it satisfies `predicate`.
    pub fn next_if(&mut self, predicate: impl Fn(char) -> bool) -> Option<(char, ByteSpan)> {
        let mut lookahead = self.clone();
        let item = lookahead.next().filter(|&(character, _)| predicate(character))?;
        *self = lookahead;
        Some(item)
    }
}

impl Iterator for Decoder<'_> {
    type Item = (char, ByteSpan);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (start, suffix) = (self.offset, self.as_str());
            let (character, length) = match suffix.chars().next()? {
                '&' => parse_character_reference(suffix).unwrap_or(('&', 1)),
                '\x1b' => ('\x1b', measure_escape_sequence(suffix.as_bytes()).unwrap_or(1)),
                // The blank Braille pattern is a space that social networks do not collapse.
                '\u{2800}' => (' ', '\u{2800}'.len_utf8()),
                character => (character, character.len_utf8()),
            };
            self.offset += length;
            if !is_invisible(character) || matches!(character, SOFT_HYPHEN | ZERO_WIDTH_SPACE) {
                return Some((character, start..self.offset));
            }
        }
    }
}

/// Returns the length of the ECMA-48 escape sequence that starts `bytes`, or `None` if it is incomplete.
///
/// Each search stops at the next escape character, so the total time is linear.
fn measure_escape_sequence(bytes: &[u8]) -> Option<usize> {
    match bytes {
        // A control sequence, such as a colour code.
        [_, b'[', body @ ..] => {
            let final_index = body.iter().position(|byte| !(b'!'..=b'?').contains(byte))?;
            (b'@'..=b'~').contains(&body[final_index]).then_some(final_index + 3)
        }
        // An operating system command, such as a hyperlink.
        [_, b']', body @ ..] => {
            let terminator_index = body.iter().position(u8::is_ascii_control)?;
            match body[terminator_index..] {
                [0x07, ..] => Some(terminator_index + 3),
                [0x1b, b'\\', ..] => Some(terminator_index + 4),
                _ => None,
            }
        }
        // A character set designation, which `tput sgr0` prints.
        [_, b'(' | b')', b'0'..=b'~', ..] => Some(3),
        _ => None,
    }
}
