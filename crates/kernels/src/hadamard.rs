//! The Hadamard transform, which reduces a row's outliers before quantization (Ashkboos et al. 2024).

use crate::simd::SIMD_BLOCK;

/// Transforms each complete group of 128 values in place, and leaves the remainder unchanged.
///
/// The transform is orthogonal and its own inverse, so applying it to both operands preserves their dot
/// product.
#[inline(always)]
pub fn apply_hadamard(row: &mut [f32]) {
    for group in row.as_chunks_mut::<{ 8 * SIMD_BLOCK }>().0 {
        for lane in 0..SIMD_BLOCK {
            let mut values: [f32; 8] = std::array::from_fn(|block| group[block * SIMD_BLOCK + lane]);
            for _ in 0..3 {
                let [a, b, c, d, e, f, g, h] = values;
                values = [a + b, c + d, e + f, g + h, a - b, c - d, e - f, g - h];
            }
            for (block, value) in values.into_iter().enumerate() {
                group[block * SIMD_BLOCK + lane] = value * (0.5 * std::f32::consts::FRAC_1_SQRT_2);
            }
        }
    }
}
