//! Recipes: the settings of a training run, as read from a TOML file.
//!
//! A field's documentation gives its recipe key where the two differ.

mod generation;
mod label_head;
mod losses;
mod recipe;
mod shrink;
mod validation;

pub use generation::{KeywordSubstitutionConfig, LlmConfig};
pub use label_head::LabelHeadConfig;
pub use losses::{ContrastiveConfig, UnlabeledWeights};
pub use recipe::Recipe;
pub use shrink::ShrinkConfig;
