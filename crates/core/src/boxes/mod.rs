//! Box geometry (ETUT, section 3.2). Mentions and labels are boxes, and a label's probability is the fraction of
//! the mention's box that lies inside the label's.
//!
//! As a slice of corners, a box is its minimum corner followed by its maximum corner.

mod geometry;
mod search_limits;
mod table;

pub(crate) use geometry::compute_hull;
pub use geometry::{Bounds, log_containment};
pub use search_limits::{LabelScore, SearchLimits};
pub use table::BoxTable;
