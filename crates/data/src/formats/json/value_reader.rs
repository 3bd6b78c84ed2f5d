//! Splits a JSON stream into records: one on each line, spread over several lines, or in an array.
//!
//! serde_json can neither stream the elements of an array nor report their line numbers.

use serde_json::Value;

use crate::error::{Error, ErrorKind, RecordError, Result};
use crate::formats::line_reader::{LineReader, MAX_LINE_BYTES};
use crate::location::SourceLocation;

pub(super) struct ValueReader {
    lines: LineReader,
    /// Whether a top-level `[` opens an array of records, instead of a record that is itself an array.
    is_array: bool,
    is_inside_array: bool,
    line: String,
    /// The number of bytes of `line` that have been consumed.
    offset: usize,
    record_count: usize,
    /// The line on which the previous record started.
    previous_line_number: usize,
}

impl ValueReader {
    pub(super) fn new(lines: LineReader, is_array: bool) -> Self {
        Self {
            lines,
            is_array,
            is_inside_array: false,
            line: String::new(),
            offset: 0,
            record_count: 0,
            previous_line_number: 0,
        }
    }

    pub(super) fn is_array(&self) -> bool {
        self.is_array
    }

    /// Returns the next record and the location of its start.
    pub(super) fn read_value(&mut self) -> Result<Option<(Value, SourceLocation)>> {
        if !self.seek_record_start()? {
            return Ok(None);
        }
        self.record_count += 1;
        let line_number = self.lines.line_number();
        let is_on_same_line = std::mem::replace(&mut self.previous_line_number, line_number) == line_number;
        let location = self.lines.location().with_record_number(is_on_same_line.then_some(self.record_count));
        match serde_json::from_str(&self.read_record_text()?) {
            Ok(value) => Ok(Some((value, location))),
            Err(error) => {
                // The parser's position is relative to the record, so replace it with a line of the file.
                let message = error.to_string().split(" at line ").next().unwrap_or_default().into();
                let location = location.with_line(line_number + error.line().saturating_sub(1));
                Err(Error::from(RecordError::Syntax(message)).with_location(&location))
            }
        }
    }

    /// Skips separators up to the opening bracket of a record. Returns false at the end of the input.
    fn seek_record_start(&mut self) -> Result<bool> {
        loop {
            match self.line.as_bytes().get(self.offset).copied() {
                None if self.advance_line()? => continue,
                None if self.is_inside_array => {
                    return Err(self.lines.create_error(ErrorKind::UnterminatedArray));
                }
                None => return Ok(false),
                Some(b' ' | b'\t' | b',') => {}
                Some(b'[') if self.is_array && !self.is_inside_array => self.is_inside_array = true,
                Some(b']') if self.is_inside_array => self.is_inside_array = false,
                Some(b'{' | b'[') => return Ok(true),
                Some(_) => return Err(self.lines.create_error(ErrorKind::ExpectedJsonObject)),
            }
            self.offset += 1;
        }
    }

    /// Returns false at the end of the input.
    fn advance_line(&mut self) -> Result<bool> {
        let line = self.lines.read_line()?;
        let has_line = line.is_some();
        (self.line, self.offset) = (line.unwrap_or_default(), 0);
        Ok(has_line)
    }

    /// Consumes the input up to the matching closing bracket, an unterminated string, or the end of the
    /// input.
    fn read_record_text(&mut self) -> Result<String> {
        let (mut record, mut depth, location) = (String::new(), 0usize, self.lines.location());
        loop {
            let (start, mut is_in_string, mut is_escaped) = (self.offset, false, false);
            for byte in self.line[start..].bytes() {
                self.offset += 1;
                match byte {
                    _ if is_escaped => is_escaped = false,
                    b'\\' => is_escaped = is_in_string,
                    b'"' => is_in_string = !is_in_string,
                    _ if is_in_string => {}
                    b'{' | b'[' => depth += 1,
                    b'}' | b']' => depth -= 1,
                    _ => {}
                }
                if depth == 0 {
                    break;
                }
            }
            record += &self.line[start..self.offset];
            if record.len() as u64 > MAX_LINE_BYTES {
                return Err(Error::from(ErrorKind::RecordTooLarge).with_location(&location));
            } else if depth == 0 || is_in_string || !self.advance_line()? {
                return Ok(record);
            }
            record.push('\n');
        }
    }
}
