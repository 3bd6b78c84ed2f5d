//! The errors of span validation and tokenization.

use std::ops::Range;

/// A result whose error is this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// An invalid span, or a tokenizer that does not match its model.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The caller's span is invalid.
    #[error(transparent)]
    Span(#[from] SpanError),
    /// The model's tokenizer or cloze template is invalid.
    #[error(transparent)]
    Tokenizer(#[from] TokenizerError),
}

/// Why a span does not select a part of its text. Offsets are in the caller's unit.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SpanError {
    /// `start` is greater than `end`.
    #[error("the span {}..{} ends before it starts", .0.start, .0.end)]
    Reversed(Range<usize>),
    /// `start` equals `end`.
    #[error("the span {}..{} is empty", .0.start, .0.end)]
    Empty(Range<usize>),
    /// The span contains only whitespace.
    #[error("the span {}..{} is blank", .0.start, .0.end)]
    Blank(Range<usize>),
    /// `end` is greater than the length of the text.
    #[error("the span {}..{} ends past its text, which has {text_length} {unit_name}", .span.start, .span.end)]
    OutOfBounds {
        /// The invalid span.
        span: Range<usize>,
        /// The length of the text, in the unit of `span`.
        text_length: usize,
        /// The name of that unit.
        unit_name: &'static str,
    },
    /// `start` or `end` is inside the encoding of a character.
    #[error("the span {}..{} cuts a character in two; offsets count {unit_name}", .span.start, .span.end)]
    NotCharBoundary {
        /// The invalid span.
        span: Range<usize>,
        /// The name of the unit of `span`.
        unit_name: &'static str,
    },
    /// The tokenizer drops every character of the span.
    #[error("the span {excerpt:?} contains no tokens")]
    NoTokens {
        /// The first characters of the span.
        excerpt: String,
    },
}

/// Why a tokenizer cannot be used with its model.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TokenizerError {
    /// The `tokenizers` crate failed to parse the tokenizer or to encode a text, with this message.
    #[error("the model's tokenizer failed: {0}")]
    Library(String),
    /// The post-processor does not add exactly two special tokens that the encoder has embeddings for.
    #[error("the tokenizer does not add one special token on each side of a text")]
    MissingSpecialTokens,
    /// The vocabulary has neither `[MASK]` nor `<mask>`.
    #[error("the tokenizer has no mask token")]
    MissingMaskToken,
    /// The tokenizer produced a token that the encoder has no embedding for.
    #[error("the tokenizer produced token id {id}, but the encoder's vocab_size is {vocab_size}")]
    TokenIdOutOfRange {
        /// The id of the token.
        id: u32,
        /// The number of token embeddings.
        vocab_size: usize,
    },
    /// A cloze template lacks a placeholder, repeats one, or is too long.
    #[error("a cloze template needs one {{mention}}, one {{mask}} and at most {max_token_count} tokens")]
    InvalidClozeTemplate {
        /// The limit on the tokens of a template.
        max_token_count: usize,
    },
}
