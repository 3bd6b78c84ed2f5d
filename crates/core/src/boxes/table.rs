//! A table of quantized boxes, with an exact search for those that contain most of a query box.

use sortal_kernels::{BOX_SCALE, dequantize_box, sum_violations};

use super::geometry::log_containment;
use super::search_limits::{LabelScore, SearchLimits};
use crate::format::{BoxConfig, QuantizedMatrix};

/// Boxes with 8-bit bounds.
pub struct BoxTable {
    config: BoxConfig,
    /// For each box, its distances from the cube's lower bounds and then from its upper bounds, in units of
    /// `BOX_SCALE`.
    insets: Vec<u8>,
}

impl BoxTable {
    /// Quantizes each bound to the nearest multiple of `BOX_SCALE`.
    pub fn from_corners(config: BoxConfig, corners: &[f32]) -> Self {
        Self { config, insets: quantize_insets(config, corners, f32::round) }
    }

    pub(crate) fn from_stored(config: BoxConfig, stored: &QuantizedMatrix) -> Self {
        Self { config, insets: stored.values.iter().map(|value| value.cast_unsigned() ^ 0x80).collect() }
    }

    /// The table as a model file stores it: each inset minus 128.
    pub fn to_stored(&self) -> QuantizedMatrix<'static> {
        let values: Vec<i8> = self.insets.iter().map(|inset| (inset ^ 0x80).cast_signed()).collect();
        QuantizedMatrix {
            scales: vec![BOX_SCALE; values.len() / self.config.row_size()],
            values: values.into(),
            smoothing_scales: None,
        }
    }

    /// The box space.
    pub fn config(&self) -> BoxConfig {
        self.config
    }

    /// The corners of the boxes at `rows`, concatenated.
    pub fn get_corners(&self, rows: &[usize]) -> Vec<f32> {
        let row_size = self.config.row_size();
        let mut corners = vec![0.0; rows.len() * row_size];
        for (corners, row) in corners.chunks_mut(row_size).zip(rows) {
            dequantize_box(&self.insets[row * row_size..][..row_size], corners);
        }
        corners
    }

    /// The logarithm of the volume of the box at `row`.
    pub fn compute_log_volume(&self, row: usize) -> f32 {
        self.config.to_gumbel().log_volume(&self.get_corners(&[row]))
    }

    /// Ranks `candidate_rows` by the fraction of the box `query` that they contain, within `limits`.
    ///
    /// Where `query` extends past a box by some length, the side of their intersection is shorter than the side of
    /// `query` by at least that length, and a side's logarithm is concave. So the total containment violation,
    /// which costs one byte operation a bound, gives an upper bound on the score. Only the rows that this bound
    /// does not exclude are scored in full.
    pub fn search(&self, query: &[f32], candidate_rows: &[usize], limits: SearchLimits) -> Vec<LabelScore> {
        /// Covers the rounding error of the two sums that a score is the difference of.
        const TOLERANCE: f32 = 0.01;
        let score_rows = |rows: Vec<usize>| {
            let log_probabilities = log_containment(self.config, query, &self.get_corners(&rows));
            let scores = rows.into_iter().zip(log_probabilities);
            Vec::from_iter(scores.map(|(row, log_probability)| LabelScore { row, log_probability }))
        };
        let mut shortlist = candidate_rows.to_vec();
        if limits.min_count >= shortlist.len() {
            return limits.select_scores(score_rows(shortlist));
        }
        let violations = sum_violations(&self.insets, &quantize_insets(self.config, query, f32::ceil));
        shortlist.select_nth_unstable_by_key(limits.min_count.saturating_sub(1), |&row| violations[row]);
        shortlist.truncate(limits.min_count);
        let min_score = score_rows(shortlist)
            .iter()
            .fold(limits.threshold.ln(), |min, score| min.min(score.log_probability));

        let (lower, upper) = query.split_at(self.config.dimensions);
        let max_side = upper.iter().zip(lower).fold(0.0, |max: f32, (upper, lower)| max.max(upper - lower));
        let cost_per_unit = self.config.to_gumbel().log_side_derivative(max_side) * BOX_SCALE;
        let max_violation = ((TOLERANCE - min_score) / cost_per_unit) as u32;
        let remaining_rows = candidate_rows.iter().copied().filter(|&row| violations[row] <= max_violation);
        limits.select_scores(score_rows(remaining_rows.collect()))
    }
}

fn quantize_insets(config: BoxConfig, corners: &[f32], round: fn(f32) -> f32) -> Vec<u8> {
    let quantize_bound = |(index, &bound): (usize, &f32)| {
        let is_lower_bound = index % config.row_size() < config.dimensions;
        round(if is_lower_bound { bound } else { 1.0 - bound } / BOX_SCALE) as u8
    };
    corners.iter().enumerate().map(quantize_bound).collect()
}
