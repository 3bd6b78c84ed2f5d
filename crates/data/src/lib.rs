//! Reads and writes annotated text.
//!
//! A [`RecordReader`] detects the [`Format`] of a file and streams its [`Record`]s. A [`Dataset`] reads whole
//! files into [`Document`]s, with each label resolved through a [`TagMap`]. Invalid data is an [`Error`], and
//! suspicious data adds a warning to [`Diagnostics`]; both name the file, the line and a remedy. [`export`]
//! writes predictions for annotation tools.

mod dataset;
mod diagnostics;
mod document;
mod document_checks;
mod error;
mod excerpt;
pub mod export;
pub mod files;
mod formats;
mod label_case;
mod labels;
mod location;
mod offset_detection;
mod record;
mod tag_map;
mod tag_scheme;
pub mod terminal;
mod word_counts;

pub use dataset::Dataset;
pub use diagnostics::Diagnostics;
pub use document::Document;
pub use error::{Error, ErrorKind, FileOperation, RecordError, Result};
pub use formats::{Format, RecordReader};
pub use label_case::check_label_case;
pub use labels::{GoldLabels, ScoredLabels, extract_soft_labels, select_likely_labels};
pub use location::SourceLocation;
pub use record::{Mention, Record, RecordFlags};
pub use tag_map::TagMap;
pub use word_counts::{WordCounts, split_lowercase_words};
