//! `sortal generate`.

use std::io;
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use sortal_data::terminal::write_json_line;
use sortal_train::generation::{Generator, select_masked_lm};

use crate::args::{DatasetRole, GenerationArgs, JobArgs};
use crate::log::log_message;
use crate::progress::ProgressReporter;
use crate::{allocator, models};

/// Generate pseudo-unknowns, to review and use as training data
#[derive(Args)]
#[command(
    after_help = "Example:\n  sortal generate samples/kitchen.jsonl --model kitchen.sortal --output unknowns.jsonl"
)]
pub struct GenerateArgs {
    /// Input as CoNLL, JSON or a brat directory, with mentions of the model's types
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Model that decides which generated mentions are unknown: base, small or a .sortal file
    #[arg(long, short, default_value = models::BASE_MODEL_NAME)]
    model: PathBuf,
    /// Output path for the JSON Lines
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    job_args: JobArgs,
    #[command(flatten)]
    generation_args: GenerationArgs,
    /// Also print the statistics of both stages as JSON
    #[arg(long)]
    json: bool,
}

pub fn run_command(args: GenerateArgs) -> Result<()> {
    let GenerateArgs { files, model: model_name, output, job_args, generation_args, json } = args;
    job_args.validate_output_paths(files.iter().chain([&model_name]), [&output])?;
    allocator::disable_memory_purging();
    let recipe = job_args.read_recipe()?;
    let llm = generation_args.create_llm_client()?;
    let dataset = job_args.read_dataset(DatasetRole::Generation, &files)?;

    let generation_output = models::with_model(&model_name, |model| {
        let mut reporter = ProgressReporter::new();
        let on_event = &mut |event| reporter.handle_event(event);
        let masked_lm =
            select_masked_lm(&recipe.keyword_substitution, &model.config.encoder, None, &dataset, on_event)?;
        if masked_lm.is_none() && llm.is_none() {
            bail!("no generation stage can run: stage one is skipped, and stage two requires --llm");
        }
        let generator = Generator {
            model,
            data: &dataset,
            masked_lm,
            llm: llm.as_ref(),
            recipe: &recipe,
            seed: generation_args.seed,
            checkpoint_directory: &job_args.get_checkpoint_directory(&output),
        };
        Ok(generator.generate(on_event)?)
    })?;

    let example_count = generation_output.pseudo_unknowns.len();
    if example_count == 0 {
        bail!(
            "the model classified no generated mention as unknown, so {} was not written",
            output.display()
        );
    }
    job_args.write_records(&output, generation_output.to_records())?;
    log_message(format!("wrote {example_count} model-labelled examples of unknown to {}", output.display()));
    if json {
        write_json_line(&mut io::stdout().lock(), &generation_output)?;
    }
    Ok(())
}
