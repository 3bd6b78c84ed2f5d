//! Product quantization (Jégou et al. 2011), which stores an embedding in a few bytes.

use std::borrow::Cow;
use std::ops::Range;

use sortal_kernels::{dequantize, parallel};

use super::quantized::QuantizedMatrix;
use crate::math::{Matrix, k_means};

/// A matrix whose columns are split into groups. For each group, a row stores the index of the codebook row
/// that supplies those columns.
#[derive(Clone, Debug, PartialEq)]
pub struct ProductQuantizedMatrix<'a> {
    /// Codebook indices, `[row_count, group_count]`.
    pub codes: Cow<'a, [u8]>,
    /// The number of column groups, which is the number of bytes in a row.
    pub group_count: usize,
    /// `[CODEBOOK_SIZE, column_count]`.
    pub codebook: QuantizedMatrix<'a>,
}

fn split_columns(column_count: usize, group_count: usize) -> Vec<Range<usize>> {
    (0..group_count)
        .map(|group| group * column_count / group_count..(group + 1) * column_count / group_count)
        .collect()
}

impl ProductQuantizedMatrix<'_> {
    /// The number of rows in the codebook.
    pub const CODEBOOK_SIZE: usize = 256;

    /// Fits a codebook to `matrix` with k-means. `group_count` is from 1 to its number of columns.
    pub fn quantize(matrix: &Matrix, group_count: usize) -> Self {
        let column_ranges = split_columns(matrix.column_count(), group_count);
        let clusterings = parallel::map(&column_ranges, |columns| {
            let points: Vec<f32> = matrix.rows().flat_map(|row| &row[columns.clone()]).copied().collect();
            k_means(&points, columns.len(), Self::CODEBOOK_SIZE)
        });
        let mut codebook = Vec::new();
        for row in 0..Self::CODEBOOK_SIZE {
            for ((centroids, _), columns) in clusterings.iter().zip(&column_ranges) {
                codebook.extend_from_slice(&centroids[row * columns.len()..][..columns.len()]);
            }
        }
        let codes = (0..matrix.row_count())
            .flat_map(|row| clusterings.iter().map(move |(_, assignments)| assignments[row] as u8))
            .collect();
        let codebook = QuantizedMatrix::quantize_rows(&Matrix::new(codebook, matrix.column_count()));
        Self { codes, group_count, codebook }
    }

    /// The numbers of rows and columns of the reconstructed matrix.
    pub fn shape(&self) -> [usize; 2] {
        [self.codes.len() / self.group_count, self.codebook.shape()[1]]
    }

    /// Reconstructs the rows at `indices`.
    pub fn dequantize_rows(&self, indices: impl ExactSizeIterator<Item = usize>) -> Matrix {
        let [_, column_count] = self.shape();
        let column_ranges = split_columns(column_count, self.group_count);
        let mut output = Matrix::new(vec![0.0; indices.len() * column_count], column_count);
        for (row, index) in output.rows_mut().zip(indices) {
            for (columns, &code) in column_ranges.iter().zip(&self.codes[index * self.group_count..]) {
                let values = &self.codebook.values[usize::from(code) * column_count..][columns.clone()];
                dequantize(values, self.codebook.scales[usize::from(code)], &mut row[columns.clone()]);
            }
        }
        output
    }

    /// Copies whatever is borrowed.
    pub fn into_owned(self) -> ProductQuantizedMatrix<'static> {
        let Self { codes, group_count, codebook } = self;
        ProductQuantizedMatrix {
            codes: codes.into_owned().into(),
            group_count,
            codebook: codebook.into_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::dot;

    #[test]
    fn reconstruction_error_decreases_with_group_count() {
        let mut rng = fastrand::Rng::with_seed(1);
        let matrix = Matrix::new((0..2000 * 16).map(|_| rng.f32() - 0.5).collect(), 16);
        let compute_relative_error = |group_count| {
            let reconstructed =
                ProductQuantizedMatrix::quantize(&matrix, group_count).dequantize_rows(0..2000);
            let squared_error: f32 =
                reconstructed.iter().zip(matrix.iter()).map(|(a, b)| (a - b).powi(2)).sum();
            squared_error / dot(&matrix, &matrix)
        };
        let [coarse_error, fine_error] = [3, 8].map(compute_relative_error);
        assert!(coarse_error < 0.2 && fine_error < 0.01, "{coarse_error} {fine_error}");
    }
}
