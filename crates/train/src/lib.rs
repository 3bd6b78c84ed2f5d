//! Trains and evaluates Sortal models.
//!
//! [`train`] and [`add_labels`] are the entry points, and `pipeline.rs` shows their stages in order. Each row
//! of modules imports only from the rows below it:
//!
//! | modules | responsibility |
//! |---|---|
//! | `pipeline`, `preparation`, `run` | The stages of a run, and its inputs |
//! | [`generation`], [`distillation`] | Pseudo-unknowns, and weak labels from a teacher model |
//! | `trainer` | The training loop, optimizer, schedule and checkpoints |
//! | `export`, `initialization`, `losses` | Quantization and calibration, initial weights, loss functions |
//! | `batching` | Examples and batches from documents |
//! | `context`, [`metrics`], [`pretrained`] | The state that all stages share, evaluation, Hugging Face encoders |
//! | [`config`], [`documents`], `event`, `http`, `result_cache`, `task`, `tensors` | Recipes and shared types |
//! | `error` | The error types |

mod batching;
pub mod config;
mod context;
pub mod distillation;
pub mod documents;
mod error;
mod event;
mod export;
pub mod generation;
mod http;
mod initialization;
mod losses;
pub mod metrics;
mod pipeline;
mod preparation;
pub mod pretrained;
mod result_cache;
mod run;
mod task;
mod tensors;
mod trainer;

pub use config::Recipe;
pub use error::{
    DistillationError, Error, GenerationError, PretrainedError, RecipeError, Result, TrainingError,
};
pub use event::Event;
pub use export::TrainedModel;
pub use pipeline::{add_labels, train};
pub use run::TrainingRun;
