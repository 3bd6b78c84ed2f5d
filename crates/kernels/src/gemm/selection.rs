//! Selection of the instruction set for int8 layers.

use std::sync::OnceLock;

use super::int8::Int8Linear;
use super::isa::{InstructionSet, portable};
use crate::quantize::K_BLOCK;

impl InstructionSet {
    /// Returns the fastest instruction set that works on this CPU. The result is cached.
    pub fn detect_fastest() -> Self {
        static FASTEST: OnceLock<InstructionSet> = OnceLock::new();
        // Some V8 versions miscompile relaxed SIMD. The next instruction set is then still correct.
        let is_correct = |candidate: &Self| {
            !cfg!(feature = "relaxed-simd") || produce_equal_outputs(*candidate, portable::create_baseline())
        };
        *FASTEST.get_or_init(|| {
            Self::detect_available().into_iter().find(is_correct).unwrap_or_else(portable::create_baseline)
        })
    }
}

/// Returns whether two instruction sets give equal outputs for a small layer, at every tile height.
fn produce_equal_outputs(first: InstructionSet, second: InstructionSet) -> bool {
    let (input_size, output_size) = (2 * K_BLOCK, first.kernel.column_count);
    let weights: Vec<i8> = (0..input_size * output_size).map(|index| (index * 37 % 61) as i8 - 30).collect();
    let x: Vec<f32> = weights.iter().rev().map(|&weight| weight.into()).collect();
    let [first_layer, second_layer] = [first, second].map(|instruction_set| {
        Int8Linear::new(
            instruction_set,
            &weights,
            vec![1.0; output_size],
            vec![1.0; input_size],
            vec![0.0; output_size],
        )
    });
    (1..=first.kernel.max_rows)
        .map(|row_count| &x[..row_count * input_size])
        .all(|x| first_layer.forward(x, false) == second_layer.forward(x, false))
}
