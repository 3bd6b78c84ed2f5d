//! Compares JSON values with snapshot files, whose format `tests/fixtures/golden/README.md` defines.

use std::path::Path;

use serde_json::{Value, json};

use super::fixtures::{get_fixture_path, read_json_lines};

/// The maximum absolute difference in a score or a box digest. The int8 encoder is bit-exact across CPUs,
/// but the float heads are not.
pub const INFERENCE_TOLERANCE: f64 = 1e-4;
/// When this environment variable is set, `check_golden_file` rewrites its snapshot.
const UPDATE_VARIABLE: &str = "UPDATE_GOLDEN";
const MAX_REPORTED_DIFFERENCES: usize = 10;

/// Converts the entities of each record to a snapshot line.
pub fn summarize_records(records: Vec<Vec<Value>>) -> Vec<Value> {
    records.into_iter().map(|entities| entities.into_iter().map(summarize_entity).collect()).collect()
}

fn summarize_entity(mut entity: Value) -> Value {
    entity.as_object_mut().unwrap().remove("text");
    if let Some(entity_box) = entity.get_mut("box") {
        *entity_box = json!(compute_box_digest(entity_box));
    }
    entity
}

/// The means of both corners, and a mean side length whose weights make it depend on the dimensions' order.
fn compute_box_digest(entity_box: &Value) -> [f64; 3] {
    let [min_corner, max_corner]: [Vec<f64>; 2] =
        ["min", "max"].map(|key| serde_json::from_value(entity_box[key].clone()).unwrap());
    let dimension_count = min_corner.len() as f64;
    let weighted_sides = min_corner.iter().zip(&max_corner).enumerate().map(|(index, (low, high))| {
        let weight = (index + 1) as f64 / dimension_count;
        weight * (high - low)
    });
    [min_corner.iter().sum::<f64>(), max_corner.iter().sum(), weighted_sides.sum()]
        .map(|sum| sum / dimension_count)
}

/// Compares `actual_lines` with `golden/expected/NAME.jsonl`, after rewriting it if `UPDATE_VARIABLE` is set.
#[track_caller]
pub fn check_golden_file(name: &str, actual_lines: &[Value], tolerance: f64) {
    let path = get_fixture_path(&format!("golden/expected/{name}.jsonl"));
    if std::env::var_os(UPDATE_VARIABLE).is_some() {
        let contents: String = actual_lines.iter().map(|line| format!("{}\n", round_floats(line))).collect();
        std::fs::write(&path, contents).unwrap();
    }
    assert_matches_snapshot(&path, actual_lines, tolerance);
}

#[track_caller]
pub fn assert_matches_snapshot(path: &Path, actual_lines: &[Value], tolerance: f64) {
    let expected_lines = read_json_lines(path);
    assert_eq!(actual_lines.len(), expected_lines.len(), "the line count of {}", path.display());
    let differences: Vec<String> = (1..)
        .zip(actual_lines.iter().zip(&expected_lines))
        .filter(|(_, (actual, expected))| !is_match(actual, expected, tolerance))
        .map(|(line_number, (actual, expected))| {
            format!("line {line_number}\n  expected: {expected}\n    actual: {}", round_floats(actual))
        })
        .collect();
    assert!(
        differences.is_empty(),
        "{} lines differ from {}:\n{}",
        differences.len(),
        path.display(),
        differences[..differences.len().min(MAX_REPORTED_DIFFERENCES)].join("\n")
    );
}

/// Ignores the keys of `actual` that `expected` lacks.
fn is_match(actual: &Value, expected: &Value, tolerance: f64) -> bool {
    match (actual, expected) {
        (Value::Number(actual), Value::Number(expected)) if expected.is_f64() => {
            (actual.as_f64().unwrap() - expected.as_f64().unwrap()).abs() <= tolerance
        }
        (Value::Array(actual), Value::Array(expected)) => {
            actual.len() == expected.len()
                && actual.iter().zip(expected).all(|(actual, expected)| is_match(actual, expected, tolerance))
        }
        (Value::Object(actual), Value::Object(expected)) => expected.iter().all(|(key, expected)| {
            actual.get(key).is_some_and(|actual| is_match(actual, expected, tolerance))
        }),
        _ => actual == expected,
    }
}

/// Rounds every float in `value` to six decimals.
fn round_floats(value: &Value) -> Value {
    match value {
        Value::Number(number) if number.is_f64() => json!((number.as_f64().unwrap() * 1e6).round() / 1e6),
        Value::Array(elements) => elements.iter().map(round_floats).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(key, field)| (key.clone(), round_floats(field))).collect()
        }
        _ => value.clone(),
    }
}

#[test]
fn comparison_tolerates_only_small_float_differences_and_extra_keys() {
    let expected = json!([{ "start": 3, "type": "/person", "score": 0.5 }]);
    let is_accepted = |actual: Value| is_match(&actual, &expected, INFERENCE_TOLERANCE);
    assert!(is_accepted(json!([{ "start": 3, "type": "/person", "score": 0.50001, "extra": true }])));
    assert!(!is_accepted(json!([{ "start": 3, "type": "/person", "score": 0.501 }])));
    assert!(!is_accepted(json!([{ "start": 4, "type": "/person", "score": 0.5 }])));
    assert!(!is_accepted(json!([{ "start": 3, "type": null, "score": 0.5 }])));
    assert!(!is_accepted(json!([{ "start": 3, "type": "/person" }])));
    assert!(!is_accepted(json!([])));
}
