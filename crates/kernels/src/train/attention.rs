//! The backward pass of [`crate::attention()`]. It recomputes the attention weights instead of storing them.

use std::ops::Range;

use rten_simd::ops::BitOps;
use rten_simd::{Isa, SimdOp};

use crate::attention::{HeadGroup, KEY, QUERY, VALUE, for_each_head_group, update_lanes};
use crate::gemm::strided::{MatrixView, multiply};
use crate::parallel::SharedPointer;

/// Returns the gradient with respect to `qkv`, given the `gradient` of the output.
pub fn attention_backward(
    qkv: &[f32],
    hidden_size: usize,
    num_heads: usize,
    segments: &[Range<usize>],
    gradient: &[f32],
) -> Vec<f32> {
    assert_eq!(qkv.len(), 3 * gradient.len());
    let mut output = vec![0.0; qkv.len()];
    let output_pointer = SharedPointer::new(output.as_mut_ptr());
    for_each_head_group(qkv, hidden_size, num_heads, segments, |group| {
        AttentionBackward { group, gradient, output: output_pointer }.dispatch()
    });
    output
}

struct AttentionBackward<'a> {
    group: HeadGroup<'a>,
    gradient: &'a [f32],
    output: SharedPointer<f32>,
}

impl SimdOp for AttentionBackward<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let Self { group, gradient, output } = self;
        let (token_count, hidden_size, scale) = (group.rows.len(), group.hidden_size, group.compute_scale());
        let lane_count = token_count.next_multiple_of(isa.f32().len());
        let mut scratch = vec![0.0; group.head_size * lane_count];
        let (mut weights, mut score_gradients, mut means) =
            (vec![0.0; token_count * lane_count], vec![0.0; token_count * lane_count], vec![0.0; lane_count]);
        for head in group.heads.clone() {
            let column = head * group.head_size;
            let gradient = MatrixView::new(
                &gradient[group.rows.start * hidden_size + column..],
                token_count,
                group.head_size,
                hidden_size,
            );
            group.compute_weights(isa, head, &mut scratch, &mut weights);
            let transposed_gradient = gradient.transpose_into(&mut scratch, scale);
            // SAFETY: `score_gradients` has a row of `lane_count` values for each key.
            unsafe {
                multiply(
                    isa,
                    group.get_projection(VALUE, head),
                    transposed_gradient,
                    score_gradients.as_mut_ptr(),
                    lane_count,
                )
            };

            // Softmax backward: weight · (gradient - the query's weighted mean gradient).
            means.fill(0.0);
            for (score_gradients, weights) in
                score_gradients.chunks_exact(lane_count).zip(weights.chunks_exact(lane_count))
            {
                means
                    .iter_mut()
                    .zip(score_gradients)
                    .zip(weights)
                    .for_each(|((mean, score_gradient), weight)| *mean += score_gradient * weight);
            }
            for (score_gradients, weights) in
                score_gradients.chunks_exact_mut(lane_count).zip(weights.chunks_exact(lane_count))
            {
                update_lanes(isa, score_gradients, &means, |score_gradient, mean| score_gradient - mean);
                update_lanes(isa, score_gradients, weights, |score_gradient, weight| score_gradient * weight);
            }

            let [score_gradients, weights] = [&score_gradients, &weights]
                .map(|values| MatrixView::new(values, token_count, token_count, lane_count));
            let operand_pairs = [
                (score_gradients.transposed(), group.get_projection(KEY, head)),
                (score_gradients, group.get_projection(QUERY, head)),
                (weights, gradient),
            ];
            for (projection, (a, b)) in operand_pairs.into_iter().enumerate() {
                let destination = output.add((group.rows.start * 3 + projection) * hidden_size + column);
                // SAFETY: only this segment and head write these rows and columns of the output.
                unsafe { multiply(isa, a, b, destination, 3 * hidden_size) };
            }
        }
    }
}
