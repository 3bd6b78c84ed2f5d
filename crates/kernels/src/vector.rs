//! Vector arithmetic.

/// `sums += values * scale`.
#[inline(never)]
pub fn add_scaled(sums: &mut [f32], values: &[f32], scale: f32) {
    assert_eq!(sums.len(), values.len());
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value * scale);
}
