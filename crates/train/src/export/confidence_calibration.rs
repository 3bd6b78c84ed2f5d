//! Fits an entity's confidence to how often the entities that are found in dev are right.

use sortal::format::ConfidenceCalibration;
use sortal::{Entity, Input, Options, Taxonomy, Typer};
use sortal_data::Document;

use super::unknown_calibration::find_minimizer;
use crate::documents::locate_error;
use crate::error::Result;

/// With fewer entities the estimate is unreliable, and the model's own probability is kept.
const MIN_ENTITY_COUNT: usize = 100;

/// Platt scaling on the raw text of `documents`. `typer` has the default calibration.
pub(super) fn fit_confidence_calibration(
    typer: &Typer,
    documents: &[Document],
) -> Result<ConfidenceCalibration> {
    if !typer.config().has_mention_head {
        return Ok(ConfidenceCalibration::default());
    }
    let inputs: Vec<Input> = documents.iter().map(|document| document.text.as_str().into()).collect();
    let entities =
        typer.type_batch(&inputs, &Options::default()).map_err(|error| locate_error(error, documents))?;
    let mut outcomes = Vec::new();
    for (document, entities) in documents.iter().zip(&entities) {
        outcomes.extend(
            entities.iter().filter_map(|entity| Some((entity.confidence, judge_entity(document, entity)?))),
        );
    }
    Ok(fit_outcomes(&outcomes))
}

/// Whether the labels of `document` allow `entity`, or `None` if they do not decide it.
fn judge_entity(document: &Document, entity: &Entity) -> Option<bool> {
    let path = entity.r#type.as_deref();
    if let Some(index) = document.spans.iter().position(|span| *span == (entity.start..entity.end)) {
        let allowed_types = document.get_allowed_types(index);
        return Some(path.map_or(allowed_types.is_empty(), |path| {
            allowed_types.iter().any(|allowed_type| Taxonomy::is_within(allowed_type, path))
        }));
    }
    let overlaps_mention =
        document.spans.iter().any(|span| span.start < entity.end && entity.start < span.end);
    // Data sets rarely label the mentions outside their types.
    (overlaps_mention || path.is_some() && document.is_exhaustive_for(path)).then_some(false)
}

/// `outcomes` has each entity's uncalibrated confidence, and whether the entity is right.
fn fit_outcomes(outcomes: &[(f32, bool)]) -> ConfidenceCalibration {
    if outcomes.len() < MIN_ENTITY_COUNT {
        return ConfidenceCalibration::default();
    }
    let candidates = (4..=30u8).flat_map(|slope| {
        (-20..=20i8).map(move |bias| ConfidenceCalibration {
            slope: f32::from(slope) / 20.0,
            bias: f32::from(bias) / 10.0,
        })
    });
    find_minimizer(candidates, |calibration| {
        let compute_loss = |&(probability, is_right): &(f32, bool)| {
            let confidence = calibration.compute_confidence(probability);
            -(if is_right { confidence } else { 1.0 - confidence }).max(f32::EPSILON).ln()
        };
        outcomes.iter().map(compute_loss).sum()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fitted_confidence_matches_observed_accuracy() {
        let outcomes = (0..1000).flat_map(|index| [(0.99, index < 900), (0.6, index < 400)]);
        let calibration = fit_outcomes(&Vec::from_iter(outcomes));
        for (probability, expected) in [(0.99, 0.9), (0.6, 0.4)] {
            assert!((calibration.compute_confidence(probability) - expected).abs() < 0.02, "{calibration:?}");
        }
    }
}
