//! The requests and responses between JavaScript and an engine. `npm/src/engine/protocol.ts` is generated from them.
//!
//! They are passed as JSON, which formats scores exactly as the command line does. Texts are passed as a separate
//! argument, because JSON cannot carry a lone surrogate into Rust. Offsets count UTF-16 code units.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use sortal::{Bounds, Entity, Group, Marked, NameEvidence, Parent, PendingEntity};

/// A method of the engine, with its parameters other than the texts.
#[derive(Deserialize)]
#[cfg_attr(not(target_family = "wasm"), derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) enum EngineRequest {
    /// Types each text.
    Type(TypeParameters),
    /// Types each text, which is a chunk of a longer one, without the evidence of earlier mentions.
    Predict(TypeParameters),
    /// Completes one chunk's result of `predict`, which had the same parameters. It takes no texts.
    Resolve(ResolveParameters),
    /// Clusters the unknown mentions of all texts.
    Discover(TypeParameters),
    /// Builds a model with new types, from the labeled spans of each text.
    Teach(Vec<Vec<Marked>>),
    /// Splits the first text into chunks, without changing its entities.
    Split(SplitParameters),
    /// Describes the model. It takes no texts.
    Describe {},
    /// Computes the box of the first text, which is the name of a type or a label.
    Box {},
    /// Finds the parent of each text, which is a name, among the others.
    Hierarchy {},
    /// Computes the fraction of the first box that lies inside the second. It takes no texts.
    Containment([Bounds; 2]),
}

/// The result of a request, under the name of its method.
#[derive(Serialize)]
#[cfg_attr(not(target_family = "wasm"), derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) enum EngineResponse {
    Type(Vec<Vec<Entity>>),
    Predict(Vec<Vec<PendingEntity>>),
    Resolve(ResolvedChunk),
    Discover(Vec<Group>),
    /// A `.sortal` file. It is returned as a typed array, not as JSON.
    Teach(#[cfg_attr(not(target_family = "wasm"), ts(type = "Uint8Array<ArrayBuffer>"))] Vec<u8>),
    Split(Vec<Range<usize>>),
    Describe(ModelDescription),
    Box(Bounds),
    Hierarchy(Vec<Option<Parent>>),
    Containment(f32),
}

/// The parameters of `type`, `predict` and `discover`.
#[derive(Deserialize)]
#[cfg_attr(not(target_family = "wasm"), derive(ts_rs::TS), ts(optional_fields))]
pub(crate) struct TypeParameters {
    /// For each text, the spans to type, or `None` to find its mentions.
    pub(crate) spans: Vec<Option<Vec<Range<usize>>>>,
    /// The branches of the taxonomy to keep.
    pub(crate) types: Option<Vec<String>>,
    /// The probability of unknown above which a mention gets no type.
    pub(crate) threshold: Option<f32>,
    /// The number of candidates to list.
    pub(crate) top: Option<usize>,
    /// Whether to predict each mention's labels.
    pub(crate) labels: bool,
    /// Whether to return each mention's box.
    pub(crate) boxes: bool,
}

/// The parameters of `resolve`.
#[derive(Deserialize)]
#[cfg_attr(not(target_family = "wasm"), derive(ts_rs::TS))]
pub(crate) struct ResolveParameters {
    pub(crate) parameters: TypeParameters,
    pub(crate) entities: Vec<PendingEntity>,
    /// What the earlier chunks have left under the keys of `entities`.
    pub(crate) memory: Vec<(String, NameEvidence)>,
}

/// The result of `resolve`.
#[derive(Serialize)]
#[cfg_attr(not(target_family = "wasm"), derive(ts_rs::TS))]
pub(crate) struct ResolvedChunk {
    pub(crate) entities: Vec<Entity>,
    /// The evidence under the keys of `entities`, now including theirs.
    pub(crate) memory: Vec<(String, NameEvidence)>,
}

/// The parameters of `split`.
#[derive(Deserialize)]
#[cfg_attr(not(target_family = "wasm"), derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct SplitParameters {
    /// Spans that no chunk boundary may cross.
    pub(crate) spans: Option<Vec<Range<usize>>>,
    /// The minimum length, in UTF-8 bytes, of every chunk but the last.
    pub(crate) min_bytes: usize,
}

/// The properties of a model that a JavaScript typer exposes.
#[derive(Serialize)]
#[cfg_attr(not(target_family = "wasm"), derive(ts_rs::TS))]
pub(crate) struct ModelDescription {
    /// The path of every type, parents first.
    pub(crate) taxonomy: Vec<String>,
    /// The labels that the model can predict.
    pub(crate) labels: Vec<String>,
    /// The default probability of unknown above which a mention gets no type.
    pub(crate) threshold: f32,
}
