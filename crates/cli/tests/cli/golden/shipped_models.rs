//! The outputs of the shipped models, and of a model taught from `base`, match their snapshots.

use std::path::Path;

use super::fixtures::{get_fixture_path, type_records};
use super::snapshot::{INFERENCE_TOLERANCE, check_golden_file, summarize_records};
use crate::harness::{Workspace, get_repository_root, run_command};

fn check_model_outputs(snapshot_name: &str, model: impl AsRef<Path>, options: &[&str]) {
    for input_name in ["texts", "spans"] {
        let records = type_records(&model, &get_fixture_path(&format!("golden/{input_name}.jsonl")), options);
        let snapshot_lines = summarize_records(records);
        check_golden_file(&format!("{snapshot_name}.{input_name}"), &snapshot_lines, INFERENCE_TOLERANCE);
    }
}

#[test]
fn base_model_matches_snapshots() {
    check_model_outputs("base", "base", &["--labels", "--boxes"]);
}

#[test]
fn small_model_matches_snapshots() {
    check_model_outputs("small", "small", &["--labels", "--boxes"]);
}

#[test]
fn taught_model_matches_snapshots() {
    let workspace = Workspace::new();
    let mut command = workspace.build_command(&["teach", "--output", "taught.sortal"]);
    command.arg(get_repository_root().join("samples/instruments.jsonl"));
    run_command(command, b"").assert_success();
    check_model_outputs("taught", workspace.get_path("taught.sortal"), &[]);
}
