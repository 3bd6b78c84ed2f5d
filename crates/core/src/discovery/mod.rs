//! Groups the unknown mentions of a corpus, and proposes a name and a parent in the taxonomy for each group.

mod grouping;
mod linkage;
mod naming;

pub(crate) use grouping::discover_groups;
pub use grouping::{Group, Member};
