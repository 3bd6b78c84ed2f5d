//! Open-set entity typing: finds what a text mentions, gives each mention a fine-grained type, and says
//! "unknown" where no type fits.
//!
//! This crate turns bytes into entities. It opens no file and no connection.
//!
//! ```
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let typer = sortal::Typer::from_bytes(sortal_models::BASE)?;
//! let text = "Ada Lovelace was born in London.";
//! let entities = typer.type_text(text)?;
//! assert_eq!(&text[entities[1].start..entities[1].end], "London");
//! assert_eq!(entities[1].r#type.as_deref(), Some("/location/city"));
//! # Ok(())
//! # }
//! ```
//!
//! The items at the top level are the stable interface. The modules are the parts that `sortal-train`
//! builds on, and may change in any release.

pub mod backend;
mod box_queries;
pub mod boxes;
mod discovery;
mod entity;
mod error;
mod few_shot;
pub mod format;
mod input;
mod loaded_model;
pub mod math;
pub mod nn;
mod pipeline;
mod renamed_types;
mod typer;

#[cfg(feature = "gpu")]
pub use backend::Gpu;
pub use box_queries::Parent;
pub use boxes::Bounds;
pub use burn::tensor::Device;
pub use discovery::{Group, Member};
pub use entity::{Candidate, Entity, Label};
pub use error::{Error, ErrorKind, Result};
pub use few_shot::{Example, Marked};
pub use format::Model;
pub use input::{Input, Options};
#[doc(hidden)]
pub use pipeline::{NameEvidence, NameMemory, PendingEntity};
pub use sortal_text as text;
pub use sortal_text::{Taxonomy, UNKNOWN_LABEL, Unit};
pub use typer::Typer;
