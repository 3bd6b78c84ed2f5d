//! The training loop, with its optimizer, schedule and checkpoints.

mod checkpoint;
mod evaluation;
mod optimizer;
mod schedule;
mod state;
mod training_loop;
mod training_step;

pub(crate) use checkpoint::Checkpoint;
pub(crate) use schedule::Phase;
pub(crate) use training_loop::run_epochs;
pub(crate) use training_step::Trainer;
