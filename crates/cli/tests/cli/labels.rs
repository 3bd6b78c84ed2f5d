//! Multi-label training, `--add-labels` and `sortal label`.

use serde_json::{Value, json};
use sortal::{Options, Typer};

use crate::harness::{Workspace, assert_contains, assert_contains_all};

const SAMPLE_TEXT: &str = "The violinist played in Oslo.";

fn evaluate_macro_f1(workspace: &Workspace, model: &str) -> f64 {
    let scores = &workspace.run_with_json_output(&format!("eval labels.jsonl --labels --model {model}"))[0];
    scores["macro"]["f1"].as_f64().unwrap()
}

#[test]
fn multi_label_model_uses_top_label_as_type() {
    let workspace = Workspace::new();
    let stderr = workspace.run_expecting_success("train labels.jsonl -o model.sortal").stderr;
    assert_contains(&stderr, "training as multi-label");
    let report = workspace.run_expecting_success("eval labels.jsonl --model model.sortal").stdout;
    assert_contains_all(&report, &["strict accuracy", "micro", "general", "ultra-fine"]);
    assert!(evaluate_macro_f1(&workspace, "model.sortal") > 0.8);

    let entities = workspace.type_text(SAMPLE_TEXT, "--model model.sortal --labels --top 2");
    assert_eq!([&entities[0]["type"], &entities[1]["type"]], ["person", "place"]);
    let (entity, labels) = (&entities[0], entities[0]["labels"].as_array().unwrap());
    assert_eq!([&entity["type"], &entity["score"]], [&labels[0]["label"], &labels[0]["score"]]);
    assert!(labels.iter().any(|label| label["label"] == "musician"));
    let filtered_entities = workspace.type_text(SAMPLE_TEXT, "--model model.sortal --types musician,animal");
    assert_eq!(
        [&filtered_entities[0]["type"], &filtered_entities[1]["type"]],
        [&json!("musician"), &Value::Null]
    );

    workspace.write_file("single.toml", "multi_label = false\nepochs = 1\nstage_one.mentions = 0");
    let output = workspace
        .run_expecting_success("train labels.jsonl --from tiny --recipe single.toml -o single.sortal");
    assert_contains(&output.stderr, "as its first");
    workspace.write_file("generate.toml", "stage_one.masked_lm = 'tiny'");
    workspace.assert_error(
        "generate labels.jsonl --model model.sortal --recipe generate.toml -o out.jsonl",
        "a multi-label model has no unknown probability",
    );
}

#[test]
fn add_labels_does_not_add_an_untrained_mention_head() {
    let workspace = Workspace::new();
    workspace.write_file("short.toml", "epochs = 1\nstage_one.mentions = 0");
    workspace.run_expecting_success(
        "train --partial kitchen.jsonl --from tiny --recipe short.toml -o spans.sortal",
    );
    workspace.run_expecting_success(
        "train labels.jsonl --add-labels --from spans.sortal --recipe short.toml -o model.sortal",
    );
    workspace.assert_error("type Lagos --model model.sortal", "cannot find mentions");
}

#[test]
fn add_labels_preserves_entities_and_scores_labels_by_containment() {
    let workspace = Workspace::new();
    workspace.write_file("short.toml", "epochs = 1\nstage_one.mentions = 0");
    workspace
        .run_expecting_success("train kitchen.jsonl --from tiny --recipe short.toml -o no-labels.sortal");
    workspace.assert_error("type Lagos --labels --model no-labels.sortal", "--add-labels");
    workspace.run_expecting_success("train labels.jsonl --dev labels.jsonl --add-labels -o model.sortal");
    assert_eq!(
        workspace.type_text(SAMPLE_TEXT, "--model model.sortal"),
        workspace.type_text(SAMPLE_TEXT, "--model base")
    );

    let typer = Typer::from_bytes(&workspace.read_file("model.sortal")).unwrap();
    let options = Options { labels: true, boxes: true, ..Options::default() };
    let city = typer.type_batch(&["They moved to Oslo.".into()], &options).unwrap().remove(0).remove(0);
    let compute_containment =
        |name| typer.containment(city.r#box.as_ref().unwrap(), &typer.box_of(name).unwrap()).unwrap();
    let labels = city.labels.as_ref().unwrap();
    assert!(labels.iter().any(|label| label.label == "place"));
    assert!(labels.iter().all(|label| compute_containment(&label.label) == label.score));
    assert!(compute_containment("/location/city") > 0.5 && compute_containment("/person") < 0.2);
    // Neither name is in the label vocabulary.
    assert!(compute_containment("cities") > compute_containment("musicians"));

    let parents = typer.hierarchy(&["place", "musician", "person", "city"]).unwrap();
    let parent_names: Vec<_> =
        parents.iter().map(|parent| parent.as_ref().map(|parent| &parent.name[..])).collect();
    assert_eq!(parent_names, [None, Some("person"), None, Some("place")]);
}

#[test]
fn every_input_format_and_label_head_fits_training_data() {
    let workspace = Workspace::new();
    let recipes = [
        "labels = { iou_weight = 0.002, distance_weight = 0.01 }",
        "labels.reading = 'pair'",
        "frozen_layers = 1\nlabels = { reading.cloze = '{mention} , a {mask}', vectors = true }",
    ];
    for recipe in recipes {
        workspace.write_file("recipe.toml", format!("epochs = 40\nlearning_rate = 2e-3\n{recipe}"));
        workspace.run_expecting_success(
            "train labels.jsonl --dev labels.jsonl --from tiny --recipe recipe.toml --device cpu -o model.sortal",
        );
        assert!(evaluate_macro_f1(&workspace, "model.sortal") > 0.7, "{recipe}");
    }
    workspace.assert_error("type Lagos --model model.sortal", "cannot find mentions");
    workspace.assert_error("type Lagos --model model.sortal --boxes --json", "has no boxes");
}

#[test]
fn masked_lm_and_sortal_teachers_produce_training_data() {
    let workspace = Workspace::new();
    workspace
        .write_file("text.txt", "Zoë Adler flew to Lagos.\n\nNothing is named here.\nLima is in Peru.\n");
    workspace.write_file("labels.txt", "person\r\nplace\r\ncity\r\nliving_thing\r\n");
    workspace.assert_error("label text.txt --teacher tiny -o weak.jsonl", "--taxonomy");
    workspace.run_expecting_success("label text.txt --teacher tiny --taxonomy labels.txt -o weak.jsonl");
    let weak_records = workspace.read_json_lines("weak.jsonl");
    let span = &weak_records[0]["spans"][1];
    assert_eq!((weak_records.len(), &span["start"], &span["scores"][1]), (2, &json!(18), &json!(0.5)));

    workspace.run_expecting_success("train labels.jsonl --partial weak.jsonl --from tiny -o teacher.sortal");
    workspace.run_expecting_success("label labels.jsonl --teacher teacher.sortal -o distilled.jsonl");
    let entity =
        &workspace.run_with_json_output("type --input labels.jsonl --model teacher.sortal")[0]["entities"][0];
    let distilled_span = &workspace.read_json_lines("distilled.jsonl")[0]["spans"][0];
    assert_eq!(distilled_span["labels"][0], entity["type"]);
    assert!((distilled_span["scores"][0].as_f64().unwrap() - entity["score"].as_f64().unwrap()).abs() < 1e-3);

    workspace.run_expecting_success("train distilled.jsonl --from tiny -o student.sortal");
    workspace.assert_error("type Lagos --model student.sortal", "cannot find mentions");
}
