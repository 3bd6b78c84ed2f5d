//! `sortal inspect`.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use sortal::format::{ModelKind, StoredTensor};
use sortal::{Model, Taxonomy};
use sortal_data::terminal::sanitize_for_terminal;
use sortal_data::{Dataset, Format, RecordReader, check_label_case};

use crate::args::TaxonomyArgs;
use crate::models;

/// Summarize a model or a data file
#[derive(Args)]
#[command(after_help = "Examples:\n  sortal inspect base\n  sortal inspect train.conll")]
pub struct InspectArgs {
    /// base, small, a .sortal file or a data file
    #[arg(value_name = "MODEL|FILE")]
    path: PathBuf,
    #[command(flatten)]
    taxonomy_args: TaxonomyArgs,
}

pub fn run_command(InspectArgs { path, taxonomy_args }: InspectArgs) -> Result<()> {
    let output = &mut io::stdout().lock();
    if is_model(&path) {
        models::with_model(&path, |model| Ok(print_model_summary(output, model)?))
    } else {
        print_data_summary(output, &path, &taxonomy_args)
    }
}

fn is_model(path: &Path) -> bool {
    // A model file starts with the length of its header, in eight little-endian bytes, and then a JSON object.
    let mut prefix = [0; 9];
    // Reading from a pipe would consume bytes that the record reader needs.
    if path.is_file() {
        let _ = File::open(path).and_then(|mut file| file.read_exact(&mut prefix));
    }
    models::find_builtin_model(path).is_some()
        || path.extension().is_some_and(|extension| extension == "sortal")
        || prefix[5..] == *b"\0\0\0{"
}

fn print_data_summary(output: &mut impl Write, path: &Path, taxonomy_args: &TaxonomyArgs) -> Result<()> {
    let mut reader = RecordReader::open(path)?;
    let format = reader.format();
    if format == Format::PlainText {
        let record_count = reader.try_fold(0, |count, record| record.map(|_| count + 1))?;
        return Ok(writeln!(output, "{format}: {record_count} records, no labels")?);
    }
    let dataset = Dataset::from_readers([(path, Ok(reader))], &taxonomy_args.read_tag_map()?)?;
    writeln!(output, "{format}: {}\n", dataset.format_summary())?;
    let label_counts = dataset.count_labels();
    let taxonomy = Taxonomy::from(label_counts.keys().map(|label| label.to_string()).collect::<Vec<_>>());
    print_taxonomy(output, &taxonomy, |label| label_counts.get(label).copied())?;
    let case_error =
        check_label_case(&[&dataset]).err().map(|error| format!("training will stop at {error}"));
    for message in dataset.diagnostics.format_warnings().chain(case_error) {
        writeln!(output)?;
        message.lines().try_for_each(|line| writeln!(output, "{}", sanitize_for_terminal(line)))?;
    }
    Ok(())
}

fn print_model_summary(output: &mut impl Write, Model { config, weights, .. }: &Model) -> io::Result<()> {
    let encoder = &config.encoder;
    writeln!(
        output,
        "encoder    {} layers of width {}, {} word pieces",
        encoder.num_layers, encoder.hidden_size, encoder.vocab_size
    )?;
    let parameter_count: usize =
        weights.iter().map(|(_, tensor)| tensor.shape().iter().product::<usize>()).sum();
    let is_quantized = weights.iter().any(|(_, tensor)| matches!(tensor, StoredTensor::Int8(_)));
    let precision = if is_quantized { "int8" } else { "f32" };
    writeln!(output, "weights    {:.1} million, {precision}", parameter_count as f64 / 1e6)?;
    writeln!(output, "threshold  {}", config.unknown_threshold)?;
    if let Some(labels) = config.label_config() {
        let vocabulary = match config.kind {
            ModelKind::MultiLabel { .. } => "its types".into(),
            ModelKind::OpenSet { .. } => labels.open_vocabulary_labels.len().to_string(),
        };
        let geometry = labels
            .boxes
            .map_or("vectors".into(), |boxes| format!("boxes of {} dimensions", boxes.dimensions));
        writeln!(output, "labels     {vocabulary}, as {geometry}, predicted above {}", labels.threshold)?;
    }
    if !config.scripts.is_empty() {
        writeln!(output, "scripts    {}", sanitize_for_terminal(&config.scripts.join(", ")))?;
    }
    for taught_type in &config.taught_types {
        let path = sanitize_for_terminal(&taught_type.path);
        writeln!(output, "taught     {path}, from {} examples", taught_type.example_count)?;
    }
    if !config.has_mention_head {
        writeln!(output, "mentions   have to be given as spans")?;
    }
    for (name, lines) in [("licence", &config.provenance.licenses), ("credit", &config.provenance.credits)] {
        lines.iter().try_for_each(|line| writeln!(output, "{name:<10} {}", sanitize_for_terminal(line)))?;
    }
    let taxonomy = config.build_full_taxonomy();
    writeln!(output, "types      {}\n", taxonomy.classes().len())?;
    print_taxonomy(output, &taxonomy, |_| None)
}

/// Prints `taxonomy` as an indented tree. Each path is preceded by its count, if `get_count` returns one.
fn print_taxonomy(
    output: &mut impl Write,
    taxonomy: &Taxonomy,
    get_count: impl Fn(&str) -> Option<usize>,
) -> io::Result<()> {
    taxonomy.paths().into_iter().try_for_each(|path| {
        let count = get_count(path).map(|count| format!("{count:8}  ")).unwrap_or_default();
        let indent = "  ".repeat(Taxonomy::ancestors(path).count() - 1);
        writeln!(output, "{count}{indent}{}", sanitize_for_terminal(path))
    })
}
