//! Reads the files in `tests/fixtures`, and runs `sortal type` on them.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::harness::{Workspace, get_repository_root, run_command};

pub fn get_fixture_path(relative_path: &str) -> PathBuf {
    get_repository_root().join("tests/fixtures").join(relative_path)
}

pub fn read_json_lines(path: &Path) -> Vec<Value> {
    let contents =
        std::fs::read(path).unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()));
    serde_json::Deserializer::from_slice(&contents).into_iter().map(Result::unwrap).collect()
}

/// Returns the entities of each record in `input_path`. `model` is a shipped model's name or a file's path.
pub fn type_records(model: impl AsRef<Path>, input_path: &Path, options: &[&str]) -> Vec<Vec<Value>> {
    let workspace = Workspace::new();
    let mut command = workspace.build_command(&["type", "--json"]);
    command.arg("--model").arg(model.as_ref()).arg("--input").arg(input_path).args(options);
    let records = run_command(command, b"").assert_success().parse_json_lines();
    records.iter().map(|record| record["entities"].as_array().unwrap().clone()).collect()
}
