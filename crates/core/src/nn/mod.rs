//! The network: its layers, its heads, and the specification of every parameter.
//!
//! A module states each parameter's name, shape, group and initializer once, in a [`ParameterSpec`], and loads
//! its value from a [`ParameterSource`]. The source is a model file in inference, and the optimizer's tensors in
//! training.
//!
//! To add a head, write its file in `heads/`, export it from `heads/mod.rs`, and add it to [`Network`] in
//! `network.rs`. Its parameters belong to [`ParameterGroup::Head`], unless they need special treatment in training.

mod encoder;
mod encoder_input;
mod forward_context;
mod heads;
#[cfg(feature = "train")]
mod initialization;
mod layers;
mod network;
mod parameter_source;
mod parameter_spec;
mod span_features;

pub use encoder::{Encoder, EncoderLayerSpec, EncoderSpec};
pub use encoder_input::EncoderInput;
pub use forward_context::{ForwardContext, LayerInput};
pub use heads::*;
#[cfg(feature = "train")]
pub use initialization::initialize_parameters;
pub use layers::{Embedding, Linear, ResidualLayerNorm};
pub use network::Network;
pub use parameter_source::{Parameter, ParameterSource, StoredParameters};
pub use parameter_spec::{Initializer, LayerSpec, ParameterGroup, ParameterSpec};
pub use span_features::SpanFeatures;
