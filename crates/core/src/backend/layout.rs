//! The assignment of a batch's sequences to its rows.

use std::ops::Range;

use burn::tensor::{Device, Tensor};

use super::device::is_cpu;
use super::transfer::create_tensor;

/// The rows that each sequence of a batch occupies.
pub struct PackedLayout {
    /// The rows of each sequence, in order.
    pub segments: Vec<Range<usize>>,
    /// The number of rows in the batch, padding included.
    pub row_count: usize,
    attention_mask: Option<Tensor<4>>,
}

impl PackedLayout {
    /// The layout that suits `device`, for sequences of these `lengths`. The CPU needs no padding.
    pub fn new(lengths: &[usize], device: &Device) -> Self {
        if is_cpu(device) {
            let segments = pack_sequences(lengths, usize::MAX);
            Self { segments, row_count: lengths.iter().sum(), attention_mask: None }
        } else {
            Self::with_padding(lengths, device)
        }
    }

    /// Packs the sequences into packs of equal length, with a mask that prevents attention between sequences.
    ///
    /// The packed length and the number of packs take few values, so a GPU compiles shaders for few shapes.
    pub fn with_padding(lengths: &[usize], device: &Device) -> Self {
        let max_length = lengths.iter().copied().max().unwrap_or(0);
        let packed_length = lengths.iter().sum::<usize>().clamp(32, 128).max(max_length).next_power_of_two();
        let segments = pack_sequences(lengths, packed_length);
        let used_pack_count = segments.last().map_or(1, |last| last.end.div_ceil(packed_length));
        let pack_count = used_pack_count.next_multiple_of((used_pack_count.next_power_of_two() / 4).max(1));
        let mut segment_ids = vec![0.0; pack_count * packed_length];
        for (rows, segment_id) in segments.iter().zip(1u16..) {
            segment_ids[rows.clone()].fill(segment_id.into());
        }
        let segment_ids = create_tensor(segment_ids, packed_length, device);
        let id_differences = segment_ids.clone().reshape([pack_count, 1, packed_length, 1])
            - segment_ids.reshape([pack_count, 1, 1, packed_length]);
        // The mask is finite because WebGPU leaves arithmetic on infinities undefined.
        let attention_mask = Some(id_differences.abs() * -1e9);
        Self { segments, row_count: pack_count * packed_length, attention_mask }
    }

    /// The values to add to attention scores, `[pack_count, 1, packed_length, packed_length]`.
    ///
    /// Panics unless the layout has padding.
    pub fn attention_mask(&self) -> Tensor<4> {
        self.attention_mask.clone().expect("the layout has padding")
    }
}

/// Concatenates the sequences, except that none crosses a multiple of `packed_length`.
fn pack_sequences(lengths: &[usize], packed_length: usize) -> Vec<Range<usize>> {
    let mut end = 0;
    let allocate_rows = |&length: &usize| {
        let overflows_pack = end % packed_length + length > packed_length;
        let start = if overflows_pack { usize::next_multiple_of(end, packed_length) } else { end };
        end = start + length;
        start..end
    };
    lengths.iter().map(allocate_rows).collect()
}
