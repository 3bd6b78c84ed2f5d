//! Inference as a sequence of stages: `Window → EncodedBatch → SpanFeatures → Prediction → Entity`.
//!
//! | stage | output |
//! |---|---|
//! | [`batcher`] | the windows of the next chunk of text |
//! | [`executor`] | an `EncodedBatch` of hidden states for each batch of windows |
//! | [`span_pooling`] | the features of the spans that were given, or that the mention head finds |
//! | [`span_merger`] | the same, with each span once although windows overlap |
//! | [`decoder`] | a `Prediction` for each span |
//! | [`entity_builder`] | a `PendingEntity` for each prediction, and then an `Entity` |
//! | [`consistency`] | between those two, a type distribution that includes the name's earlier mentions |
//!
//! [`FeatureStream`] runs the first four on chunks of bounded size, so their memory does not grow with the text.

mod batcher;
mod consistency;
mod decoder;
mod entity_builder;
mod executor;
mod feature_stream;
mod name_keys;
mod span_merger;
mod span_pooling;
mod type_distribution;

pub use consistency::{NameEvidence, NameMemory};
pub(crate) use decoder::EntityDecoder;
pub use entity_builder::PendingEntity;
pub(crate) use entity_builder::{build_pending_entities, resolve_entity};
pub(crate) use feature_stream::FeatureStream;
pub(crate) use span_merger::SpanBatch;
