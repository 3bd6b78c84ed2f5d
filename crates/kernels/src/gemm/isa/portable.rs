//! The fallback kernel, for a CPU that supports none of the other instruction sets.

use super::instruction_set::{InstructionSet, OperandFormat};
use crate::gemm::tile::{DotProduct, tile_kernel};

struct Portable;

impl DotProduct for Portable {
    type Vector = [i32; 4];

    #[inline(always)]
    unsafe fn splat(word: u32) -> [i32; 4] {
        [word as i32; 4]
    }

    #[inline(always)]
    unsafe fn dot(sums: [i32; 4], left: [i32; 4], right: [i32; 4]) -> [i32; 4] {
        let extract_low_half = |word: i32| i32::from(word as i16);
        std::array::from_fn(|i| {
            sums[i]
                + extract_low_half(left[i]) * extract_low_half(right[i])
                + (left[i] >> 16) * (right[i] >> 16)
        })
    }
}

pub(crate) fn create_baseline() -> InstructionSet {
    let kernel = tile_kernel!(Portable, vectors: 2, rows: [1, 2]);
    InstructionSet { name: "portable", operand_format: OperandFormat::Int16, kernel }
}
