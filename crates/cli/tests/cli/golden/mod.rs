//! Regression tests against the recorded outputs and the labeled sentences in `tests/fixtures`.

mod cases;
mod fixtures;
mod format_1;
mod quality;
mod shipped_models;
mod snapshot;
mod training_losses;
