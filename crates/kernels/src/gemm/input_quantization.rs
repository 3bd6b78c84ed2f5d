//! Dynamic per-row quantization of an int8 layer's input.

use super::isa::OperandFormat;
use crate::quantize::{K_BLOCK_STEPS, WEIGHT_ZERO_POINT, compute_scale, round_to_i32};

/// The parameters that dequantize the sums of one input row.
#[derive(Clone, Copy, Default)]
pub(crate) struct RowQuantization {
    pub scale: f32,
    /// The amount that the weights' zero point adds to each of the row's sums.
    pub zero_point_correction: i32,
}

/// Quantizes a row of inputs into `words`, in the layout that `operand_format` requires.
#[inline(always)]
pub(crate) fn quantize_inputs(
    operand_format: OperandFormat,
    row: &[f32],
    words: &mut [u32],
) -> RowQuantization {
    let scale = compute_scale(row, 127.0, 256.0);
    let (inverse_scale, mut sum) = (1.0 / scale, 0i32);
    if operand_format == OperandFormat::Int16 {
        bytemuck::cast_slice_mut::<u32, i16>(words)
            .iter_mut()
            .zip(row)
            .for_each(|(target, x)| *target = round_to_i32(x * inverse_scale) as i16);
        return RowQuantization { scale, zero_point_correction: 0 };
    }
    let (words, initial_sums) = words.split_at_mut(row.len() / 4);
    for (target, x) in bytemuck::cast_slice_mut::<u32, i8>(words).iter_mut().zip(row) {
        let quantized = round_to_i32(x * inverse_scale);
        (*target, sum) = (quantized as i8, sum.wrapping_add(quantized));
    }
    initial_sums
        .iter_mut()
        .zip(words.as_chunks().0)
        .for_each(|(initial_sum, k_block)| *initial_sum = compute_initial_sums(k_block));
    let needs_correction = operand_format == OperandFormat::UnsignedWeights;
    RowQuantization {
        scale,
        zero_point_correction: if needs_correction { sum.wrapping_mul(WEIGHT_ZERO_POINT.into()) } else { 0 },
    }
}

/// Returns the initial values of a block's two 16-bit accumulators. They cancel the weights' zero point
/// modulo 2^16.
#[inline(always)]
fn compute_initial_sums(k_block: &[u32; K_BLOCK_STEPS]) -> u32 {
    // Adding 128 makes each input unsigned, and changes a lane's correction by a multiple of 2^16.
    let sum_byte_pairs = |word: u32| (word & 0x00ff_00ff) + (word >> 8 & 0x00ff_00ff);
    let sums: u32 = k_block.iter().map(|word| sum_byte_pairs(word ^ 0x8080_8080)).sum();
    let negate_correction =
        |sum: u32| u32::from((sum as u16).wrapping_mul(WEIGHT_ZERO_POINT as u16).wrapping_neg());
    negate_correction(sums) | negate_correction(sums >> 16) << 16
}
