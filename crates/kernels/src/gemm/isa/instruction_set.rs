//! The description of an instruction set's int8 kernel.

use crate::gemm::tile::TileKernel;

/// The operand encoding that a dot-product instruction requires.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OperandFormat {
    /// Four signed bytes per word in both operands.
    Signed,
    /// Four bytes per word, with the weights offset by their zero point into `1..=127`.
    UnsignedWeights,
    /// As `UnsignedWeights`, accumulated in 16 bits.
    NarrowAccumulators,
    /// Two int16 values per word.
    Int16,
}

/// An int8 matrix multiplication kernel that this CPU supports.
#[derive(Clone, Copy)]
pub struct InstructionSet {
    pub(crate) name: &'static str,
    pub(crate) operand_format: OperandFormat,
    pub(crate) kernel: TileKernel,
}

impl InstructionSet {
    /// The display name, such as `"AVX2"`.
    pub fn name(&self) -> &'static str {
        self.name
    }
}
