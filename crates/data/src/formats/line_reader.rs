//! Reads decoded lines and tracks their numbers.

use std::io::{BufRead, BufReader, Cursor, Read};

use crate::error::{Error, ErrorKind, FileOperation, Result};
use crate::files::decode_to_utf8;
use crate::location::SourceLocation;

pub(super) const MAX_LINE_BYTES: u64 = 256 << 20;
const MAX_PEEK_BYTES: u64 = 1 << 20;
const BUFFER_BYTES: usize = 64 << 10;

pub(super) struct LineReader {
    reader: BufReader<Box<dyn Read + Send>>,
    /// The bytes that `peek_prefix` consumed from `reader` and `read_line` has not returned yet.
    peek_buffer: Cursor<Vec<u8>>,
    /// The lines after a lone carriage return, which some Mac programs still write, in reverse order.
    pending_lines: Vec<String>,
    file_location: SourceLocation,
    line_number: usize,
}

impl LineReader {
    pub(super) fn new(source_name: &str, source: impl Read + Send + 'static) -> Self {
        Self {
            reader: BufReader::with_capacity(BUFFER_BYTES, Box::new(decode_to_utf8(source))),
            peek_buffer: Cursor::default(),
            pending_lines: Vec::new(),
            file_location: SourceLocation::from_path(source_name.as_ref()),
            line_number: 0,
        }
    }

    /// The number of the last line read, counted from 1.
    pub(super) fn line_number(&self) -> usize {
        self.line_number
    }

    /// The location of the last line read.
    pub(super) fn location(&self) -> SourceLocation {
        self.file_location.clone().with_line(self.line_number)
    }

    /// Creates an error at the last line read.
    pub(super) fn create_error(&self, kind: ErrorKind) -> Error {
        Error::from(kind).with_location(&self.location())
    }

    /// Returns the first line and any further buffered input, without consuming them. It does not block for
    /// more, because the writer of a pipe may be waiting for a response.
    pub(super) fn peek_prefix(&mut self) -> Result<String> {
        let prefix = self.peek_buffer.get_mut();
        // The decoder returns the three bytes that it checked for a byte-order mark in a read of their own.
        while prefix.len() <= 3 && !prefix.iter().any(u8::is_ascii_alphanumeric) {
            let result = self.reader.by_ref().take(MAX_PEEK_BYTES).read_until(b'\n', prefix);
            if result.map_err(|error| Error::io(FileOperation::Read, self.file_location.path(), error))? == 0
            {
                break;
            }
        }
        Ok(String::from_utf8_lossy(&[prefix, self.reader.buffer()].concat()).replace('\r', "\n"))
    }

    /// Returns the next line without its terminator, or `None` at the end of the input.
    pub(super) fn read_line(&mut self) -> Result<Option<String>> {
        self.line_number += 1;
        if let Some(line) = self.pending_lines.pop() {
            return Ok(Some(line));
        }
        let mut bytes = Vec::new();
        let result = (&mut self.peek_buffer)
            .chain(&mut self.reader)
            .take(MAX_LINE_BYTES)
            .read_until(b'\n', &mut bytes);
        match result.map_err(|error| self.create_error(ErrorKind::LineRead(error)))? as u64 {
            0 => return Ok(None),
            MAX_LINE_BYTES => return Err(self.create_error(ErrorKind::LineTooLong)),
            _ => {}
        }
        let line = String::from_utf8(bytes).ok().filter(|line| !line.contains('\0'));
        let line = line.ok_or_else(|| self.create_error(ErrorKind::InvalidUtf8))?;
        self.pending_lines = line.trim_end_matches(['\n', '\r']).rsplit('\r').map(String::from).collect();
        Ok(self.pending_lines.pop())
    }
}
