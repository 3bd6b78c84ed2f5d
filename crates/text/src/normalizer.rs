//! Converts a sentence to the text that the model sees, with exact offsets back into the source.
//!
//! The training data is mostly plain prose, so other spellings of the same text are mapped to it. Layout and
//! symbols that no mention may include become separators.

mod character_references;
pub(crate) mod characters;
mod decoder;
mod hyphenation;
mod normalized_text;
#[cfg(test)]
mod tests;

use characters::{
    FORM_FEED, SOFT_HYPHEN, ZERO_WIDTH_SPACE, append_plain_form, is_glottal_letter, is_line_break,
    map_separator,
};
use decoder::Decoder;
use hyphenation::find_word_continuation;
pub(crate) use normalized_text::NormalizedText;

use crate::offsets::ByteSpan;

/// Two spaces are not a column gap: they follow full stops, and are a common typing error inside names.
const MIN_COLUMN_GAP_CHARS: usize = 3;
/// The training data separates the cells of a table row with this character.
const COLUMN_SEPARATOR: char = '|';

/// Normalizes `source`. Plain ASCII prose is borrowed, not copied.
pub(crate) fn normalize_text(source: &str) -> NormalizedText<'_> {
    if is_plain_ascii(source) {
        return NormalizedText::from_unchanged(source);
    }
    let mut normalizer = Normalizer {
        decoder: Decoder::new(source),
        output: NormalizedText::new(source),
        buffer: String::new(),
    };
    while let Some((character, bytes)) = normalizer.decoder.next() {
        normalizer.process_character(character, bytes);
    }
    normalizer.output
}

/// Whether `text` has nothing that normalization could change.
fn is_plain_ascii(text: &str) -> bool {
    let is_plain_byte = |byte| matches!(byte, b' '..=b'~' | b'\n' | b'\r') && byte != b'`';
    text.bytes().all(is_plain_byte)
        && !text.contains("   ")
        && !(text.contains('&') && text.contains(';'))
        && !(text.contains('-') && text.contains(['\n', '\r']))
}

/// Whether a run of `whitespace` between two words separates columns. Indentation does not.
pub(crate) fn is_column_gap(whitespace: impl Iterator<Item = char>) -> bool {
    let (mut char_count, mut has_tab, mut has_line_break) = (0, false, false);
    for character in whitespace {
        if character == FORM_FEED {
            return true;
        }
        char_count += 1;
        has_tab |= character == '\t';
        has_line_break |= is_line_break(character);
    }
    !has_line_break && (has_tab || char_count >= MIN_COLUMN_GAP_CHARS)
}

struct Normalizer<'a> {
    decoder: Decoder<'a>,
    output: NormalizedText<'a>,
    /// Holds the plain form of one character.
    buffer: String,
}

impl Normalizer<'_> {
    /// Appends the normalized form of `character`, and consumes the characters that form a unit with it.
    fn process_character(&mut self, character: char, bytes: ByteSpan) {
        let prefix = self.output.as_str();
        if matches!(character, '-' | '\u{2010}' | SOFT_HYPHEN)
            && let Some(decoder) = find_word_continuation(prefix, character, &self.decoder)
        {
            self.decoder = decoder;
            return;
        }
        match character {
            SOFT_HYPHEN => {}
            // It is a line break opportunity inside a word, unless a capital suggests a new word.
            ZERO_WIDTH_SPACE => {
                if prefix.ends_with(char::is_lowercase) && self.decoder.peek().is_some_and(char::is_uppercase)
                {
                    self.output.append_text(" ", bytes);
                }
            }
            '`' if prefix.ends_with(char::is_alphabetic)
                && self.decoder.peek().is_some_and(char::is_alphabetic) =>
            {
                self.output.append_text("'", bytes);
            }
            _ if character.is_whitespace() => self.process_whitespace(character, bytes),
            _ if is_glottal_letter(character) => self.process_glottal_letter(character, bytes),
            _ => match map_separator(character, self.decoder.as_str()) {
                Some(separator) => self.process_separator(separator, bytes),
                None => self.append_character(character, bytes),
            },
        }
    }

    fn append_character(&mut self, character: char, bytes: ByteSpan) {
        self.buffer.clear();
        append_plain_form(character, &mut self.buffer);
        self.output.append_text(&self.buffer, bytes);
    }

    /// Processes the run of whitespace that starts with `first_character`.
    fn process_whitespace(&mut self, first_character: char, first_bytes: ByteSpan) {
        let is_blank = |character: char| {
            character.is_whitespace() || matches!(character, SOFT_HYPHEN | ZERO_WIDTH_SPACE)
        };
        let run = std::iter::once((first_character, first_bytes.clone()))
            .chain(self.decoder.clone().take_while(|&(character, _)| is_blank(character)))
            .filter(|(character, _)| character.is_whitespace());
        let mut end = first_bytes.end;
        while let Some((_, bytes)) = self.decoder.next_if(is_blank) {
            end = bytes.end;
        }
        if self.output.as_str().is_empty() || self.decoder.peek().is_none() {
            return;
        }
        if is_column_gap(run.clone().map(|(character, _)| character)) {
            return self.output.append_separator(COLUMN_SEPARATOR, first_bytes.start..end);
        }
        for (character, bytes) in run {
            let character = if character.is_ascii_whitespace() { character } else { ' ' };
            self.output.append_text(character.encode_utf8(&mut [0; 4]), bytes);
        }
    }

    /// Merges a glottal letter into the next letter, because the vocabulary has `hawaii` and not `hawaiʻi`.
    /// Before a possessive `s` or at the end of a word, it is an apostrophe.
    fn process_glottal_letter(&mut self, character: char, bytes: ByteSpan) {
        let mut lookahead = self.decoder.clone();
        if let Some((letter, letter_bytes)) =
            lookahead.next_if(|next| next.is_lowercase() || next.is_uppercase())
            && map_separator(letter, lookahead.as_str()).is_none()
            && (letter != 's' || lookahead.peek().is_some_and(char::is_alphabetic))
        {
            self.decoder = lookahead;
            self.append_character(letter, bytes.start..letter_bytes.end);
        } else {
            self.append_character(character, bytes);
        }
    }

    /// Collapses a run of symbols, which may have single spaces between them, to one `separator`.
    fn process_separator(&mut self, separator: char, mut bytes: ByteSpan) {
        loop {
            let mut lookahead = self.decoder.clone();
            lookahead.next_if(|character| character == ' ');
            match lookahead.next() {
                Some((next, next_bytes)) if map_separator(next, lookahead.as_str()).is_some() => {
                    (bytes.end, self.decoder) = (next_bytes.end, lookahead);
                }
                _ => return self.output.append_separator(separator, bytes),
            }
        }
    }
}
