//! Matrix multiplication in int8, int16 and f32.

pub(crate) mod f32;
mod input_quantization;
#[cfg(feature = "train")]
pub(crate) mod int16;
pub(crate) mod int8;
pub(crate) mod isa;
#[cfg(feature = "train")]
pub(crate) mod operand;
mod packing;
mod selection;
pub(crate) mod strided;
mod tile;
