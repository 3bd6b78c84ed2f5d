//! The integer dot product of each instruction set.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod detection;
mod instruction_set;
#[cfg(target_arch = "aarch64")]
mod neon;
pub(crate) mod portable;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod wasm;

#[cfg(feature = "train")]
pub(crate) use detection::detect_int16_kernel;
pub use instruction_set::InstructionSet;
pub(crate) use instruction_set::OperandFormat;
