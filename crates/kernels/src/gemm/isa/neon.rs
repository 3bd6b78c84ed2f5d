//! 64-bit Arm: NEON, with and without the dot-product extension.

use std::arch::aarch64::*;
use std::arch::{asm, is_aarch64_feature_detected};

use super::instruction_set::{InstructionSet, OperandFormat};
use crate::gemm::tile::{DotProduct, tile_kernel};

struct Neon<const DOTPROD: bool>;

/// Uses inline assembly, because `vdotq_s32` is not in stable Rust.
#[inline]
#[target_feature(enable = "dotprod")]
fn sdot(mut sums: int32x4_t, left: int32x4_t, right: int32x4_t) -> int32x4_t {
    // SAFETY: the instruction touches only these registers.
    unsafe {
        asm!(
            "sdot {0:v}.4s, {1:v}.16b, {2:v}.16b",
            inout(vreg) sums, in(vreg) left, in(vreg) right,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    sums
}

impl<const DOTPROD: bool> DotProduct for Neon<DOTPROD> {
    type Vector = int32x4_t;

    #[inline(always)]
    unsafe fn splat(word: u32) -> int32x4_t {
        unsafe { vdupq_n_s32(word as i32) }
    }

    #[inline(always)]
    unsafe fn dot(sums: int32x4_t, left: int32x4_t, right: int32x4_t) -> int32x4_t {
        unsafe {
            if DOTPROD {
                return sdot(sums, left, right);
            }
            let (left, right) = (vreinterpretq_s8_s32(left), vreinterpretq_s8_s32(right));
            let low = vmull_s8(vget_low_s8(left), vget_low_s8(right));
            vpadalq_s16(sums, vpaddq_s16(low, vmull_high_s8(left, right)))
        }
    }
}

pub(super) fn create_baseline() -> InstructionSet {
    let kernel = tile_kernel!(Neon<false>, vectors: 4, rows: [1, 2, 3, 4]);
    InstructionSet { name: "NEON", operand_format: OperandFormat::Signed, kernel }
}

pub(super) fn detect_dotprod() -> Option<InstructionSet> {
    is_aarch64_feature_detected!("dotprod").then_some(InstructionSet {
        name: "NEON dotprod",
        operand_format: OperandFormat::Signed,
        kernel: tile_kernel!(Neon<true>, vectors: 4, rows: [1, 2, 3, 4, 5, 6], features: "dotprod"),
    })
}
