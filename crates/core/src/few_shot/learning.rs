//! Computes the prototype, the margin and the box of a taught type.

use std::collections::BTreeMap;

use sortal_kernels::add_scaled;

use crate::boxes::compute_hull;
use crate::error::Result;
use crate::format::{Model, TaughtType};
use crate::loaded_model::LoadedModel;
use crate::math::{Matrix, dot};
use crate::nn::{NegativePrototypes, ParameterSpec, PrototypeSpec, SpanFeatures};

/// A copy of `base_model` that also has the types of `spans_by_type`, whose indices are rows of `features`.
pub(crate) fn add_taught_types(
    base_model: &LoadedModel,
    negative_prototypes: &NegativePrototypes,
    spans_by_type: BTreeMap<&str, Vec<usize>>,
    features: &SpanFeatures,
) -> Result<Model<'static>> {
    let (mut model, spec) = (base_model.model.clone(), PrototypeSpec::new(base_model.config()));
    let load_existing = |spec: &ParameterSpec| match spec.shape {
        [0, column_count] => Ok(Matrix::empty(column_count)),
        _ => spec.find_in(&base_model.model.weights).map(|tensor| tensor.to_matrix()),
    };
    let mut prototypes = load_existing(&spec.prototypes)?;
    let mut boxes = spec.boxes.as_ref().map(load_existing).transpose()?;

    for (path, span_indices) in spans_by_type {
        let taught_types = &mut model.config.taught_types;
        let row = taught_types
            .iter()
            .position(|taught_type| taught_type.path == path)
            .unwrap_or(taught_types.len());
        if row == taught_types.len() {
            taught_types.push(TaughtType { path: path.into(), example_count: 0, margin: 0.0 });
            prototypes.push_row(&vec![0.0; prototypes.column_count()]);
        }
        let features = features.select_spans(span_indices);
        let points = negative_prototypes.space.embed(&features);
        let negative_similarities = negative_prototypes.compute_max_similarities(&points);
        update_prototype(&mut taught_types[row], prototypes.row_mut(row), &points, &negative_similarities);

        if let (Some(boxes), Some(head)) = (&mut boxes, &base_model.network.label_head) {
            let corners = compute_enclosing_box(&head.build_queries(&features.contextual));
            if row < boxes.row_count() {
                let hull = compute_hull([boxes.row(row), &corners]);
                boxes.row_mut(row).copy_from_slice(&hull);
            } else {
                boxes.push_row(&corners);
            }
        }
    }
    model.weights.insert(spec.prototypes.name, prototypes);
    if let (Some(spec), Some(boxes)) = (spec.boxes, boxes) {
        model.weights.insert(spec.name, boxes);
    }
    model.config.validate()?;
    Ok(model)
}

/// Adds `points` to the running mean in `prototype`, and updates the type's margin.
///
/// The margin is what most of the points would need, each held out of the prototype in turn, to exceed their
/// `negative_similarities`.
fn update_prototype(
    taught_type: &mut TaughtType,
    prototype: &mut [f32],
    points: &Matrix,
    negative_similarities: &[f32],
) {
    const MARGIN_QUANTILE: f32 = 0.9;
    /// Examples are more similar to each other than to the mentions that the model will see later.
    const GENERALIZATION_OFFSET: f32 = 0.2;
    const MARGIN_RANGE: [f32; 2] = [-0.1, 0.12];
    /// One example gives no estimate of the type's variance.
    const SINGLE_EXAMPLE_MARGIN: f32 = 0.05;

    let (previous_count, added_count) = (taught_type.example_count as f32, points.row_count() as f32);
    let total_count = previous_count + added_count;
    let mut sum: Vec<f32> = prototype.iter().map(|value| value * previous_count).collect();
    points.rows().for_each(|point| add_scaled(&mut sum, point, 1.0));

    let compute_required_margin = |(point, negative_similarity): (&[f32], &f32)| {
        let mut leave_one_out_sum = sum.clone();
        add_scaled(&mut leave_one_out_sum, point, -1.0);
        negative_similarity
            - dot(point, &leave_one_out_sum) / dot(&leave_one_out_sum, &leave_one_out_sum).sqrt().max(0.01)
    };
    let mut required_margins =
        Vec::from_iter(points.rows().zip(negative_similarities).map(compute_required_margin));
    required_margins.sort_by(f32::total_cmp);
    let required_margin = required_margins[((added_count - 1.0) * MARGIN_QUANTILE).round() as usize];
    let margin = if total_count > 1.0 {
        (required_margin + GENERALIZATION_OFFSET).clamp(MARGIN_RANGE[0], MARGIN_RANGE[1])
    } else {
        SINGLE_EXAMPLE_MARGIN
    };
    taught_type.margin = (taught_type.margin * previous_count + margin * added_count) / total_count;
    taught_type.example_count += points.row_count();
    prototype.iter_mut().zip(sum).for_each(|(mean, sum)| *mean = sum / total_count);
}

/// A box that contains `boxes`, padded by their standard deviation.
///
/// In a hundred dimensions, a further mention of the same type would almost always extend past their hull.
fn compute_enclosing_box(boxes: &Matrix) -> Vec<f32> {
    let (box_count, column_count) = (boxes.row_count() as f32, boxes.column_count());
    let compute_bound = |column: usize| {
        let values = boxes.rows().map(|row| row[column]);
        let mean = values.clone().sum::<f32>() / box_count;
        let standard_deviation = (values.map(|value| (value - mean).powi(2)).sum::<f32>() / box_count).sqrt();
        let direction = if column < column_count / 2 { -1.0 } else { 1.0 };
        (mean + direction * (2.5 * standard_deviation + 0.01)).clamp(0.0, 1.0)
    };
    compute_hull(boxes.rows().chain([&Vec::from_iter((0..column_count).map(compute_bound))[..]]))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Teaches one type from each batch of two-dimensional points in turn.
    fn teach_batches(batches: &[&[f32]], negative_similarity: f32) -> (TaughtType, [f32; 2]) {
        let (mut taught_type, mut prototype) =
            (TaughtType { path: "/a".into(), example_count: 0, margin: 0.0 }, [0.0; 2]);
        for batch in batches {
            let points = Matrix::new(batch.to_vec(), 2);
            update_prototype(
                &mut taught_type,
                &mut prototype,
                &points,
                &vec![negative_similarity; points.row_count()],
            );
        }
        (taught_type, prototype)
    }

    #[test]
    fn prototype_is_the_mean_of_all_batches() {
        let (taught_type, prototype) = teach_batches(&[&[1.0, 0.0], &[0.0, 1.0, 0.0, 1.0, 0.0, 1.0]], 0.0);
        assert_eq!((taught_type.example_count, prototype), (4, [0.25, 0.75]));
    }

    #[test]
    fn margin_follows_held_out_similarity_within_its_range() {
        // The two points have a cosine similarity of 0.6.
        let compute_margin =
            |negative_similarity| teach_batches(&[&[1.0, 0.0, 0.6, 0.8]], negative_similarity).0.margin;
        assert!((compute_margin(0.45) - 0.05).abs() < 1e-5);
        assert_eq!([compute_margin(0.0), compute_margin(0.9)], [-0.1, 0.12]);
    }

    #[test]
    fn enclosing_box_pads_the_hull_and_stays_in_the_unit_cube() {
        let corners = compute_enclosing_box(&Matrix::new(vec![0.0, 0.5, 0.2, 0.7], 2));
        assert!(corners[0] == 0.0 && (corners[1] - 0.86).abs() < 1e-5, "{corners:?}");
    }
}
