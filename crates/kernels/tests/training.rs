//! Compares a linear layer's three matrix products with an f64 reference. The `sortal` crate tests the
//! gradients.
#![cfg(feature = "train")]

use sortal_kernels::train::{Precision, compute_input_gradient, compute_weight_gradient, linear};

/// Generates rows of very different magnitudes, as in gradients. Every fifth row is zero.
fn generate_matrix(row_count: usize, column_count: usize, seed: usize) -> Vec<f32> {
    let compute_value = |index: usize| ((index * 7919 + seed * 104_729) % 2003) as f32 / 1001.0 - 1.0;
    (0..row_count * column_count)
        .map(|index| compute_value(index) * [1.0, 1e-6, 30.0, 0.0, 0.2][index / column_count % 5])
        .collect()
}

fn transpose(values: &[f32], column_count: usize) -> Vec<f32> {
    (0..column_count).flat_map(|column| values[column..].iter().step_by(column_count).copied()).collect()
}

/// Asserts `actual = a · bᵀ`. `tolerance` is relative to the product of the row norms.
#[track_caller]
fn assert_product(actual: &[f32], a: &[f32], b: &[f32], inner_size: usize, tolerance: f64) {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(&a, &b)| f64::from(a) * f64::from(b)).sum::<f64>();
    let pairs: Vec<_> =
        a.chunks(inner_size).flat_map(|a| b.chunks(inner_size).map(move |b| (a, b))).collect();
    assert_eq!(actual.len(), pairs.len());
    for (&actual, (a, b)) in actual.iter().zip(pairs) {
        let error = (f64::from(actual) - dot(a, b)).abs();
        assert!(error <= tolerance * (dot(a, a) * dot(b, b)).sqrt(), "got {actual}, expected {}", dot(a, b));
    }
}

#[test]
fn linear_and_gradients_match_reference_in_both_precisions() {
    for (precision, tolerance) in [(Precision::F32, 1e-6), (Precision::Mixed, 1e-4)] {
        for (row_count, input_size, output_size) in [(1, 64, 64), (7, 32, 5), (37, 128, 192), (203, 64, 80)] {
            let (x, weights) =
                (generate_matrix(row_count, input_size, 1), generate_matrix(output_size, input_size, 2));
            let gradient = generate_matrix(row_count, output_size, 3);
            assert_product(
                &linear(&x, &weights, &vec![0.0; output_size], precision),
                &x,
                &weights,
                input_size,
                tolerance,
            );
            let input_gradient = compute_input_gradient(&gradient, &weights, input_size, precision);
            assert_product(
                &input_gradient,
                &gradient,
                &transpose(&weights, input_size),
                output_size,
                tolerance,
            );
            let weight_gradient = compute_weight_gradient(&gradient, &x, input_size, precision);
            assert_product(
                &weight_gradient,
                &transpose(&gradient, output_size),
                &transpose(&x, input_size),
                row_count,
                tolerance,
            );
        }
    }
}

#[test]
fn mixed_precision_does_not_overflow_and_propagates_nan() {
    let mut x = vec![3.0; 2 * 4096];
    x[4096] = f32::NAN;
    let output = linear(&x, &vec![-2.0; 64 * 4096], &[1.0; 64], Precision::Mixed);
    assert!(output[..64].iter().all(|sum| (sum + 24_575.0).abs() < 1.0), "{}", output[0]);
    assert!(output[64..].iter().all(|sum| sum.is_nan()));
}
