//! SIMD kernels on row-major slices: the CPU implementation of Sortal's operations.
//!
//! The inference kernels give bit-identical results on every instruction set and with any thread count.
//! They use no fused multiply-add, and their summation order does not depend on the vector width.
//! That matters because int8 quantization amplifies a difference in the last bit.
//!
//! Kernels are `#[inline(never)]`: in wasm their callers are optimized for size, which disables vectorization.
//!
//! A slice of the wrong length is a bug in the caller, and panics.

mod activation;
#[cfg(feature = "train")]
mod adamw;
mod approximation;
mod attention;
mod box_volume;
mod gemm;
mod hadamard;
mod layer_norm;
pub mod parallel;
mod quantize;
mod simd;
#[cfg(feature = "train")]
pub mod train;
mod vector;

pub use activation::{gelu, highway, sigmoid, softplus};
pub use attention::attention;
pub use box_volume::{
    BOX_SCALE, Gumbel, HullDiagonal, Interval, PairTerm, dequantize_box, sum_pair_terms, sum_violations,
};
pub use hadamard::apply_hadamard;
pub use layer_norm::residual_layer_norm;
pub use quantize::{K_BLOCK, dequantize, quantize_weights};
pub use simd::SIMD_BLOCK;
pub use vector::add_scaled;

pub use self::gemm::f32::linear_f32;
pub use self::gemm::int8::Int8Linear;
pub use self::gemm::isa::InstructionSet;
