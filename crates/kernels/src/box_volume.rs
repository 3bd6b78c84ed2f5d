//! Volumes and distances of boxes in the unit cube. A box is a row: its lower corner, then its upper corner.

use crate::activation::{sigmoid, softplus};
use crate::approximation::ln;
use crate::parallel::{ROWS_PER_TASK, parallel_for_each};
use crate::simd::{SIMD_BLOCK, dispatch_simd, fast_max, fast_min, reduce_sum};

/// A box's lower and upper bound in one dimension.
pub type Interval = [f32; 2];

/// A function of two boxes in one dimension, which [`sum_pair_terms`] sums over all dimensions.
pub trait PairTerm: Copy + Send + Sync + 'static {
    /// The value of the term for two intervals.
    fn evaluate(self, left: Interval, right: Interval) -> f32;

    /// The partial derivatives of the value with respect to the bounds of `left` and `right`.
    fn compute_gradients(self, left: Interval, right: Interval) -> [Interval; 2];
}

/// Gumbel boxes (Dasgupta et al. 2020). As a [`PairTerm`], the log side length of the intersection.
///
/// A side length is `softplus(sharpness * length)`. The division by `sharpness` is omitted, because it
/// cancels in every volume ratio.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gumbel {
    /// The scale of the Gumbel distribution of each corner.
    pub temperature: f32,
    /// The inverse temperature of the softplus on side lengths.
    pub sharpness: f32,
}

impl Gumbel {
    /// The distance between the corner locations minus the expected side length: `2γ · temperature`.
    #[inline(always)]
    pub fn compute_shrinkage(self) -> f32 {
        2.0 * std::f32::consts::EULER_GAMMA * self.temperature
    }

    #[inline(always)]
    fn log_side(self, length: f32) -> f32 {
        ln(softplus(self.sharpness * (length - self.compute_shrinkage())))
    }

    /// The derivative of the log side length. It decreases as `length` increases.
    #[inline(always)]
    pub fn log_side_derivative(self, length: f32) -> f32 {
        let scaled_length = self.sharpness * (length - self.compute_shrinkage());
        self.sharpness * sigmoid(scaled_length) / softplus(scaled_length)
    }

    #[inline(always)]
    fn log_sum_exp(self, a: f32, b: f32) -> f32 {
        fast_max(a, b) + self.temperature * softplus((a - b).abs() * (-1.0 / self.temperature))
    }

    #[inline(always)]
    fn compute_intersection_length(self, left: Interval, right: Interval) -> f32 {
        -self.log_sum_exp(-left[1], -right[1]) - self.log_sum_exp(left[0], right[0])
    }

    /// The log volume of the box with these `corners`.
    #[inline(never)]
    pub fn log_volume(self, corners: &[f32]) -> f32 {
        sum_over_dimensions(corners, corners, |[low, high], _| self.log_side(high - low))
    }
}

impl PairTerm for Gumbel {
    #[inline(always)]
    fn evaluate(self, left: Interval, right: Interval) -> f32 {
        self.log_side(self.compute_intersection_length(left, right))
    }

    #[inline(always)]
    fn compute_gradients(self, left: Interval, right: Interval) -> [Interval; 2] {
        let (derivative, inverse_temperature) =
            (self.log_side_derivative(self.compute_intersection_length(left, right)), 1.0 / self.temperature);
        let low = derivative * sigmoid((left[0] - right[0]) * inverse_temperature);
        let high = derivative * sigmoid((right[1] - left[1]) * inverse_temperature);
        [[-low, high], [low - derivative, derivative - high]]
    }
}

/// The squared side length of the smallest box that contains both. Its sum is the squared diagonal.
#[derive(Clone, Copy, Debug)]
pub struct HullDiagonal;

impl HullDiagonal {
    #[inline(always)]
    fn compute_side_length(left: Interval, right: Interval) -> f32 {
        fast_max(left[1], right[1]) - fast_min(left[0], right[0])
    }
}

impl PairTerm for HullDiagonal {
    #[inline(always)]
    fn evaluate(self, left: Interval, right: Interval) -> f32 {
        Self::compute_side_length(left, right) * Self::compute_side_length(left, right)
    }

    #[inline(always)]
    fn compute_gradients(self, left: Interval, right: Interval) -> [Interval; 2] {
        let derivative = 2.0 * Self::compute_side_length(left, right);
        let low = if left[0] < right[0] { derivative } else { 0.0 };
        let high = if left[1] > right[1] { derivative } else { 0.0 };
        [[-low, high], [low - derivative, derivative - high]]
    }
}

/// Sums `term` over the dimensions of two boxes. The dimension count is a multiple of [`SIMD_BLOCK`].
#[inline(always)]
fn sum_over_dimensions(left: &[f32], right: &[f32], term: impl Fn(Interval, Interval) -> f32) -> f32 {
    let (left, right) = (left.as_chunks::<SIMD_BLOCK>().0, right.as_chunks::<SIMD_BLOCK>().0);
    let (block_count, mut sums) = (left.len() / 2, [0.0; SIMD_BLOCK]);
    for block in 0..block_count {
        let [a, b, c, d] =
            [&left[block], &left[block_count + block], &right[block], &right[block_count + block]];
        for lane in 0..SIMD_BLOCK {
            sums[lane] += term([a[lane], b[lane]], [c[lane], d[lane]]);
        }
    }
    reduce_sum(std::hint::black_box(sums))
}

/// Sums `term` over the dimensions for each pair of a box in `left` and a box in `right`.
///
/// A box has `row_size` values. The result is `[left_count, right_count]`.
#[inline(never)]
pub fn sum_pair_terms(term: impl PairTerm, left: &[f32], right: &[f32], row_size: usize) -> Vec<f32> {
    assert!(
        row_size.is_multiple_of(2 * SIMD_BLOCK)
            && [left, right].iter().all(|boxes| boxes.len() % row_size == 0)
    );
    let right_count = right.len() / row_size;
    let mut sums = vec![0.0; left.len() / row_size * right_count];
    let rows = sums.chunks_mut(right_count.max(1)).zip(left.chunks(row_size));
    parallel_for_each(rows, |(sums, left)| {
        dispatch_simd(
            #[inline(always)]
            || {
                for (sum, right) in sums.iter_mut().zip(right.chunks(row_size)) {
                    *sum = sum_over_dimensions(
                        left,
                        right,
                        #[inline(always)]
                        |left, right| term.evaluate(left, right),
                    );
                }
            },
        )
    });
    sums
}

/// The quantization scale of a box: each bound is an integer multiple of this from the unit cube's face.
pub const BOX_SCALE: f32 = 1.0 / 255.0;

/// Computes `corners` from a `quantized` box: the offsets of its lower bounds from 0, then those of its upper
/// bounds from 1.
#[inline(never)]
pub fn dequantize_box(quantized: &[u8], corners: &mut [f32]) {
    assert_eq!(quantized.len(), corners.len());
    let ((lower_offsets, upper_offsets), (low, high)) =
        (quantized.split_at(quantized.len() / 2), corners.split_at_mut(quantized.len() / 2));
    low.iter_mut().zip(lower_offsets).for_each(|(corner, &offset)| *corner = f32::from(offset) * BOX_SCALE);
    high.iter_mut()
        .zip(upper_offsets)
        .for_each(|(corner, &offset)| *corner = f32::from(u8::MAX - offset) * BOX_SCALE);
}

/// For each row of `table`, sums `max(0, value - row[i])`: the containment violation between two quantized
/// boxes. `row` has at most 4096 values.
#[inline(never)]
pub fn sum_violations(table: &[u8], row: &[u8]) -> Vec<u32> {
    const BYTE_LANES: usize = 2 * SIMD_BLOCK;
    assert!(
        row.len().is_multiple_of(BYTE_LANES) && row.len() <= 4096 && table.len().is_multiple_of(row.len())
    );
    let mut totals = vec![0; table.len() / row.len()];
    let task_row_count = 64 * ROWS_PER_TASK;
    parallel_for_each(
        totals.chunks_mut(task_row_count).zip(table.chunks(task_row_count * row.len())),
        |(totals, table)| {
            dispatch_simd(
                #[inline(always)]
                || {
                    for (total, values) in totals.iter_mut().zip(table.chunks_exact(row.len())) {
                        // Adding each pair of bytes as the halves of a 16-bit lane needs no shuffle.
                        let mut sums = [0u16; SIMD_BLOCK];
                        for (values, row) in
                            values.as_chunks::<BYTE_LANES>().0.iter().zip(row.as_chunks::<BYTE_LANES>().0)
                        {
                            let bytes: [u8; BYTE_LANES] =
                                std::array::from_fn(|i| values[i].saturating_sub(row[i]));
                            for (sum, pair) in
                                sums.iter_mut().zip(bytemuck::cast::<_, [u16; SIMD_BLOCK]>(bytes))
                            {
                                *sum += (pair & 0xff) + (pair >> 8);
                            }
                        }
                        *total = sums.iter().map(|&sum| u32::from(sum)).sum();
                    }
                },
            )
        },
    );
    totals
}
