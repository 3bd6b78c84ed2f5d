//! `sortal train`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;
use clap::Args;
use sortal_data::files;
use sortal_train::pretrained::PretrainedModel;
use sortal_train::{TrainingRun, add_labels, train};

use crate::args::{DatasetRole, DeviceArgs, GenerationArgs, JobArgs};
use crate::log::log_message;
use crate::progress::ProgressReporter;
use crate::{allocator, models};

/// Train a model on labelled data
#[derive(Args)]
#[command(after_help = "Example:\n  sortal train samples/kitchen.jsonl --output kitchen.sortal")]
pub struct TrainArgs {
    /// Training data as CoNLL, JSON or a brat directory, with every mention labelled, or every
    /// mention in the branches that a record lists as "exhaustive"
    #[arg(required_unless_present = "partial", value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Output path for the model
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// Data for selecting the best epoch and calibrating the probabilities [default: a tenth of the
    /// training data]
    #[arg(long, value_name = "FILE")]
    dev: Option<PathBuf>,
    /// Partially labelled data, in which unlabelled words may be mentions
    #[arg(long, value_name = "FILE")]
    partial: Vec<PathBuf>,
    /// Initial model: base, small, a .sortal file, a Hugging Face model ID or a directory
    #[arg(long, value_name = "MODEL|HUB_ID|DIRECTORY", default_value = models::BASE_MODEL_NAME)]
    from: String,
    /// Freeze the --from model, and add a box head that is trained on the data's labels
    #[arg(long, conflicts_with = "llm")]
    add_labels: bool,
    #[command(flatten)]
    job_args: JobArgs,
    #[command(flatten)]
    generation_args: GenerationArgs,
    /// Also write the unquantized model to this path
    #[arg(long, value_name = "FILE")]
    float_output: Option<PathBuf>,
}

pub fn run_command(args: TrainArgs, device_args: &DeviceArgs) -> Result<()> {
    let (start_time, job_args) = (Instant::now(), &args.job_args);
    let input_paths = args.files.iter().chain(&args.partial).chain(&args.dev);
    job_args.validate_output_paths(input_paths, [&args.output].into_iter().chain(&args.float_output))?;
    allocator::disable_memory_purging();
    let training_run = TrainingRun {
        recipe: job_args.read_recipe()?,
        llm: args.generation_args.create_llm_client()?,
        train: job_args.read_dataset(DatasetRole::Train, &args.files)?,
        partial: job_args.read_dataset(DatasetRole::Partial, &args.partial)?,
        dev: args.dev.map(|path| job_args.read_dataset(DatasetRole::Dev, &[path])).transpose()?,
        pretrained: load_initial_model(&args.from)?,
        device: device_args.open_training_device()?,
        checkpoint_directory: job_args.get_checkpoint_directory(&args.output),
        seed: args.generation_args.seed,
    };
    let mut reporter = ProgressReporter::new();
    let on_event = &mut move |event| reporter.handle_event(event);
    let trained_model =
        if args.add_labels { add_labels(training_run, on_event) } else { train(training_run, on_event) }?;

    if let Some(path) = &args.float_output {
        files::write_atomically(path, &trained_model.float_model.to_bytes()[..])?;
    }
    let bytes = trained_model.quantized_model.to_bytes();
    files::write_atomically(&args.output, &bytes[..])?;
    job_args.remove_temporary_checkpoints(&args.output);

    let (megabytes, seconds) = (bytes.len() as f64 / 1e6, start_time.elapsed().as_secs_f64());
    log_message(format!("wrote {} ({megabytes:.1} MB) in {seconds:.0} s", args.output.display()));
    let provenance = &trained_model.quantized_model.config.provenance;
    provenance.licenses.iter().for_each(|license| log_message(format!("model licence: {license}")));
    provenance.credits.iter().for_each(|credit| log_message(format!("model credit: {credit}")));
    Ok(())
}

fn load_initial_model(name: &str) -> Result<PretrainedModel> {
    if models::is_sortal_model(name) {
        return models::with_model(Path::new(name), |model| Ok(PretrainedModel::from_model(model)?));
    }
    models::load_hugging_face_model(name)
}
