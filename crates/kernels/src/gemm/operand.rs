//! A matrix operand in either memory order.

/// One operand of a product: `outer_size` vectors (rows of the left matrix, columns of the right one) of
/// `inner_size` values each.
#[derive(Clone, Copy)]
pub(crate) struct Operand<'a> {
    pub values: &'a [f32],
    pub outer_size: usize,
    pub inner_size: usize,
    /// Whether the inner (reduction) dimension has stride 1. Otherwise the outer dimension has.
    pub is_inner_contiguous: bool,
}

impl<'a> Operand<'a> {
    pub(crate) fn from_rows(values: &'a [f32], column_count: usize) -> Self {
        Self {
            values,
            outer_size: values.len() / column_count,
            inner_size: column_count,
            is_inner_contiguous: true,
        }
    }

    pub(crate) fn from_columns(values: &'a [f32], column_count: usize) -> Self {
        Self {
            values,
            outer_size: column_count,
            inner_size: values.len() / column_count,
            is_inner_contiguous: false,
        }
    }

    /// The strides of the outer and the inner dimension.
    pub(crate) fn strides(self) -> (isize, isize) {
        if self.is_inner_contiguous { (self.inner_size as isize, 1) } else { (1, self.outer_size as isize) }
    }
}
