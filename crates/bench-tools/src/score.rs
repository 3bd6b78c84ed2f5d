//! Open-set metrics for the baselines of `cargo xtask bench open-set`.

use anyhow::Result;
use sortal_train::metrics::{MentionPrediction, OpenSetScores};

pub fn print_scores() -> Result<()> {
    let json = std::io::read_to_string(std::io::stdin())?;
    let predictions: Vec<MentionPrediction> = serde_json::from_str(&json)?;
    Ok(serde_json::to_writer(std::io::stdout(), &OpenSetScores::new(&predictions))?)
}
