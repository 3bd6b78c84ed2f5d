//! Positions in input files, for errors and warnings.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

/// A file, a line of it, or a record on that line. Displays as `data.json:3, record 7`.
#[derive(Clone, Debug)]
pub struct SourceLocation {
    file: Arc<str>,
    /// Counted from 1.
    line: Option<usize>,
    /// Counted from 1 over the whole file. Present if an earlier record starts on the same line.
    record_number: Option<usize>,
}

impl SourceLocation {
    /// The location of `line` in `file`.
    pub fn new(file: &str, line: usize) -> Self {
        Self { file: file.into(), line: Some(line), record_number: None }
    }

    /// The location of a whole file.
    pub fn from_path(path: &Path) -> Self {
        Self { file: path.display().to_string().into(), line: None, record_number: None }
    }

    pub(crate) fn with_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    pub(crate) fn with_record_number(self, record_number: Option<usize>) -> Self {
        Self { record_number, ..self }
    }

    pub(crate) fn path(&self) -> &Path {
        Path::new(&*self.file)
    }
}

impl fmt::Display for SourceLocation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.file)?;
        self.line.map_or(Ok(()), |line| write!(formatter, ":{line}"))?;
        self.record_number.map_or(Ok(()), |number| write!(formatter, ", record {number}"))
    }
}
