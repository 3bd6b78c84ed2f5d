//! Detects labels that differ only in letter case, across data sets.

use std::collections::HashMap;

use crate::dataset::Dataset;
use crate::document::Document;
use crate::error::{Error, ErrorKind, Result};

/// Rejects types that differ only in letter case. Data sets that were read with a taxonomy file are exempt,
/// because that file lists every valid path.
pub fn check_label_case(datasets: &[&Dataset]) -> Result<()> {
    let mut first_occurrences = HashMap::new();
    let unmapped_datasets = datasets.iter().filter(|dataset| dataset.taxonomy_paths.is_empty());
    for Document { types, location, .. } in unmapped_datasets.flat_map(|dataset| &dataset.documents) {
        for label in types.iter().flatten() {
            let &mut (first_label, first_location) =
                first_occurrences.entry(label.to_lowercase()).or_insert((label, location));
            if first_label != label {
                let kind = ErrorKind::InconsistentLabelCase {
                    label: label.clone(),
                    first_label: first_label.clone(),
                    first_location: first_location.clone(),
                };
                return Err(Error::from(kind).with_location(location));
            }
        }
    }
    Ok(())
}
