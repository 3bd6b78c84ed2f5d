//! Mention features for the k-means baseline of `cargo xtask bench models discover`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;
use sortal::nn::{SimilaritySpace, StoredParameters};
use sortal::{Model, Typer};
use sortal_data::{Dataset, TagMap};
use sortal_train::documents::to_input;

pub fn print_points(model_path: &Path, data_path: PathBuf) -> Result<()> {
    let bytes = std::fs::read(model_path)?;
    let (model, typer) = (Model::from_bytes(&bytes)?, Typer::from_bytes(&bytes)?);
    let dataset = Dataset::read(&[data_path], &TagMap::default())?;
    let features = typer.extract_features(&Vec::from_iter(dataset.documents.iter().map(to_input)))?;
    let points =
        SimilaritySpace::load(&model.config, &StoredParameters::on_cpu(&model.weights))?.embed(&features);
    let [vectors, points] = [&features.contextual, &points].map(|matrix| Vec::from_iter(matrix.rows()));
    println!("{}", json!({ "the vectors": vectors, "discover's points": points }));
    Ok(())
}
