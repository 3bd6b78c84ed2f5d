//! Branch-free approximations of transcendental functions, which the compiler can vectorize.

use crate::simd::{ROUNDING_BIAS, fast_max, fast_min};

/// Horner's method. `coefficients` starts with the highest degree.
#[inline(always)]
fn evaluate_polynomial<const N: usize>(x: f32, coefficients: [f32; N]) -> f32 {
    let mut sum = coefficients[0];
    for coefficient in &coefficients[1..] {
        sum = sum * x + coefficient;
    }
    sum
}

/// The standard normal CDF, computed with XLA's rational approximation of erf.
#[inline(always)]
pub(crate) fn normal_cdf(x: f32) -> f32 {
    let x = fast_min(fast_max(x * std::f32::consts::FRAC_1_SQRT_2, -3.832_507), 3.832_507);
    let numerator =
        [2.290_506_6e-4, 3.408_291e-3, 5.095_569_4e-2, 0.185_208_32, std::f32::consts::FRAC_2_SQRT_PI];
    let denominator =
        [-1.179_160_3e-7, 2.354_796_7e-5, 1.017_962_6e-3, 1.407_047e-2, 0.110_985_05, 0.497_469_25, 1.0];
    0.5 + 0.5 * x * evaluate_polynomial(x * x, numerator) / evaluate_polynomial(x * x, denominator)
}

/// `e^x` for `x <= 0`. `x` is clamped at -40, so that later products never become subnormal, which is slow.
#[inline(always)]
pub(crate) fn exp_negative(x: f32) -> f32 {
    let x = fast_max(x, -40.0);
    let shifted = x * std::f32::consts::LOG2_E + ROUNDING_BIAS;
    let remainder = x - (shifted - ROUNDING_BIAS) * std::f32::consts::LN_2;
    let taylor =
        evaluate_polynomial(remainder, [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0]);
    f32::from_bits(taylor.to_bits().wrapping_add(shifted.to_bits() << 23))
}

/// `ln(1 + x)` for `x` from 0 to 1, by the series of atanh.
#[inline(always)]
pub(crate) fn ln_1p(x: f32) -> f32 {
    let z = x / (2.0 + x);
    z * evaluate_polynomial(z * z, [2.0 / 11.0, 2.0 / 9.0, 2.0 / 7.0, 2.0 / 5.0, 2.0 / 3.0, 2.0])
}

/// The natural logarithm of a positive, normal `x`.
#[inline(always)]
pub(crate) fn ln(x: f32) -> f32 {
    let exponent = (x.to_bits() >> 23) as i32 - 127;
    let mantissa = f32::from_bits(x.to_bits() & 0x007f_ffff | 1f32.to_bits());
    exponent as f32 * std::f32::consts::LN_2 + ln_1p(mantissa - 1.0)
}
