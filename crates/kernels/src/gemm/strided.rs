//! f32 multiplication of small strided matrices, as in one attention head.

use rten_simd::Isa;
use rten_simd::ops::{BitOps, NumOps};

/// A strided matrix view. The constructor checks its bounds.
#[derive(Clone, Copy)]
pub(crate) struct MatrixView<'a> {
    values: &'a [f32],
    row_count: usize,
    column_count: usize,
    row_stride: usize,
    column_stride: usize,
}

impl<'a> MatrixView<'a> {
    #[inline(always)]
    pub(crate) fn new(values: &'a [f32], row_count: usize, column_count: usize, row_stride: usize) -> Self {
        assert!((row_count - 1) * row_stride + column_count <= values.len());
        Self { values, row_count, column_count, row_stride, column_stride: 1 }
    }

    #[inline(always)]
    pub(crate) fn transposed(self) -> Self {
        let Self { values, row_count, column_count, row_stride, column_stride } = self;
        Self {
            values,
            row_count: column_count,
            column_count: row_count,
            row_stride: column_stride,
            column_stride: row_stride,
        }
    }

    /// Copies the transpose, multiplied by `scale`, into `buffer`, and zeroes the padding columns.
    #[inline(always)]
    pub(crate) fn transpose_into(self, buffer: &mut [f32], scale: f32) -> MatrixView<'_> {
        let lane_count = buffer.len() / self.column_count;
        for (column, target) in buffer.chunks_exact_mut(lane_count).enumerate() {
            let (data_rows, padding) = target.split_at_mut(self.row_count);
            for (row, target) in data_rows.iter_mut().enumerate() {
                // SAFETY: the row and the column are inside the view.
                *target = unsafe { *self.get_pointer(row, column) } * scale;
            }
            padding.fill(0.0);
        }
        MatrixView::new(buffer, self.column_count, lane_count, lane_count)
    }

    #[inline(always)]
    fn get_pointer(self, row: usize, column: usize) -> *const f32 {
        self.values.as_ptr().wrapping_add(row * self.row_stride + column * self.column_stride)
    }
}

/// Writes `a · b` to `output`. The column count of `b` is a multiple of the vector width.
///
/// # Safety
/// `output` must be valid, and not aliased, for `a.row_count` rows of `b.column_count` values at
/// `output_stride`.
#[inline(always)]
pub(crate) unsafe fn multiply<I: Isa>(
    isa: I,
    a: MatrixView,
    b: MatrixView,
    output: *mut f32,
    output_stride: usize,
) {
    let lane_count = isa.f32().len();
    assert!(
        a.column_count == b.row_count && b.column_stride == 1 && b.column_count.is_multiple_of(lane_count)
    );
    for row in (0..a.row_count).step_by(4) {
        // A partial tile recomputes the last row, which is cheaper than a separate remainder loop.
        let rows = [row, row + 1, row + 2, row + 3].map(|row| row.min(a.row_count - 1));
        for column in (0..b.column_count).step_by(2 * lane_count) {
            // SAFETY: the tile lies inside `a`, `b` and the output.
            unsafe {
                if column + 2 * lane_count <= b.column_count {
                    multiply_tile::<I, 2>(isa, a, b, rows, column, output, output_stride);
                } else {
                    multiply_tile::<I, 1>(isa, a, b, rows, column, output, output_stride);
                }
            }
        }
    }
}

#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "fixed indices keep the sums in registers")]
unsafe fn multiply_tile<I: Isa, const VECTORS: usize>(
    isa: I,
    a: MatrixView,
    b: MatrixView,
    rows: [usize; 4],
    column: usize,
    output: *mut f32,
    output_stride: usize,
) {
    let ops = isa.f32();
    let mut sums = [[ops.zero(); VECTORS]; 4];
    // SAFETY: `multiply` keeps `rows` and `column` in bounds.
    unsafe {
        for step in 0..a.column_count {
            for row in 0..4 {
                let left_value = ops.splat(*a.get_pointer(rows[row], step));
                for vector in 0..VECTORS {
                    let values = ops.load_ptr(b.get_pointer(step, column).add(vector * ops.len()));
                    sums[row][vector] = ops.add(sums[row][vector], ops.mul(left_value, values));
                }
            }
        }
        for row in 0..4 {
            for vector in 0..VECTORS {
                ops.store_ptr(
                    sums[row][vector],
                    output.add(rows[row] * output_stride + column + vector * ops.len()),
                );
            }
        }
    }
}
