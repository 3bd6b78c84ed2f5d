//! `sortal label`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use sortal_data::Document;
use sortal_train::distillation::{Teacher, WeakRecord, detect_mentions, read_documents};

use crate::args::{DeviceArgs, JobArgs};
use crate::log::log_message;
use crate::progress::ProgressReporter;
use crate::{allocator, models};

/// Label text with a teacher model's types or labels, to use as training data
#[derive(Args)]
#[command(after_help = "Examples:
  sortal label --partial partial.jsonl --teacher large.sortal --output complete.jsonl
  sortal label news.txt --teacher FacebookAI/roberta-base --taxonomy labels.txt --output weak.jsonl")]
pub struct LabelArgs {
    /// Input as plain text, JSON, CoNLL or a brat directory; mentions are detected in records without spans
    #[arg(required_unless_present = "partial", value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Partially labelled data, in which a single-label teacher adds the missing mentions
    #[arg(long, value_name = "FILE")]
    partial: Vec<PathBuf>,
    /// A Sortal model, or a masked LM that selects from the labels in --taxonomy
    #[arg(long, value_name = "MODEL|HUB_ID|DIRECTORY")]
    teacher: String,
    /// Output path for the JSON Lines
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    job_args: JobArgs,
}

pub fn run_command(args: LabelArgs, device_args: &DeviceArgs) -> Result<()> {
    let LabelArgs { files, partial, teacher: teacher_name, output, job_args } = args;
    let teacher_path = PathBuf::from(&teacher_name);
    job_args.validate_output_paths(files.iter().chain(&partial).chain([&teacher_path]), [&output])?;
    allocator::disable_memory_purging();
    let device = device_args.open_training_device()?;
    let (recipe, tag_map) = (job_args.read_recipe()?, job_args.read_tag_map()?);

    // A masked-LM teacher is built last, because it needs the documents.
    let sortal_teacher = models::is_sortal_model(&teacher_name)
        .then(|| models::with_model(&teacher_path, |model| Ok(Teacher::from_model(model, &device)?)))
        .transpose()?;
    let is_single_label = sortal_teacher.as_ref().is_some_and(Teacher::is_single_label);
    let read_files = |paths| -> Result<Vec<Document>> {
        let (documents, diagnostics) = read_documents(paths, &tag_map, is_single_label)?;
        diagnostics.format_warnings().for_each(log_message);
        Ok(documents)
    };
    let mut documents = read_files(&files)?;
    documents
        .extend(read_files(&partial)?.into_iter().map(|document| Document { is_partial: true, ..document }));
    if !is_single_label {
        detect_mentions(&mut documents, &models::load_typer(Path::new(models::BASE_MODEL_NAME), &device)?)?;
    }
    let teacher = match sortal_teacher {
        Some(teacher) => teacher,
        None => Teacher::from_masked_lm(
            &models::load_hugging_face_model(&teacher_name)?,
            tag_map.list_paths(),
            &recipe.labels.input_format,
            &documents,
            &device,
        )?,
    };

    let mut reporter = ProgressReporter::new();
    let checkpoint_directory = job_args.get_checkpoint_directory(&output);
    let records = teacher
        .label_documents(&documents, &checkpoint_directory, &mut move |event| reporter.handle_event(event))?;
    let mention_count: usize = records.iter().map(WeakRecord::mention_count).sum();
    job_args.write_records(&output, records)?;
    log_message(format!("wrote {mention_count} model-labelled mentions to {}", output.display()));
    Ok(())
}
