//! Converts predictions to entities, with names and with offsets in the caller's unit.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use sortal_text::Taxonomy;

use super::consistency::{NameMemory, reconcile_mention};
use super::decoder::{EntityDecoder, Prediction};
use super::name_keys::list_name_keys;
use super::span_merger::SpanLocation;
use super::type_distribution::TypeDistribution;
use crate::boxes::{Bounds, LabelScore};
use crate::entity::{Candidate, Entity, Label};
use crate::format::ConfidenceCalibration;
use crate::input::Input;

/// An entity as its own sentence predicts it, before the evidence of the name's earlier mentions is added.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct PendingEntity {
    /// The only keys of the name memory that the entity reads or updates, each with its weight.
    pub names: Vec<(String, f32)>,
    text: String,
    start: usize,
    end: usize,
    /// `None` for a given span.
    span_probability: Option<f32>,
    distribution: TypeDistribution,
    labels: Option<Vec<Label>>,
    bounds: Option<Bounds>,
}

/// The pending entities of each input, from the predictions for all of them in any order.
pub(crate) fn build_pending_entities(
    decoder: &EntityDecoder,
    inputs: &[Input],
    mut predictions: Vec<(SpanLocation, Prediction)>,
) -> Vec<Vec<PendingEntity>> {
    predictions.sort_by_key(|(location, _)| location.to_sort_key());
    let mut predictions = predictions.into_iter().peekable();
    let build_input_entities = |(input_index, input): (usize, &Input)| {
        let take_next = || predictions.next_if(|(location, _)| location.input_index == input_index);
        let predictions = Vec::from_iter(std::iter::from_fn(take_next));
        let spans = Vec::from_iter(predictions.iter().map(|(location, _)| location.bytes.clone()));
        (predictions.into_iter().zip(decoder.options.unit.from_byte_spans(input.text, &spans)))
            .map(|((location, prediction), offsets)| {
                let span_probability = location.given_index.is_none().then_some(location.probability);
                build_pending_entity(
                    decoder,
                    prediction,
                    &input.text[location.bytes],
                    offsets,
                    span_probability,
                )
            })
            .collect()
    };
    inputs.iter().enumerate().map(build_input_entities).collect()
}

fn build_pending_entity(
    decoder: &EntityDecoder,
    Prediction { mut distribution, mut labels, bounds }: Prediction,
    text: &str,
    Range { start, end }: Range<usize>,
    span_probability: Option<f32>,
) -> PendingEntity {
    // The encoder's output for an unsupported script is noise.
    if !decoder.model.supports_script_of(text) {
        distribution.unknown_probability = 1.0;
        labels.iter_mut().for_each(Vec::clear);
    }
    let to_label = |score: LabelScore| Label {
        label: decoder.model.label_names[score.row].clone(),
        score: score.log_probability.exp(),
    };
    // Given spans are typed independently, since they may be in any order.
    let names = match span_probability.is_some() && !decoder.model.config().is_multi_label() {
        true => list_name_keys(text, is_person_type(&decoder.type_names[distribution.ranked_types[0].0])),
        false => Vec::new(),
    };
    let labels = labels.map(|labels| labels.into_iter().map(to_label).collect());
    PendingEntity { names, text: text.into(), start, end, span_probability, distribution, labels, bounds }
}

fn is_person_type(path: &str) -> bool {
    let root = Taxonomy::ancestors(path).next().unwrap_or(path).trim_start_matches('/');
    ["person", "per"].iter().any(|name| root.eq_ignore_ascii_case(name))
}

/// Completes an entity that follows those in `memory`, and adds it to `memory`.
pub(crate) fn resolve_entity(
    decoder: &EntityDecoder,
    entity: PendingEntity,
    memory: &mut NameMemory,
) -> Entity {
    let PendingEntity { names, text, start, end, span_probability, mut distribution, labels, bounds } =
        entity;
    reconcile_mention(&mut distribution, names, memory, decoder.type_names);
    let (path, type_probability) = decoder.select_type(&distribution);
    let confidence = match span_probability {
        Some(span_probability) => decoder
            .model
            .config()
            .confidence_calibration
            .compute_confidence(span_probability * type_probability),
        // The calibration includes the errors of detection, and the temperature has calibrated the type.
        None => ConfidenceCalibration::default().compute_confidence(type_probability),
    };
    let to_candidate =
        |&(index, score): &(usize, f32)| Candidate { r#type: decoder.type_names[index].clone(), score };
    let nearest = to_candidate(&distribution.ranked_types[0]);
    Entity {
        text,
        start,
        end,
        r#type: path.map(String::from),
        confidence,
        score: nearest.score,
        unknown: distribution.unknown_probability,
        nearest: nearest.r#type,
        candidates: (decoder.options.top)
            .map(|count| distribution.ranked_types.iter().take(count).map(to_candidate).collect()),
        labels,
        r#box: bounds,
    }
}
