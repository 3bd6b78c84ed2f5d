//! `sortal discover`.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use console::style;
use sortal::{Group, Options, Unit};
use sortal_data::terminal::{sanitize_for_terminal, write_json_line};
use sortal_data::{Record, RecordReader};

use crate::args::{DeviceArgs, FilterArgs, ModelArgs, TaxonomyArgs};
use crate::log::log_message;
use crate::records::process_records;

/// The maximum number of distinct mentions in a group's table row.
const MAX_DISPLAYED_MENTIONS: usize = 5;

/// Cluster the unknown mentions, and propose a type for each group
#[derive(Args)]
#[command(after_help = "Examples:
  sortal discover notes.txt
  sortal discover notes.txt --examples > proposed.jsonl")]
pub struct DiscoverArgs {
    /// Input as plain text (one record per line), JSON, CoNLL or a brat directory
    file: PathBuf,
    #[command(flatten)]
    model_args: ModelArgs,
    #[command(flatten)]
    filter_args: FilterArgs,
    /// Print one line of JSON per group, with offsets in characters
    #[arg(long)]
    json: bool,
    /// Print each group's examples as JSON Lines, to edit and pass to `sortal teach`
    #[arg(long, conflicts_with = "json")]
    examples: bool,
    #[command(flatten)]
    taxonomy_args: TaxonomyArgs,
}

pub fn run_command(args: DiscoverArgs, device_args: &DeviceArgs) -> Result<()> {
    let DiscoverArgs { file, model_args, filter_args, json, examples, taxonomy_args } = args;
    let mut reader = RecordReader::open(&file)?.with_tag_map(&taxonomy_args.read_tag_map()?);
    let records: Vec<Record> = reader.by_ref().collect::<Result<_, _>>()?;
    reader.diagnostics().format_warnings().for_each(log_message);
    let typer = model_args.load_typer(device_args)?;
    let options = Options { unit: Unit::Characters, ..filter_args.into() };
    let groups = process_records(&records, options.unit, |inputs| typer.discover(inputs, &options))?;
    if groups.is_empty() {
        log_message("no groups: the file has too few similar unknown mentions");
    }
    let output = &mut io::stdout().lock();
    for group in &groups {
        if json {
            write_json_line(output, group)?;
        } else if examples {
            group.examples.iter().try_for_each(|example| write_json_line(output, example))?;
        } else {
            print_group(output, group)?;
        }
    }
    Ok(())
}

fn print_group(output: &mut impl Write, Group { mentions, examples, .. }: &Group) -> io::Result<()> {
    let mut seen_texts = HashSet::new();
    let displayed_texts: Vec<_> = mentions
        .iter()
        .filter(|member| seen_texts.insert(member.text.to_lowercase()))
        .take(MAX_DISPLAYED_MENTIONS)
        .map(|member| sanitize_for_terminal(&member.text))
        .collect();
    let path = sanitize_for_terminal(&examples[0].spans[0].label);
    writeln!(output, "{:5}  {:<28} {}", mentions.len(), style(path).cyan(), displayed_texts.join(", "))
}
