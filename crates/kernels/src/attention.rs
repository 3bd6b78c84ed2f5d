//! Multi-head attention over packed segments, without padding.
//!
//! Scores are stored with one key per row and one query per SIMD lane. Softmax then needs no reduction across
//! lanes, so the result is the same at any vector width.

use std::ops::Range;

use rten_simd::ops::BitOps;
use rten_simd::{Isa, SimdOp};

use crate::approximation::exp_negative;
use crate::gemm::strided::{MatrixView, multiply};
use crate::parallel::{SharedPointer, get_available_parallelism, parallel_for_each};
use crate::simd::{SIMD_BLOCK, fast_max};

// The order of the projections in a row of `qkv`.
pub(crate) const QUERY: usize = 0;
pub(crate) const KEY: usize = 1;
pub(crate) const VALUE: usize = 2;

/// Softmax attention within each of `segments`, which are sorted, disjoint row ranges.
///
/// A row of `qkv` is a query, a key and a value of `hidden_size` values each. The output is zero in rows
/// outside every segment.
#[inline(never)]
pub fn attention(qkv: &[f32], hidden_size: usize, num_heads: usize, segments: &[Range<usize>]) -> Vec<f32> {
    let mut output = vec![0.0; qkv.len() / 3];
    let output_pointer = SharedPointer::new(output.as_mut_ptr());
    for_each_head_group(qkv, hidden_size, num_heads, segments, |group| {
        AttentionForward { group, output: output_pointer }.dispatch()
    });
    output
}

/// A range of heads of one segment: the task of one thread.
pub(crate) struct HeadGroup<'a> {
    /// The segment's rows only.
    pub qkv: &'a [f32],
    pub rows: Range<usize>,
    pub hidden_size: usize,
    pub head_size: usize,
    pub heads: Range<usize>,
}

pub(crate) fn for_each_head_group(
    qkv: &[f32],
    hidden_size: usize,
    num_heads: usize,
    segments: &[Range<usize>],
    operation: impl Fn(HeadGroup) + Sync + Send,
) {
    assert!(hidden_size.is_multiple_of(num_heads * SIMD_BLOCK) && qkv.len().is_multiple_of(3 * hidden_size));
    assert!(segments.windows(2).all(|pair| pair[0].end <= pair[1].start));
    let group_size = num_heads.div_ceil(get_available_parallelism().div_ceil(segments.len().max(1)));
    let groups = segments.iter().filter(|rows| !rows.is_empty()).flat_map(|rows| {
        (0..num_heads).step_by(group_size).map(move |first_head| HeadGroup {
            qkv: &qkv[rows.start * 3 * hidden_size..rows.end * 3 * hidden_size],
            rows: rows.clone(),
            hidden_size,
            head_size: hidden_size / num_heads,
            heads: first_head..num_heads.min(first_head + group_size),
        })
    });
    parallel_for_each(groups, operation);
}

impl HeadGroup<'_> {
    pub(crate) fn compute_scale(&self) -> f32 {
        1.0 / (self.head_size as f32).sqrt()
    }

    /// Returns one head's columns of a `projection`: [`QUERY`], [`KEY`] or [`VALUE`].
    #[inline(always)]
    pub(crate) fn get_projection(&self, projection: usize, head: usize) -> MatrixView<'_> {
        let values = &self.qkv[projection * self.hidden_size + head * self.head_size..];
        MatrixView::new(values, self.rows.len(), self.head_size, 3 * self.hidden_size)
    }

    /// Fills `weights`, `[token_count, lane_count]`, with a head's attention weights. Overwrites `scratch`.
    #[inline(always)]
    pub(crate) fn compute_weights<I: Isa>(
        &self,
        isa: I,
        head: usize,
        scratch: &mut [f32],
        weights: &mut [f32],
    ) {
        let lane_count = weights.len() / self.rows.len();
        let queries = self.get_projection(QUERY, head).transpose_into(scratch, self.compute_scale());
        // SAFETY: `weights` has a row of `lane_count` values for each key.
        unsafe { multiply(isa, self.get_projection(KEY, head), queries, weights.as_mut_ptr(), lane_count) };

        let (max_scores, sums) = scratch[..2 * lane_count].split_at_mut(lane_count);
        max_scores.fill(f32::MIN);
        sums.fill(0.0);
        for row in weights.chunks_exact(lane_count) {
            max_scores
                .iter_mut()
                .zip(row)
                .for_each(|(max_score, &score)| *max_score = fast_max(*max_score, score));
        }
        for row in weights.chunks_exact_mut(lane_count) {
            update_lanes(isa, row, max_scores, |score, max_score| exp_negative(score - max_score));
            update_lanes(isa, sums, row, |sum, weight| sum + weight);
        }
        sums.iter_mut().for_each(|sum| *sum = 1.0 / *sum);
        for row in weights.chunks_exact_mut(lane_count) {
            update_lanes(isa, row, sums, |weight, inverse_sum| weight * inverse_sum);
        }
    }
}

/// Updates `values` one vector at a time. The rows are too short for the compiler's unrolled loops.
#[inline(always)]
pub(crate) fn update_lanes<I: Isa>(
    isa: I,
    values: &mut [f32],
    operands: &[f32],
    update: impl Fn(f32, f32) -> f32,
) {
    let lane_count = isa.f32().len();
    for (values, operands) in values.chunks_exact_mut(lane_count).zip(operands.chunks_exact(lane_count)) {
        let mut updated_lanes = [0.0; SIMD_BLOCK];
        for lane in 0..lane_count {
            updated_lanes[lane] = update(values[lane], operands[lane]);
        }
        values.copy_from_slice(&updated_lanes[..lane_count]);
    }
}

struct AttentionForward<'a> {
    group: HeadGroup<'a>,
    output: SharedPointer<f32>,
}

impl SimdOp for AttentionForward<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let Self { group, output } = self;
        let token_count = group.rows.len();
        let lane_count = token_count.next_multiple_of(isa.f32().len());
        let (mut scratch, mut weights) =
            (vec![0.0; group.head_size * lane_count], vec![0.0; token_count * lane_count]);
        for head in group.heads.clone() {
            group.compute_weights(isa, head, &mut scratch, &mut weights);
            let weights_by_query =
                MatrixView::new(&weights, token_count, token_count, lane_count).transposed();
            let destination = output.add(group.rows.start * group.hidden_size + head * group.head_size);
            // SAFETY: only this segment and head write these rows and columns of the output.
            unsafe {
                multiply(
                    isa,
                    weights_by_query,
                    group.get_projection(VALUE, head),
                    destination,
                    group.hidden_size,
                )
            };
        }
    }
}
