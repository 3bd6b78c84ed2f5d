//! Operations on individual boxes.

use serde::{Deserialize, Serialize};
use sortal_kernels::sum_pair_terms;

use crate::format::BoxConfig;

/// A box in the unit cube.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Bounds {
    /// The lower bound in each dimension.
    pub min: Vec<f32>,
    /// The upper bound in each dimension.
    pub max: Vec<f32>,
}

impl Bounds {
    pub(crate) fn from_corners(corners: &[f32]) -> Self {
        let (min, max) = corners.split_at(corners.len() / 2);
        Self { min: min.into(), max: max.into() }
    }
}

/// The corners of the smallest box that contains all of `boxes`, of which there is at least one.
pub(crate) fn compute_hull<'a>(boxes: impl IntoIterator<Item = &'a [f32]>) -> Vec<f32> {
    let mut boxes = boxes.into_iter();
    let mut hull = boxes.next().expect("there is at least one box").to_vec();
    for corners in boxes {
        for (index, (bound, other)) in hull.iter_mut().zip(corners).enumerate() {
            *bound = if index < corners.len() / 2 { bound.min(*other) } else { bound.max(*other) };
        }
    }
    hull
}

/// The logarithm of the fraction of `inner` that lies inside each box of `outer` (ETUT, Eq. 6).
pub fn log_containment(config: BoxConfig, inner: &[f32], outer: &[f32]) -> Vec<f32> {
    let gumbel = config.to_gumbel();
    let log_volume = gumbel.log_volume(inner);
    let log_intersections = sum_pair_terms(gumbel, inner, outer, config.row_size());
    log_intersections.into_iter().map(|log_intersection| (log_intersection - log_volume).min(0.0)).collect()
}
