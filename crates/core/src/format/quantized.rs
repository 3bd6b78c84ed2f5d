//! Symmetric int8 quantization with one scale a row.

use std::borrow::Cow;

use sortal_kernels::{apply_hadamard, dequantize, quantize_weights};

use crate::math::Matrix;

/// A matrix in which each row is its integer `values` times its entry of `scales`.
#[derive(Clone, Debug, PartialEq)]
pub struct QuantizedMatrix<'a> {
    /// The integers, in row-major order.
    pub values: Cow<'a, [i8]>,
    /// The scale of each row.
    pub scales: Vec<f32>,
    /// For a linear layer, one factor an input. Each row was divided by these and given a Hadamard rotation
    /// before quantization. The CPU multiplies the layer's input by them and rotates it likewise, which more
    /// than halves the error of quantizing the input.
    pub smoothing_scales: Option<Vec<f32>>,
}

impl QuantizedMatrix<'_> {
    /// Quantizes each row to 8 bits, as for embeddings.
    pub fn quantize_rows(matrix: &Matrix) -> Self {
        let (mut values, mut scales) = (Vec::new(), Vec::new());
        for row in matrix.rows() {
            let scale = row.iter().fold(1e-20, |max_abs: f32, value| max_abs.max(value.abs())) / 127.0;
            values.extend(row.iter().map(|value| (value / scale + 0.5f32.copysign(*value)) as i8));
            scales.push(scale);
        }
        Self { values: values.into(), scales, smoothing_scales: None }
    }

    /// Quantizes a linear layer's `[output_size, input_size]` weights to 7 bits, for the int8 kernels.
    pub fn quantize_linear(weights: &Matrix, smoothing_scales: Vec<f32>) -> Self {
        let (mut values, mut scales) = (Vec::new(), Vec::new());
        for row in weights.rows() {
            let mut rotated_weights: Vec<f32> =
                row.iter().zip(&smoothing_scales).map(|(weight, scale)| weight / scale).collect();
            apply_hadamard(&mut rotated_weights);
            scales.push(quantize_weights(&rotated_weights, &mut values));
        }
        Self { values: values.into(), scales, smoothing_scales: Some(smoothing_scales) }
    }

    /// Copies the values if they are borrowed.
    pub fn into_owned(self) -> QuantizedMatrix<'static> {
        let Self { values, scales, smoothing_scales } = self;
        QuantizedMatrix { values: values.into_owned().into(), scales, smoothing_scales }
    }

    /// The numbers of rows and columns.
    pub fn shape(&self) -> [usize; 2] {
        [self.scales.len(), self.values.len() / self.scales.len()]
    }

    /// Reconstructs the whole matrix.
    pub fn dequantize(&self) -> Matrix {
        self.dequantize_rows(0..self.scales.len())
    }

    /// Reconstructs the rows at `indices`.
    pub fn dequantize_rows(&self, indices: impl ExactSizeIterator<Item = usize>) -> Matrix {
        let [_, column_count] = self.shape();
        let mut output = Matrix::new(vec![0.0; indices.len() * column_count], column_count);
        for (row, index) in output.rows_mut().zip(indices) {
            dequantize(&self.values[index * column_count..][..column_count], self.scales[index], row);
            if let Some(smoothing_scales) = &self.smoothing_scales {
                apply_hadamard(row);
                row.iter_mut().zip(smoothing_scales).for_each(|(weight, scale)| *weight *= scale);
            }
        }
        output
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_random_matrix(row_count: usize, column_count: usize) -> Matrix {
        let mut rng = fastrand::Rng::with_seed(1);
        Matrix::new((0..row_count * column_count).map(|_| rng.f32() - 0.5).collect(), column_count)
    }

    #[test]
    fn row_quantization_error_is_at_most_half_the_scale() {
        let mut matrix = create_random_matrix(5, 48);
        matrix.row_mut(1).iter_mut().for_each(|value| *value *= 1000.0);
        matrix.row_mut(2).fill(0.0);
        let quantized = QuantizedMatrix::quantize_rows(&matrix);
        for ((actual, expected), scale) in
            quantized.dequantize().rows().zip(matrix.rows()).zip(&quantized.scales)
        {
            assert!(
                actual
                    .iter()
                    .zip(expected)
                    .all(|(actual, expected)| (actual - expected).abs() <= 0.501 * scale)
            );
        }
    }

    #[test]
    fn linear_quantization_uses_seven_bits_and_inverts_smoothing() {
        let weights = create_random_matrix(8, 128);
        let smoothing_scales = (0..128).map(|column| 0.75 + column as f32 / 256.0).collect();
        let quantized = QuantizedMatrix::quantize_linear(&weights, smoothing_scales);
        assert!(quantized.values.iter().all(|value| (-64..64).contains(value)));
        let reconstructed = quantized.dequantize();
        let squared_error: f32 = reconstructed.iter().zip(weights.iter()).map(|(a, b)| (a - b).powi(2)).sum();
        assert!(squared_error < 1e-3 * crate::math::dot(&weights, &weights), "{squared_error}");
    }
}
