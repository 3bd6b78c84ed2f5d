//! Fits a trained model's thresholds and unknown probability. It needs no example of unknown: dev sets have none.

use fastrand::Rng;
use sortal::format::{OodScores, UnknownCalibration, Weights};
use sortal::nn::SpanFeatures;
use sortal::{Device, Model, Taxonomy, Typer};
use sortal_data::Document;

use super::confidence_calibration::fit_confidence_calibration;
use super::label_threshold::select_label_threshold;
use super::mahalanobis::fit_mahalanobis_scorer;
use super::model::TrainedModel;
use super::negative_prototypes::fit_negative_prototypes;
use super::unknown_calibration::{fit_temperature, fit_unknown_calibration};
use crate::context::TrainingContext;
use crate::documents::{locate_error, to_input};
use crate::error::{Result, TrainingError};
use crate::event::Event;
use crate::task::TrainingTask;

/// Enough to estimate a covariance matrix, and a bound on the time that takes.
const MAX_MENTIONS_PER_CLASS: usize = 400;

/// Calibrates the head that the task trains on the quantized model, and copies the result to the float model.
pub(crate) fn calibrate_model(
    context: &TrainingContext,
    TrainedModel { quantized_model, float_model }: &mut TrainedModel,
    on_event: &mut dyn FnMut(Event),
) -> Result<()> {
    match context.task {
        TrainingTask::OpenSet if context.recipe.calibrate => {
            float_model.weights.extend(calibrate_open_set_head(context, quantized_model)?);
        }
        TrainingTask::OpenSet => {}
        TrainingTask::MultiLabel | TrainingTask::AddLabels { .. } => {
            let (threshold, _) = select_label_threshold(context, quantized_model)?;
            on_event(Event::Message(format!("labels are predicted above a probability of {threshold}")));
            if let Some(labels) = quantized_model.config.label_config_mut() {
                labels.threshold = threshold;
            }
        }
    }
    float_model.config = quantized_model.config.clone();
    Ok(())
}

/// Fits the Mahalanobis scorer and the negative prototypes on the training data, then the temperature, the
/// unknown probability and the confidence on dev. Returns the weights that it added to `model`.
fn calibrate_open_set_head(
    context: &TrainingContext,
    model: &mut Model<'static>,
) -> Result<Weights<'static>> {
    let recipe = context.recipe;
    let typer = Typer::new(model, context.device)?;
    let mut added_weights = Weights::default();
    if recipe.ood_weights.distance != 0.0 {
        let (features, classes) =
            extract_known_features(&typer, &sample_documents(context, typer.taxonomy()))?;
        if classes.is_empty() {
            return Err(TrainingError::OnlyLabelSets.into());
        }
        added_weights = fit_mahalanobis_scorer(&model.config, features.contextual.clone(), &classes);
        model.config.negative_prototype_count =
            fit_negative_prototypes(context, &typer, &features, &classes, &mut added_weights)?;
        model.weights.extend(added_weights.clone());
        // A nonzero weight makes a typer load the Mahalanobis scorer.
        model.config.unknown_calibration.weights.distance = 1.0;
    }

    let (features, classes) = extract_known_features(&typer, &context.dev.documents)?;
    if classes.is_empty() {
        return Err(TrainingError::NoDevMentions.into());
    }
    let logits = Typer::new(model, &Device::flex())?.compute_open_set_logits(&features.contextual);
    model.config.temperature = fit_temperature(&logits, &classes);
    model.config.unknown_calibration = if recipe.unknown_class {
        // Training has already made the energy the log-odds of unknown.
        let weights = OodScores { energy: recipe.ood_weights.energy, one_vs_all: 0.0, distance: 0.0 };
        UnknownCalibration { weights, bias: 0.0 }
    } else {
        fit_unknown_calibration(logits, &classes, recipe.ood_weights, recipe.known_recall)
    };
    model.config.confidence_calibration =
        fit_confidence_calibration(&Typer::new(model, context.device)?, &context.dev.documents)?;
    Ok(added_weights)
}

/// Training documents in random order, each with a mention of a class that is below [`MAX_MENTIONS_PER_CLASS`].
fn sample_documents(context: &TrainingContext, taxonomy: &Taxonomy) -> Vec<Document> {
    let mut documents: Vec<_> = context.iter_documents().collect();
    Rng::with_seed(context.seed).shuffle(&mut documents);
    let mut class_counts = vec![0; taxonomy.classes().len()];
    documents.retain(|document| {
        let classes = document.types.iter().flatten().filter_map(|path| taxonomy.find_class(path));
        let is_needed = classes.clone().any(|class| class_counts[class] < MAX_MENTIONS_PER_CLASS);
        classes.for_each(|class| class_counts[class] += usize::from(is_needed));
        is_needed
    });
    documents.into_iter().cloned().collect()
}

/// The features and the class of each mention whose label is one class of the model's taxonomy.
fn extract_known_features(typer: &Typer, documents: &[Document]) -> Result<(SpanFeatures, Vec<usize>)> {
    let inputs: Vec<_> = documents.iter().map(to_input).collect();
    let features = typer.extract_features(&inputs).map_err(|error| locate_error(error, documents))?;
    let (rows, classes): (Vec<_>, Vec<_>) = documents
        .iter()
        .flat_map(|document| (0..document.spans.len()).map(|index| document.get_allowed_types(index)))
        .enumerate()
        .filter_map(|(row, paths)| match paths {
            [path] => Some((row, typer.taxonomy().find_class(path)?)),
            _ => None,
        })
        .unzip();
    Ok((features.select_spans(rows), classes))
}
