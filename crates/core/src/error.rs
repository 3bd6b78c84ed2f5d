//! The crate's error type.

/// The result of an operation that can fail with an [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// The category of a failure, for a program to act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The bytes are not a complete Sortal model that this version can read.
    Model,
    /// A text exceeds a limit.
    Input,
    /// A span does not mark a part of its text.
    Span,
    /// An option has a value that is invalid for this model.
    Option,
    /// The GPU is missing or has failed.
    Device,
}

/// A failure, with a message that names its cause.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
    input_index: Option<usize>,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), input_index: None }
    }

    pub(crate) fn invalid_model(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Model, message)
    }

    pub(crate) fn invalid_option(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Option, message)
    }

    pub(crate) fn with_input_index(self, input_index: usize) -> Self {
        Self { input_index: Some(input_index), ..self }
    }

    /// The category of the failure.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The index in the batch of the text that caused the failure, if one did.
    pub fn input_index(&self) -> Option<usize> {
        self.input_index
    }
}

impl From<sortal_text::Error> for Error {
    fn from(error: sortal_text::Error) -> Self {
        let kind = match error {
            sortal_text::Error::Span(_) => ErrorKind::Span,
            sortal_text::Error::Tokenizer(_) => ErrorKind::Model,
        };
        Self::new(kind, error.to_string())
    }
}
