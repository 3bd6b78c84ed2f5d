//! `sortal type` and `sortal inspect` with the built-in model.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::Value;

use crate::harness::{Workspace, assert_contains, assert_contains_all, read_repository_file, run_command};

#[test]
fn prints_one_table_row_per_entity() {
    let workspace = Workspace::new();
    let command = workspace.build_command(&["type", "Ada Lovelace was born in London."]);
    let stdout = run_command(command, b"").assert_success().stdout;
    let [person, location] = stdout.lines().collect::<Vec<_>>()[..] else { panic!("{stdout}") };
    assert!(person.starts_with("Ada Lovelace") && person.contains(" /person"), "{person}");
    assert!(location.starts_with("London") && location.contains(" /location/city"), "{location}");
}

#[test]
fn table_and_export_show_type_and_confidence() {
    let workspace = Workspace::new();
    workspace.write_file("texts.jsonl", read_repository_file("tests/fixtures/golden/texts.jsonl"));
    let records = workspace.run_with_json_output("type -m small -i texts.jsonl");
    let entities = Vec::from_iter(records.iter().flat_map(|record| record["entities"].as_array().unwrap()));
    assert!(entities.iter().any(|entity| entity["type"].is_string() && entity["type"] != entity["nearest"]));

    let table = workspace.run_expecting_success("type -m small -i texts.jsonl").stdout;
    let tasks: Vec<Value> = serde_json::from_str(
        &workspace.run_expecting_success("type -m small -i texts.jsonl --export label-studio").stdout,
    )
    .unwrap();
    let results =
        Vec::from_iter(tasks.iter().flat_map(|task| task["predictions"][0]["result"].as_array().unwrap()));
    assert_eq!([table.lines().count(), results.len()], [entities.len(); 2]);
    for ((entity, row), result) in entities.iter().zip(table.lines()).zip(results) {
        let confidence = entity["confidence"].as_f64().unwrap() as f32;
        assert_eq!(result["value"]["labels"][0], entity["type"].as_str().unwrap_or("unknown"));
        assert_eq!(result["score"].as_f64().unwrap() as f32, confidence);
        if let Some(path) = entity["type"].as_str() {
            assert!(row.ends_with(&format!(" {path} {confidence:.2}")), "{row}");
        }
    }
}

#[test]
fn table_distinguishes_excluded_from_unknown_entities() {
    let workspace = Workspace::new();
    workspace.write_file(
        "spans.jsonl",
        r#"{"text": "We flew to Lagos and Москва.", "spans": [[11, 16], [21, 27]]}"#,
    );
    let stdout = workspace.run_expecting_success("type --input spans.jsonl --types /person").stdout;
    let [city, unknown] = stdout.lines().collect::<Vec<_>>()[..] else { panic!("{stdout}") };
    assert!(city.ends_with(" excluded (nearest: /location/city)"), "{city}");
    assert_contains(unknown, " unknown 1.00 (nearest: ");
}

#[test]
fn preserves_record_order_for_any_thread_count() {
    let workspace = Workspace::new();
    let lines: Vec<_> = (0..2500)
        .map(|index| if index % 7 == 0 { format!("😀 {index} in Lagos") } else { String::new() })
        .collect();
    workspace.write_file("lines.txt", lines.join("\n") + "\n");
    let records = workspace.run_with_json_output("type --input lines.txt --threads 3");
    assert_eq!(records.iter().map(|record| record["text"].as_str().unwrap()).collect::<Vec<_>>(), lines);
    assert_eq!(records[0]["entities"].as_array().unwrap().last().unwrap()["start"], 7);
    assert_eq!(records, workspace.run_with_json_output("type --input lines.txt --threads 1"));
}

#[test]
fn streams_stdin_by_line_and_exits_cleanly_on_broken_pipe() {
    let workspace = Workspace::new();
    let mut child = workspace
        .parse_command("type --json")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut stdin, mut first_line) = (child.stdin.take().unwrap(), String::new());
    writeln!(stdin, "We flew to Lagos.").unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut first_line).unwrap();
    assert_contains(&first_line, "/location/city");
    writeln!(stdin, "Nobody reads about Accra.").unwrap();
    drop(stdin);
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn escapes_control_characters_in_given_spans() {
    let workspace = Workspace::new();
    workspace
        .write_file("spans.jsonl", r#"{"text": "a\u001b[2J\u009bb", "spans": [{"start": 0, "end": 7}]}"#);
    for flags in ["", "--json"] {
        let stdout = workspace.run_expecting_success(&format!("type --input spans.jsonl {flags}")).stdout;
        assert!(stdout.contains("[2J") && !stdout.trim_end().contains(char::is_control), "{stdout:?}");
    }
}

#[test]
fn inspect_summarizes_model_and_data_file() {
    let workspace = Workspace::new();
    let model_summary = workspace.run_expecting_success("inspect base").stdout;
    assert_contains_all(&model_summary, &["types      69", "CC BY-SA 4.0", "int8"]);
    let data_summary = workspace.run_expecting_success("inspect kitchen.jsonl").stdout;
    assert!(data_summary.starts_with("JSON Lines: 60 records"), "{data_summary}");
    assert_contains(&data_summary, "  /tool/utensil");
}
