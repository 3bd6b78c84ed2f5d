//! Compares each inference kernel with a reference, on every instruction set that this CPU supports.

use sortal_kernels::{
    InstructionSet, Int8Linear, apply_hadamard, attention, gelu, linear_f32, quantize_weights,
    residual_layer_norm,
};

/// Generates pseudorandom values with integer arithmetic, so that they are identical on every target.
fn generate_values(count: usize, seed: u32) -> Vec<f32> {
    let mut state = seed;
    let mut generate_value = move || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 8) as f32 / (1 << 23) as f32 - 1.0
    };
    (0..count).map(|_| generate_value()).collect()
}

/// Returns the layer and its dequantized weights.
fn build_layer(
    instruction_set: InstructionSet,
    weights: &[f32],
    smoothing_scales: Vec<f32>,
    bias: Vec<f32>,
) -> (Int8Linear, Vec<f32>) {
    let (mut quantized, input_size) = (Vec::new(), smoothing_scales.len());
    let scales: Vec<f32> =
        weights.chunks(input_size).map(|row| quantize_weights(row, &mut quantized)).collect();
    let dequantized = quantized
        .iter()
        .enumerate()
        .map(|(index, &weight)| f32::from(weight) * scales[index / input_size])
        .collect();
    (Int8Linear::new(instruction_set, &quantized, scales, smoothing_scales, bias), dequantized)
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[track_caller]
fn assert_close(actual: &[f32], expected: &[f32], tolerance: f32) {
    assert_eq!(actual.len(), expected.len());
    for (index, (actual, expected)) in actual.iter().zip(expected).enumerate() {
        assert!((actual - expected).abs() <= tolerance, "index {index}: got {actual}, expected {expected}");
    }
}

#[test]
fn int8_linear_is_exact_for_integer_inputs() {
    // Two adjacent maximum values set each row's scale to 1, and are the worst case for saturating a pairwise
    // sum.
    let generate_integer_rows =
        |row_count: usize, input_size: usize, seed, amplitude: f32, max_value: f32| -> Vec<f32> {
            let to_integer = |(index, x): (usize, &f32)| {
                if index % input_size < 2 { max_value } else { (x * amplitude).round() }
            };
            generate_values(row_count * input_size, seed).iter().enumerate().map(to_integer).collect()
        };
    for instruction_set in InstructionSet::detect_available() {
        println!("{}", instruction_set.name());
        for (row_count, input_size, output_size) in
            [(1, 64, 1), (2, 64, 7), (3, 64, 64), (5, 64, 65), (13, 64, 130), (24, 64, 9)]
        {
            let (x, weights) = (
                generate_integer_rows(row_count, input_size, 2, 30.0, 127.0),
                generate_integer_rows(output_size, input_size, 1, 15.0, 63.0),
            );
            let bias: Vec<f32> = (0..output_size).map(|output| output as f32).collect();
            let expected = linear_f32(&x, &weights, &bias);
            assert_eq!(
                build_layer(instruction_set, &weights, vec![1.0; input_size], bias).0.forward(&x, false),
                expected,
                "{}",
                instruction_set.name()
            );
        }
    }
}

#[test]
fn int8_linear_does_not_overflow_for_inputs_parallel_to_weights() {
    let repeat_signs = |signs: [f32; 4]| signs.repeat(16);
    let rows = [[1.0; 4], [-1.0; 4], [1.0, -1.0, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0]].map(repeat_signs).concat();
    for instruction_set in InstructionSet::detect_available() {
        let (layer, dequantized) = build_layer(instruction_set, &rows, vec![1.0; 64], vec![0.0; 4]);
        assert_close(&layer.forward(&rows, false), &linear_f32(&rows, &dequantized, &[0.0; 4]), 1.0);
    }
}

#[test]
fn int8_linear_approximates_f32_linear() {
    let input_size = 320;
    let (smoothing_scales, nonnegative_row) = (
        generate_values(input_size, 5),
        generate_values(input_size, 4).iter().map(|x| x.abs() * 2.0).collect(),
    );
    let x = [generate_values(input_size, 3), nonnegative_row, vec![0.0; input_size], vec![-1.5; input_size]]
        .concat();
    let mut transformed_rows: Vec<f32> =
        x.iter().zip(smoothing_scales.iter().cycle()).map(|(x, scale)| x * scale).collect();
    transformed_rows.chunks_mut(input_size).for_each(apply_hadamard);
    for instruction_set in InstructionSet::detect_available() {
        let (layer, dequantized) = build_layer(
            instruction_set,
            &generate_values(input_size * 24, 1),
            smoothing_scales.clone(),
            vec![0.1; 24],
        );
        assert_close(&dequantized, &generate_values(input_size * 24, 1), 0.02);
        assert_close(
            &layer.forward(&x, true),
            &gelu(&linear_f32(&transformed_rows, &dequantized, &[0.1; 24])),
            0.25,
        );
    }
}

#[test]
fn hadamard_reduces_outliers_preserves_dot_products_and_is_self_inverse() {
    let (mut a, b) = (generate_values(272, 1), generate_values(272, 2));
    a[5] = 100.0;
    let (mut transformed_a, mut transformed_b) = (a.clone(), b.clone());
    apply_hadamard(&mut transformed_a);
    apply_hadamard(&mut transformed_b);
    assert!(transformed_a.iter().all(|x| x.abs() < 40.0));
    assert_close(&[dot(&transformed_a, &transformed_b)], &[dot(&a, &b)], 1e-3);
    apply_hadamard(&mut transformed_a);
    assert_close(&transformed_a, &a, 1e-4);
}

#[test]
fn gelu_matches_tabulated_normal_cdf() {
    let table = [
        (-30.0, 0.0),
        (-3.0, 0.001_349_9),
        (-1.0, 0.158_655_25),
        (0.5, 0.691_462_46),
        (2.0, 0.977_249_87),
        (9.0, 1.0),
    ];
    assert_close(&gelu(&table.map(|(x, _)| x)), &table.map(|(x, cdf)| x * cdf), 1e-5);
}

#[test]
fn linear_f32_matches_reference() {
    let (x, weights, bias) = (generate_values(70 * 48, 1), generate_values(5 * 48, 2), generate_values(5, 3));
    let expected: Vec<f32> = x
        .chunks(48)
        .flat_map(|x| weights.chunks(48).zip(&bias).map(move |(row, bias)| dot(x, row) + bias))
        .collect();
    assert_close(&linear_f32(&x, &weights, &bias), &expected, 1e-5);
}

#[test]
fn residual_layer_norm_matches_reference() {
    let (x, residual, weight, bias) =
        (generate_values(96, 1), generate_values(96, 2), generate_values(32, 3), generate_values(32, 4));
    let sums: Vec<f32> = x.iter().zip(&residual).map(|(x, residual)| x + residual).collect();
    let mut expected = Vec::new();
    for row in sums.chunks(32) {
        let mean = row.iter().sum::<f32>() / 32.0;
        let deviation = (row.iter().map(|x| (x - mean).powi(2)).sum::<f32>() / 32.0 + 1e-5).sqrt();
        expected.extend((0..32).map(|i| (row[i] - mean) / deviation * weight[i] + bias[i]));
    }
    assert_close(&residual_layer_norm(&x, &residual, &weight, &bias, 1e-5), &expected, 1e-5);
}

#[test]
fn attention_matches_reference() {
    let (hidden_size, segments) = (32, [0..1, 1..8, 10..45]);
    let qkv: Vec<f32> = generate_values(46 * 3 * hidden_size, 5).iter().map(|x| x * 3.0).collect();
    let get_projection = |row: usize, projection: usize, head: usize| {
        &qkv[(row * 3 + projection) * hidden_size + head * 16..][..16]
    };
    let mut expected = vec![0.0; 46 * hidden_size];
    for rows in &segments {
        for (row, head) in rows.clone().flat_map(|row| [(row, 0), (row, 1)]) {
            let weights: Vec<f32> = rows
                .clone()
                .map(|key| (dot(get_projection(row, 0, head), get_projection(key, 1, head)) / 4.0).exp())
                .collect();
            for (key, weight) in rows.clone().zip(&weights) {
                for (column, value) in get_projection(key, 2, head).iter().enumerate() {
                    expected[row * hidden_size + head * 16 + column] +=
                        weight / weights.iter().sum::<f32>() * value;
                }
            }
        }
    }
    assert_close(&attention(&qkv, hidden_size, 2, &segments), &expected, 2e-5);
}

#[test]
fn kernel_sequence_is_bit_identical_on_every_target() {
    for instruction_set in InstructionSet::detect_available() {
        let x = generate_values(21 * 64, 7);
        let (up_projection, _) = build_layer(
            instruction_set,
            &generate_values(256 * 64, 1),
            vec![1.0; 64],
            generate_values(256, 8),
        );
        let (qkv, _) = build_layer(
            instruction_set,
            &generate_values(192 * 256, 2),
            vec![0.1; 256],
            generate_values(192, 8),
        );
        let attention_output =
            attention(&qkv.forward(&up_projection.forward(&x, true), false), 64, 2, &[0..2, 2..21]);
        let normalized = residual_layer_norm(
            &attention_output,
            &x,
            &generate_values(64, 9),
            &generate_values(64, 10),
            1e-12,
        );
        let output = linear_f32(&normalized, &generate_values(3 * 64, 11), &[0.0; 3]);
        let digest = output.iter().fold(0u32, |digest, x| digest.wrapping_mul(31).wrapping_add(x.to_bits()));
        assert_eq!(digest, 3_198_878_436, "{}", instruction_set.name());
    }
}

#[test]
fn sum_violations_is_exact_up_to_max_row_size() {
    let generate_bytes = |count: usize, multiplier: usize| {
        (0..count).map(|index| (index * multiplier % 251) as u8).collect::<Vec<_>>()
    };
    for row_size in [32, 224, 4096] {
        let table = [generate_bytes(3 * row_size, 97), vec![255; row_size]].concat();
        for row in [generate_bytes(row_size, 41), vec![0; row_size]] {
            let compute_violation = |table_row: &[u8]| {
                table_row.iter().zip(&row).map(|(a, b)| u32::from(a.saturating_sub(*b))).sum::<u32>()
            };
            assert_eq!(
                sortal_kernels::sum_violations(&table, &row),
                table.chunks(row_size).map(compute_violation).collect::<Vec<_>>()
            );
        }
    }
}
