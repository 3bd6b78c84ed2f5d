//! Prints the entities of each record as a table, as JSON Lines or in an annotation tool's import format.

use std::io::{self, Write};

use console::style;
use serde::Serialize;
use sortal::{Entity, UNKNOWN_LABEL, Unit};
use sortal_data::export::{AnnotationTool, AnnotationWriter, ExportSpan};
use sortal_data::terminal::{sanitize_for_terminal, write_json_line};

/// The minimum width of the table's mention column.
const MENTION_COLUMN_WIDTH: usize = 24;
/// The indentation of candidates and labels, relative to the mention column.
const DETAIL_INDENT: usize = MENTION_COLUMN_WIDTH + 3;

#[derive(Clone, Copy)]
pub struct TableOptions {
    pub has_record_numbers: bool,
    /// Distinguishes an unknown entity from one that `--types` excluded, since neither has a type.
    pub unknown_threshold: f32,
}

#[derive(Clone, Copy)]
pub enum OutputFormat {
    Table(TableOptions),
    JsonLines,
    Export(AnnotationTool),
}

impl OutputFormat {
    pub fn get_offset_unit(self) -> Unit {
        match self {
            Self::Export(tool) => tool.offset_unit(),
            Self::Table(_) | Self::JsonLines => Unit::Characters,
        }
    }
}

/// An [`OutputFormat`] with the state that it keeps between records.
enum Formatter {
    Table { options: TableOptions, record_count: usize },
    JsonLines,
    Export(AnnotationWriter),
}

#[derive(Serialize)]
struct JsonRecord<'a> {
    text: &'a str,
    entities: &'a [Entity],
}

pub struct Printer<W> {
    output: W,
    formatter: Formatter,
}

impl<W: Write> Printer<W> {
    pub fn new(output: W, format: OutputFormat) -> Self {
        let formatter = match format {
            OutputFormat::Table(options) => Formatter::Table { options, record_count: 0 },
            OutputFormat::JsonLines => Formatter::JsonLines,
            OutputFormat::Export(tool) => Formatter::Export(AnnotationWriter::new(tool)),
        };
        Self { output, formatter }
    }

    pub fn print_record(&mut self, text: &str, entities: &[Entity]) -> io::Result<()> {
        match &mut self.formatter {
            Formatter::Table { options, record_count } => {
                *record_count += 1;
                let prefix =
                    if options.has_record_numbers { format!("{record_count:<5} ") } else { String::new() };
                entities.iter().try_for_each(|entity| {
                    print_table_row(&mut self.output, &prefix, entity, options.unknown_threshold)
                })
            }
            Formatter::JsonLines => write_json_line(&mut self.output, &JsonRecord { text, entities }),
            Formatter::Export(writer) => {
                let spans: Vec<_> = entities.iter().map(to_export_span).collect();
                writer.write_record(&mut self.output, text, &spans)
            }
        }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }

    /// Writes the format's closing delimiter, if it has one, and flushes the output.
    pub fn finish(mut self) -> io::Result<()> {
        if let Formatter::Export(writer) = self.formatter {
            writer.finish(&mut self.output)?;
        }
        self.output.flush()
    }
}

/// Prints one line for `entity`, then one for each candidate type and one for all of its labels.
fn print_table_row(
    output: &mut impl Write,
    prefix: &str,
    entity: &Entity,
    unknown_threshold: f32,
) -> io::Result<()> {
    let (text, nearest) = (sanitize_for_terminal(&entity.text), sanitize_for_terminal(&entity.nearest));
    let prediction = match &entity.r#type {
        Some(path) => format!("{} {:.2}", style(sanitize_for_terminal(path)).cyan(), entity.confidence),
        None if entity.unknown <= unknown_threshold => {
            format!("{} (nearest: {nearest})", style("excluded").dim())
        }
        None => format!("{} {:.2} (nearest: {nearest})", style("unknown").yellow(), entity.unknown),
    };
    writeln!(output, "{}{:<MENTION_COLUMN_WIDTH$} {prediction}", style(prefix).dim(), style(text).bold())?;
    let format_score = |name: &str, score: f32| format!("{} {score:.2}", sanitize_for_terminal(name));
    let candidate_lines =
        entity.candidates.iter().flatten().map(|candidate| format_score(&candidate.r#type, candidate.score));
    let label_line = entity.labels.as_ref().map(|labels| {
        labels.iter().map(|label| format_score(&label.label, label.score)).collect::<Vec<_>>().join(", ")
    });
    let indent = prefix.len() + DETAIL_INDENT;
    candidate_lines.chain(label_line).try_for_each(|line| writeln!(output, "{:indent$}{line}", ""))
}

fn to_export_span(entity: &Entity) -> ExportSpan<'_> {
    let (label, score) = (entity.r#type.as_deref().unwrap_or(UNKNOWN_LABEL), entity.confidence);
    ExportSpan { start: entity.start, end: entity.end, text: &entity.text, label, score }
}
