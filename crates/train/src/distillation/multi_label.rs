//! Predicts free-form labels with a multi-label model or a masked LM.

use sortal::{Candidate, Entity, Options, Typer};
use sortal_data::{Document, ScoredLabels};

use super::record::WeakRecord;
use crate::Result;
use crate::documents::{locate_error, to_input};
use crate::initialization::ZERO_LOGIT_RANK;

const MAX_LABELS_PER_MENTION: usize = 48;

/// Labels the spans of `documents`. Unless `is_calibrated` is true, each mention's scores are rescaled.
pub(super) fn predict_labels(
    typer: &Typer,
    documents: &[Document],
    is_calibrated: bool,
) -> Result<Vec<WeakRecord>> {
    let inputs: Vec<_> = documents.iter().map(to_input).collect();
    let options = Options { top: Some(MAX_LABELS_PER_MENTION), ..Options::default() };
    let predictions = typer.type_batch(&inputs, &options).map_err(|error| locate_error(error, documents))?;
    let to_labeled_span = |entity: Entity| {
        (entity.start..entity.end, calibrate_scores(entity.candidates.unwrap_or_default(), is_calibrated))
    };
    let build_record = |(document, entities): (&Document, Vec<Entity>)| {
        WeakRecord::new(&document.text, entities.into_iter().map(to_labeled_span).collect(), true)
    };
    Ok(documents.iter().zip(predictions).map(build_record).collect())
}

/// Unless `is_calibrated` is true, scales the odds so that the candidate at [`ZERO_LOGIT_RANK`] has probability 0.5.
///
/// `candidates` is in descending order of score.
fn calibrate_scores(candidates: Vec<Candidate>, is_calibrated: bool) -> ScoredLabels {
    // In a short list that rank would be near the end, so the reference stays within the top third.
    let reference_rank = ZERO_LOGIT_RANK.min(candidates.len().div_ceil(3));
    let reference = candidates.get(reference_rank - 1).filter(|_| !is_calibrated);
    let reference_odds = reference.map_or(1.0, |candidate| compute_odds(candidate.score));
    candidates
        .into_iter()
        .map(|candidate| (candidate.r#type, 1.0 / (1.0 + reference_odds / compute_odds(candidate.score))))
        .collect()
}

fn compute_odds(probability: f32) -> f32 {
    probability.max(f32::MIN_POSITIVE) / (1.0 - probability).max(f32::EPSILON)
}
