//! Evaluation metrics. A gold type outside the model's taxonomy counts as unknown.

mod evaluation;
mod labels;
mod open_set;
mod scores;
mod spans;
mod tiers;

pub(crate) use evaluation::find_best_threshold;
pub use evaluation::{evaluate_detected_spans, evaluate_given_spans, evaluate_labels};
pub use labels::{LabelScores, TierScores};
pub use open_set::{MentionPrediction, OpenSetScores, TypeScores};
pub use scores::Scores;
pub use spans::SpanScores;
