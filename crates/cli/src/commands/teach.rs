//! `sortal teach`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use sortal::{Example, Marked, Unit};
use sortal_data::{Dataset, Document, check_label_case, files};
use sortal_train::documents::locate_error;

use crate::args::{DeviceArgs, ModelArgs, TaxonomyArgs};
use crate::log::log_message;
use crate::output_paths::validate_output_paths;

/// Add types to a model from a few examples of each, without training
#[derive(Args)]
#[command(after_help = "Example:\n  sortal teach samples/instruments.jsonl --output mine.sortal")]
pub struct TeachArgs {
    /// Examples as CoNLL, JSON or a brat directory; mentions may be left unlabelled
    file: PathBuf,
    /// Output path for the model
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    model_args: ModelArgs,
    #[command(flatten)]
    taxonomy_args: TaxonomyArgs,
}

pub fn run_command(args: TeachArgs, device_args: &DeviceArgs) -> Result<()> {
    let TeachArgs { file, output, model_args, taxonomy_args } = args;
    validate_output_paths([&file].into_iter().chain(&taxonomy_args.taxonomy_path), [&output])?;
    let dataset = Dataset::read(&[file], &taxonomy_args.read_tag_map()?)?;
    dataset.diagnostics.format_warnings().for_each(log_message);
    check_label_case(&[&dataset])?;

    let examples: Vec<_> = dataset.documents.iter().map(to_example).collect();
    let taught_typer = model_args
        .load_typer(device_args)?
        .teach(&examples, Unit::Bytes)
        .map_err(|error| locate_error(error, &dataset.documents))?;
    files::write_atomically(&output, &taught_typer.to_bytes()[..])?;

    for (path, count) in dataset.count_types() {
        log_message(format!("{count:6} examples of {path}"));
    }
    let unknown_count = dataset.iter_mention_types().filter(Option::is_none).count();
    if unknown_count > 0 {
        log_message(format!(
            "{unknown_count:6} examples of unknown were skipped: only `sortal train` uses them"
        ));
    }
    log_message(format!("wrote {}", output.display()));
    Ok(())
}

/// Omits the spans that do not have exactly one type: those labelled unknown or with `any_of`.
fn to_example(document: &Document) -> Example {
    let spans = document.spans.iter().enumerate().filter_map(|(index, span)| {
        match document.get_allowed_types(index) {
            [path] => Some(Marked { start: span.start, end: span.end, label: path.clone() }),
            _ => None,
        }
    });
    Example { text: document.text.clone(), spans: spans.collect() }
}
