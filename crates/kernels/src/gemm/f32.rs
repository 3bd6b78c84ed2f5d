//! f32 matrix multiplication: a linear layer sized for the heads, and large products for training.

use rten_simd::ops::{BitOps, NumOps};
use rten_simd::{Isa, SimdOp};

#[cfg(feature = "train")]
use super::operand::Operand;
use crate::parallel::{ROWS_PER_TASK, parallel_for_each};
use crate::simd::{SIMD_BLOCK, reduce_sum};

/// `x · weightsᵀ + bias`, where `weights` is `[bias.len(), input_size]`.
#[inline(never)]
pub fn linear_f32(x: &[f32], weights: &[f32], bias: &[f32]) -> Vec<f32> {
    let input_size = weights.len() / bias.len();
    assert!(input_size.is_multiple_of(SIMD_BLOCK) && x.len().is_multiple_of(input_size));
    let mut output = vec![0.0; x.len() / input_size * bias.len()];
    parallel_for_each(
        output.chunks_mut(ROWS_PER_TASK * bias.len()).zip(x.chunks(ROWS_PER_TASK * input_size)),
        |(output, x)| LinearOp { x, weights, bias, output }.dispatch(),
    );
    output
}

struct LinearOp<'a> {
    x: &'a [f32],
    weights: &'a [f32],
    bias: &'a [f32],
    output: &'a mut [f32],
}

impl SimdOp for LinearOp<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let ops = isa.f32();
        let (output_size, input_size) = (self.bias.len(), self.weights.len() / self.bias.len());
        let vector_count = SIMD_BLOCK / ops.len();
        for (column, weights) in self.weights.chunks(input_size).enumerate() {
            for (row, x) in self.x.chunks(input_size).enumerate() {
                let mut sums = [ops.zero(); SIMD_BLOCK / 4];
                for (x, weights) in
                    x.as_chunks::<SIMD_BLOCK>().0.iter().zip(weights.as_chunks::<SIMD_BLOCK>().0)
                {
                    for (vector, sum) in sums[..vector_count].iter_mut().enumerate() {
                        let lane = vector * ops.len();
                        *sum = ops.add(*sum, ops.mul(ops.load(&x[lane..]), ops.load(&weights[lane..])));
                    }
                }
                let mut block = [0.0; SIMD_BLOCK];
                for (sum, lanes) in sums.iter().zip(block.chunks_mut(ops.len())) {
                    ops.store(*sum, lanes);
                }
                self.output[row * output_size + column] = reduce_sum(block) + self.bias[column];
            }
        }
    }
}

/// Returns `left · right`, plus `bias` in each row. The operands have the same `inner_size`.
#[cfg(feature = "train")]
pub(crate) fn multiply(left: Operand, right: Operand, bias: Option<&[f32]>) -> Vec<f32> {
    /// Constant, so that the result does not depend on the thread count.
    const TARGET_TASK_ROWS: usize = 192;
    assert_eq!(left.inner_size, right.inner_size);
    let mut output = bias
        .map_or_else(|| vec![0.0; left.outer_size * right.outer_size], |bias| bias.repeat(left.outer_size));
    let ((left_outer_stride, left_inner_stride), (right_outer_stride, right_inner_stride)) =
        (left.strides(), right.strides());
    let task_row_count =
        left.outer_size.div_ceil(left.outer_size.div_ceil(TARGET_TASK_ROWS).next_multiple_of(2));
    parallel_for_each(
        output.chunks_mut(task_row_count * right.outer_size).enumerate(),
        |(task_index, output)| {
            let left_values = &left.values[task_index * task_row_count * left_outer_stride as usize..];
            // SAFETY: an `Operand`'s sizes come from its slice, and `output` covers only this task's rows.
            unsafe {
                ::gemm::gemm(
                    output.len() / right.outer_size,
                    right.outer_size,
                    left.inner_size,
                    output.as_mut_ptr(),
                    1,
                    right.outer_size as isize,
                    bias.is_some(),
                    left_values.as_ptr(),
                    left_inner_stride,
                    left_outer_stride,
                    right.values.as_ptr(),
                    right_outer_stride,
                    right_inner_stride,
                    1.0,
                    1.0,
                    false,
                    false,
                    false,
                    ::gemm::Parallelism::None,
                );
            }
        },
    );
    output
}
