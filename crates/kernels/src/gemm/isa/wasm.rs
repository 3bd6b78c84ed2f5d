//! WebAssembly kernels: SIMD128, and relaxed SIMD with the `relaxed-simd` feature.

use std::arch::wasm32::*;

use super::instruction_set::{InstructionSet, OperandFormat};
use crate::gemm::tile::{DotProduct, tile_kernel};

const BASELINE: u8 = 0;
const RELAXED: u8 = 1;
const RELAXED_NARROW: u8 = 2;

struct Wasm<const DOT_PRODUCT_KIND: u8>;

impl<const DOT_PRODUCT_KIND: u8> DotProduct for Wasm<DOT_PRODUCT_KIND> {
    type Vector = v128;
    const NARROW_ACCUMULATORS: bool = DOT_PRODUCT_KIND == RELAXED_NARROW;

    #[inline(always)]
    unsafe fn splat(word: u32) -> v128 {
        u32x4_splat(word)
    }

    #[inline(always)]
    unsafe fn dot(sums: v128, activations: v128, weights: v128) -> v128 {
        match DOT_PRODUCT_KIND {
            BASELINE => i32x4_add(sums, i32x4_dot_i16x8(activations, weights)),
            RELAXED => i32x4_relaxed_dot_i8x16_i7x16_add(activations, weights, sums),
            _ => i16x8_add(sums, i16x8_relaxed_dot_i8x16_i7x16(activations, weights)),
        }
    }

    #[inline(always)]
    unsafe fn widen(totals: v128, sums: v128) -> v128 {
        i32x4_add(totals, i32x4_extadd_pairwise_i16x8(sums))
    }
}

pub(super) fn create_baseline() -> InstructionSet {
    let kernel = tile_kernel!(Wasm<BASELINE>, vectors: 4, rows: [1, 2]);
    InstructionSet { name: "wasm SIMD", operand_format: OperandFormat::Int16, kernel }
}

/// Returns the variants with 32-bit and 16-bit accumulators, the faster one first.
#[cfg(feature = "relaxed-simd")]
pub(super) fn create_relaxed() -> [InstructionSet; 2] {
    let wide_instruction_set = InstructionSet {
        name: "wasm relaxed SIMD",
        operand_format: OperandFormat::UnsignedWeights,
        kernel: tile_kernel!(Wasm<RELAXED>, vectors: 2, rows: [1, 2, 3, 4], features: "relaxed-simd"),
    };
    let narrow_instruction_set = InstructionSet {
        name: "wasm relaxed SIMD, 16-bit sums",
        operand_format: OperandFormat::NarrowAccumulators,
        kernel: tile_kernel!(Wasm<RELAXED_NARROW>, vectors: 2, rows: [1, 2, 3, 4], features: "relaxed-simd"),
    };
    if is_dot_saturating() {
        [narrow_instruction_set, wide_instruction_set]
    } else {
        [wide_instruction_set, narrow_instruction_set]
    }
}

/// Detects how the engine lowers the relaxed dot product, by passing out-of-range weights. It saturates only
/// on x86 without VNNI, where it takes three or more instructions.
#[cfg(feature = "relaxed-simd")]
#[target_feature(enable = "relaxed-simd")]
fn is_dot_saturating() -> bool {
    let [activations, weights] = std::hint::black_box([u8x16_splat(127), u8x16_splat(255)]);
    i32x4_extract_lane::<0>(i32x4_relaxed_dot_i8x16_i7x16_add(activations, weights, i32x4_splat(0)))
        == 2 * i32::from(i16::MAX)
}
