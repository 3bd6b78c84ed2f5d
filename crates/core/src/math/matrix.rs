//! A matrix in main memory.

use std::ops::Deref;
use std::slice::{Chunks, ChunksMut};

/// A row-major matrix of floats. It dereferences to its values.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    values: Vec<f32>,
    column_count: usize,
}

impl Matrix {
    /// The length of `values` is a multiple of `column_count`, which is positive.
    pub fn new(values: Vec<f32>, column_count: usize) -> Self {
        Self { values, column_count }
    }

    /// A matrix with no rows.
    pub fn empty(column_count: usize) -> Self {
        Self::new(Vec::new(), column_count)
    }

    /// The number of rows.
    pub fn row_count(&self) -> usize {
        self.values.len() / self.column_count
    }

    /// The number of columns.
    pub fn column_count(&self) -> usize {
        self.column_count
    }

    /// The row at `index`.
    pub fn row(&self, index: usize) -> &[f32] {
        &self.values[index * self.column_count..][..self.column_count]
    }

    /// The row at `index`, to modify.
    pub fn row_mut(&mut self, index: usize) -> &mut [f32] {
        &mut self.values[index * self.column_count..][..self.column_count]
    }

    /// An iterator over the rows.
    pub fn rows(&self) -> Chunks<'_, f32> {
        self.values.chunks(self.column_count)
    }

    /// An iterator over the rows, to modify.
    pub fn rows_mut(&mut self) -> ChunksMut<'_, f32> {
        self.values.chunks_mut(self.column_count)
    }

    /// The values in row-major order.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// The values in row-major order, to modify.
    pub fn values_mut(&mut self) -> &mut [f32] {
        &mut self.values
    }

    /// The values in row-major order, without a copy.
    pub fn into_values(self) -> Vec<f32> {
        self.values
    }

    /// Appends `row`, which has one value for each column.
    pub fn push_row(&mut self, row: &[f32]) {
        assert_eq!(row.len(), self.column_count, "the row's length differs from column_count");
        self.values.extend_from_slice(row);
    }

    /// Copies the rows at `indices` into a new matrix.
    pub fn select_rows(&self, indices: impl IntoIterator<Item = usize>) -> Self {
        let mut selected = Self::empty(self.column_count);
        indices.into_iter().for_each(|index| selected.push_row(self.row(index)));
        selected
    }
}

impl Deref for Matrix {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        &self.values
    }
}

/// The dot product of two vectors.
pub fn dot(left: &[f32], right: &[f32]) -> f32 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}
