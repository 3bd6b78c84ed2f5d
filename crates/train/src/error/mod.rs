//! The crate's error types. A message names the location, the value and the cause, and may end with a
//! `help:` line that gives the remedy.

mod distillation;
mod generation;
mod pretrained;
mod recipe;
mod training;

use std::fmt::Display;

pub use distillation::DistillationError;
pub use generation::{ErrorResponse, GenerationError, TransientError};
pub use pretrained::{DownloadError, PretrainedError};
pub use recipe::RecipeError;
pub use training::TrainingError;

/// The result of a fallible function of this crate.
pub type Result<T> = std::result::Result<T, Error>;

/// Any failure of this crate.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Loading or running a model failed.
    #[error(transparent)]
    Model(#[from] sortal::Error),
    /// Reading or writing a file failed.
    #[error(transparent)]
    Data(#[from] sortal_data::Error),
    /// A recipe is invalid.
    #[error(transparent)]
    Recipe(#[from] RecipeError),
    /// Training failed, or cannot start.
    #[error(transparent)]
    Training(#[from] TrainingError),
    /// Generating pseudo-unknowns failed.
    #[error(transparent)]
    Generation(#[from] GenerationError),
    /// Labeling with a teacher model failed.
    #[error(transparent)]
    Distillation(#[from] DistillationError),
    /// Downloading or importing a pretrained encoder failed.
    #[error(transparent)]
    Pretrained(#[from] PretrainedError),
    /// Another error, with the location of the input that caused it.
    #[error("{location}: {error}")]
    Located {
        /// A file, or a file and a line.
        location: String,
        /// The error at that location.
        error: Box<Error>,
    },
}

impl Error {
    /// Prefixes the message with `location`: a file, or a file and a line.
    pub fn with_location(self, location: impl Display) -> Self {
        Self::Located { location: location.to_string(), error: Box::new(self) }
    }
}

impl From<sortal::text::Error> for Error {
    fn from(error: sortal::text::Error) -> Self {
        Self::Model(error.into())
    }
}
