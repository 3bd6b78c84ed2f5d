//! `sortal type`: streams records through the model, in input order and in constant memory.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use sortal::{Options, Typer};
use sortal_data::export::AnnotationTool;
use sortal_data::{Record, RecordReader};

use crate::args::{DeviceArgs, FilterArgs, ModelArgs, TaxonomyArgs};
use crate::printer::{OutputFormat, Printer, TableOptions};
use crate::records::{RecordBatch, process_records, read_batches};

/// Find and type the mentions in a text
#[derive(Args)]
#[command(
    after_help = "Examples:\n  sortal type \"Ada Lovelace was born in London.\"\n  sortal type --input news.txt --json"
)]
pub struct TypeArgs {
    /// Text to type [default: read standard input]
    #[arg(conflicts_with = "input")]
    text: Option<String>,
    /// Input as plain text (one record per line), JSON, CoNLL or a brat directory; a .gz file is
    /// decompressed, and - is standard input
    #[arg(long, short, value_name = "FILE")]
    input: Option<PathBuf>,
    #[command(flatten)]
    model_args: ModelArgs,
    /// Print one line of JSON per record, with offsets in characters
    #[arg(long)]
    json: bool,
    /// Print pre-annotations in this annotation tool's import format
    #[arg(long, value_enum, value_name = "TOOL", conflicts_with_all = ["json", "top", "labels"])]
    export: Option<ExportFormat>,
    #[command(flatten)]
    filter_args: FilterArgs,
    /// List the N most probable classes of each mention
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Include each mention's open-vocabulary labels
    #[arg(long)]
    labels: bool,
    /// Include each mention's box embedding
    #[arg(long, requires = "json")]
    boxes: bool,
    #[command(flatten)]
    taxonomy_args: TaxonomyArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum ExportFormat {
    Doccano,
    LabelStudio,
}

pub fn run_command(args: TypeArgs, device_args: &DeviceArgs) -> Result<()> {
    let TypeArgs { text, input, model_args, json, export, filter_args, top, labels, boxes, taxonomy_args } =
        args;
    if text.is_none() && input.is_none() && io::stdin().is_terminal() {
        bail!("there is no text to type\n  help: sortal type \"Ada Lovelace was born in London.\"");
    }
    let typer = model_args.load_typer(device_args)?;
    let format = match export {
        Some(ExportFormat::Doccano) => OutputFormat::Export(AnnotationTool::Doccano),
        Some(ExportFormat::LabelStudio) => OutputFormat::Export(AnnotationTool::LabelStudio),
        None if json => OutputFormat::JsonLines,
        None => OutputFormat::Table(TableOptions {
            has_record_numbers: text.is_none(),
            unknown_threshold: filter_args.threshold.unwrap_or(typer.config().unknown_threshold),
        }),
    };
    let options = Options { top, labels, boxes, unit: format.get_offset_unit(), ..filter_args.into() };
    // An empty batch validates the options before the command blocks on input.
    typer.type_batch(&[], &options)?;
    let mut printer = Printer::new(BufWriter::new(io::stdout().lock()), format);
    if let Some(text) = text {
        printer.print_record(&text, &typer.type_batch(&[text.as_str().into()], &options)?[0])?;
        return Ok(printer.finish()?);
    }

    let reader = match input.filter(|path| path.as_os_str() != "-") {
        Some(path) => RecordReader::open(&path)?,
        None => RecordReader::new("standard input", io::stdin())?,
    }
    .with_tag_map(&taxonomy_args.read_tag_map()?);
    let reader = if export.is_some() { reader.treat_empty_spans_as_unannotated() } else { reader };
    for RecordBatch { records, read_error } in read_batches(reader) {
        type_and_print_records(&typer, &records, &options, &mut printer)?;
        printer.flush()?;
        if let Some(error) = read_error {
            return Err(error.into());
        }
    }
    Ok(printer.finish()?)
}

fn type_and_print_records(
    typer: &Typer,
    records: &[Record],
    options: &Options,
    printer: &mut Printer<impl Write>,
) -> Result<()> {
    let type_records =
        |records| process_records(records, options.unit, |inputs| typer.type_batch(inputs, options));
    match type_records(records) {
        Ok(entities_by_record) => {
            for (record, entities) in records.iter().zip(entities_by_record) {
                printer.print_record(&record.text, &entities)?;
            }
        }
        // Retry one record at a time, so that the output before the error does not depend on batch boundaries.
        Err(_) => {
            for record in records {
                printer.print_record(&record.text, &type_records(std::slice::from_ref(record))?[0])?;
            }
        }
    }
    Ok(())
}
