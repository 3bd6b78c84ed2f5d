//! Argument groups that several commands share.

mod device;
mod filter;
mod generation;
mod job;
mod model;
mod taxonomy;

pub use device::DeviceArgs;
pub use filter::FilterArgs;
pub use generation::GenerationArgs;
pub use job::{DatasetRole, JobArgs};
pub use model::ModelArgs;
pub use taxonomy::TaxonomyArgs;
