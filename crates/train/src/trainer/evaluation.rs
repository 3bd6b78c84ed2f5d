//! The dev metrics that select the best epoch.

use sortal::{Model, Options, Typer};

use crate::context::TrainingContext;
use crate::error::Result;
use crate::export::select_label_threshold;
use crate::metrics::{evaluate_detected_spans, evaluate_given_spans};
use crate::task::TrainingTask;

/// Named metrics of `model` on dev. The best epoch is the one with their highest sum.
pub(super) fn evaluate_on_dev(context: &TrainingContext, model: &Model) -> Result<Vec<(&'static str, f64)>> {
    match context.task {
        TrainingTask::OpenSet => evaluate_open_set_model(context, model),
        TrainingTask::MultiLabel | TrainingTask::AddLabels { .. } => {
            let (_, macro_f1) = select_label_threshold(context, model)?;
            Ok(vec![("macro-F1", macro_f1)])
        }
    }
}

fn evaluate_open_set_model(context: &TrainingContext, model: &Model) -> Result<Vec<(&'static str, f64)>> {
    let typer = Typer::new(model, context.device)?;
    // The unknown probability is not calibrated yet, so a threshold of 1 disables it.
    let options = Options { threshold: Some(1.0), ..Options::default() };
    let mut scores = vec![("accuracy", evaluate_given_spans(&typer, &context.dev, &options)?.acc_all)];
    if model.config.has_mention_head {
        let all_scores = evaluate_detected_spans(&typer, &context.dev, &options)?;
        // No prediction is unknown, so `fine` would count each detected unknown mention as a false positive.
        let has_unknown_mentions = context.dev.iter_mention_types().any(|path| path.is_none());
        let span_scores = if has_unknown_mentions { all_scores.boundaries } else { all_scores.fine };
        // With keep_mentions the tagger finds spans that dev does not label, so select epochs by recall.
        let has_pseudo_labels =
            context.iter_documents().any(|document| document.pseudo_label_spans.is_some());
        scores.push(if has_pseudo_labels {
            ("span recall", span_scores.recall)
        } else {
            ("span F1", span_scores.f1)
        });
    }
    Ok(scores)
}
