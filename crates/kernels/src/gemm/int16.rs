//! int16 matrix multiplication with exact int32 accumulation. On x86 it has twice the throughput of f32.
//!
//! Each vector of an operand is scaled to the same Euclidean norm. By the Cauchy-Schwarz inequality no sum
//! can then overflow, and a value's quantization error is 1e-5 of its vector's norm, well below bfloat16's.

use std::ops::Range;

use super::operand::Operand;
use super::packing::{PackedPanels, transpose};
use super::tile::{Tile, TileKernel, split_evenly};
use crate::parallel::{SharedPointer, get_available_parallelism, parallel_for_each};
use crate::simd::{ROUNDING_BIAS, SIMD_BLOCK, dispatch_simd, fast_max, sum_terms};

const TARGET_NORM: f32 = 32_000.0;
/// Small enough that a task's quantized vectors stay in one core's cache.
const VECTORS_PER_TASK: usize = 96;

/// Returns `left · right + bias`, or `None` if the shapes are not multiples of the SIMD width, as in the
/// heads.
pub(crate) fn multiply(
    kernel: TileKernel,
    left: Operand,
    right: Operand,
    bias: Option<&[f32]>,
) -> Option<Vec<f32>> {
    let is_aligned =
        |operand: Operand| !operand.is_inner_contiguous || operand.inner_size.is_multiple_of(SIMD_BLOCK);
    if !(is_aligned(left) && is_aligned(right) && right.outer_size.is_multiple_of(kernel.column_count)) {
        return None;
    }
    let step_count = left.inner_size.div_ceil(2);
    let (mut panels, mut right_scales) =
        (PackedPanels::zeros(right.outer_size * step_count), vec![0.0; right.outer_size]);
    // Quantize several narrow panels together, so that a strided read uses a few cache lines of each row.
    let group_size = 64usize.next_multiple_of(kernel.column_count);
    let groups =
        panels.words_mut().chunks_mut(group_size * step_count).zip(right_scales.chunks_mut(group_size));
    parallel_for_each(groups.enumerate(), |(index, (panels, scales))| {
        let quantized = QuantizedVectors::new(right, index * group_size..index * group_size + scales.len());
        scales.copy_from_slice(&quantized.scales);
        for (index, panel) in panels.chunks_mut(kernel.column_count * step_count).enumerate() {
            quantized.copy_panel(index * kernel.column_count, kernel.column_count, panel);
        }
    });

    let zeros = vec![0.0; right.outer_size];
    let bias = bias.unwrap_or(&zeros);
    let mut output = Vec::<f32>::with_capacity(left.outer_size * right.outer_size);
    let output_pointer = SharedPointer::new(output.as_mut_ptr());
    let task_count = left
        .outer_size
        .div_ceil(VECTORS_PER_TASK)
        .next_multiple_of(get_available_parallelism())
        .min(left.outer_size);
    parallel_for_each(split_evenly(left.outer_size, task_count), |range| {
        let (quantized, mut words) =
            (QuantizedVectors::new(left, range.clone()), vec![0; range.len() * step_count]);
        for tile in kernel.split_rows(range.len()) {
            quantized.copy_panel(
                tile.start,
                tile.len(),
                &mut words[tile.start * step_count..tile.end * step_count],
            );
        }
        let start = output_pointer.add(range.start * right.outer_size);
        let base_tile = Tile {
            left: words.as_ptr(),
            words_per_row: step_count,
            panel: panels.words().as_ptr(),
            step_count,
            output: start.cast(),
            output_stride: right.outer_size,
            prefetch_address: std::ptr::null(),
        };
        // SAFETY: the buffers have the sizes in `base_tile`, and only this task writes these rows.
        let rows = unsafe {
            kernel.multiply(base_tile, range.len(), 0..right.outer_size / kernel.column_count);
            std::slice::from_raw_parts_mut(start, range.len() * right.outer_size)
        };
        dispatch_simd(
            #[inline(always)]
            || {
                for (row, left_scale) in rows.chunks_mut(right.outer_size).zip(&quantized.scales) {
                    for ((sum, right_scale), bias) in row.iter_mut().zip(&right_scales).zip(bias) {
                        *sum = sum.to_bits() as i32 as f32 * (left_scale * right_scale) + bias;
                    }
                }
            },
        );
    });
    // SAFETY: the tasks wrote every row.
    unsafe { output.set_len(left.outer_size * right.outer_size) };
    Some(output)
}

/// A range of an operand's vectors, with two int16 values per word, in the operand's memory order.
struct QuantizedVectors {
    words: Vec<u32>,
    /// The quantization scale of each vector.
    scales: Vec<f32>,
    is_inner_contiguous: bool,
}

impl QuantizedVectors {
    fn new(operand: Operand, range: Range<usize>) -> Self {
        let Operand { values, inner_size, is_inner_contiguous, .. } = operand;
        let (mut words, mut scales) = (vec![0; range.len() * inner_size.div_ceil(2)], vec![0.0; range.len()]);
        dispatch_simd(
            #[inline(always)]
            || match is_inner_contiguous {
                true => quantize_rows(&values[range.start * inner_size..], &mut words, &mut scales),
                false => quantize_columns(values, operand.outer_size, range, &mut words, &mut scales),
            },
        );
        Self { words, scales, is_inner_contiguous }
    }

    /// Fills `panel`, `[step_count, panel_width]`, with the vectors that start at `first_index`.
    fn copy_panel(&self, first_index: usize, panel_width: usize, panel: &mut [u32]) {
        let step_count = panel.len() / panel_width;
        if self.is_inner_contiguous {
            return transpose(&self.words[first_index * step_count..][..panel.len()], step_count, panel);
        }
        for (target, step) in panel.chunks_mut(panel_width).zip(self.words.chunks(self.scales.len())) {
            target.copy_from_slice(&step[first_index..first_index + panel_width]);
        }
    }
}

#[inline(always)]
fn compute_scale(sum_of_squares: f32) -> f32 {
    fast_max(sum_of_squares, 1e-28).sqrt() / TARGET_NORM
}

#[inline(always)]
fn round_to_i16_bits(x: f32) -> u16 {
    (x + ROUNDING_BIAS).to_bits() as u16
}

#[inline(always)]
fn quantize_rows(values: &[f32], words: &mut [u32], scales: &mut [f32]) {
    let inner_size = 2 * words.len() / scales.len();
    let rows =
        bytemuck::cast_slice_mut::<u32, u16>(words).chunks_mut(inner_size).zip(values.chunks(inner_size));
    for ((quantized, row), row_scale) in rows.zip(scales) {
        *row_scale = compute_scale(sum_terms(row, row, |a, b| a * b));
        let inverse_scale = 1.0 / *row_scale;
        quantized
            .iter_mut()
            .zip(row)
            .for_each(|(quantized, x)| *quantized = round_to_i16_bits(x * inverse_scale));
    }
}

#[inline(always)]
fn quantize_columns(
    values: &[f32],
    column_count: usize,
    columns: Range<usize>,
    words: &mut [u32],
    scales: &mut [f32],
) {
    for row in values.chunks(column_count) {
        scales.iter_mut().zip(&row[columns.clone()]).for_each(|(sum, x)| *sum += x * x);
    }
    scales.iter_mut().for_each(|sum| *sum = compute_scale(*sum));
    let (inverse_scales, zeros): (Vec<_>, _) =
        (scales.iter().map(|scale| 1.0 / scale).collect(), vec![0.0; scales.len()]);
    for (step, rows) in words.chunks_mut(scales.len()).zip(values.chunks(2 * column_count)) {
        let (even_row, odd_row) =
            (&rows[columns.clone()], rows[column_count..].get(columns.clone()).unwrap_or(&zeros));
        for ((word, inverse_scale), (low, high)) in
            step.iter_mut().zip(&inverse_scales).zip(even_row.iter().zip(odd_row))
        {
            *word = u32::from(round_to_i16_bits(low * inverse_scale))
                | u32::from(round_to_i16_bits(high * inverse_scale)) << 16;
        }
    }
}
