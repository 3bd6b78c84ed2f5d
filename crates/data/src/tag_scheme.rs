//! Decodes token tags in the IO, BIO, BIOES, BMES and BILOU schemes.

use sortal_text::ByteSpan;

use crate::record::Mention;

/// The label of a mention whose tags are a bare `B` or `I`.
const DEFAULT_LABEL: &str = "entity";
const OUTSIDE_TAG: &str = "O";

/// Appends `token` to `text` after a single space, and returns its position.
pub(crate) fn append_token(text: &mut String, token: &str) -> ByteSpan {
    if !text.is_empty() {
        text.push(' ');
    }
    text.push_str(token);
    text.len() - token.len()..text.len()
}

/// Splits `tag` into its prefix and its label. A tag of the IO scheme has no prefix, and gets `I`.
fn split_tag(tag: &str) -> (u8, &str) {
    match tag.as_bytes() {
        [prefix @ (b'B' | b'I' | b'M' | b'E' | b'S' | b'L' | b'U'), b'-' | b'_', _, ..] => {
            (*prefix, &tag[2..])
        }
        [prefix @ (b'B' | b'I')] => (*prefix, DEFAULT_LABEL),
        _ => (b'I', tag),
    }
}

/// Whether `word` is `O`, or has both a prefix and a label.
pub(crate) fn is_unambiguous_tag(word: &str) -> bool {
    word == OUTSIDE_TAG || word.len() > 1 && split_tag(word).1 != word
}

/// Builds a text and its mentions from a sequence of tagged tokens.
#[derive(Default)]
pub(crate) struct TagDecoder {
    pub text: String,
    pub mentions: Vec<Mention>,
    /// Whether the next token can continue the last mention.
    is_in_mention: bool,
}

impl TagDecoder {
    pub(crate) fn push_token(&mut self, token: &str, tag: &str) {
        let (prefix, label) = match tag.as_bytes() {
            b"o" | b"_" | b"-" => (b'I', OUTSIDE_TAG),
            [prefix @ (b'b' | b'i' | b'e' | b's' | b'l' | b'u'), b'-', _, ..] => {
                (prefix.to_ascii_uppercase(), &tag[2..])
            }
            _ => split_tag(tag),
        };
        let bytes = append_token(&mut self.text, token);
        match self.mentions.last_mut() {
            _ if label == OUTSIDE_TAG => {}
            Some(mention)
                if self.is_in_mention && mention.labels[0] == label && b"IMEL".contains(&prefix) =>
            {
                mention.bytes.end = bytes.end
            }
            _ => self.mentions.push(Mention::new(bytes, vec![label.into()])),
        }
        self.is_in_mention = label != OUTSIDE_TAG && b"BIM".contains(&prefix);
    }
}
