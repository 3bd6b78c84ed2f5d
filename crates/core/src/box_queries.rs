//! Looks up the boxes of types and labels, and computes how they contain one another.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use sortal_kernels::parallel;
use sortal_text::Taxonomy;

use crate::boxes::{Bounds, BoxTable, SearchLimits, compute_hull, log_containment};
use crate::error::{Error, Result};
use crate::loaded_model::LoadedModel;
use crate::nn::{PrototypeSpec, embed_names};

/// The box that contains another in a hierarchy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Parent {
    /// The name of the containing box.
    pub name: String,
    /// The fraction of the child's box that lies inside this box.
    pub containment: f32,
}

pub(crate) fn find_box(model: &LoadedModel, name: &str) -> Result<Bounds> {
    let label_row = find_label_row(name, |name| model.label_names.iter().position(|label| label == name));
    Ok(Bounds::from_corners(&compute_corners(model, name, label_row)?))
}

/// Looks up `name` as it is, and then in lower case with underscores: "Body of water" is `body_of_water`.
fn find_label_row(name: &str, find_row: impl Fn(&str) -> Option<usize>) -> Option<usize> {
    find_row(name).or_else(|| find_row(&name.to_lowercase().replace(' ', "_")))
}

/// The box of `name`, whose row in the label head is `label_row`.
///
/// A type's box is extended to contain those of the taught types in its branch. A name with neither a row nor
/// taught types gets the box that its embedding projects to.
fn compute_corners(model: &LoadedModel, name: &str, label_row: Option<usize>) -> Result<Vec<f32>> {
    let (boxes, taught_types) = (model.require_boxes()?, &model.config().taught_types);
    let trained_box = label_row.map(|row| boxes.table.get_corners(&[row]));
    let taught_rows = Vec::from_iter(
        (0..taught_types.len()).filter(|&row| Taxonomy::is_within(&taught_types[row].path, name)),
    );
    if !taught_rows.is_empty() {
        let spec = PrototypeSpec::new(model.config()).boxes.expect("the model has boxes");
        let taught_boxes = spec.find_in(&model.model.weights)?.to_matrix();
        return Ok(compute_hull(
            taught_rows.iter().map(|&row| taught_boxes.row(row)).chain(trained_box.as_deref()),
        ));
    }
    match trained_box {
        Some(corners) => Ok(corners),
        None => {
            let embedding = embed_names(&[name], model.get_token_embeddings(), &model.tokenizer, true)?;
            Ok(boxes.project_names(embedding).into_values())
        }
    }
}

pub(crate) fn compute_containment(model: &LoadedModel, inner: &Bounds, outer: &Bounds) -> Result<f32> {
    let config = model.require_boxes()?.table.config();
    let to_corners = |Bounds { min, max }: &Bounds| {
        let is_valid_side = |(min, max): (&f32, &f32)| 0.0 <= *min && min <= max && *max <= 1.0;
        if [min.len(), max.len()] == [config.dimensions; 2] && min.iter().zip(max).all(is_valid_side) {
            return Ok([&min[..], max].concat());
        }
        Err(Error::invalid_option(format!(
            "a box of this model has {} dimensions, each with 0 ≤ min ≤ max ≤ 1",
            config.dimensions
        )))
    };
    Ok(log_containment(config, &to_corners(inner)?, &to_corners(outer)?)[0].exp())
}

pub(crate) fn find_parents(model: &LoadedModel, names: &[&str]) -> Result<Vec<Option<Parent>>> {
    let config = model.require_boxes()?.table.config();
    let label_rows: HashMap<&str, usize> = model.label_names.iter().map(String::as_str).zip(0..).collect();
    let mut corners = Vec::new();
    for name in names {
        let label_row = find_label_row(name, |name| label_rows.get(name).copied());
        corners.extend(compute_corners(model, name, label_row)?);
    }
    let (table, rows) = (BoxTable::from_corners(config, &corners), Vec::from_iter(0..names.len()));
    let log_volumes = Vec::from_iter(rows.iter().map(|&row| table.compute_log_volume(row)));
    let find_parent = |&child: &usize| {
        let larger_rows =
            Vec::from_iter(rows.iter().copied().filter(|&row| log_volumes[row] > log_volumes[child]));
        let containing_labels = table.search(
            &table.get_corners(&[child]),
            &larger_rows,
            SearchLimits { min_count: 0, threshold: 0.5 },
        );
        let smallest_parent =
            containing_labels.into_iter().min_by(|a, b| log_volumes[a.row].total_cmp(&log_volumes[b.row]))?;
        Some(Parent {
            name: names[smallest_parent.row].into(),
            containment: smallest_parent.log_probability.exp(),
        })
    };
    Ok(parallel::map(&rows, find_parent))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn label_lookup_prefers_exact_name_to_normalized_name() {
        let labels = ["body_of_water", "city", "City"];
        let find_row = |name: &str| labels.iter().position(|label| *label == name);
        let rows = ["Body of water", "City", "town"].map(|name| find_label_row(name, find_row));
        assert_eq!(rows, [Some(0), Some(2), None]);
    }
}
