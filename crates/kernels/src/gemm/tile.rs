//! The register-tile microkernel of the integer matrix products.
//!
//! Operands are 32-bit words that each hold consecutive values along the reduction dimension: four int8
//! values or two int16 values. Both operands are packed in panels that are read sequentially: `[step_count,
//! row_count]` words on the left, and `[step_count, column_count]` on the right.

use std::ops::Range;

use super::packing::CACHE_LINE_WORDS;
use crate::quantize::K_BLOCK_STEPS;

/// One instruction set's dot product of packed words.
///
/// # Safety
/// The methods require valid pointers, and the CPU features that the instruction set's module detects.
pub(crate) trait DotProduct {
    type Vector: Copy;
    const LANES: usize = size_of::<Self::Vector>() / 4;
    /// Whether `dot` keeps two 16-bit sums per lane, which must be widened every [`K_BLOCK_STEPS`] steps.
    const NARROW_ACCUMULATORS: bool = false;

    unsafe fn splat(word: u32) -> Self::Vector;

    /// Adds to each lane of `sums` the dot product of that lane's words.
    unsafe fn dot(sums: Self::Vector, left: Self::Vector, right: Self::Vector) -> Self::Vector;

    /// Adds each lane's two 16-bit sums to its 32-bit total.
    #[inline(always)]
    unsafe fn widen(_totals: Self::Vector, _sums: Self::Vector) -> Self::Vector {
        unreachable!("widen requires NARROW_ACCUMULATORS")
    }

    /// Prefetches memory that a later tile reads.
    #[inline(always)]
    unsafe fn prefetch(_: *const u32) {}
}

/// A tile's operand and output addresses. Strides are in words.
#[derive(Clone, Copy)]
pub(crate) struct Tile {
    /// The left panel. With narrow accumulators, it ends with one extra step per K block, which holds that
    /// block's initial sums.
    pub left: *const u32,
    /// The number of words in each row of the left operand.
    pub words_per_row: usize,
    pub panel: *const u32,
    pub step_count: usize,
    pub output: *mut u32,
    pub output_stride: usize,
    /// The start of the memory to prefetch, one cache line per step. It is never dereferenced.
    pub prefetch_address: *const u32,
}

/// A tile's dimensions, and the function that computes a tile of up to `max_rows` rows.
#[derive(Clone, Copy)]
pub(crate) struct TileKernel {
    pub max_rows: usize,
    pub column_count: usize,
    pub compute: unsafe fn(usize, &Tile),
}

#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "fixed indices keep the sums in registers")]
pub(crate) unsafe fn compute_tile<D: DotProduct, const ROWS: usize, const VECTORS: usize>(tile: &Tile) {
    // SAFETY: the caller guarantees the CPU features and the validity of the tile's pointers.
    unsafe {
        let mut totals = [[D::splat(0); VECTORS]; ROWS];
        let (mut left, mut panel) =
            (tile.left.cast::<[u32; ROWS]>(), tile.panel.cast::<[D::Vector; VECTORS]>());
        let (end, mut prefetch_address) = (left.add(tile.step_count), tile.prefetch_address);
        let mut accumulate_steps = std::convert::identity(
            #[inline(always)]
            |sums: &mut [[D::Vector; VECTORS]; ROWS], count: usize| {
                let block_end = left.add(count);
                loop {
                    D::prefetch(prefetch_address);
                    let right = panel.read();
                    for row in 0..ROWS {
                        let word = D::splat((*left)[row]);
                        for vector in 0..VECTORS {
                            sums[row][vector] = D::dot(sums[row][vector], word, right[vector]);
                        }
                    }
                    (left, panel, prefetch_address) =
                        (left.add(1), panel.add(1), prefetch_address.wrapping_add(CACHE_LINE_WORDS));
                    if left == block_end {
                        break;
                    }
                }
            },
        );
        if D::NARROW_ACCUMULATORS {
            // Opaque to LLVM, which would otherwise unroll the block and spill the accumulators.
            let count = std::hint::black_box(K_BLOCK_STEPS);
            for initial_sums in std::slice::from_raw_parts(end, tile.step_count / K_BLOCK_STEPS) {
                let mut sums = [[D::splat(0); VECTORS]; ROWS];
                for row in 0..ROWS {
                    sums[row] = [D::splat(initial_sums[row]); VECTORS];
                }
                accumulate_steps(&mut sums, count);
                for row in 0..ROWS {
                    for vector in 0..VECTORS {
                        totals[row][vector] = D::widen(totals[row][vector], sums[row][vector]);
                    }
                }
            }
        } else {
            accumulate_steps(&mut totals, tile.step_count);
        }
        for row in 0..ROWS {
            tile.output
                .add(row * tile.output_stride)
                .cast::<[D::Vector; VECTORS]>()
                .write_unaligned(totals[row]);
        }
    }
}

/// Builds the [`TileKernel`] of a [`DotProduct`], specialized for each listed row count.
macro_rules! tile_kernel {
    ($dot:ty, vectors: $vectors:literal, rows: [$($rows:literal),+] $(, features: $features:literal)?) => {{
        $(#[target_feature(enable = $features)])?
        unsafe fn compute(row_count: usize, tile: &$crate::gemm::tile::Tile) {
            match row_count {
                // SAFETY: the caller upholds `compute_tile`'s requirements.
                $($rows => unsafe { $crate::gemm::tile::compute_tile::<$dot, $rows, $vectors>(tile) },)+
                _ => unreachable!("row_count exceeds the kernel's max_rows"),
            }
        }
        $crate::gemm::tile::TileKernel {
            max_rows: [$($rows),+].len(),
            column_count: $vectors * <$dot as $crate::gemm::tile::DotProduct>::LANES,
            compute,
        }
    }};
}
pub(crate) use tile_kernel;

/// Splits `0..count` into `part_count` ranges of nearly equal length.
pub(crate) fn split_evenly(count: usize, part_count: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    (0..part_count).map(move |part| count * part / part_count..count * (part + 1) / part_count)
}

impl TileKernel {
    /// Returns the row range of each left panel. The ranges are balanced, because a final tile of one or two
    /// rows has too few accumulators to hide the instruction latency.
    pub(crate) fn split_rows(&self, row_count: usize) -> impl Iterator<Item = Range<usize>> {
        split_evenly(row_count, row_count.div_ceil(self.max_rows))
    }

    /// Multiplies `row_count` rows by a range of right `panels`. `base_tile` points at the start of each
    /// operand.
    ///
    /// # Safety
    /// The pointers in `base_tile` must be valid for those rows and panels, and the panels must be aligned.
    pub(crate) unsafe fn multiply(&self, base_tile: Tile, row_count: usize, panels: Range<usize>) {
        let words_per_panel = base_tile.step_count * self.column_count;
        let tiles: Vec<_> = self.split_rows(row_count).collect();
        for index in panels {
            let panel = base_tile.panel.wrapping_add(index * words_per_panel);
            for (tile_index, rows) in tiles.iter().enumerate() {
                let tile = Tile {
                    left: base_tile.left.wrapping_add(rows.start * base_tile.words_per_row),
                    panel,
                    output: base_tile
                        .output
                        .wrapping_add(rows.start * base_tile.output_stride + index * self.column_count),
                    prefetch_address: panel.wrapping_add(
                        words_per_panel
                            + words_per_panel.min(tile_index * base_tile.step_count * CACHE_LINE_WORDS),
                    ),
                    ..base_tile
                };
                // SAFETY: the tile is within the rows and panels that the caller guarantees.
                unsafe { (self.compute)(rows.len(), &tile) };
            }
        }
    }
}
