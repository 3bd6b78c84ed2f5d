//! `sortal train`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;

use crate::harness::{Workspace, assert_contains, assert_contains_all};

#[test]
fn trains_on_kitchen_sample_offline_and_preserves_license() {
    let workspace = Workspace::new();
    let stderr = workspace.run_expecting_success("train kitchen.jsonl --output kitchen.sortal").stderr;
    let expected_messages =
        ["dev, split off", "skipping stage one: cannot download", " left", "the best so far", "CC BY-SA 4.0"];
    assert_contains_all(&stderr, &expected_messages);
    let entities = workspace.type_text("Cut the parsley with a cleaver.", "--model kitchen.sortal");
    assert_eq!([&entities[0]["nearest"], &entities[1]["nearest"]], ["/food/ingredient", "/tool/utensil"]);
    let scores = &workspace.run_with_json_output("eval kitchen.jsonl --model kitchen.sortal --spans find")[0];
    assert!(scores["fine"]["f1"].as_f64().unwrap() > 0.8, "{scores}");
}

#[test]
fn killed_run_resumes_to_identical_model_unless_inputs_changed() {
    const CHECKPOINT_PATH: &str = "model.sortal.checkpoint/progress";
    let workspace = Workspace::new();
    workspace.write_file("recipe.toml", "epochs = 60\ncheckpoint_seconds = 0");
    let base_command = "train kitchen.jsonl --from tiny --recipe recipe.toml --device cpu";
    workspace.run_expecting_success(&format!("{base_command} -o uninterrupted.sortal --threads 1"));

    let command_line = format!("{base_command} -o model.sortal");
    let mut child = workspace.parse_command(&command_line).stderr(Stdio::piped()).spawn().unwrap();
    let mut stderr_lines = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(stderr_lines.any(|line| line.unwrap().starts_with("epoch 3/")));
    child.kill().unwrap();
    child.wait().unwrap();
    let checkpoint = workspace.read_file(CHECKPOINT_PATH);
    assert_contains(&workspace.run_expecting_success(&command_line).stderr, "resuming");
    assert!(workspace.read_file("model.sortal") == workspace.read_file("uninterrupted.sortal"));
    assert!(!workspace.get_path("model.sortal.checkpoint").exists());

    workspace.write_file("short.toml", "epochs = 1");
    for changed_command in [
        format!("{command_line} --seed 1"),
        format!("{command_line} --partial kitchen.jsonl"),
        command_line.replace("recipe.toml", "short.toml"),
    ] {
        workspace.write_file(CHECKPOINT_PATH, &checkpoint);
        assert_contains(&workspace.run_expecting_success(&changed_command).stderr, "starting afresh");
    }
}

#[test]
fn maps_conll_tags_to_paths_and_excludes_unknown_from_taxonomy() {
    let workspace = Workspace::new();
    workspace.write_file("data.conll", "Ada B-PER\nsaw O\nLagos B-LOC\nand O\nflu B-Unknown\n\n".repeat(12));
    workspace.write_file("types.tsv", "PER\t/person\nLOC\t/place/city\n");
    let output =
        workspace.run_expecting_success("train data.conll --taxonomy types.tsv --from tiny -o model.sortal");
    assert_contains(&output.stderr, "12 mentions read as examples of unknown");
    let summary = workspace.run_expecting_success("inspect model.sortal").stdout;
    assert!(summary.ends_with("types      2\n\n/person\n/place\n  /place/city\n"), "{summary}");
}

#[test]
fn unknown_class_learns_labeled_unknowns() {
    let workspace = Workspace::new();
    let mentions = [
        ("lagos", "/city"),
        ("oslo", "/city"),
        ("peru", "/country"),
        ("togo", "/country"),
        ("oven", "unknown"),
        ("spoon", "unknown"),
    ];
    let records = ["cook", "work", "heat", "clean", "serve", "fry"].into_iter().flat_map(|verb| {
        mentions.map(|(mention, label)| {
            let text = format!("we {verb} in {mention}");
            json!({ "text": text, "spans": [[text.len() - mention.len(), text.len(), label]] })
        })
    });
    workspace.write_json_lines("data.jsonl", records);
    let recipe = "unknown_class = true\nlearning_rate = 2e-3\nstage_one.mentions = 0";
    let command_line =
        "train data.jsonl --dev data.jsonl --from tiny --recipe recipe.toml --device cpu -o model.sortal";
    workspace.write_file("recipe.toml", format!("{recipe}\ncalibrate = false"));
    workspace.assert_error(command_line, "unless calibrate is true");

    workspace.write_file("recipe.toml", recipe);
    workspace.run_expecting_success(command_line);
    let scores = &workspace.run_with_json_output("eval data.jsonl --model model.sortal --spans find")[0];
    assert_eq!(scores["fine"]["f1"], 1.0, "{scores}");
}

#[test]
fn model_with_same_classes_continues_from_open_set_head() {
    let workspace = Workspace::new();
    let train_and_measure_accuracy = |file_name: &str, flags: &str, output: &str, recipe: &str| {
        workspace.write_file("recipe.toml", format!("stage_one.mentions = 0\n{recipe}"));
        workspace.run_expecting_success(&format!(
            "train {file_name} --dev {file_name} {flags} --recipe recipe.toml --device cpu -o {output}"
        ));
        let scores =
            workspace.run_with_json_output(&format!("eval {file_name} --model {output} --threshold 1"));
        scores[0]["acc_all"].as_f64().unwrap()
    };
    let accuracy =
        train_and_measure_accuracy("kitchen.jsonl", "--from tiny", "first.sortal", "learning_rate = 2e-3");
    assert!(accuracy > 0.8, "{accuracy}");

    // These rates leave the weights as they were initialized. The seed differs, because the first run has fitted
    // the encoder to the initial head of its own seed.
    let recipe = "epochs = 1\nlearning_rate = 1e-9\nhead_learning_rate = 1e-9";
    let flags = "--from first.sortal --seed 1";
    assert!(train_and_measure_accuracy("kitchen.jsonl", flags, "same.sortal", recipe) > 0.8);
    workspace
        .write_file("renamed.jsonl", workspace.read_text("kitchen.jsonl").replace("/tool/", "/utility/"));
    assert!(train_and_measure_accuracy("renamed.jsonl", flags, "renamed.sortal", recipe) < 0.5);
}
