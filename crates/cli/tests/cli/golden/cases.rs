//! The pass rate of the shipped models on texts with difficult formatting, punctuation and names.

use serde::Deserialize;
use serde_json::Value;
use sortal::Taxonomy;

use super::fixtures::{get_fixture_path, read_json_lines, type_records};

#[derive(Deserialize)]
struct Case {
    kind: String,
    text: String,
    expected: Vec<ExpectedMention>,
    forbidden: Vec<String>,
}

#[derive(Deserialize)]
struct ExpectedMention {
    text: String,
    branch: String,
}

impl ExpectedMention {
    fn matches_entity(&self, entity: &Value) -> bool {
        entity["text"] == self.text
            && entity["type"].as_str().is_some_and(|path| Taxonomy::is_within(path, &self.branch))
    }
}

impl Case {
    /// Whether `expected` is a subsequence of `entities`, and no entity's text is forbidden.
    fn accepts_entities(&self, entities: &[Value]) -> bool {
        let mut remaining_entities = entities.iter();
        self.expected.iter().all(|mention| remaining_entities.any(|entity| mention.matches_entity(entity)))
            && !entities.iter().any(|entity| self.forbidden.iter().any(|text| entity["text"] == *text))
    }
}

fn assert_min_pass_rate(model_name: &str, min_pass_rate: f64) {
    let path = get_fixture_path("cases/texts.jsonl");
    let cases: Vec<Case> = serde_json::from_value(read_json_lines(&path).into()).unwrap();
    let mut passed_count = 0;
    for (case, entities) in cases.iter().zip(type_records(model_name, &path, &[])) {
        if case.accepts_entities(&entities) {
            passed_count += 1;
        } else {
            let predictions = entities.iter().map(|entity| format!("{} {}", entity["text"], entity["type"]));
            println!(
                "{model_name} fails {} {:?}: {}",
                case.kind,
                case.text,
                Vec::from_iter(predictions).join(", ")
            );
        }
    }
    let pass_rate = f64::from(passed_count) / cases.len() as f64;
    println!("{model_name} passes {passed_count} of {} cases", cases.len());
    assert!(
        pass_rate >= min_pass_rate,
        "the pass rate of {model_name} is {pass_rate:.3}, and the minimum is {min_pass_rate}"
    );
}

#[test]
fn base_model_meets_minimum_pass_rate() {
    assert_min_pass_rate("base", 0.89);
}

#[test]
fn small_model_meets_minimum_pass_rate() {
    assert_min_pass_rate("small", 0.82);
}
