//! The heads, which read the encoder's hidden states.

mod label;
mod label_names;
mod label_spec;
mod mahalanobis;
mod masked_lm;
mod mention;
mod open_set;
mod prototype;

pub use label::{LabelBoxes, LabelHead, LabelOutput, LabelProjection, TrainableBoxes};
pub use label_names::embed_names;
pub use label_spec::LabelHeadSpec;
pub use mahalanobis::{MahalanobisScorer, MahalanobisSpec};
pub use masked_lm::{MaskedLmSpec, MaskedLmTransform};
pub use mention::{MentionHead, Tag};
pub(crate) use mention::{compute_span_probabilities, viterbi_decode};
pub use open_set::{OpenSetHead, OpenSetLogits};
pub(crate) use prototype::NegativePrototypes;
pub use prototype::{PrototypeClassifier, PrototypeSpec, SimilaritySpace};
