//! The int8 linear layer. Weights have 7 bits and a scale per output. Inputs are quantized per row, so a
//! row's result does not depend on the other rows of the batch.

use std::ops::Range;

use super::input_quantization::{RowQuantization, quantize_inputs};
use super::isa::{InstructionSet, OperandFormat};
use super::packing::{PackedPanels, transpose};
use super::tile::{Tile, split_evenly};
use crate::approximation::normal_cdf;
use crate::hadamard::apply_hadamard;
use crate::parallel::{SharedPointer, get_available_parallelism, parallel_for_each};
use crate::quantize::{K_BLOCK, WEIGHT_ZERO_POINT};
use crate::simd::dispatch_simd;

impl OperandFormat {
    fn count_steps(self, input_size: usize) -> usize {
        input_size / if self == Self::Int16 { 2 } else { 4 }
    }

    fn count_row_words(self, input_size: usize) -> usize {
        self.count_steps(input_size) + if self == Self::NarrowAccumulators { input_size / K_BLOCK } else { 0 }
    }
}

/// A linear layer, packed for one instruction set.
pub struct Int8Linear {
    instruction_set: InstructionSet,
    smoothing_scales: Vec<f32>,
    panels: PackedPanels,
    scales: Vec<f32>,
    bias: Vec<f32>,
}

impl Int8Linear {
    /// Packs `weights`, `[output_size, input_size]`. Its rows and `scales` come from
    /// [`crate::quantize_weights`].
    #[inline(never)]
    pub fn new(
        instruction_set: InstructionSet,
        weights: &[i8],
        scales: Vec<f32>,
        smoothing_scales: Vec<f32>,
        bias: Vec<f32>,
    ) -> Self {
        let (input_size, output_size, panel_width) =
            (smoothing_scales.len(), scales.len(), instruction_set.kernel.column_count);
        assert!(
            input_size.is_multiple_of(K_BLOCK)
                && weights.len() == input_size * output_size
                && bias.len() == output_size
        );
        let step_count = instruction_set.operand_format.count_steps(input_size);
        let (mut panels, mut words) = (
            PackedPanels::zeros(output_size.next_multiple_of(panel_width) * step_count),
            vec![0u32; panel_width * step_count],
        );
        for (panel, rows) in
            panels.words_mut().chunks_mut(words.len()).zip(weights.chunks(input_size * panel_width))
        {
            if instruction_set.operand_format == OperandFormat::Int16 {
                bytemuck::cast_slice_mut::<u32, i16>(&mut words)
                    .iter_mut()
                    .zip(rows)
                    .for_each(|(target, &weight)| *target = weight.into());
            } else {
                let zero_point = if instruction_set.operand_format == OperandFormat::Signed {
                    0
                } else {
                    WEIGHT_ZERO_POINT
                };
                bytemuck::cast_slice_mut::<u32, i8>(&mut words)
                    .iter_mut()
                    .zip(rows)
                    .for_each(|(byte, weight)| *byte = weight.wrapping_add(zero_point));
            }
            transpose(&words, step_count, panel);
        }
        Self { instruction_set, smoothing_scales, panels, scales, bias }
    }

    /// The number of values in each output row.
    pub fn output_size(&self) -> usize {
        self.scales.len()
    }

    /// Returns `hadamard(x * smoothing_scales) · weightsᵀ + bias`, followed by GELU if `apply_gelu` is set.
    pub fn forward(&self, x: &[f32], apply_gelu: bool) -> Vec<f32> {
        let (input_size, output_size, InstructionSet { operand_format, kernel, .. }) =
            (self.smoothing_scales.len(), self.output_size(), self.instruction_set);
        let (words, rows) = self.quantize_input(x);
        let output_stride = output_size.next_multiple_of(kernel.column_count);
        let mut output = Vec::<f32>::with_capacity(rows.len() * output_stride);
        let output_pointer = SharedPointer::new(output.as_mut_ptr().cast::<u32>());
        // Split by columns, so that each core loads a disjoint part of the weights.
        parallel_for_each(
            split_evenly(output_stride / kernel.column_count, get_available_parallelism()),
            |panels| {
                let columns = output_size.min(panels.start * kernel.column_count)
                    ..output_size.min(panels.end * kernel.column_count);
                let base_tile = Tile {
                    left: words.as_ptr(),
                    words_per_row: operand_format.count_row_words(input_size),
                    panel: self.panels.words().as_ptr(),
                    step_count: operand_format.count_steps(input_size),
                    output: output_pointer.add(0),
                    output_stride,
                    prefetch_address: std::ptr::null(),
                };
                // SAFETY: the buffers have the sizes in `base_tile`, and only this task writes these columns.
                unsafe { kernel.multiply(base_tile, rows.len(), panels) };
                dispatch_simd(
                    #[inline(always)]
                    || {
                        for (index, &row) in rows.iter().enumerate() {
                            let start = output_pointer.add(index * output_stride + columns.start);
                            // SAFETY: this task has just written these sums.
                            let sums = unsafe { std::slice::from_raw_parts_mut(start, columns.len()) };
                            self.dequantize_sums(sums, row, columns.clone(), apply_gelu);
                        }
                    },
                );
            },
        );
        // SAFETY: the tiles wrote every row of every panel.
        unsafe { output.set_len(rows.len() * output_stride) };
        if output_stride == output_size {
            output
        } else {
            output.chunks(output_stride).flat_map(|row| &row[..output_size]).copied().collect()
        }
    }

    fn quantize_input(&self, x: &[f32]) -> (Vec<u32>, Vec<RowQuantization>) {
        let (input_size, operand_format) = (self.smoothing_scales.len(), self.instruction_set.operand_format);
        assert!(x.len().is_multiple_of(input_size));
        let (mut rows, words_per_row) = (
            vec![RowQuantization::default(); x.len() / input_size],
            operand_format.count_row_words(input_size),
        );
        let (mut words, mut transformed_row) =
            (vec![0u32; rows.len() * words_per_row], vec![0.0; input_size]);
        let mut row_major_words = vec![0u32; self.instruction_set.kernel.max_rows * words_per_row];
        dispatch_simd(
            #[inline(always)]
            || {
                for tile in self.instruction_set.kernel.split_rows(rows.len()) {
                    let row_major_words = &mut row_major_words[..tile.len() * words_per_row];
                    for (row, words) in tile.clone().zip(row_major_words.chunks_mut(words_per_row)) {
                        transformed_row
                            .iter_mut()
                            .zip(&x[row * input_size..])
                            .zip(&self.smoothing_scales)
                            .for_each(|((output, x), smoothing_scale)| *output = x * smoothing_scale);
                        apply_hadamard(&mut transformed_row);
                        rows[row] = quantize_inputs(operand_format, &transformed_row, words);
                    }
                    transpose(
                        row_major_words,
                        words_per_row,
                        &mut words[tile.start * words_per_row..tile.end * words_per_row],
                    );
                }
            },
        );
        (words, rows)
    }

    /// Replaces each int32 sum in place with the bit pattern of the f32 output.
    #[inline(always)]
    fn dequantize_sums(
        &self,
        sums: &mut [u32],
        row: RowQuantization,
        columns: Range<usize>,
        apply_gelu: bool,
    ) {
        for (sum, (scale, bias)) in
            sums.iter_mut().zip(self.scales[columns.clone()].iter().zip(&self.bias[columns]))
        {
            *sum = ((*sum as i32).wrapping_sub(row.zero_point_correction) as f32 * (row.scale * scale)
                + bias)
                .to_bits();
        }
        if apply_gelu {
            bytemuck::cast_slice_mut::<u32, f32>(sums).iter_mut().for_each(|x| *x *= normal_cdf(*x));
        }
    }
}
