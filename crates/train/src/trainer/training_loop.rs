//! The loop over a phase's epochs and steps.

use std::time::Instant;

use super::checkpoint::Checkpoint;
use super::evaluation::evaluate_on_dev;
use super::schedule::{Phase, Schedule};
use super::training_step::Trainer;
use crate::batching::TrainingData;
use crate::context::TrainingContext;
use crate::error::Result;
use crate::event::Event;
use crate::export::export_model;

/// Runs the steps of `phase` that `trainer` has not completed, and evaluates each epoch on dev.
pub(crate) fn run_epochs(
    context: &TrainingContext,
    phase: Phase,
    data: &TrainingData,
    trainer: &mut Trainer,
    checkpoint: &Checkpoint,
    on_event: &mut dyn FnMut(Event),
) -> Result<()> {
    let TrainingData { full_examples, partial_examples, unknown_examples, .. } = data;
    let schedule =
        Schedule::new(full_examples, partial_examples, unknown_examples, context.recipe, context.seed, phase);
    let Schedule { epoch_count, steps_per_epoch, .. } = schedule;
    let mut last_saved_at = Instant::now();

    for epoch in trainer.state.completed_steps / steps_per_epoch..epoch_count {
        let batches = schedule.split_epoch(epoch);
        for step in trainer.state.completed_steps..(epoch + 1) * steps_per_epoch {
            let mut rng = schedule.create_rng(step);
            let batch = data.build_batch(&batches[step % steps_per_epoch], &mut rng);
            let loss = trainer.train_step(&batch, schedule.compute_learning_rate_scale(step), rng.u32(..))?;
            on_event(Event::Step {
                completed: step + 1,
                total: schedule.count_steps(),
                loss,
                token_count: batch.token_count,
            });

            // Evaluation precedes the checkpoint, so that a resumed run never skips it.
            if (step + 1).is_multiple_of(steps_per_epoch) {
                let model = export_model(context, data, trainer.download_current_weights()?)?.quantized_model;
                let scores = evaluate_on_dev(context, &model)?;
                let is_best = trainer.state.update_best(scores.iter().map(|(_, score)| score).sum());
                on_event(Event::Epoch { completed: epoch + 1, total: epoch_count, scores, is_best });
            }
            if last_saved_at.elapsed().as_secs_f32() >= context.recipe.checkpoint_seconds {
                checkpoint.save_progress(&trainer.state)?;
                last_saved_at = Instant::now();
            }
        }
    }
    Ok(())
}
