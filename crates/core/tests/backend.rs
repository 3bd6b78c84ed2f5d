//! Compares each operation's CPU kernel with its reference definition, in value and in every gradient.
#![cfg(feature = "train")]

use std::collections::BTreeSet;

use burn::tensor::Tensor;
use sortal::Device;
use sortal::backend::{self, Activation, PackedLayout, create_tensor, reference, to_matrix};
use sortal::math::Matrix;
use sortal_kernels::Gumbel;

fn create_random_tensor([row_count, column_count]: [usize; 2], seed: u64) -> Tensor<2> {
    let mut rng = fastrand::Rng::with_seed(seed);
    create_tensor(
        (0..row_count * column_count).map(|_| rng.f32() * 2.0 - 1.0).collect(),
        column_count,
        &Device::flex(),
    )
}

/// The output of `operation` on random inputs of these shapes, followed by the gradient of each input.
fn compute_output_and_gradients<const N: usize>(
    shapes: [[usize; 2]; N],
    operation: impl Fn([Tensor<2>; N]) -> Tensor<2>,
) -> Vec<Matrix> {
    let inputs: [_; N] = std::array::from_fn(|index| {
        create_random_tensor(shapes[index], index as u64).autodiff().require_grad()
    });
    let output = operation(inputs.clone());
    let gradients = (output.clone() * create_random_tensor(output.dims(), 99).autodiff()).sum().backward();
    let gradients = inputs.map(|input| input.grad(&gradients).expect("every input has a gradient"));
    [output].into_iter().chain(gradients).map(to_matrix).collect()
}

#[track_caller]
fn assert_matches_reference<const N: usize>(
    shapes: [[usize; 2]; N],
    tolerance: f32,
    kernel: impl Fn([Tensor<2>; N]) -> Tensor<2>,
    reference: impl Fn([Tensor<2>; N]) -> Tensor<2>,
) {
    let (actual, expected) =
        (compute_output_and_gradients(shapes, kernel), compute_output_and_gradients(shapes, reference));
    for (index, (actual, expected)) in actual.iter().zip(expected).enumerate() {
        assert_eq!(actual.len(), expected.len());
        let max_abs = expected.iter().fold(0.0, |max: f32, value| max.max(value.abs()));
        assert!(
            max_abs > 0.0 && actual.iter().zip(&*expected).all(|(a, b)| (a - b).abs() <= tolerance * max_abs),
            "result {index}"
        );
    }
}

#[test]
fn linear_matches_reference() {
    for activation in [Activation::None, Activation::Gelu] {
        for (mixed_precision, tolerance) in [(false, 1e-5), (true, 1e-3)] {
            assert_matches_reference(
                [[37, 64], [128, 64], [1, 128]],
                tolerance,
                |[x, weight, bias]| backend::linear(x, weight, bias, activation, mixed_precision),
                |[x, weight, bias]| reference::linear(x, weight, bias, activation),
            );
        }
    }
}

#[test]
fn residual_layer_norm_matches_reference() {
    assert_matches_reference(
        [[70, 48], [70, 48], [1, 48], [1, 48]],
        1e-5,
        |[x, residual, weight, bias]| backend::residual_layer_norm(x, residual, weight, bias, 1e-5),
        |[x, residual, weight, bias]| reference::residual_layer_norm(x, residual, weight, bias, 1e-5),
    );
}

#[test]
fn attention_matches_reference() {
    let layout = PackedLayout::with_padding(&[1, 100, 40, 7, 23], &Device::flex());
    // The reference also fills the padding rows, which nothing reads.
    let remove_padding = |output: Tensor<2>| {
        Tensor::cat(
            layout.segments.iter().map(|rows| output.clone().narrow(0, rows.start, rows.len())).collect(),
            0,
        )
    };
    assert_matches_reference(
        [[layout.row_count, 3 * 32]],
        1e-5,
        |[qkv]| remove_padding(backend::attention(qkv, 2, &layout)),
        |[qkv]| remove_padding(reference::attention(qkv, 2, layout.attention_mask().autodiff())),
    );
}

#[test]
fn pooling_and_row_selection_match_reference() {
    let (spans, indices) = ([0..1, 0..9, 4..6], [3, 0, 3]);
    assert_matches_reference(
        [[10, 16]],
        1e-6,
        |[x]| backend::mean_pool_spans(x, &spans),
        |[x]| reference::mean_pool_spans(x, &spans),
    );
    assert_matches_reference(
        [[5, 16]],
        1e-6,
        |[x]| backend::select_rows(x, &indices),
        |[x]| reference::select_rows(x, &indices),
    );
}

#[test]
fn pairwise_box_operations_match_reference() {
    let shapes = [[5, 64], [70, 64]];
    for (temperature, sharpness) in [(0.00036, 1.2471), (0.1, 8.0)] {
        let gumbel = Gumbel { temperature, sharpness };
        assert_matches_reference(
            shapes,
            2e-4,
            |[left, right]| backend::log_intersections(left, right, gumbel),
            |[left, right]| reference::log_intersections(left, right, gumbel),
        );
    }
    assert_matches_reference(
        shapes,
        1e-5,
        |[left, right]| backend::squared_hull_diagonals(left, right),
        |[left, right]| reference::squared_hull_diagonals(left, right),
    );
}

#[test]
fn highway_and_box_corners_match_reference() {
    let (x, y) = (create_random_tensor([3, 32], 0), create_random_tensor([3, 64], 1) * 30.0);
    let highway_outputs = [backend::highway, reference::highway].map(|highway| highway(x.clone(), y.clone()));
    let corners = [backend::compute_box_corners, reference::compute_box_corners]
        .map(|compute_corners| compute_corners(y.clone()));
    for [actual, expected] in [highway_outputs, corners] {
        assert!((actual - expected).abs().max().into_scalar::<f32>() < 2e-5);
    }
}

#[test]
fn dropout_applies_one_mask_to_values_and_gradients() {
    let ones = create_tensor(vec![1.0; 40_000], 100, &Device::flex());
    let mask = backend::dropout(ones.clone(), 0.25, 7);
    for mask in [mask.clone(), reference::dropout(ones, 0.25)].map(to_matrix) {
        assert!((9_500..10_500).contains(&mask.iter().filter(|&&value| value == 0.0).count()));
        assert!(mask.iter().all(|&value| value == 0.0 || (value - 4.0 / 3.0).abs() < 1e-6));
    }
    assert_matches_reference(
        [[400, 100]],
        1e-6,
        |[x]| backend::dropout(x, 0.25, 7),
        |[x]| x * mask.clone().autodiff(),
    );
}

#[test]
fn padded_layouts_have_at_most_16_shapes() {
    let mut rng = fastrand::Rng::with_seed(1);
    let sample_shape = |_| {
        let lengths: Vec<usize> = (0..rng.usize(1..90)).map(|_| rng.usize(3..=128)).collect();
        PackedLayout::with_padding(&lengths, &Device::flex()).attention_mask().dims()
    };
    let shapes: BTreeSet<_> = (0..200).map(sample_shape).collect();
    assert!(shapes.len() <= 16, "{shapes:?}");
}
