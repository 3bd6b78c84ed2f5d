//! `sortal eval`.

use std::io::{self, StdoutLock, Write};
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use serde::Serialize;
use sortal::Options;
use sortal_data::Dataset;
use sortal_data::terminal::{sanitize_for_terminal, write_json_line};
use sortal_train::metrics::{
    LabelScores, OpenSetScores, Scores, SpanScores, evaluate_detected_spans, evaluate_given_spans,
    evaluate_labels,
};

use crate::args::{DeviceArgs, ModelArgs, TaxonomyArgs};
use crate::log::log_message;

const SCORES_HEADER: &str = "precision  recall      F1";

/// Evaluate a model on labelled data
#[derive(Args)]
#[command(after_help = "Example:\n  sortal eval test.jsonl --model mine.sortal --spans find")]
pub struct EvalArgs {
    /// Test data as CoNLL, JSON or a brat directory
    file: PathBuf,
    #[command(flatten)]
    model_args: ModelArgs,
    /// Whether to type the given gold spans, or to find mentions in the raw text
    #[arg(long, value_enum, default_value_t = SpanSource::Given)]
    spans: SpanSource,
    #[command(flatten)]
    taxonomy_args: TaxonomyArgs,
    /// Give a mention no type when its unknown probability exceeds P
    #[arg(long, value_name = "P")]
    threshold: Option<f32>,
    /// Evaluate the label sets of the gold spans [default for a multi-label model]
    #[arg(long, conflicts_with_all = ["spans", "threshold"])]
    labels: bool,
    /// Print the scores as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum SpanSource {
    Given,
    Find,
}

pub fn run_command(args: EvalArgs, device_args: &DeviceArgs) -> Result<()> {
    let typer = args.model_args.load_typer(device_args)?;
    let dataset = Dataset::read(std::slice::from_ref(&args.file), &args.taxonomy_args.read_tag_map()?)?;
    dataset.diagnostics.format_reader_warnings().for_each(log_message);
    if dataset.iter_mention_types().next().is_none() {
        bail!("{}: there are no labelled mentions to evaluate", args.file.display());
    }
    if args.labels || typer.config().is_multi_label() && args.spans == SpanSource::Given {
        if args.threshold.is_some() {
            bail!("--threshold does not apply, because a multi-label model is evaluated on its label sets");
        }
        return print_scores(&evaluate_labels(&typer, &dataset)?, args.json, print_label_scores);
    }
    let type_counts = dataset.count_types();
    if !type_counts.is_empty() && !type_counts.keys().any(|path| typer.taxonomy().contains(path)) {
        log_message(
            "note: the model has none of the file's types, so all count as unknown; --taxonomy maps tags to its types",
        );
    }
    let options = Options { threshold: args.threshold, ..Options::default() };
    match args.spans {
        SpanSource::Given => {
            print_scores(&evaluate_given_spans(&typer, &dataset, &options)?, args.json, print_open_set_scores)
        }
        SpanSource::Find => {
            print_scores(&evaluate_detected_spans(&typer, &dataset, &options)?, args.json, print_span_scores)
        }
    }
}

fn print_scores<T: Serialize>(
    scores: &T,
    use_json: bool,
    print_table: fn(&mut StdoutLock<'static>, &T) -> io::Result<()>,
) -> Result<()> {
    let output = &mut io::stdout().lock();
    Ok(if use_json { write_json_line(output, scores) } else { print_table(output, scores) }?)
}

fn format_scores(Scores { precision, recall, f1 }: Scores) -> String {
    format!("{precision:9.4}  {recall:6.4}  {f1:6.4}")
}

fn print_open_set_scores(output: &mut impl Write, scores: &OpenSetScores) -> io::Result<()> {
    writeln!(
        output,
        "{} given mentions, {} of them unknown\n",
        scores.mention_count, scores.unknown_mention_count
    )?;
    let summary_rows = [
        ("Acc-all", Some(scores.acc_all)),
        ("F1-all", Some(scores.f1_all)),
        ("F1-known", Some(scores.f1_known)),
        ("F1-binary", Some(scores.f1_binary)),
        ("F1-unknown", (scores.unknown_mention_count > 0).then_some(scores.f1_unknown)),
        ("AUROC", scores.auroc),
        ("known kept", Some(scores.known_recall)),
    ];
    for (name, value) in summary_rows.into_iter().filter_map(|(name, value)| Some((name, value?))) {
        writeln!(output, "{name:<11} {value:.4}")?;
    }
    writeln!(output, "\nmentions  {SCORES_HEADER}  type")?;
    scores.types.iter().try_for_each(|row| {
        let path = sanitize_for_terminal(row.r#type.as_deref().unwrap_or("unknown"));
        writeln!(output, "{:8}  {}  {path}", row.mention_count, format_scores(row.scores))
    })
}

fn print_span_scores(output: &mut impl Write, scores: &SpanScores) -> io::Result<()> {
    writeln!(output, "{} labelled mentions, {} found\n", scores.gold_count, scores.predicted_count)?;
    writeln!(output, "{:12}{SCORES_HEADER}", "")?;
    let rows = [
        ("boundaries", scores.boundaries),
        ("coarse", scores.coarse),
        ("fine", scores.fine),
        ("typed", scores.typed),
    ];
    rows.into_iter().try_for_each(|(name, scores)| writeln!(output, "{name:12}{}", format_scores(scores)))
}

fn print_label_scores(output: &mut impl Write, scores: &LabelScores) -> io::Result<()> {
    writeln!(output, "{} given mentions\n\nstrict accuracy {:.4}\n", scores.mention_count, scores.accuracy)?;
    writeln!(output, "{:20}{SCORES_HEADER}", "")?;
    let tier_rows =
        scores.tiers.iter().map(|scores| (format!("macro, {}", scores.tier), scores.macro_average));
    [("micro".into(), scores.micro_average), ("macro".into(), scores.macro_average)]
        .into_iter()
        .chain(tier_rows)
        .try_for_each(|(name, scores)| writeln!(output, "{name:20}{}", format_scores(scores)))
}
