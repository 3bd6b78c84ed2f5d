//! Few-shot learning: adds types from examples without changing the encoder, and applies them in inference.

mod detection;
mod example;
mod learning;
mod scoring;

pub(crate) use detection::{build_candidate_spans, compute_detection_probability, merge_taught_spans};
pub(crate) use example::group_spans_by_type;
pub use example::{Example, Marked};
pub(crate) use learning::add_taught_types;
pub(crate) use scoring::PrototypeLogProbs;
