//! Completes labeled data with a single-label model's types. Existing labels are preserved.

use sortal::{Entity, Input, Options, Taxonomy, Typer, UNKNOWN_LABEL};
use sortal_data::{Document, ScoredLabels};

use super::record::WeakRecord;
use crate::Result;
use crate::documents::{exclude_labeled_entities, locate_error, to_input};

/// Adds the mentions that a partial document lacks, and types the spans that have a set, an inner node or no label.
pub(super) fn predict_types(typer: &Typer, documents: &[Document]) -> Result<Vec<WeakRecord>> {
    let taxonomy = typer.taxonomy();
    let detected_entities = predict_entities(typer, documents, |document| {
        document.is_partial.then(|| document.text.as_str().into())
    })?;
    let span_entities = predict_entities(typer, documents, |document| {
        let needs_prediction = !document.type_sets.is_empty()
            || document.types.iter().flatten().any(|path| is_underspecified(taxonomy, path));
        needs_prediction.then(|| to_input(document))
    })?;
    let records = (documents.iter().zip(detected_entities).zip(span_entities)).map(
        |((document, document_entities), span_entities)| {
            build_record(taxonomy, document, document_entities, &span_entities)
        },
    );
    Ok(records.collect())
}

/// Returns each document's entities with the scores of all classes, or none where `select_input` returns `None`.
fn predict_entities(
    typer: &Typer,
    documents: &[Document],
    select_input: impl Fn(&Document) -> Option<Input<'_>>,
) -> Result<Vec<Vec<Entity>>> {
    // An empty text replaces each skipped document, so that an error's input index is a document index.
    let inputs: Vec<_> =
        documents.iter().map(|document| select_input(document).unwrap_or("".into())).collect();
    let options = Options { top: Some(typer.taxonomy().classes().len()), ..Options::default() };
    typer.type_batch(&inputs, &options).map_err(|error| locate_error(error, documents))
}

/// Returns whether `path` is empty, or is an inner node of `taxonomy` that is not a class.
fn is_underspecified(taxonomy: &Taxonomy, path: &str) -> bool {
    path.is_empty() || (taxonomy.find_class(path).is_none() && taxonomy.contains(path))
}

/// Merges the document's own spans with `detected_entities`. `span_entities` are the predictions for its own spans.
fn build_record(
    taxonomy: &Taxonomy,
    document: &Document,
    detected_entities: Vec<Entity>,
    span_entities: &[Entity],
) -> WeakRecord {
    let mut spans = Vec::new();
    for (span_index, bytes) in document.spans.iter().enumerate() {
        let labels = match document.types[span_index].as_deref() {
            _ if !document.labels[span_index].is_empty() => document.labels[span_index].clone(),
            _ if let Some(type_set) = document.type_sets.get(&span_index) => {
                compute_set_labels(&span_entities[span_index], type_set)
            }
            Some(path) if is_underspecified(taxonomy, path) => {
                compute_soft_labels(&span_entities[span_index], path)
            }
            path => vec![(path.unwrap_or(UNKNOWN_LABEL).into(), 1.0)],
        };
        spans.push((bytes.clone(), labels));
    }
    for entity in exclude_labeled_entities(document, detected_entities) {
        spans.push((entity.start..entity.end, compute_soft_labels(&entity, "")));
    }
    spans.sort_by_key(|(bytes, _)| bytes.start);
    WeakRecord::new(&document.text, spans, false)
}

/// Returns each class's probability, conditioned on the type being within `branch` unless that is empty.
fn compute_soft_labels(entity: &Entity, branch: &str) -> ScoredLabels {
    if entity.r#type.is_none() && branch.is_empty() {
        return vec![(UNKNOWN_LABEL.into(), entity.unknown)];
    }
    normalize_candidates(entity, |path| branch.is_empty() || Taxonomy::is_within(path, branch))
}

/// Returns each member's probability, conditioned on `type_set`. It is uniform if no member is a class of the teacher.
fn compute_set_labels(entity: &Entity, type_set: &[String]) -> ScoredLabels {
    let labels = normalize_candidates(entity, |path| type_set.iter().any(|member| member == path));
    if !labels.is_empty() {
        return labels;
    }
    type_set.iter().map(|path| (path.clone(), 1.0 / type_set.len() as f32)).collect()
}

/// Returns the candidates whose path satisfies `is_allowed`, with scores that sum to 1.
fn normalize_candidates(entity: &Entity, is_allowed: impl Fn(&str) -> bool) -> ScoredLabels {
    let candidates = entity.candidates.iter().flatten().filter(|candidate| is_allowed(&candidate.r#type));
    let total_score = candidates.clone().map(|candidate| candidate.score).sum::<f32>().max(f32::MIN_POSITIVE);
    candidates.map(|candidate| (candidate.r#type.clone(), candidate.score / total_score)).collect()
}
