//! Run-time SIMD dispatch, and reductions whose result does not depend on the vector width.

use rten_simd::{Isa, SimdOp};

/// The number of f32 lanes in the widest vector. Layer sizes and head sizes are multiples of it.
pub const SIMD_BLOCK: usize = 16;

/// Compiles `operation` once for each instruction set and runs the widest version that the CPU supports.
///
/// Only inlined code gets the wider vectors, so `operation` and everything it calls are `#[inline(always)]`.
#[inline(never)]
pub(crate) fn dispatch_simd<T>(operation: impl FnOnce() -> T) -> T {
    struct Operation<F>(F);
    impl<T, F: FnOnce() -> T> SimdOp for Operation<F> {
        type Output = T;
        #[inline(always)]
        fn eval<I: Isa>(self, _: I) -> T {
            self.0()
        }
    }
    Operation(operation).dispatch()
}

/// Sums `block` with a fixed reduction tree.
#[inline(always)]
pub(crate) fn reduce_sum(block: [f32; SIMD_BLOCK]) -> f32 {
    let partial_sums: [f32; 4] =
        std::array::from_fn(|i| (block[i] + block[i + 8]) + (block[i + 4] + block[i + 12]));
    (partial_sums[0] + partial_sums[2]) + (partial_sums[1] + partial_sums[3])
}

/// Sums `term(left[i], right[i])` over two slices whose length is a multiple of [`SIMD_BLOCK`].
#[inline(always)]
pub(crate) fn sum_terms(left: &[f32], right: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let mut sums = [0.0; SIMD_BLOCK];
    for (left, right) in left.as_chunks::<SIMD_BLOCK>().0.iter().zip(right.as_chunks::<SIMD_BLOCK>().0) {
        for lane in 0..SIMD_BLOCK {
            sums[lane] += term(left[lane], right[lane]);
        }
    }
    // Without the barrier, LLVM shapes the loop after the reduction tree and uses narrow vectors.
    reduce_sum(std::hint::black_box(sums))
}

/// The maximum in one instruction on every target, unlike `f32::max`, which also handles NaN.
#[inline(always)]
pub(crate) fn fast_max(a: f32, b: f32) -> f32 {
    if a < b { b } else { a }
}

/// The minimum, with the same NaN behavior as [`fast_max`].
#[inline(always)]
pub(crate) fn fast_min(a: f32, b: f32) -> f32 {
    if b < a { b } else { a }
}

/// 1.5 · 2²³. Adding it to a small float leaves the nearest integer in the low mantissa bits.
pub(crate) const ROUNDING_BIAS: f32 = 12_582_912.0;
