//! Adds a model's predicted types to the labels of training data.

use std::collections::BTreeMap;

use sortal::{Candidate, Options, Taxonomy, Typer};
use sortal_data::Document;

use super::record::MIN_LABEL_SCORE;
use crate::Result;
use crate::config::LabelHeadConfig;
use crate::documents::{locate_error, to_input};
use crate::error::{Error, RecipeError};

const MAX_TYPES_PER_MENTION: usize = 8;

/// Appends to each mention's labels the types that `typer` predicts for it, so that the types also get boxes.
///
/// A type's score is the total probability of the classes within it, times the probability that the mention is known.
/// Nothing is predicted if `documents` state types themselves, with [`LabelHeadConfig::TYPE_PREFIX`].
pub(crate) fn add_type_labels(typer: &Typer, documents: &mut [Document]) -> Result<()> {
    if resolve_stated_types(typer.taxonomy(), documents)? {
        return Ok(());
    }
    let inputs: Vec<_> = documents.iter().map(to_input).collect();
    let options = Options { top: Some(MAX_TYPES_PER_MENTION), ..Options::default() };
    let predictions = typer.type_batch(&inputs, &options).map_err(|error| locate_error(error, documents))?;
    let span_labels = documents.iter_mut().flat_map(|document| &mut document.labels);
    for (labels, entity) in span_labels.zip(predictions.iter().flatten()) {
        let mut type_scores = BTreeMap::<&str, f32>::new();
        for Candidate { r#type, score } in entity.candidates.iter().flatten() {
            for path in Taxonomy::ancestors(r#type) {
                *type_scores.entry(path).or_default() += score * (1.0 - entity.unknown);
            }
        }
        type_scores.retain(|_, score| *score >= MIN_LABEL_SCORE);
        labels.extend(type_scores.into_iter().map(|(path, score)| (path.into(), score.min(1.0))));
    }
    Ok(())
}

/// Replaces each label `type:/a/b` with `/a/b`. Returns whether there was one.
fn resolve_stated_types(taxonomy: &Taxonomy, documents: &mut [Document]) -> Result<bool> {
    let (paths, mut has_stated_types) = (taxonomy.paths(), false);
    for document in documents {
        for labels in &mut document.labels {
            // The readers add the prefix alone, as an ancestor of each such label.
            labels.retain(|(label, _)| label != LabelHeadConfig::TYPE_PREFIX);
            for (label, _) in labels {
                let Some(path) = label.strip_prefix(LabelHeadConfig::TYPE_PREFIX) else { continue };
                if !paths.contains(&path) {
                    let error = RecipeError::InvalidValue {
                        key: "the path after \"type:\"",
                        value: format!("{path:?}"),
                        constraint: "one of the model's types",
                    };
                    return Err(Error::from(error).with_location(&document.location));
                }
                (*label, has_stated_types) = (path.into(), true);
            }
        }
    }
    Ok(has_stated_types)
}
