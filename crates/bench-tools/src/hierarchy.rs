//! Box containment for `cargo xtask bench boxes`.

use std::path::Path;

use anyhow::Result;
use serde_json::json;
use sortal::Typer;

pub fn print_hierarchy(model_path: &Path) -> Result<()> {
    let typer = Typer::from_bytes(&std::fs::read(model_path)?)?;
    let paths = typer.taxonomy().paths();
    let boxes: Vec<_> = paths.iter().map(|path| typer.box_of(path)).collect::<Result<_, _>>()?;
    for ((path, inner), parent) in paths.iter().zip(&boxes).zip(typer.hierarchy(&paths)?) {
        let mut containments = serde_json::Map::new();
        for (outer_path, outer) in paths.iter().zip(&boxes) {
            containments.insert(outer_path.to_string(), typer.containment(inner, outer)?.into());
        }
        println!(
            "{}",
            json!({ "type": path, "inside": containments, "parent": parent.map(|parent| parent.name) })
        );
    }
    Ok(())
}
