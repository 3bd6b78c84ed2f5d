//! Errors in a recipe.

/// A recipe that cannot be parsed, or that has a value out of range.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RecipeError {
    /// The file is not TOML, or has an unknown key or a value of the wrong type.
    #[error("{0}")]
    Parse(Box<toml::de::Error>),
    /// A value violates its constraint.
    #[error("{key} is {value}, and must be {constraint}")]
    InvalidValue {
        /// The key as a recipe spells it.
        key: &'static str,
        /// The rejected value.
        value: String,
        /// The valid values.
        constraint: &'static str,
    },
    /// `labels.boxes` violates a constraint of the box kernels.
    #[error("labels.boxes is invalid: {}", sortal::format::BoxConfig::CONSTRAINTS)]
    InvalidBoxes(sortal::format::BoxConfig),
}
