//! Run-time detection of the supported instruction sets.

use super::instruction_set::InstructionSet;
#[cfg(feature = "train")]
use crate::gemm::tile::TileKernel;

impl InstructionSet {
    /// Returns every instruction set that this CPU supports, fastest first.
    pub fn detect_available() -> Vec<Self> {
        let instruction_sets = [
            #[cfg(target_arch = "x86_64")]
            super::avx512::detect_vnni(),
            #[cfg(target_arch = "x86_64")]
            super::avx2::detect_vnni(),
            #[cfg(target_arch = "x86_64")]
            super::avx2::detect_avx2(),
            #[cfg(target_arch = "aarch64")]
            super::neon::detect_dotprod(),
            #[cfg(target_arch = "aarch64")]
            Some(super::neon::create_baseline()),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128", feature = "relaxed-simd"))]
            Some(super::wasm::create_relaxed()[0]),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128", feature = "relaxed-simd"))]
            Some(super::wasm::create_relaxed()[1]),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            Some(super::wasm::create_baseline()),
            Some(super::portable::create_baseline()),
        ];
        instruction_sets.into_iter().flatten().collect()
    }
}

/// Returns the fastest int16 kernel, if it is faster than f32. On Arm both have the same throughput.
#[cfg(feature = "train")]
pub(crate) fn detect_int16_kernel() -> Option<TileKernel> {
    #[cfg(target_arch = "x86_64")]
    return super::avx512::detect_int16().or_else(super::avx2::detect_int16);
    #[cfg(not(target_arch = "x86_64"))]
    None
}
