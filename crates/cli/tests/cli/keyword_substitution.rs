//! Stage one of generation: pseudo-unknowns by keyword substitution.

use serde_json::Value;
use sortal::Model;

use crate::harness::{ENCODER_FILES, Workspace, assert_contains, assert_contains_all, read_repository_file};
use crate::mock_server::{MockServer, build_response};

const DEFAULT_MASKED_LM: &str = "distilbert/distilbert-base-uncased";

fn to_f64(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn generates_pseudo_unknowns_with_valid_spans_for_training() {
    let workspace = Workspace::new();
    workspace.write_known_dataset();
    workspace.write_file("recipe.toml", "[stage_one]\nmasked_lm = 'tiny'\nmentions = 20");
    // `base` rarely calls a mention unknown, and the tiny masked LM's substitutes are random words.
    let mut model = Model::from_bytes(sortal_models::BASE).unwrap();
    model.config.unknown_calibration.bias += 3.0;
    workspace.write_file("biased.sortal", model.to_bytes());
    let base_command = "generate known.jsonl --model biased.sortal --recipe recipe.toml --checkpoints saved";
    let report = &workspace.run_with_json_output(&format!("{base_command} -o pseudo.jsonl"))[0]["stage_one"];
    assert!(to_f64(&report["masking"][2]) < to_f64(&report["masking"][1]) - 0.1, "{report}");
    assert!((0.05..0.5).contains(&to_f64(&report["substitution_rate"])), "{report}");
    assert!(to_f64(&report["amjs"]) > 0.5, "{report}");

    let records = workspace.read_json_lines("pseudo.jsonl");
    let predictions = workspace.run_with_json_output("type --input pseudo.jsonl --model biased.sortal");
    assert!(records.len() >= 5 && report["kept"] == records.len(), "{report}");
    assert_eq!(predictions.len(), records.len());
    for (record, prediction) in records.iter().zip(predictions) {
        let entity = &prediction["entities"][0];
        assert!(entity["type"].is_null() && entity["text"] == record["mention"], "{entity}");
        assert_eq!(record["source"], "masked-lm");
        assert!((to_f64(&entity["unknown"]) - to_f64(&record["unknown"])).abs() < 1e-3);
        let count_words = |key: &str| record[key].as_str().unwrap().split(' ').count();
        assert!(
            record["text"] != record["original"] && count_words("text") == count_words("original"),
            "{record}"
        );
    }

    let stderr = workspace.run_expecting_success(&format!("{base_command} -o resumed.jsonl")).stderr;
    assert_contains(&stderr, "resuming");
    assert_eq!(workspace.read_json_lines("resumed.jsonl"), records);

    workspace.write_file("short.toml", "epochs = 1");
    let command_line = "train known.jsonl pseudo.jsonl --from tiny --recipe short.toml -o model.sortal";
    let stderr = workspace.run_expecting_success(command_line).stderr;
    assert_contains(&stderr, &format!("{} mentions read as examples of unknown", records.len()));
    assert!(stderr.contains("already holds") && !stderr.contains("refining"), "{stderr}");
}

#[test]
fn substitutes_mention_keywords_when_model_has_one_type() {
    let workspace = Workspace::new();
    workspace.write_known_dataset();
    let mut city_records = workspace.read_json_lines("known.jsonl");
    for record in &mut city_records {
        record["spans"].as_array_mut().unwrap().remove(0);
    }
    workspace.write_json_lines("cities.jsonl", city_records);
    workspace.write_file("recipe.toml", "epochs = 6\n[stage_one]\nmasked_lm = 'tiny'\nmentions = 0");
    workspace.run_expecting_success("train cities.jsonl --recipe recipe.toml -o cities.sortal");
    workspace.write_file("recipe.toml", "[stage_one]\nmasked_lm = 'tiny'\nmost_substitutions = 1");
    workspace.run_expecting_success(
        "generate cities.jsonl --model cities.sortal --recipe recipe.toml -o pseudo.jsonl",
    );

    let records = workspace.read_json_lines("pseudo.jsonl");
    assert!(!records.is_empty());
    for record in records {
        let mention_in_context = format!("from {} after", record["mention"].as_str().unwrap());
        assert!(!record["original"].as_str().unwrap().contains(&mention_in_context), "{record}");
    }
}

#[test]
fn exhaustive_search_scores_at_least_as_high_as_shortlist() {
    let workspace = Workspace::new();
    workspace.write_known_dataset();
    let [shortlist_score, exhaustive_score] = [1, 12].map(|shortlist_size| {
        let settings = "masked_lm = 'tiny'\nmentions = 50\nmost_substitutions = 1\ncandidates = 12";
        workspace.write_file("recipe.toml", format!("[stage_one]\n{settings}\nshortlist = {shortlist_size}"));
        workspace.run_expecting_success("generate known.jsonl --recipe recipe.toml -o pseudo.jsonl");
        workspace.read_json_lines("pseudo.jsonl").iter().map(|record| to_f64(&record["unknown"])).sum::<f64>()
    });
    assert!(
        exhaustive_score >= shortlist_score && shortlist_score > 0.0,
        "{exhaustive_score} {shortlist_score}"
    );
}

#[test]
fn open_set_paper_recipe_runs_both_training_phases() {
    let workspace = Workspace::new();
    let paper_recipe = read_repository_file("recipes/open-set-paper.toml");
    workspace.write_file("paper.toml", [&b"epochs = 1\n"[..], &paper_recipe].concat());
    let output = workspace
        .run_expecting_success("train kitchen.jsonl --from tiny --recipe paper.toml -o model.sortal");
    assert_contains_all(&output.stderr, &["substitution rate", "refining"]);
}

#[test]
fn downloads_default_masked_lm_once_and_refines_model() {
    // The hub serves the tiny DistilBERT fixture under the default masked LM's name.
    let workspace = Workspace::with_hub(MockServer::start(|request| {
        let is_requested = |file_name: &&str| {
            request.head.starts_with(&format!("get /{DEFAULT_MASKED_LM}/resolve/main/{file_name} "))
        };
        match ENCODER_FILES.into_iter().find(is_requested) {
            Some(file_name) => build_response(
                "200 OK",
                read_repository_file(&format!("tests/fixtures/distilbert/{file_name}")),
            ),
            None => build_response("404 Not Found", ""),
        }
    }));
    workspace.write_file("recipe.toml", "epochs = 3\nstage_one.mentions = 20");
    let stderr =
        workspace.run_expecting_success("train kitchen.jsonl --recipe recipe.toml -o model.sortal").stderr;
    let download_message = format!("downloading model.safetensors of {DEFAULT_MASKED_LM}");
    assert_contains_all(&stderr, &[&download_message, "substitution rate", "refining", "CC BY-SA 4.0"]);

    workspace.write_known_dataset();
    workspace.run_expecting_success("generate known.jsonl --recipe recipe.toml -o pseudo.jsonl");
    assert_eq!(workspace.hub.get_requests().len(), ENCODER_FILES.len());
}

#[test]
fn skips_stage_without_usable_masked_lm_unless_recipe_names_one() {
    let workspace = Workspace::with_hub(MockServer::start(|_| build_response("503 Unavailable", "")));
    workspace.write_known_dataset();
    workspace.write_file(
        "spanish.conll",
        "Ayer O\nmi O\nhermana O\nviajó O\na O\nla O\nciudad O\nde O\nLima B-LOC\n\n".repeat(3),
    );
    workspace.write_file("default.toml", "epochs = 1");
    for (file_name, expected_message) in [
        ("spanish.conll", "skipping stage one: the data does not read as English"),
        ("known.jsonl", "skipping stage one: cannot download"),
    ] {
        let output = workspace
            .run_expecting_success(&format!("train {file_name} --recipe default.toml -o model.sortal"));
        assert_contains(&output.stderr, expected_message);
    }
    workspace.write_file("named.toml", "epochs = 1\nstage_one.masked_lm = 'some/model'");
    workspace.assert_error(
        "train known.jsonl --recipe named.toml -o model.sortal",
        "error: cannot download config.json of some/model",
    );
}
