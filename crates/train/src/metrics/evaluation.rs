//! Runs a model on a labelled dataset and compares its predictions with the gold annotations.

use sortal::{Entity, Input, Options, Typer};
use sortal_data::{Dataset, Document};

use super::labels::{LabelScores, build_label_sets, compute_macro_average};
use super::open_set::{MentionPrediction, OpenSetScores};
use super::spans::{SpanScores, TypedSpan};
use crate::documents::{locate_error, to_input};
use crate::error::Result;

/// Scores the types that `typer` predicts for the gold spans of `dataset`.
pub fn evaluate_given_spans(typer: &Typer, dataset: &Dataset, options: &Options) -> Result<OpenSetScores> {
    let entities = predict_entities(typer, dataset, options, to_input)?;
    let gold_types = (dataset.documents.iter())
        .flat_map(|document| (0..document.spans.len()).map(|index| document.get_allowed_types(index)));
    let predictions =
        gold_types.zip(entities.iter().flatten()).map(|(gold_types, entity)| MentionPrediction {
            gold: select_gold_type(typer, gold_types, Some(entity)),
            predicted: get_predicted_class(entity),
            unknown_probability: entity.unknown,
        });
    Ok(OpenSetScores::new(&predictions.collect::<Vec<_>>()))
}

/// Scores the spans and types that `typer` detects in the raw text of `dataset`.
pub fn evaluate_detected_spans(typer: &Typer, dataset: &Dataset, options: &Options) -> Result<SpanScores> {
    let entities = predict_entities(typer, dataset, options, |document| document.text.as_str().into())?;
    let (mut gold, mut predicted) = (Vec::new(), Vec::new());
    for (document_index, (document, entities)) in dataset.documents.iter().zip(&entities).enumerate() {
        for (index, span) in document.spans.iter().enumerate() {
            let entity = entities.binary_search_by_key(&span.start, |entity| entity.start).ok();
            let r#type = select_gold_type(
                typer,
                document.get_allowed_types(index),
                entity.map(|index| &entities[index]),
            );
            gold.push(TypedSpan { document_index, bytes: span.clone(), r#type });
        }
        // A document's labels cannot judge a mention of a type that it does not label exhaustively.
        let is_scored = |entity: &&Entity| {
            document.exhaustive_branches.is_none()
                || document.is_exhaustive_for(get_predicted_class(entity))
                || document.spans.contains(&(entity.start..entity.end))
        };
        predicted.extend(entities.iter().filter(is_scored).map(|entity| TypedSpan {
            document_index,
            bytes: entity.start..entity.end,
            r#type: get_predicted_class(entity),
        }));
    }
    Ok(SpanScores::new(&gold, &predicted))
}

/// Scores the label sets that `typer` predicts for the gold spans of `dataset`.
pub fn evaluate_labels(typer: &Typer, dataset: &Dataset) -> Result<LabelScores> {
    Ok(LabelScores::new(&build_label_sets(dataset, &predict_labels(typer, dataset)?, 0.0)))
}

/// Returns the element of `thresholds` with the highest macro-F1, and that F1.
///
/// No element may be below the model's own threshold, because labels below that are never predicted.
pub(crate) fn find_best_threshold(
    typer: &Typer,
    dataset: &Dataset,
    thresholds: &[f32],
) -> Result<(f32, f64)> {
    let entities = predict_labels(typer, dataset)?;
    let compute_f1 = |threshold| compute_macro_average(&build_label_sets(dataset, &entities, threshold)).f1;
    let candidates: Vec<_> = thresholds.iter().map(|&threshold| (threshold, compute_f1(threshold))).collect();
    let max_f1 = candidates.iter().map(|&(_, f1)| f1).fold(0.0, f64::max);
    // A small dev set produces many ties, and their median is the most robust choice.
    let tied_candidates: Vec<_> = candidates.into_iter().filter(|&(_, f1)| f1 == max_f1).collect();
    Ok(tied_candidates[tied_candidates.len() / 2])
}

/// Returns the entities of each document.
fn predict_entities<'a>(
    typer: &Typer,
    dataset: &'a Dataset,
    options: &Options,
    build_input: fn(&'a Document) -> Input<'a>,
) -> Result<Vec<Vec<Entity>>> {
    let inputs: Vec<_> = dataset.documents.iter().map(build_input).collect();
    typer.type_batch(&inputs, options).map_err(|error| locate_error(error, &dataset.documents))
}

/// Returns one entity, with its labels, for each gold span.
fn predict_labels(typer: &Typer, dataset: &Dataset) -> Result<Vec<Entity>> {
    let options = Options { labels: true, ..Options::default() };
    Ok(predict_entities(typer, dataset, &options, to_input)?.into_iter().flatten().collect())
}

/// The metrics compare classes, so an entity counts as its `nearest` even if its type is an ancestor of that.
fn get_predicted_class(entity: &Entity) -> Option<&str> {
    entity.r#type.as_ref().map(|_| entity.nearest.as_str())
}

/// Selects the one of `allowed_types` that `entity` predicts, or else the first. Returns `None` (unknown) if
/// the model's taxonomy does not cover that type.
fn select_gold_type<'a>(
    typer: &Typer,
    allowed_types: &'a [String],
    entity: Option<&Entity>,
) -> Option<&'a str> {
    let (taxonomy, predicted_class) = (typer.taxonomy(), entity.and_then(get_predicted_class));
    let gold_type = allowed_types.iter().find(|path| Some(path.as_str()) == predicted_class);
    gold_type
        .or(allowed_types.first())
        .map(String::as_str)
        .filter(|path| taxonomy.find_class(path).is_some() || taxonomy.contains(path))
}
