//! Import and export of annotation tools' formats.

use serde_json::{Value, json};

use crate::harness::{Workspace, assert_contains, assert_contains_all};

#[test]
fn reads_brat_directory_with_lf_or_crlf_and_reports_skipped_mentions() {
    let workspace = Workspace::new();
    let annotations = "T1\tPER 0 3;4 7\tZoë Lee\nR1\tIn Arg1:T1 Arg2:T2\nT2\tLOC 13 17\tLomé\nT3\tLOC 4 7;13 17\tLee Lomé\n";
    for newline in ["\n", "\r\n"] {
        workspace.write_file("brat/part/a.txt", "Zoë\nLee left Lomé.\n".replace('\n', newline));
        workspace.write_file("brat/part/a.ann", annotations.replace('\n', newline));
        let entities = &workspace.run_with_json_output("type --input brat")[0]["entities"];
        assert_eq!([&entities[0]["text"], &entities[1]["text"]], [&format!("Zoë{newline}Lee")[..], "Lomé"]);
        let summary = workspace.run_expecting_success("inspect brat").stdout;
        assert!(summary.starts_with("brat standoff: 1 records, 2 mentions"), "{summary}");
        assert_contains(&summary, "a.ann:4: skipped a discontinuous mention");
    }
    workspace.write_file("brat/part/a.txt", "Zoë\nLee left Accra.\n");
    workspace.assert_error("inspect brat", "a.ann:3: the span 13..17 selects \"Accr\"");
}

#[test]
fn inspect_reports_line_number_of_each_warning() {
    let workspace = Workspace::new();
    let records = [
        json!({ "text": "Bank of Togo", "spans": [[0, 12, "ORG"], [8, 12, "LOC"]] }),
        json!({ "text": "Lagos", "spans": [[0, 4, "LOC"]] }),
        json!({ "text": "Lima", "spans": [[0, 4, "LOC"]], "answer": "reject" }),
        json!({ "text": "Oslo", "spans": [[0, 4, "Loc"]] }),
        json!({ "data": { "text": "Accra" }, "annotations": [] }),
    ];
    workspace.write_json_lines("data.json", records);
    let case_error = "data.json:4: the label \"Loc\" differs only in case from \"LOC\" at data.json:1";
    let expected_warnings = [
        ":1: a mention overlaps",
        ":1: a type has a single",
        ":2: a mention begins or ends",
        ":3: skipped a record or span",
        ":5: skipped a task",
        case_error,
    ];
    assert_contains_all(&workspace.run_expecting_success("inspect data.json").stdout, &expected_warnings);
    workspace.assert_error("train data.json -o model.sortal", case_error);
}

#[test]
fn taxonomy_file_maps_numeric_tags_to_names() {
    let workspace = Workspace::new();
    workspace.write_file(
        "data.jsonl",
        r#"{"id": "0", "tokens": ["Zoë", "Lee", "left", "Lomé"], "ner_tags": [1, 2, 0, 3]}"#,
    );
    workspace.assert_error("inspect data.jsonl", "1<TAB>B-PER");
    workspace.write_file("tags.tsv", "0\tO\n1\tB-PER\n2\tI-PER\n3\tB-LOC\n");
    let summary = workspace.run_expecting_success("inspect data.jsonl --taxonomy tags.tsv").stdout;
    assert_contains(&summary, "2 mentions, 2 types\n\n       1  LOC\n       1  PER\n");
}

#[test]
fn export_uses_offset_unit_of_each_tool() {
    let workspace = Workspace::new();
    workspace.write_file("text.txt", "😀 We flew to Lagos.\nYes.\n");
    let doccano_records =
        workspace.run_expecting_success("type --input text.txt --export doccano").parse_json_lines();
    assert_eq!(doccano_records[0]["label"], json!([[14, 19, "/location/city"]]));

    let stdout = workspace.run_expecting_success("type --input text.txt --export label-studio").stdout;
    let tasks: Value = serde_json::from_str(&stdout).unwrap();
    let expected_span = json!({ "start": 13, "end": 18, "text": "Lagos", "labels": ["/location/city"] });
    assert_eq!(tasks[0]["predictions"][0]["result"][0]["value"], expected_span);
    assert_eq!(tasks[1]["data"]["text"], "Yes.");
}

#[test]
fn rejects_input_that_exceeds_size_limits() {
    let workspace = Workspace::new();
    workspace
        .write_file("many.conll", String::from_iter((0..6000).map(|index| format!("a O\nb B-T{index}\n\n"))));
    workspace.write_file("deep.conll", format!("a O\nb B-{}\n", "/a".repeat(600)));
    std::fs::File::create(workspace.get_path("huge.sortal")).unwrap().set_len(17 << 30).unwrap();
    workspace.assert_error("train many.conll --from tiny -o model.sortal", "the maximum is 5000");
    workspace.assert_error("inspect deep.conll", "over 1000 bytes");
    workspace.assert_error("type Lagos --model huge.sortal", "over the 16 GB");
}
