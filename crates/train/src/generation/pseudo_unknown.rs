//! The unit of generation's output.

use serde::{Deserialize, Serialize};
use sortal::text::ByteSpan;

/// The unknown probability at which a generated mention becomes a pseudo-unknown, as in the paper.
pub(super) const UNKNOWN_THRESHOLD: f32 = 0.5;

/// A generated mention that the classifier assigns to none of its types.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PseudoUnknown {
    /// The generated sentence.
    pub text: String,
    /// The mention's byte range in `text`.
    pub mention: ByteSpan,
    /// The model that generated the sentence.
    pub source: GenerationSource,
    /// The classifier's probability that the mention has none of its types.
    pub unknown_probability: f32,
    /// The sentence before keyword substitution. `None` for the LLM's sentences.
    pub original_text: Option<String>,
}

/// The model that generated a pseudo-unknown.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum GenerationSource {
    /// The masked LM of stage one.
    MaskedLm,
    /// The LLM of stage two.
    Llm,
}
