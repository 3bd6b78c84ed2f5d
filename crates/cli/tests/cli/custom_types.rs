//! `teach`, `discover`, and fine-tuning of the base model.

use serde_json::{Value, json};
use sortal::{Options, Typer};

use crate::harness::Workspace;

/// Returns `[text, type]` for each entity in `text`.
fn predict_types(workspace: &Workspace, text: &str, flags: &str) -> Vec<Value> {
    workspace.type_text(text, flags).iter().map(|entity| json!([entity["text"], entity["type"]])).collect()
}

#[test]
fn taught_type_supports_detection_filtering_and_boxes_without_storing_examples() {
    let workspace = Workspace::new();
    let text = "She practised the viola in Lagos.";
    workspace.run_expecting_success("teach instruments.jsonl -o mine.sortal");
    let predict_with_flags = |flags| predict_types(&workspace, text, &format!("--model mine.sortal {flags}"));
    let (viola, lagos) = (json!(["viola", "/product/instrument"]), json!(["Lagos", "/location/city"]));
    assert_eq!(predict_with_flags(""), [viola.clone(), lagos.clone()]);
    assert_eq!(predict_with_flags("--types /product"), [viola, json!(["Lagos", null])]);
    assert_eq!(predict_with_flags("--types /location"), [json!(["viola", null]), lagos]);

    let bytes = workspace.read_file("mine.sortal");
    assert!(workspace.read_text("instruments.jsonl").contains("overhead locker"));
    assert!(!String::from_utf8_lossy(&bytes).contains("overhead locker"));

    let typer = Typer::from_bytes(&bytes).unwrap();
    let options = Options { boxes: true, ..Options::default() };
    let entities = typer.type_batch(&[text.into()], &options).unwrap().remove(0);
    let instrument_box = typer.box_of("/product/instrument").unwrap();
    let containments = [0, 1]
        .map(|index| typer.containment(entities[index].r#box.as_ref().unwrap(), &instrument_box).unwrap());
    assert!(containments[0] > 0.2 && containments[1] < 0.05, "{containments:?}");
}

#[test]
fn discover_separates_two_types_and_exports_examples_for_teach() {
    let workspace = Workspace::new();
    let categories = [
        ("She plays the {} in a band.", ["violin", "trumpet", "flute", "cello", "clarinet"]),
        (
            "He wrote a thesis in {} last year.",
            ["algebra", "geometry", "topology", "calculus", "number theory"],
        ),
    ];
    let build_record = |template: &str, mention: &str| {
        let start = template.find('{').unwrap();
        json!({ "text": template.replace("{}", mention), "spans": [[start, start + mention.len()]] })
    };
    let records = categories
        .iter()
        .flat_map(|(template, mentions)| mentions.map(|mention| build_record(template, mention)));
    workspace.write_json_lines("notes.jsonl", records);

    let groups = workspace.run_with_json_output("discover notes.jsonl --types /person");
    let get_category_indices = |group: &Value| {
        let members = group["mentions"].as_array().unwrap();
        members.iter().map(|member| member["input"].as_u64().unwrap() / 5).collect::<Vec<_>>()
    };
    let mut category_indices: Vec<_> = groups.iter().map(get_category_indices).collect();
    category_indices.sort();
    assert_eq!(category_indices, [[0; 5], [1; 5]]);
    assert_ne!(groups[0]["name"], groups[1]["name"]);

    let examples = workspace.run_expecting_success("discover notes.jsonl --types /person --examples").stdout;
    workspace.write_file("proposed.jsonl", examples);
    workspace.run_expecting_success("teach proposed.jsonl -o mine.sortal");
    assert_eq!(workspace.run_with_json_output("eval proposed.jsonl --model mine.sortal")[0]["acc_all"], 1.0);
}

#[test]
fn fine_tuned_model_detects_other_mentions_as_unknown() {
    let workspace = Workspace::new();
    workspace.write_file("recipe.toml", "stage_one.mentions = 0");
    workspace.run_expecting_success("train kitchen.jsonl --recipe recipe.toml -o kitchen.sortal");
    let actual =
        predict_types(&workspace, "Nelson Mandela bought onions in Nairobi.", "--model kitchen.sortal");
    let expected =
        [json!(["Nelson Mandela", null]), json!(["onions", "/food/ingredient"]), json!(["Nairobi", null])];
    assert_eq!(actual, expected);
}

#[test]
fn mention_in_unsupported_script_is_unknown() {
    let workspace = Workspace::new();
    let build_record = |text: &str| json!({ "text": text, "spans": [[0, text.chars().count()]] });
    workspace.write_json_lines("names.jsonl", ["Москва", "東京", "القاهرة", "กรุงเทพ"].map(build_record));
    for model in ["base", "small"] {
        let records = workspace.run_with_json_output(&format!("type --input names.jsonl --model {model}"));
        let unknown_probabilities: Vec<_> =
            records.iter().map(|record| record["entities"][0]["unknown"].as_f64()).collect();
        assert_eq!(unknown_probabilities, [Some(1.0); 4]);
    }
}
