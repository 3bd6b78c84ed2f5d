//! CoNLL columns: a word and its tag on each line, and a blank line after each sentence.

use super::line_reader::LineReader;
use crate::diagnostics::{Diagnostics, WarningKind};
use crate::error::{ErrorKind, Result};
use crate::record::Record;
use crate::tag_scheme::{TagDecoder, is_unambiguous_tag};

/// The names that a header line may give to the tag column.
const TAG_COLUMN_HEADERS: [&str; 8] = ["tag", "tags", "label", "labels", "ner", "ne", "ner_tag", "ner_tags"];
/// The tags that identify a column of syntactic chunks, as in CoNLL-2003.
const CHUNK_TAGS: [&str; 2] = ["B-NP", "I-NP"];

/// Whether a file that starts with `prefix` is CoNLL. The lines of prose have few tags and varying word
/// counts.
pub(super) fn is_conll(prefix: &str) -> bool {
    let rows = parse_rows(prefix);
    let equal_length_count = rows.windows(2).filter(|pair| pair[0].len() == pair[1].len()).count();
    // Words such as "E-mail" and "U-boat" also match the tag syntax.
    let is_tag_column = |column: &usize| {
        let cells = rows.iter().filter_map(|row| row.get(*column));
        cells.clone().any(|cell| *cell == "O")
            || cells.filter(|cell| is_unambiguous_tag(cell)).count() * 10 >= rows.len() * 9
    };
    rows.len() > 1
        && 2 * equal_length_count + 1 >= rows.len()
        && find_tag_columns(&rows).iter().any(is_tag_column)
}

pub(super) struct ConllReader {
    lines: LineReader,
    column_count: usize,
    word_column: usize,
    tag_column: usize,
    is_first_row: bool,
}

impl ConllReader {
    /// Infers the column layout from `prefix`, the start of `lines`.
    pub(super) fn new(lines: LineReader, prefix: &str, diagnostics: &mut Diagnostics) -> Self {
        let rows = parse_rows(prefix);
        let mut row_lengths = Vec::from_iter(rows.iter().map(Vec::len));
        row_lengths.sort_unstable();
        let column_count = row_lengths.get(row_lengths.len() / 2).copied().unwrap_or(0).max(2);

        let has_chunk_tags = |column: usize| {
            rows.iter().any(|row| row.get(column).is_some_and(|cell| CHUNK_TAGS.contains(cell)))
        };
        let mut tag_columns = find_tag_columns(&rows);
        tag_columns.retain(|&column| column < column_count && !has_chunk_tags(column));
        let tag_column = tag_columns.last().copied().unwrap_or(column_count - 1);
        if tag_columns.len() > 1 {
            let location = lines.location().with_line(1);
            let format_column = || format!("column {}", tag_column + 1);
            diagnostics.add_warning_with_detail(WarningKind::MultipleTagColumns, &location, format_column);
        }

        let numbered_row_count =
            rows.iter().filter(|row| row.first().is_some_and(|cell| cell.parse::<u32>().is_ok())).count();
        let has_index_column = tag_column > 1 && numbered_row_count * 4 > rows.len() * 3;
        Self {
            lines,
            column_count,
            word_column: usize::from(has_index_column),
            tag_column,
            is_first_row: true,
        }
    }

    /// Reads the next sentence.
    pub(super) fn read_record(&mut self) -> Result<Option<Record>> {
        let (mut decoder, mut location) = (TagDecoder::default(), None);
        while let Some(line) = self.lines.read_line()? {
            if is_sentence_separator(&line) && location.is_some() {
                break;
            } else if is_sentence_separator(&line) || is_comment(&line, location.is_some()) {
                continue;
            }
            let cells = split_cells(&line);
            if cells.len() != self.column_count {
                let kind =
                    ErrorKind::ColumnCountMismatch { expected: self.column_count, actual: cells.len() };
                return Err(self.lines.create_error(kind));
            }
            let (word, tag) = (cells[self.word_column], cells[self.tag_column]);
            let is_header = std::mem::take(&mut self.is_first_row)
                && TAG_COLUMN_HEADERS.contains(&tag.to_lowercase().as_str());
            if !is_header {
                location.get_or_insert_with(|| self.lines.location());
                decoder.push_token(word, tag);
            }
        }
        Ok(location.map(|location| Record::new(decoder.text, Some(decoder.mentions), location)))
    }
}

fn split_cells(line: &str) -> Vec<&str> {
    let line = line.trim_matches([' ', '\t']);
    let separator = if line.contains('\t') { '\t' } else { ' ' };
    line.split(separator).map(|cell| cell.trim_matches(' ')).filter(|cell| !cell.is_empty()).collect()
}

fn is_sentence_separator(line: &str) -> bool {
    line.trim().is_empty() || line.starts_with("-DOCSTART-")
}

/// A leading `#` is not sufficient, because it can also be a word or the start of one.
fn is_comment(line: &str, is_in_sentence: bool) -> bool {
    if !line.starts_with('#') || split_cells(line).iter().skip(1).any(|cell| is_unambiguous_tag(cell)) {
        return false;
    }
    let word_count = line.split(' ').count();
    match line.starts_with("# ") {
        true => !is_in_sentence || word_count > 2,
        false if line.contains('\t') => !is_in_sentence && line.contains('='),
        false => !is_in_sentence && (word_count != 2 || line.contains([':', '='])),
    }
}

fn parse_rows(text: &str) -> Vec<Vec<&str>> {
    text.lines()
        .filter(|line| !is_sentence_separator(line) && !is_comment(line, false))
        .map(split_cells)
        .collect()
}

/// Returns the columns, other than the first, in which at least a quarter of `rows` have a tag.
fn find_tag_columns(rows: &[Vec<&str>]) -> Vec<usize> {
    let mut tag_counts = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for row in rows {
        row.iter()
            .zip(&mut tag_counts)
            .for_each(|(cell, count)| *count += usize::from(is_unambiguous_tag(cell)));
    }
    (1..tag_counts.len()).filter(|&column| tag_counts[column] * 4 >= rows.len()).collect()
}
