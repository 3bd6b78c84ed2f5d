//! Detects the format of a file and streams its records.

use std::fmt;
use std::io::Read;
use std::path::Path;

use super::brat::BratReader;
use super::conll::{ConllReader, is_conll};
use super::json::{JsonReader, is_json};
use super::line_reader::LineReader;
use crate::diagnostics::{Diagnostics, WarningKind};
use crate::error::Result;
use crate::files::{GzipReader, open_file};
use crate::location::SourceLocation;
use crate::record::Record;
use crate::tag_map::TagMap;

/// A supported input format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// One unlabeled text on each line.
    PlainText,
    /// One token and its tag on each line.
    Conll,
    /// A sequence of JSON records.
    JsonLines,
    /// A JSON array of records.
    JsonArray,
    /// Pairs of `.txt` and `.ann` files.
    Brat,
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::PlainText => "plain text",
            Self::Conll => "CoNLL columns",
            Self::JsonLines => "JSON Lines",
            Self::JsonArray => "a JSON array",
            Self::Brat => "brat standoff",
        })
    }
}

enum FormatReader {
    PlainText(LineReader),
    Conll(ConllReader),
    Json(Box<JsonReader>),
    Brat(BratReader),
}

/// An iterator over the records of a file, a stream or a brat directory.
pub struct RecordReader {
    reader: FormatReader,
    diagnostics: Diagnostics,
    first_location: Option<SourceLocation>,
    /// Whether every record so far has an empty list of mentions.
    has_only_empty_lists: bool,
    treats_empty_spans_as_unannotated: bool,
}

impl RecordReader {
    /// Opens a file, or a directory of brat files.
    pub fn open(path: &Path) -> Result<Self> {
        if path.is_dir() || path.extension().is_some_and(|extension| extension == "ann") {
            return Ok(Self::from_format_reader(
                FormatReader::Brat(BratReader::open(path)?),
                Diagnostics::default(),
            ));
        }
        Self::new(&path.display().to_string(), open_file(path)?)
    }

    /// Detects the format from the extension of `name` and the start of `source`, which is decompressed if
    /// `name` ends in `.gz`. Messages refer to the source as `name`.
    pub fn new(name: &str, source: impl Read + Send + 'static) -> Result<Self> {
        let lowercase_name = name.to_lowercase();
        let (mut lines, uncompressed_name) = match lowercase_name.strip_suffix(".gz") {
            Some(stem) => (LineReader::new(name, GzipReader::new(source)), stem),
            None => (LineReader::new(name, source), &lowercase_name[..]),
        };
        let (prefix, mut diagnostics) = (lines.peek_prefix()?, Diagnostics::default());
        let has_extension =
            |extensions: &[&str]| extensions.iter().any(|extension| uncompressed_name.ends_with(extension));
        let reader = if has_extension(&[".jsonl", ".json"]) || is_json(&prefix) {
            FormatReader::Json(JsonReader::new(lines, &prefix).into())
        } else if has_extension(&[".conll", ".iob", ".bio"]) || is_conll(&prefix) {
            FormatReader::Conll(ConllReader::new(lines, &prefix, &mut diagnostics))
        } else {
            FormatReader::PlainText(lines)
        };
        Ok(Self::from_format_reader(reader, diagnostics))
    }

    fn from_format_reader(reader: FormatReader, diagnostics: Diagnostics) -> Self {
        Self {
            reader,
            diagnostics,
            first_location: None,
            has_only_empty_lists: true,
            treats_empty_spans_as_unannotated: false,
        }
    }

    /// Reads an empty list of spans as a missing one, so that [`Record::mentions`] is `None`.
    pub fn treat_empty_spans_as_unannotated(self) -> Self {
        Self { treats_empty_spans_as_unannotated: true, ..self }
    }

    /// Resolves numeric `ner_tags` through `tag_map`.
    pub fn with_tag_map(mut self, tag_map: &TagMap) -> Self {
        if let FormatReader::Json(reader) = &mut self.reader {
            reader.set_tag_map(tag_map);
        }
        self
    }

    /// The detected format.
    pub fn format(&self) -> Format {
        match &self.reader {
            FormatReader::PlainText(_) => Format::PlainText,
            FormatReader::Conll(_) => Format::Conll,
            FormatReader::Json(reader) if reader.is_array() => Format::JsonArray,
            FormatReader::Json(_) => Format::JsonLines,
            FormatReader::Brat(_) => Format::Brat,
        }
    }

    /// The warnings about the records read so far.
    pub fn diagnostics(&self) -> &Diagnostics {
        &self.diagnostics
    }

    /// Closes the source and returns the warnings.
    pub fn into_diagnostics(self) -> Diagnostics {
        self.diagnostics
    }

    fn read_record(&mut self) -> Result<Option<Record>> {
        let record = match &mut self.reader {
            FormatReader::PlainText(lines) => {
                lines.read_line()?.map(|line| Record::new(line, None, lines.location()))
            }
            FormatReader::Conll(reader) => reader.read_record()?,
            FormatReader::Json(reader) => reader.read_record(&mut self.diagnostics)?,
            FormatReader::Brat(reader) => reader.read_record(&mut self.diagnostics)?,
        };
        let Some(mut record) = record else {
            if let Some(location) = self.first_location.take().filter(|_| self.has_only_empty_lists) {
                self.diagnostics.add_warning(WarningKind::AllSpanListsEmpty, &location);
            }
            return Ok(None);
        };
        record.mentions.take_if(|mentions| self.treats_empty_spans_as_unannotated && mentions.is_empty());
        self.has_only_empty_lists &= record.mentions.as_ref().is_some_and(Vec::is_empty);
        self.first_location.get_or_insert_with(|| record.location.clone());
        Ok(Some(record))
    }
}

impl Iterator for RecordReader {
    type Item = Result<Record>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read_record().transpose()
    }
}
