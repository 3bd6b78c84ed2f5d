//! JSON records: a text with spans, tokens with mentions or tags, a Label Studio task, or a UFET example.

mod fields;
mod label_studio;
mod reader;
mod spans;
mod value_reader;

pub(super) use reader::{JsonReader, is_json};
