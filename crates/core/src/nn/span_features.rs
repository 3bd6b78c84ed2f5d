//! The representation of spans that the heads read.

use crate::math::Matrix;

/// Two vectors for each of some spans. Both matrices are `[spans, hidden_size]`.
#[derive(Clone, Debug, PartialEq)]
pub struct SpanFeatures {
    /// The mean hidden state of each span.
    pub contextual: Matrix,
    /// The mean token embedding of each span, which training does not change.
    pub lexical: Matrix,
}

impl SpanFeatures {
    /// The features of no spans.
    pub fn empty(hidden_size: usize) -> Self {
        Self { contextual: Matrix::empty(hidden_size), lexical: Matrix::empty(hidden_size) }
    }

    /// The number of spans.
    pub fn span_count(&self) -> usize {
        self.contextual.row_count()
    }

    /// Appends the span at `index` of `other`.
    pub fn push_from(&mut self, other: &Self, index: usize) {
        self.contextual.push_row(other.contextual.row(index));
        self.lexical.push_row(other.lexical.row(index));
    }

    /// Copies the spans at `indices`.
    pub fn select_spans(&self, indices: impl IntoIterator<Item = usize>) -> Self {
        let mut selected = Self::empty(self.contextual.column_count());
        indices.into_iter().for_each(|index| selected.push_from(self, index));
        selected
    }

    /// Each span's contextual vector followed by its lexical vector, `[spans, 2 * hidden_size]`.
    pub fn to_concatenated(&self) -> Matrix {
        let feature_rows = self.contextual.rows().zip(self.lexical.rows()).flat_map(<[_; 2]>::from);
        Matrix::new(Vec::from_iter(feature_rows).concat(), 2 * self.contextual.column_count())
    }
}
