//! Distinguishes a word that is hyphenated at a line end from a compound that is wrapped at its hyphen.

use super::characters::{SOFT_HYPHEN, is_line_break};
use super::decoder::Decoder;

/// Words that occur between two hyphens: "Stoke-on-Trent", "Aix-en-Provence".
const COMPOUND_INFIXES: &[&str] = &[
    "al", "am", "and", "by", "de", "du", "el", "en", "et", "in", "la", "le", "les", "of", "on", "super",
    "sur", "the", "to", "under", "upon",
];
/// Words that follow a name and a hyphen: "London-based".
const COMPOUND_SUFFIXES: &[&str] = &[
    "area",
    "backed",
    "based",
    "born",
    "bound",
    "built",
    "controlled",
    "era",
    "funded",
    "held",
    "led",
    "like",
    "linked",
    "listed",
    "made",
    "owned",
    "related",
    "run",
    "speaking",
    "sponsored",
    "style",
    "themed",
    "wide",
    "winning",
];
/// Bounds the backward search for the start of a word, so that the total time is linear.
const MAX_WORD_CHARS: usize = 32;

/// If `hyphen` only marks a line break inside a word, returns a decoder at the rest of the word.
///
/// `prefix` is the normalized text before `hyphen`, and `decoder` is positioned after it.
pub(super) fn find_word_continuation<'a>(
    prefix: &str,
    hyphen: char,
    decoder: &Decoder<'a>,
) -> Option<Decoder<'a>> {
    if !prefix.ends_with(char::is_alphabetic) {
        return None;
    }
    let mut decoder = decoder.clone();
    skip_spaces(&mut decoder);
    if decoder.next_if(is_line_break)?.0 == '\r' {
        decoder.next_if(|character| character == '\n');
    }
    skip_spaces(&mut decoder);
    let next_character = decoder.peek()?;
    let is_continuation = match hyphen {
        SOFT_HYPHEN => next_character.is_alphabetic(),
        _ => next_character.is_lowercase() && !is_compound(prefix, decoder.as_str()),
    };
    is_continuation.then_some(decoder)
}

fn skip_spaces(decoder: &mut Decoder) {
    while decoder.next_if(|character| matches!(character, ' ' | '\t' | '\u{a0}')).is_some() {}
}

/// Whether the hyphen between `prefix` and `suffix` is part of the spelling.
fn is_compound(prefix: &str, suffix: &str) -> bool {
    let remainder = suffix.trim_start_matches(char::is_alphabetic);
    let next_word = &suffix[..suffix.len() - remainder.len()];
    let previous_letters =
        prefix.chars().rev().take(MAX_WORD_CHARS).take_while(|letter| letter.is_alphabetic());
    remainder.starts_with('-') && COMPOUND_INFIXES.contains(&next_word)
        // A suspended hyphen: "Paris- and London-based".
        || matches!(next_word, "and" | "or")
        || COMPOUND_SUFFIXES.contains(&next_word) && previous_letters.last().is_some_and(char::is_uppercase)
}
