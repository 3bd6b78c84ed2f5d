//! Fits a Gaussian to each class, with a shared covariance matrix (Lee et al. 2018).

use sortal::format::{ModelConfig, Weights};
use sortal::math::{Matrix, compute_group_means, dot};
use sortal::nn::MahalanobisSpec;
use sortal_kernels::train::{Precision, compute_weight_gradient};
use sortal_kernels::{add_scaled, linear_f32};

use super::quantization::quantize_if_large;

/// The weights of the Mahalanobis scorer, from mention `vectors` and the class of each.
pub(super) fn fit_mahalanobis_scorer(
    config: &ModelConfig,
    mut vectors: Matrix,
    classes: &[usize],
) -> Weights<'static> {
    let (hidden_size, mention_count) = (vectors.column_count(), classes.len() as f32);
    let centroids = compute_group_means(&vectors, hidden_size, classes, config.taxonomy.classes().len());
    for (vector, &class) in vectors.rows_mut().zip(classes) {
        add_scaled(vector, &centroids[class * hidden_size..][..hidden_size], -1.0);
    }
    // The weight gradient kernel computes `AᵀB`.
    let mut covariance = compute_weight_gradient(&vectors, &vectors, hidden_size, Precision::F32);
    covariance.iter_mut().for_each(|value| *value /= mention_count);
    // Layer norm leaves one direction with no variance. The ridge term is larger for fewer mentions.
    let mean_variance = covariance.iter().step_by(hidden_size + 1).sum::<f32>() / hidden_size as f32;
    let ridge = mean_variance.max(1e-4) * (0.02 + hidden_size as f32 / mention_count);
    covariance.iter_mut().step_by(hidden_size + 1).for_each(|value| *value += ridge);

    let whitening =
        quantize_if_large(Matrix::new(compute_inverse_cholesky(&covariance, hidden_size), hidden_size));
    let zero_bias = vec![0.0; hidden_size];
    let whitened_centroids =
        Matrix::new(linear_f32(&centroids, &whitening.to_matrix(), &zero_bias), hidden_size);
    let centroid_biases = whitened_centroids.rows().map(|centroid| -0.5 * dot(centroid, centroid)).collect();

    let (spec, mut weights) = (MahalanobisSpec::new(config), Weights::default());
    spec.whitening.insert_into(&mut weights, whitening, zero_bias);
    spec.centroids.insert_into(&mut weights, whitened_centroids, centroid_biases);
    weights
}

/// `L⁻¹`, where `L Lᵀ` is the positive definite `[size, size]` `matrix`.
fn compute_inverse_cholesky(matrix: &[f32], size: usize) -> Vec<f32> {
    let (mut lower, mut inverse) = (vec![vec![0.0f64; size]; size], vec![vec![0.0f64; size]; size]);
    for row in 0..size {
        for column in 0..=row {
            let residual = f64::from(matrix[row * size + column])
                - (0..column).map(|k| lower[row][k] * lower[column][k]).sum::<f64>();
            lower[row][column] =
                if row == column { residual.sqrt() } else { residual / lower[column][column] };
        }
        let solve_entry = |column: usize| {
            let partial_sum: f64 = (column..row).map(|k| lower[row][k] * inverse[k][column]).sum();
            (f64::from(row == column) - partial_sum) / lower[row][row]
        };
        inverse[row] = (0..size).map(solve_entry).collect();
    }
    inverse.concat().into_iter().map(|value| value as f32).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inverse_cholesky_inverts_known_factor() {
        // [[2, 0], [1, 4]] times its transpose.
        assert_eq!(compute_inverse_cholesky(&[4.0, 2.0, 2.0, 17.0], 2), [0.5, 0.0, -0.125, 0.25]);
    }
}
