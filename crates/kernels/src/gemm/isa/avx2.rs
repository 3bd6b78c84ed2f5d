//! 256-bit x86 kernels: AVX2 and AVX-VNNI.

use std::arch::x86_64::*;

use super::instruction_set::{InstructionSet, OperandFormat};
use crate::gemm::tile::{DotProduct, tile_kernel};

struct Avx2<const VNNI: bool, const INT16: bool>;

impl<const VNNI: bool, const INT16: bool> DotProduct for Avx2<VNNI, INT16> {
    type Vector = __m256i;
    const NARROW_ACCUMULATORS: bool = !VNNI && !INT16;

    #[inline(always)]
    unsafe fn splat(word: u32) -> __m256i {
        unsafe { _mm256_set1_epi32(word as i32) }
    }

    #[inline(always)]
    unsafe fn dot(sums: __m256i, activations: __m256i, weights: __m256i) -> __m256i {
        unsafe {
            if INT16 {
                return _mm256_add_epi32(sums, _mm256_madd_epi16(activations, weights));
            }
            if VNNI {
                return _mm256_dpbusd_avx_epi32(sums, weights, activations);
            }
            // This saturates at 16 bits, which two products with 7-bit weights never reach.
            _mm256_add_epi16(sums, _mm256_maddubs_epi16(weights, activations))
        }
    }

    #[inline(always)]
    unsafe fn widen(totals: __m256i, sums: __m256i) -> __m256i {
        unsafe { _mm256_add_epi32(totals, _mm256_madd_epi16(sums, _mm256_set1_epi16(1))) }
    }
}

pub(super) fn detect_avx2() -> Option<InstructionSet> {
    is_x86_feature_detected!("avx2").then_some(InstructionSet {
        name: "AVX2",
        operand_format: OperandFormat::NarrowAccumulators,
        kernel: tile_kernel!(Avx2<false, false>, vectors: 2, rows: [1, 2, 3, 4], features: "avx2"),
    })
}

pub(super) fn detect_vnni() -> Option<InstructionSet> {
    is_x86_feature_detected!("avxvnni").then_some(InstructionSet {
        name: "AVX-VNNI",
        operand_format: OperandFormat::UnsignedWeights,
        kernel: tile_kernel!(Avx2<true, false>, vectors: 2, rows: [1, 2, 3, 4, 5, 6], features: "avx2,avxvnni"),
    })
}

#[cfg(feature = "train")]
pub(super) fn detect_int16() -> Option<crate::gemm::tile::TileKernel> {
    is_x86_feature_detected!("avx2")
        .then_some(tile_kernel!(Avx2<false, true>, vectors: 2, rows: [1, 2, 3, 4, 5, 6], features: "avx2"))
}
