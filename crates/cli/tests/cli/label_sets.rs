//! Training, evaluation and labelling on data with `any_of` and `exhaustive`.

use serde_json::{Value, json};

use crate::harness::{Workspace, assert_contains};

const PEOPLE: [&str; 6] = ["ada", "omar", "ines", "kenji", "lena", "tom"];
const CITIES: [&str; 3] = ["lagos", "oslo", "hanoi"];
const COUNTRIES: [&str; 3] = ["peru", "togo", "chad"];
const RIVERS: [&str; 3] = ["nile", "volga", "rhine"];
const BASE_RECIPE: &str = "learning_rate = 2e-3\nstage_one.mentions = 0";

/// Builds the record "`person` cooks in `place`". Each label is a path, an array of paths, or null for no span.
fn build_record((person, person_label): &(&str, Value), (place, place_label): &(&str, Value)) -> Value {
    let text = format!("{person} cooks in {place}");
    let spans = [(0, person.len(), person_label), (text.len() - place.len(), text.len(), place_label)];
    let spans = spans.into_iter().filter(|(_, _, label)| !label.is_null()).map(|(start, end, label)| {
        let key = if label.is_array() { "any_of" } else { "label" };
        json!({ "start": start, "end": end, key: label })
    });
    json!({ "text": text, "spans": Vec::from_iter(spans) })
}

fn mark_exhaustive(mut record: Value, branch: &str) -> Value {
    record["exhaustive"] = json!([branch]);
    record
}

fn list_typed_places() -> impl Iterator<Item = (&'static str, Value)> {
    [(CITIES, "/place/city"), (COUNTRIES, "/place/country"), (RIVERS, "/place/river")]
        .into_iter()
        .flat_map(|(places, path)| places.map(|place| (place, json!(path))))
}

/// Writes files of sentences with a person and a place:
///
/// - `people.jsonl` and `places.jsonl` have the same sentences, and each labels one branch.
/// - `sets.jsonl` gives "accra" two label sets, whose only shared member is first in neither.
/// - `dev.jsonl` labels every mention with one class.
fn create_workspace() -> Workspace {
    let (mut people, mut places, mut sets, mut dev) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for person in PEOPLE {
        let (labeled_person, unlabeled_person) = ((person, json!("/person")), (person, Value::Null));
        for place in list_typed_places() {
            people.push(mark_exhaustive(build_record(&labeled_person, &(place.0, Value::Null)), "/person"));
            places.push(mark_exhaustive(build_record(&unlabeled_person, &place), "/place"));
            dev.push(build_record(&labeled_person, &place));
        }
        for first_class in ["/place/country", "/place/river"] {
            let place = ("accra", json!([first_class, "/place/city"]));
            sets.push(mark_exhaustive(build_record(&unlabeled_person, &place), "/place"));
        }
        dev.push(build_record(&labeled_person, &("accra", json!("/place/city"))));
    }
    let workspace = Workspace::new();
    for (name, records) in [("people", people), ("places", places), ("sets", sets), ("dev", dev)] {
        workspace.write_json_lines(&format!("{name}.jsonl"), records);
    }
    workspace
}

/// Trains `model.sortal`, with `recipe` added to [`BASE_RECIPE`].
#[track_caller]
fn train_model(workspace: &Workspace, arguments: &str, recipe: &str) {
    workspace.write_file("recipe.toml", format!("{BASE_RECIPE}\n{recipe}"));
    workspace.run_expecting_success(&format!(
        "train {arguments} --dev dev.jsonl --recipe recipe.toml --device cpu -o model.sortal"
    ));
}

/// Returns the scores of `sortal eval` for `model.sortal`, with no mention unknown.
fn evaluate_model(workspace: &Workspace, arguments: &str) -> Value {
    workspace.run_with_json_output(&format!("eval {arguments} --model model.sortal --threshold 1")).remove(0)
}

#[test]
fn model_learns_every_branch_and_intersection_of_sets_from_partly_labeled_sources() {
    let workspace = create_workspace();
    train_model(&workspace, "people.jsonl places.jsonl sets.jsonl --from tiny", "");
    assert_eq!(evaluate_model(&workspace, "dev.jsonl --spans find")["fine"]["f1"], 1.0);

    // `eval` accepts any member of a set, and ignores the mentions that a file does not label.
    assert_eq!(evaluate_model(&workspace, "sets.jsonl")["acc_all"], 1.0);
    assert_eq!(evaluate_model(&workspace, "sets.jsonl --spans find")["fine"]["f1"], 1.0);

    // A teacher narrows a set, and adds the mentions of the other branches.
    workspace.run_expecting_success("label sets.jsonl --teacher model.sortal --device cpu -o complete.jsonl");
    for record in workspace.read_json_lines("complete.jsonl") {
        let [person, place] = &record["spans"].as_array().unwrap()[..] else { panic!("{record}") };
        assert!(person["start"] == 0 && place["labels"][0] == "/place/city", "{record}");
    }
}

#[test]
fn partial_data_trains_every_member_of_a_set() {
    let workspace = create_workspace();
    train_model(&workspace, "people.jsonl places.jsonl --partial sets.jsonl --from tiny", "");
    assert_eq!(evaluate_model(&workspace, "dev.jsonl")["acc_all"], 1.0);
}

#[test]
fn keep_mentions_does_not_train_mentions_outside_exhaustive_branches_as_unknown() {
    let workspace = create_workspace();
    train_model(&workspace, "dev.jsonl --from tiny", "");
    workspace.write_file("start.sortal", workspace.read_file("model.sortal"));
    // "accra" is labeled nowhere in this run.
    let record = build_record(&("ada", json!("/person")), &("accra", Value::Null));
    workspace.write_json_lines("accra.jsonl", vec![mark_exhaustive(record, "/person"); 20]);
    train_model(&workspace, "people.jsonl places.jsonl accra.jsonl --from start.sortal", "calibrate = false");
    assert_eq!(workspace.type_text("ada cooks in accra", "--model model.sortal")[1]["type"], "/place/city");
}

#[test]
fn multi_label_model_treats_records_with_exhaustive_as_partial() {
    let workspace = create_workspace();
    train_model(
        &workspace,
        "people.jsonl places.jsonl sets.jsonl --from tiny",
        "multi_label = true\nepochs = 1",
    );
    assert_contains(
        &workspace.run_expecting_success("inspect model.sortal").stdout,
        "have to be given as spans",
    );
}

#[test]
fn calibration_requires_mentions_with_one_type() {
    let workspace = create_workspace();
    workspace.write_file("recipe.toml", format!("{BASE_RECIPE}\nepochs = 1"));
    for (files, expected_message) in [
        ("sets.jsonl --dev dev.jsonl", "calibration needs some with one type"),
        ("dev.jsonl --dev sets.jsonl", "apart from any with \"any_of\""),
    ] {
        let command_line =
            format!("train {files} --from tiny --recipe recipe.toml --device cpu -o model.sortal");
        workspace.assert_error(&command_line, expected_message);
    }
}
