//! Quoting of users' text in messages.

const MAX_EXCERPT_BYTES: usize = 80;

/// Quotes `text`, truncated so that a whole document cannot fill a message.
pub(crate) fn quote_excerpt(text: &str) -> String {
    let end = text.floor_char_boundary(MAX_EXCERPT_BYTES);
    format!("{:?}{}", &text[..end], if end < text.len() { "…" } else { "" })
}
