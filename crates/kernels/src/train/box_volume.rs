//! The backward pass of [`crate::sum_pair_terms`].

use crate::box_volume::PairTerm;
use crate::parallel::{ROWS_PER_TASK, parallel_for_each};
use crate::simd::{SIMD_BLOCK, dispatch_simd};
use crate::vector::add_scaled;

/// Returns the gradients with respect to `left` and `right`, given the `gradient` of the pairwise sums.
pub fn sum_pair_terms_backward(
    term: impl PairTerm,
    left: &[f32],
    right: &[f32],
    row_size: usize,
    gradient: &[f32],
) -> [Vec<f32>; 2] {
    let right_count = right.len() / row_size;
    assert_eq!(gradient.len(), left.len() / row_size * right_count);
    let (mut right_gradient, mut partial_gradients) =
        (vec![0.0; right.len()], vec![Vec::new(); right_count.div_ceil(ROWS_PER_TASK)]);
    let tasks =
        right.chunks(ROWS_PER_TASK * row_size).zip(right_gradient.chunks_mut(ROWS_PER_TASK * row_size));
    parallel_for_each(
        tasks.zip(&mut partial_gradients).enumerate(),
        |(task_index, ((right, right_gradient), left_gradient))| {
            left_gradient.resize(left.len(), 0.0);
            dispatch_simd(
                #[inline(always)]
                || {
                    let left_boxes = left.chunks(row_size).zip(left_gradient.chunks_mut(row_size));
                    for ((left, left_gradient), gradient) in left_boxes.zip(gradient.chunks(right_count)) {
                        let right_boxes = right.chunks(row_size).zip(right_gradient.chunks_mut(row_size));
                        for ((right, right_gradient), &gradient) in
                            right_boxes.zip(&gradient[task_index * ROWS_PER_TASK..])
                        {
                            accumulate_pair_gradient(
                                term,
                                [left, right],
                                [left_gradient, right_gradient],
                                gradient,
                            );
                        }
                    }
                },
            )
        },
    );
    let mut left_gradient = vec![0.0; left.len()];
    partial_gradients
        .iter()
        .for_each(|partial_gradient| add_scaled(&mut left_gradient, partial_gradient, 1.0));
    [left_gradient, right_gradient]
}

#[inline(always)]
fn accumulate_pair_gradient(
    term: impl PairTerm,
    [left, right]: [&[f32]; 2],
    [left_gradient, right_gradient]: [&mut [f32]; 2],
    gradient: f32,
) {
    let (left, right) = (left.as_chunks::<SIMD_BLOCK>().0, right.as_chunks::<SIMD_BLOCK>().0);
    let (left_gradient, right_gradient) =
        (left_gradient.as_chunks_mut::<SIMD_BLOCK>().0, right_gradient.as_chunks_mut::<SIMD_BLOCK>().0);
    let block_count = left.len() / 2;
    for (low, high) in (0..block_count).zip(block_count..) {
        let [a, b, c, d] = [left[low], left[high], right[low], right[high]];
        let mut sums = [left_gradient[low], left_gradient[high], right_gradient[low], right_gradient[high]];
        for lane in 0..SIMD_BLOCK {
            let [[a_gradient, b_gradient], [c_gradient, d_gradient]] =
                term.compute_gradients([a[lane], b[lane]], [c[lane], d[lane]]);
            sums[0][lane] += gradient * a_gradient;
            sums[1][lane] += gradient * b_gradient;
            sums[2][lane] += gradient * c_gradient;
            sums[3][lane] += gradient * d_gradient;
        }
        [left_gradient[low], left_gradient[high], right_gradient[low], right_gradient[high]] = sums;
    }
}
