//! The stages of a training run, in order.

use sortal::Typer;
use sortal::format::{ModelConfig, Weights};
use sortal_data::{Dataset, Document, check_label_case};

use crate::batching::TrainingData;
use crate::context::TrainingContext;
use crate::distillation::add_type_labels;
use crate::error::{Result, TrainingError};
use crate::event::Event;
use crate::export::{TrainedModel, calibrate_model, export_model};
use crate::generation::{Generator, select_masked_lm};
use crate::initialization::{select_frozen_weights, select_training_weights};
use crate::preparation::{
    build_add_labels_config, build_encoder_config, build_multi_label_config, build_open_set_config,
    detect_multi_label, needs_mention_head, pseudo_label_spans, shrink_encoder, split_dev,
    take_unknown_documents,
};
use crate::run::TrainingRun;
use crate::task::TrainingTask;
use crate::trainer::{Checkpoint, Phase, Trainer, run_epochs};

/// Fine-tunes the run's pretrained model on its data, as an open-set or a multi-label model.
///
/// It resumes from the checkpoints of an earlier run with the same inputs.
pub fn train(run: TrainingRun, on_event: &mut (dyn FnMut(Event) + Send)) -> Result<TrainedModel> {
    run.recipe.validate()?;
    check_label_case(&Vec::from_iter([&run.train, &run.partial].into_iter().chain(&run.dev)))?;
    // The kernels run in parallel only when they are called from inside the thread pool.
    rayon::scope(|_| {
        if detect_multi_label(&run, on_event) {
            train_multi_label(run, on_event)
        } else {
            train_open_set(run, on_event)
        }
    })
}

/// Trains a classifier, generates pseudo-unknowns with it, and refines it on them.
fn train_open_set(mut run: TrainingRun, on_event: &mut (dyn FnMut(Event) + Send)) -> Result<TrainedModel> {
    // Prepare the data and the starting model.
    let mut unknown_documents = take_unknown_documents(&mut run);
    let dev = split_dev(&mut run, on_event);
    shrink_encoder(&mut run)?;
    pseudo_label_spans(&mut run, on_event)?;
    let config = build_open_set_config(&run)?;
    run.pretrained.restore_open_set_head(&config)?;
    let context = create_context(&run, TrainingTask::OpenSet, config, dev)?;
    let TrainingRun { pretrained, recipe, llm, .. } = &run;

    // Select the generators. Without any, one phase trains on all of the data.
    let known_data = Dataset { documents: run.iter_documents().cloned().collect(), ..Dataset::default() };
    let masked_lm = if run.train.has_stage_one_records || run.partial.has_stage_one_records {
        // Running it again would restore the records that a reviewer has deleted.
        on_event(Event::Message("skipping stage one: the data already holds its pseudo-unknowns".into()));
        None
    } else {
        select_masked_lm(
            &recipe.keyword_substitution,
            &pretrained.config,
            Some(pretrained),
            &known_data,
            on_event,
        )?
    };
    if masked_lm.is_none() && llm.is_none() {
        return run_phase(&context, Phase::Initial, &pretrained.weights, &unknown_documents, on_event);
    }

    // Train on the known types.
    let initial_model = run_phase(&context, Phase::Initial, &pretrained.weights, &[], on_event)?;

    // Generate pseudo-unknowns, which that model scores.
    let generator = Generator {
        model: &initial_model.quantized_model,
        data: &known_data,
        masked_lm,
        llm: llm.as_ref(),
        recipe,
        seed: run.seed,
        checkpoint_directory: &run.checkpoint_directory,
    };
    unknown_documents.extend(generator.generate(on_event)?.into_documents());
    if unknown_documents.is_empty() {
        return Ok(initial_model);
    }

    // Refine on the known types and the examples of unknown.
    let sentence_count = unknown_documents.len();
    on_event(Event::Message(format!("refining, with {sentence_count} more sentences that contain unknowns")));
    let weights = select_training_weights(initial_model.float_model)?;
    run_phase(&context, Phase::Refinement, &weights, &unknown_documents, on_event)
}

fn train_multi_label(mut run: TrainingRun, on_event: &mut dyn FnMut(Event)) -> Result<TrainedModel> {
    // The loss for `exhaustive_branches` needs an open-set head, so here they leave a document partial.
    for document in &mut run.train.documents {
        document.is_partial |= document.exhaustive_branches.is_some();
    }
    // Before the split, so that the model also has the labels that occur only in dev.
    let mut config = build_multi_label_config(&run)?;
    let dev = split_dev(&mut run, on_event);
    shrink_encoder(&mut run)?;
    config.encoder = build_encoder_config(&run);
    pseudo_label_spans(&mut run, on_event)?;
    let context = create_context(&run, TrainingTask::MultiLabel, config, dev)?;
    run_phase(&context, Phase::Initial, &run.pretrained.weights, &[], on_event)
}

/// Trains a label head for the run's starting model, which must be an open-set Sortal model.
///
/// The head learns the data's labels and a box for each of the model's types. No other weight changes.
pub fn add_labels(mut run: TrainingRun, on_event: &mut (dyn FnMut(Event) + Send)) -> Result<TrainedModel> {
    let source_model = run.pretrained.source_model.as_ref().ok_or(TrainingError::AddLabelsToEncoder)?;
    run.recipe.validate()?;
    let config = build_add_labels_config(&run, &source_model.config)?;
    let task = TrainingTask::AddLabels { frozen_weights: select_frozen_weights(source_model)? };
    let typer = Typer::new(source_model, &run.device)?;
    // The kernels run in parallel only when they are called from inside the thread pool.
    rayon::scope(|_| {
        let dev = split_dev(&mut run, on_event);
        for dataset in [&mut run.train, &mut run.partial] {
            add_type_labels(&typer, &mut dataset.documents)?;
        }
        let context = create_context(&run, task, config, dev)?;
        run_phase(&context, Phase::Initial, &run.pretrained.weights, &[], on_event)
    })
}

/// Trains from `initial_weights` on the run's data and `unknown_documents`, then exports and calibrates the
/// best epoch.
fn run_phase(
    context: &TrainingContext,
    phase: Phase,
    initial_weights: &Weights<'static>,
    unknown_documents: &[Document],
    on_event: &mut dyn FnMut(Event),
) -> Result<TrainedModel> {
    let data = TrainingData::new(context, unknown_documents)?;
    let checkpoint = Checkpoint::new(context, phase, initial_weights, unknown_documents);
    let weights = match checkpoint.load_result(on_event) {
        Some(weights) => weights,
        None => {
            let mut trainer = Trainer::new(context, &data, initial_weights)?;
            checkpoint.restore_progress(&mut trainer, on_event);
            run_epochs(context, phase, &data, &mut trainer, &checkpoint, on_event)?;
            let best_model = context.build_model(trainer.download_best_weights()?);
            checkpoint.save_result(&best_model)?;
            best_model.weights
        }
    };
    let mut model = export_model(context, &data, weights)?;
    calibrate_model(context, &mut model, on_event)?;
    Ok(model)
}

/// `run` must be prepared: whether the model has a mention head depends on the data that remains after the split.
fn create_context(
    run: &TrainingRun,
    task: TrainingTask,
    config: ModelConfig,
    dev: Dataset,
) -> Result<TrainingContext<'_>> {
    if config.label_config().is_some() && dev.count_labels().is_empty() {
        return Err(TrainingError::NoDevLabels.into());
    }
    let has_mention_head = match task {
        TrainingTask::OpenSet | TrainingTask::MultiLabel => needs_mention_head(run, &config.input_format),
        // Only the label head trains, so a new mention head would keep its random initial weights.
        TrainingTask::AddLabels { .. } => config.has_mention_head,
    };
    Ok(TrainingContext {
        task,
        config: ModelConfig { has_mention_head, ..config },
        recipe: &run.recipe,
        train: &run.train,
        partial: &run.partial,
        dev,
        tokenizer: run.pretrained.load_tokenizer()?,
        tokenizer_json: &run.pretrained.tokenizer_json,
        seed: run.seed,
        device: &run.device,
        checkpoint_directory: &run.checkpoint_directory,
    })
}
