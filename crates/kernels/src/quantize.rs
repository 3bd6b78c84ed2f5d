//! int8 quantization whose products can be accumulated in 16 bits.
//!
//! x86 without VNNI multiplies bytes into 16-bit lanes, and widening each product doubles the cost. So a row
//! is split into blocks of [`K_BLOCK`] values. A lane accumulates 32 of them: the first two of every four, or
//! the last two. Their Euclidean norm is at most 256 for inputs and 127 for weights, so by the Cauchy-Schwarz
//! inequality the lane never overflows. After [`crate::apply_hadamard`], these limits increase the
//! quantization scale only slightly.

use crate::simd::{ROUNDING_BIAS, SIMD_BLOCK, fast_max};

/// The dot-product steps, of four values each, that a 16-bit accumulator takes without overflow.
pub(crate) const K_BLOCK_STEPS: usize = 16;

/// The block size along the reduction dimension. The input size of an int8 layer is a multiple of it.
pub const K_BLOCK: usize = 4 * K_BLOCK_STEPS;

/// Maps a weight to 7 unsigned bits. With the top bit set, relaxed SIMD's dot product differs between CPUs.
pub(crate) const WEIGHT_ZERO_POINT: i8 = 64;

/// Returns the smallest scale at which `row`'s quantized values are within `max_value`, and the norm of each
/// lane's values is within `max_norm`.
#[inline(always)]
pub(crate) fn compute_scale(row: &[f32], max_value: f32, max_norm: f32) -> f32 {
    let (mut max_squares, mut max_squared_norms) = ([0.0; SIMD_BLOCK], [0.0; 4]);
    for k_block in row.as_chunks::<K_BLOCK>().0 {
        let mut squares = [0.0; SIMD_BLOCK];
        for block in k_block.as_chunks::<SIMD_BLOCK>().0 {
            for lane in 0..SIMD_BLOCK {
                let square = block[lane] * block[lane];
                (max_squares[lane], squares[lane]) =
                    (fast_max(max_squares[lane], square), squares[lane] + square);
            }
        }
        let partial_sums: [f32; 4] =
            std::array::from_fn(|i| (squares[i] + squares[i + 8]) + (squares[i + 4] + squares[i + 12]));
        for lane in 0..4 {
            max_squared_norms[lane] =
                fast_max(max_squared_norms[lane], partial_sums[lane] + partial_sums[lane ^ 1]);
        }
    }
    let (max_squares, max_squared_norms) = std::hint::black_box((max_squares, max_squared_norms));
    // Rounding 32 values by at most 0.5 each increases their norm by less than 3.
    let norm_scale = fast_max(max_squared_norms[0], max_squared_norms[2]).sqrt() / (max_norm - 3.0);
    fast_max(fast_max(max_squares.into_iter().fold(0.0, fast_max).sqrt() / max_value, norm_scale), 1e-18)
}

#[inline(always)]
pub(crate) fn round_to_i32(x: f32) -> i32 {
    (x + ROUNDING_BIAS).to_bits().wrapping_sub(ROUNDING_BIAS.to_bits()) as i32
}

/// Quantizes a row of weights for [`crate::Int8Linear`], appends it to `quantized`, and returns its scale.
pub fn quantize_weights(row: &[f32], quantized: &mut Vec<i8>) -> f32 {
    assert!(row.len().is_multiple_of(K_BLOCK));
    let scale = compute_scale(row, f32::from(WEIGHT_ZERO_POINT - 1), 127.0);
    quantized.extend(row.iter().map(|x| round_to_i32(x / scale) as i8));
    scale
}

/// `output = values * scale`.
#[inline(never)]
pub fn dequantize(values: &[i8], scale: f32, output: &mut [f32]) {
    assert_eq!(output.len(), values.len());
    output.iter_mut().zip(values).for_each(|(output, &value)| *output = f32::from(value) * scale);
}
