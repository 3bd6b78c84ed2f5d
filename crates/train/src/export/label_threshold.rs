//! Selects the probability above which a label head predicts a label.

use sortal::{Model, Typer};

use crate::context::TrainingContext;
use crate::error::Result;
use crate::metrics::find_best_threshold;

/// The recipe's threshold, or else the best on dev from 0.05 to 0.7, with its macro-F1 on dev.
pub(crate) fn select_label_threshold(context: &TrainingContext, model: &Model) -> Result<(f32, f64)> {
    let thresholds = match context.recipe.labels.threshold {
        Some(threshold) => vec![threshold],
        None => (2..=28u8).map(|numerator| f32::from(numerator) / 40.0).collect(),
    };
    // The labels predicted at the lowest threshold include those at every other.
    let mut model = model.clone();
    if let Some(labels) = model.config.label_config_mut() {
        labels.threshold = thresholds[0];
    }
    find_best_threshold(&Typer::new(&model, context.device)?, &context.dev, &thresholds)
}
