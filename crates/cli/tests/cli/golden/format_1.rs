//! Model files of format 1 load, give their recorded outputs, and serialize without loss.
//!
//! Every recorded field must match, except that a `type` may back off to an ancestor of the recorded one. Raw text
//! is held to the same outputs, because no name is repeated within one of its records.

use std::path::PathBuf;

use serde_json::Value;
use sortal::{Model, Taxonomy};

use super::fixtures::{get_fixture_path, type_records};
use super::snapshot::{INFERENCE_TOLERANCE, assert_matches_snapshot, summarize_records};

struct ModelFixture {
    name: &'static str,
    /// The options of `sortal type` that request the outputs of the model's label head.
    label_options: &'static [&'static str],
    has_mention_head: bool,
}

const BOX_OPTIONS: &[&str] = &["--labels", "--boxes"];

const MODEL_FIXTURES: [ModelFixture; 9] = [
    ModelFixture { name: "trained", label_options: &[], has_mention_head: true },
    ModelFixture { name: "trained-float", label_options: &[], has_mention_head: true },
    ModelFixture { name: "product-quantized", label_options: &[], has_mention_head: true },
    ModelFixture { name: "taught", label_options: &[], has_mention_head: true },
    ModelFixture { name: "added-labels", label_options: BOX_OPTIONS, has_mention_head: true },
    ModelFixture { name: "taught-boxes", label_options: BOX_OPTIONS, has_mention_head: true },
    ModelFixture { name: "multi-label", label_options: BOX_OPTIONS, has_mention_head: true },
    ModelFixture { name: "pair", label_options: BOX_OPTIONS, has_mention_head: false },
    ModelFixture { name: "cloze", label_options: &["--labels"], has_mention_head: false },
];

impl ModelFixture {
    fn get_path(&self) -> PathBuf {
        get_fixture_path(&format!("format-1/{}.sortal", self.name))
    }

    fn assert_recorded_outputs(&self, input_name: &str) {
        let input_path = get_fixture_path(&format!("format-1/{input_name}.jsonl"));
        let snapshot_path = get_fixture_path(&format!("format-1/expected/{}.{input_name}.jsonl", self.name));
        let mut records =
            type_records(self.get_path(), &input_path, &[&["--top", "3"], self.label_options].concat());
        records.iter_mut().flatten().for_each(undo_back_off);
        assert_matches_snapshot(&snapshot_path, &summarize_records(records), INFERENCE_TOLERANCE);
    }
}

/// Sets a `type` that is an ancestor of `nearest` to `nearest`, as the snapshots record it.
fn undo_back_off(entity: &mut Value) {
    let nearest = entity["nearest"].as_str().unwrap();
    if entity["type"].as_str().is_some_and(|path| Taxonomy::is_within(nearest, path)) {
        entity["type"] = entity["nearest"].clone();
    }
}

#[test]
fn models_give_recorded_outputs_on_raw_text() {
    for fixture in MODEL_FIXTURES.iter().filter(|fixture| fixture.has_mention_head) {
        fixture.assert_recorded_outputs("texts");
    }
}

#[test]
fn models_give_recorded_outputs_on_given_spans() {
    for fixture in &MODEL_FIXTURES {
        fixture.assert_recorded_outputs("spans");
    }
}

#[test]
fn models_round_trip_to_identical_bytes() {
    for fixture in &MODEL_FIXTURES {
        let file_bytes = std::fs::read(fixture.get_path()).unwrap();
        let serialized_bytes = Model::from_bytes(&file_bytes).unwrap().to_bytes();
        // `assert_eq!` would print both files.
        assert!(serialized_bytes == file_bytes, "{}.sortal changed in a round trip", fixture.name);
    }
}
