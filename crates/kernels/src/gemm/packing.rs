//! Storage and layout of packed operand panels.

/// Writes the transpose of `source`, whose rows have `width` words, to `target`.
pub(crate) fn transpose(source: &[u32], width: usize, target: &mut [u32]) {
    match source.len() / width {
        2 => interleave::<2>(source, target),
        4 => interleave::<4>(source, target),
        6 => interleave::<6>(source, target),
        8 => interleave::<8>(source, target),
        16 => interleave::<16>(source, target),
        height => {
            for (row, words) in source.chunks(width).enumerate() {
                target.chunks_exact_mut(height).zip(words).for_each(|(target, word)| target[row] = *word);
            }
        }
    }
}

/// [`transpose`] for a constant `HEIGHT`, which the compiler vectorizes.
fn interleave<const HEIGHT: usize>(source: &[u32], target: &mut [u32]) {
    let target = target.as_chunks_mut::<HEIGHT>().0;
    let width = target.len();
    let rows: [&[u32]; HEIGHT] = std::array::from_fn(|row| &source[row * width..][..width]);
    for (column, target) in (0..width).zip(target) {
        target.iter_mut().zip(rows).for_each(|(word, row)| *word = row[column]);
    }
}

pub(crate) const CACHE_LINE_WORDS: usize = 16;

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct CacheLine([u32; CACHE_LINE_WORDS]);

// SAFETY: sixteen words with no padding, for which any bits are valid.
unsafe impl bytemuck::Zeroable for CacheLine {}
// SAFETY: as above.
unsafe impl bytemuck::Pod for CacheLine {}

/// A buffer of words aligned to a cache line, so that no vector load crosses a cache-line boundary.
pub(crate) struct PackedPanels(Vec<CacheLine>);

impl PackedPanels {
    pub(crate) fn zeros(word_count: usize) -> Self {
        Self(bytemuck::zeroed_vec(word_count.div_ceil(CACHE_LINE_WORDS)))
    }

    pub(crate) fn words(&self) -> &[u32] {
        bytemuck::cast_slice(&self.0)
    }

    pub(crate) fn words_mut(&mut self) -> &mut [u32] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}
