//! Errors that state a location, a cause and a remedy.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{fmt, io};

use sortal_text::Taxonomy;

use crate::excerpt::quote_excerpt;
use crate::location::SourceLocation;

/// A result whose error is this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// A failure to read or write data. Displays as `location: cause`, with any help on a second line.
#[derive(Debug, thiserror::Error)]
pub struct Error {
    kind: Box<ErrorKind>,
    location: Option<SourceLocation>,
}

impl Error {
    /// The error of a file system `operation` on `path`.
    pub fn io(operation: FileOperation, path: &Path, cause: io::Error) -> Self {
        ErrorKind::Io { operation, path: path.into(), cause }.into()
    }

    /// Sets the location.
    pub fn with_location(self, location: &SourceLocation) -> Self {
        Self { location: Some(location.clone()), ..self }
    }

    /// The cause.
    pub fn kind(&self) -> &ErrorKind {
        &self.kind
    }

    /// The file or line that contains the invalid data.
    pub fn location(&self) -> Option<&SourceLocation> {
        self.location.as_ref()
    }

    /// What the user can do about the error.
    pub fn help(&self) -> Option<&str> {
        self.kind.help()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.location().map_or(Ok(()), |location| write!(formatter, "{location}: "))?;
        write!(formatter, "{}", self.kind)?;
        self.help().map_or(Ok(()), |help| write!(formatter, "\n  help: {help}"))
    }
}

impl From<ErrorKind> for Error {
    fn from(kind: ErrorKind) -> Self {
        Self { kind: Box::new(kind), location: None }
    }
}

impl From<RecordError> for Error {
    fn from(error: RecordError) -> Self {
        ErrorKind::InvalidRecord(error).into()
    }
}

impl From<sortal_text::Error> for Error {
    fn from(error: sortal_text::Error) -> Self {
        ErrorKind::Text(error).into()
    }
}

/// The file system operation that failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileOperation {
    /// Reading a file or a directory.
    Read,
    /// Writing a file.
    Write,
    /// Creating a directory.
    Create,
    /// Opening a file for both reading and writing.
    Open,
}

impl fmt::Display for FileOperation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Create => "create",
            Self::Open => "open",
        })
    }
}

/// The cause of an [`Error`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file system operation failed.
    #[error("cannot {operation} {}: {cause}", .path.display())]
    Io {
        /// The operation.
        operation: FileOperation,
        /// The file or directory.
        path: PathBuf,
        /// The operating system's error.
        cause: io::Error,
    },
    /// A file that is read into memory exceeds the size limit.
    #[error("cannot read {}: its size is over the 16 GB limit", .0.display())]
    FileTooLarge(PathBuf),
    /// Reading the next line failed.
    #[error("{0}")]
    LineRead(io::Error),
    /// A line exceeds the size limit.
    #[error("the line is over 256 MB")]
    LineTooLong,
    /// A line has invalid UTF-8 or a NUL character.
    #[error("this is not UTF-8 text")]
    InvalidUtf8,

    /// A directory has no brat annotation file.
    #[error("cannot read {}: the directory contains no .ann file", .0.display())]
    NoBratFiles(PathBuf),
    /// A text-bound annotation of a brat file does not parse.
    #[error("this is not a brat mention")]
    InvalidBratMention,
    /// A CoNLL line has another number of columns than the start of its file.
    #[error("expected {expected} columns but found {actual}")]
    ColumnCountMismatch {
        /// The column count of the file.
        expected: usize,
        /// The column count of the line.
        actual: usize,
    },

    /// A JSON file has another kind of value where a record should start.
    #[error("this is not a JSON object")]
    ExpectedJsonObject,
    /// A JSON file ends inside its array of records.
    #[error("the array has no closing bracket")]
    UnterminatedArray,
    /// A JSON record exceeds the size limit.
    #[error("the record is over 256 MB")]
    RecordTooLarge,
    /// A JSON record matches none of the supported schemas.
    #[error("this is not a valid record: {0}")]
    InvalidRecord(RecordError),
    /// The mention of a UFET record contains only whitespace.
    #[error("\"mention_span\" is blank")]
    BlankMentionSpan,
    /// A span's `scores` are not one probability for each label.
    #[error("\"scores\" needs a number from 0 to 1 for each label")]
    InvalidScores,
    /// A span's `any_of` includes the label of unknown.
    #[error("\"any_of\" lists types, and may not include \"unknown\"")]
    UnknownInLabelSet,
    /// An element of `ner_tags`, given here as JSON, is not a string and has no entry in the tag map.
    #[error("the tag {} has no name", quote_excerpt(.0))]
    UnnamedTag(String),
    /// A mention's token range ends after the last token.
    #[error("the mention {range:?} ends past its text, which has {token_count} tokens")]
    TokenRangeOutOfBounds {
        /// The mention's token range.
        range: Range<usize>,
        /// The number of tokens in the record.
        token_count: usize,
    },
    /// A mention's token range is empty or reversed.
    #[error("the mention {0:?} covers no token")]
    EmptyTokenRange(Range<usize>),

    /// A span is invalid for its text.
    #[error(transparent)]
    Text(sortal_text::Error),
    /// A span's offsets select other text than the file's copy of the mention.
    #[error("the span {range:?} selects {}, not the mention {}", quote_excerpt(.actual), quote_excerpt(.expected))]
    MentionTextMismatch {
        /// The offsets, as the file gives them.
        range: Range<usize>,
        /// The file's copy of the mention.
        expected: String,
        /// The text at the offsets.
        actual: String,
    },
    /// A record's offsets are in another unit than the one, named here, of the earlier records.
    #[error("these offsets do not count {0}, the unit detected in earlier records")]
    InconsistentOffsetUnit(String),

    /// A line of a taxonomy file does not parse.
    #[error("expected a tag, a tab and a path")]
    InvalidTaxonomyLine,
    /// A taxonomy file maps this tag to two paths.
    #[error("the tag {0:?} already has another path")]
    DuplicateTag(String),
    /// The taxonomy file does not list this tag.
    #[error("the tag {0:?} is not in the taxonomy file")]
    UnmappedTag(String),
    /// This label is longer than [`Taxonomy::MAX_PATH_BYTES`].
    #[error("the label {} is over {} bytes", quote_excerpt(.0), Taxonomy::MAX_PATH_BYTES)]
    LabelTooLong(String),
    /// Two labels differ only in letter case.
    #[error("the label {label:?} differs only in case from {first_label:?} at {first_location}")]
    InconsistentLabelCase {
        /// The later label.
        label: String,
        /// The earlier label.
        first_label: String,
        /// The location of `first_label`.
        first_location: SourceLocation,
    },

    /// A file of a labeled data set is plain text.
    #[error("this is plain text, with no labels")]
    UnlabeledFile,
    /// A file of a labeled data set has no annotated record.
    #[error("the file holds no records with annotations")]
    NoRecords,
    /// A record of a labeled data set has no list of mentions.
    #[error("the record has no \"spans\" or \"mentions\"")]
    MissingMentions,
    /// The mention with this text has no label.
    #[error("the mention {} has no label", quote_excerpt(.0))]
    UnlabeledMention(String),
    /// A mention contains only whitespace.
    #[error("a mention is blank")]
    BlankMention,
}

impl ErrorKind {
    fn help(&self) -> Option<&'static str> {
        Some(match self {
            Self::LineTooLong => "split it into several lines",
            Self::InvalidUtf8 => "save the file as UTF-8",
            Self::NoBratFiles(_) => "pass a file, or a directory of brat .txt and .ann files",
            Self::InvalidBratMention => "a mention is a line such as T1<TAB>Person 0 12<TAB>Ada Lovelace",
            Self::ColumnCountMismatch { .. } => {
                "a line contains a word and its tag; a blank line ends a sentence"
            }
            Self::ExpectedJsonObject | Self::InvalidRecord(_) => {
                r#"a record is an object such as {"text": …, "spans": […]}; see docs/reference/data-formats.md"#
            }
            Self::UnterminatedArray => "the file may be truncated; export or copy it again",
            Self::RecordTooLarge => "look for a missing bracket",
            Self::UnnamedTag(_) => {
                "list the data set's tags in a --taxonomy file, with lines such as 0<TAB>O and 1<TAB>B-PER"
            }
            Self::TokenRangeOutOfBounds { .. } | Self::EmptyTokenRange(_) => {
                "mentions count tokens from 0, and end is exclusive"
            }
            Self::Text(sortal_text::Error::Span(_)) | Self::MentionTextMismatch { .. } => {
                "offsets count characters from 0, and end is exclusive"
            }
            Self::InconsistentOffsetUnit(_) => {
                "offsets count characters from 0, and end is exclusive; convert the file, or add each mention's \
                 \"text\" to its span"
            }
            Self::InvalidTaxonomyLine => "for example: PER<TAB>/person",
            Self::UnmappedTag(_) => "add a line for it; map it to the path unknown if it should have no type",
            Self::LabelTooLong(_) => "check that the label and text fields are not swapped",
            Self::InconsistentLabelCase { .. } => {
                "use one spelling, or map each tag to its path in a --taxonomy file"
            }
            Self::UnlabeledFile => {
                "labelled data is CoNLL columns, JSON or a brat directory; see docs/reference/data-formats.md"
            }
            Self::MissingMentions => "use an empty list for a text with no mentions",
            Self::BlankMention => "remove its label",
            Self::Io { .. }
            | Self::FileTooLarge(_)
            | Self::LineRead(_)
            | Self::BlankMentionSpan
            | Self::InvalidScores
            | Self::UnknownInLabelSet
            | Self::Text(sortal_text::Error::Tokenizer(_))
            | Self::DuplicateTag(_)
            | Self::NoRecords
            | Self::UnlabeledMention(_) => return None,
        })
    }
}

/// Why a JSON record matches none of the supported schemas.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RecordError {
    /// The JSON parser failed with this message.
    #[error("{0}")]
    Syntax(String),
    /// The record has neither a text nor tokens.
    #[error("it has no \"text\" and no \"tokens\"")]
    MissingText,
    /// No field of a Label Studio task's `data` is a string.
    #[error("its \"data\" has no text field")]
    MissingTaskText,
    /// An element of `tokens` is not a string.
    #[error("its \"tokens\" are not all strings")]
    NonStringToken,
    /// `tokens` and `ner_tags` have different lengths.
    #[error("it has {token_count} tokens but {tag_count} tags")]
    TagCountMismatch {
        /// The length of `tokens`.
        token_count: usize,
        /// The length of `ner_tags`.
        tag_count: usize,
    },
    /// The record has `tokens` and character `spans`, but no text.
    #[error("\"spans\" need a \"text\", and \"tokens\" need \"mentions\"")]
    SpansWithoutText,
    /// The value of this key is not an array.
    #[error("{0:?} is not a list")]
    ExpectedArray(&'static str),
    /// This span, given as JSON, lacks an offset or has one that is not a non-negative integer.
    #[error("the span {} needs an integer start and end", quote_excerpt(.0))]
    InvalidOffsets(String),
}
