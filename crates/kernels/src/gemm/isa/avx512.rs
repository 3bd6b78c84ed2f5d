//! 512-bit x86: int8 with VNNI for inference, and int16 with or without it for training.

use std::arch::x86_64::*;

use super::instruction_set::{InstructionSet, OperandFormat};
use crate::gemm::tile::{DotProduct, tile_kernel};

struct Avx512<const VNNI: bool, const INT16: bool>;

impl<const VNNI: bool, const INT16: bool> DotProduct for Avx512<VNNI, INT16> {
    type Vector = __m512i;

    #[inline(always)]
    unsafe fn splat(word: u32) -> __m512i {
        unsafe { _mm512_set1_epi32(word as i32) }
    }

    #[inline(always)]
    unsafe fn dot(sums: __m512i, left: __m512i, right: __m512i) -> __m512i {
        unsafe {
            if !VNNI {
                _mm512_add_epi32(sums, _mm512_madd_epi16(left, right))
            } else if INT16 {
                _mm512_dpwssd_epi32(sums, left, right)
            } else {
                _mm512_dpbusd_epi32(sums, right, left)
            }
        }
    }

    #[inline(always)]
    unsafe fn prefetch(address: *const u32) {
        unsafe { _mm_prefetch::<_MM_HINT_T1>(address.cast()) }
    }
}

pub(super) fn detect_vnni() -> Option<InstructionSet> {
    is_x86_feature_detected!("avx512vnni").then_some(InstructionSet {
        name: "AVX-512 VNNI",
        operand_format: OperandFormat::UnsignedWeights,
        kernel: tile_kernel!(Avx512<true, false>, vectors: 4, rows: [1, 2, 3, 4, 5, 6], features: "avx512f,avx512vnni"),
    })
}

#[cfg(feature = "train")]
pub(super) fn detect_int16() -> Option<crate::gemm::tile::TileKernel> {
    if is_x86_feature_detected!("avx512vnni") {
        return Some(
            tile_kernel!(Avx512<true, true>, vectors: 4, rows: [1, 2, 3, 4, 5, 6], features: "avx512f,avx512vnni"),
        );
    }
    is_x86_feature_detected!("avx512bw").then_some(
        tile_kernel!(Avx512<false, true>, vectors: 4, rows: [1, 2, 3, 4, 5, 6], features: "avx512f,avx512bw"),
    )
}
