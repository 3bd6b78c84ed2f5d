//! The result of a typing call.

use serde::{Deserialize, Serialize};

use crate::boxes::Bounds;

/// A mention and its type.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Entity {
    /// The mention, as the text spells it.
    pub text: String,
    /// The offset of the mention in the text.
    pub start: usize,
    /// The offset after the mention's last character.
    pub end: usize,
    /// The deepest of `nearest` and its ancestors that the model is sure of. It has no value if no type fits,
    /// or if it lies outside the option `types`.
    pub r#type: Option<String>,
    /// The calibrated probability that both the span and its type are right.
    pub confidence: f32,
    /// The probability of `nearest` among the model's types.
    pub score: f32,
    /// The probability that no type fits.
    pub unknown: f32,
    /// The most probable class, also for an unknown mention.
    pub nearest: String,
    /// The most probable classes, best first, if the option `top` is set.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub candidates: Option<Vec<Candidate>>,
    /// The predicted labels, best first, if the option `labels` is set.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub labels: Option<Vec<Label>>,
    /// The mention's box, if the option `boxes` is set.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub r#box: Option<Bounds>,
}

/// An ultra-fine label of a mention.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Label {
    /// The name of the label.
    pub label: String,
    /// The probability that the label applies.
    pub score: f32,
}

/// A type that a mention may have.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Candidate {
    /// The path of the type.
    pub r#type: String,
    /// The probability of the type among the model's types.
    pub score: f32,
}
