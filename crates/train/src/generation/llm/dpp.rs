//! Samples demonstrations from a determinantal point process, by fast greedy MAP inference (Chen et al. 2018).

use fastrand::Rng;
use sortal::backend::{to_cpu_tensor, to_matrix};
use sortal::math::Matrix;
use sortal_kernels::{add_scaled, linear_f32};

use crate::config::LlmConfig;
use crate::generation::statistics::compute_mean;
use crate::tensors::{normalize_rows, top_k_indices};

/// Keeps the logarithm and the pivot finite when candidates are linearly dependent.
const MIN_RESIDUAL: f32 = 1e-6;

/// Samples candidates without replacement, and starts over when too few remain for a request.
pub(super) struct DemonstrationSampler<'a> {
    /// The mention vectors, L2-normalized. Shapes: `[candidates, hidden_size]`.
    vectors: Matrix,
    /// Each candidate's unknown probability.
    qualities: &'a [f32],
    /// The candidates that have not been selected since the last reset.
    remaining_indices: Vec<usize>,
    config: &'a LlmConfig,
    rng: Rng,
}

impl<'a> DemonstrationSampler<'a> {
    pub(super) fn new(vectors: Matrix, qualities: &'a [f32], config: &'a LlmConfig, seed: u64) -> Self {
        let vectors = to_matrix(normalize_rows(to_cpu_tensor(vectors)));
        Self { vectors, qualities, remaining_indices: Vec::new(), config, rng: Rng::with_seed(seed) }
    }

    /// Returns the candidate indices of one request's demonstrations.
    pub(super) fn sample_demonstrations(&mut self) -> Vec<usize> {
        let sample_size = self.config.demonstration_count.min(self.qualities.len());
        if self.remaining_indices.len() < sample_size {
            self.remaining_indices = (0..self.qualities.len()).collect();
        }
        let selection = if self.config.random_demonstrations {
            self.rng.choose_multiple(self.remaining_indices.iter().copied(), sample_size)
        } else {
            self.select_greedy_map(sample_size)
        };
        self.remaining_indices.retain(|index| !selection.contains(index));
        selection
    }

    /// Returns the mean cosine similarity over the pairs of `selection`.
    pub(super) fn compute_mean_similarity(&self, selection: &[usize]) -> f32 {
        let index_pairs = (selection.iter().enumerate())
            .flat_map(|(position, &a)| selection[..position].iter().map(move |&b| (a, b)));
        compute_mean(
            index_pairs.map(|(a, b)| linear_f32(self.vectors.row(a), self.vectors.row(b), &[0.0])[0]),
        )
    }

    /// Repeatedly selects the candidate that increases the determinant of the paper's K̂ the most.
    ///
    /// That determinant is the determinant of the cosine similarities φ times each `exp(quality / λ)`. So only φ
    /// needs a Cholesky factorization, and only in the rows of the selected candidates.
    fn select_greedy_map(&self, sample_size: usize) -> Vec<usize> {
        let zero_bias = vec![0.0; self.qualities.len()];
        let mut residuals = vec![1.0f32; self.qualities.len()];
        let mut cholesky_rows: Vec<Vec<f32>> = Vec::new();
        let mut selection = Vec::new();
        while selection.len() < sample_size {
            let marginal_gains = (self.remaining_indices.iter().copied())
                .filter(|index| !selection.contains(index))
                .map(|index| {
                    (index, self.qualities[index] / self.config.diversity_weight + residuals[index].ln())
                });
            let best_index = top_k_indices(marginal_gains, 1)[0];

            let mut row = linear_f32(self.vectors.row(best_index), &self.vectors, &zero_bias);
            for previous_row in &cholesky_rows {
                add_scaled(&mut row, previous_row, -previous_row[best_index]);
            }
            let pivot = residuals[best_index].sqrt();
            for (entry, residual) in row.iter_mut().zip(&mut residuals) {
                *entry /= pivot;
                *residual = (*residual - *entry * *entry).max(MIN_RESIDUAL);
            }
            cholesky_rows.push(row);
            selection.push(best_index);
        }
        selection
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CANDIDATE_COUNT: usize = 12;
    const HIDDEN_SIZE: usize = 16;

    /// Laplace expansion along the first row.
    fn compute_determinant(matrix: &[Vec<f32>]) -> f32 {
        if matrix.is_empty() {
            return 1.0;
        }
        let compute_term = |column: usize| {
            let minor: Vec<_> =
                matrix[1..].iter().map(|row| [&row[..column], &row[column + 1..]].concat()).collect();
            (-1f32).powi(column as i32) * matrix[0][column] * compute_determinant(&minor)
        };
        (0..matrix.len()).map(compute_term).sum()
    }

    #[test]
    fn greedy_selection_maximizes_kernel_determinant_without_replacement() {
        let mut rng = Rng::with_seed(5);
        for diversity_weight in [0.1, 0.5, 0.9] {
            let config = LlmConfig { diversity_weight, ..LlmConfig::default() };
            let vectors =
                Matrix::new((0..CANDIDATE_COUNT * HIDDEN_SIZE).map(|_| rng.f32()).collect(), HIDDEN_SIZE);
            let qualities: Vec<f32> = (0..CANDIDATE_COUNT).map(|_| rng.f32()).collect();
            let mut sampler = DemonstrationSampler::new(vectors, &qualities, &config, 0);
            let selection = sampler.sample_demonstrations();
            assert!(sampler.sample_demonstrations().iter().all(|index| !selection.contains(index)));

            let compute_weight = |index: usize| (qualities[index] / (2.0 * diversity_weight)).exp();
            let compute_kernel_entry = |a: usize, b: usize| {
                compute_weight(a) * sampler.compute_mean_similarity(&[a, b]) * compute_weight(b)
            };
            for prefix_length in 0..selection.len() {
                let determinants = (0..CANDIDATE_COUNT).map(|index| {
                    let subset = [&selection[..prefix_length], &[index]].concat();
                    let kernel: Vec<Vec<f32>> = subset
                        .iter()
                        .map(|&a| subset.iter().map(|&b| compute_kernel_entry(a, b)).collect())
                        .collect();
                    compute_determinant(&kernel)
                });
                assert_eq!(top_k_indices(determinants.enumerate(), 1), [selection[prefix_length]]);
            }
        }
    }
}
