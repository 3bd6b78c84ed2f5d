//! Converts text to encoder inputs, with exact offsets back into the text.
//!
//! [`split_sentences`] splits a text into [`Segment`]s. A [`Tokenizer`] normalizes a segment and converts it
//! to [`Token`]s, and [`build_windows`] arranges those in [`Window`]s, one for each forward pass of the
//! encoder. An [`InputBuilder`] does the same for a model with another [`InputFormat`].
//!
//! The crate also defines what the model and the data readers share: offset [`Unit`]s and the [`Taxonomy`].

mod error;
mod input_format;
mod normalizer;
mod offsets;
mod scripts;
mod segmenter;
mod taxonomy;
#[cfg(test)]
mod test_fixtures;
mod tokenizer;
mod windows;

pub use error::{Error, Result, SpanError, TokenizerError};
pub use input_format::{InputBuilder, InputFormat};
pub use offsets::{ByteSpan, TokenRange, Unit};
pub use scripts::{find_common_scripts, is_script_name, is_supported_script};
pub use segmenter::{Segment, split_into_chunks, split_sentences};
pub use taxonomy::{Taxonomy, UNKNOWN_LABEL};
pub use tokenizer::{LetterCase, Token, Tokenizer, find_token_range, is_word_break};
pub use windows::{MAX_WINDOW_TOKENS, SpanPart, Window, build_windows};
