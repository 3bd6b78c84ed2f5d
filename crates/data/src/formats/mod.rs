//! One reader for each file format, and format detection.

mod brat;
mod conll;
mod json;
mod line_reader;
mod record_reader;

pub use record_reader::{Format, RecordReader};
