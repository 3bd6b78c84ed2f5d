//! The precision and recall of the shipped models on model-labelled sentences that they never trained on.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::fixtures::{get_fixture_path, read_json_lines, type_records};
use crate::harness::Workspace;

#[derive(PartialEq, Eq, Hash)]
struct Mention {
    sentence_index: usize,
    start: u64,
    end: u64,
    /// `None` for an unknown entity, and when only spans are compared.
    top_level_type: Option<String>,
}

#[derive(Debug)]
struct Scores {
    precision: f64,
    recall: f64,
}

/// Collects the spans of each sentence, with the top-level type of the path under `type_key` if that is given.
fn collect_mentions(spans_by_sentence: &[Vec<Value>], type_key: Option<&str>) -> HashSet<Mention> {
    let mut mentions = HashSet::new();
    for (sentence_index, spans) in spans_by_sentence.iter().enumerate() {
        mentions.extend(spans.iter().map(|span| {
            let type_path = type_key.and_then(|key| span[key].as_str());
            Mention {
                sentence_index,
                start: span["start"].as_u64().unwrap(),
                end: span["end"].as_u64().unwrap(),
                top_level_type: type_path.and_then(|path| path.split('/').nth(1)).map(str::to_owned),
            }
        }));
    }
    mentions
}

fn compute_scores(predicted: &HashSet<Mention>, gold: &HashSet<Mention>) -> Scores {
    let correct_count = predicted.intersection(gold).count() as f64;
    Scores { precision: correct_count / predicted.len() as f64, recall: correct_count / gold.len() as f64 }
}

/// A type is correct only on an exact span. An unknown entity counts as a wrong type.
fn assert_min_scores(model_name: &str, min_span_scores: Scores, min_type_scores: Scores) {
    let sentences = read_json_lines(&get_fixture_path("quality/sentences.jsonl"));
    let gold_spans: Vec<Vec<Value>> =
        sentences.iter().map(|sentence| sentence["spans"].as_array().unwrap().clone()).collect();

    // Without their spans, so that the model has to find them.
    let workspace = Workspace::new();
    let raw_records = sentences.iter().map(|sentence| format!("{}\n", json!({ "text": sentence["text"] })));
    workspace.write_file("texts.jsonl", raw_records.collect::<String>());
    let entities = type_records(model_name, &workspace.get_path("texts.jsonl"), &[]);

    let span_scores =
        compute_scores(&collect_mentions(&entities, None), &collect_mentions(&gold_spans, None));
    let type_scores = compute_scores(
        &collect_mentions(&entities, Some("type")),
        &collect_mentions(&gold_spans, Some("label")),
    );
    for (metric_name, scores, min_scores) in
        [("span", span_scores, min_span_scores), ("top-level type", type_scores, min_type_scores)]
    {
        println!("{model_name}, {metric_name}: {scores:.3?}");
        assert!(
            scores.precision >= min_scores.precision && scores.recall >= min_scores.recall,
            "the {metric_name} scores of {model_name} are {scores:.3?}, and the minimum is {min_scores:?}"
        );
    }
}

#[test]
fn base_model_meets_minimum_precision_and_recall() {
    assert_min_scores(
        "base",
        Scores { precision: 0.96, recall: 0.95 },
        Scores { precision: 0.92, recall: 0.91 },
    );
}

#[test]
fn small_model_meets_minimum_precision_and_recall() {
    assert_min_scores(
        "small",
        Scores { precision: 0.95, recall: 0.94 },
        Scores { precision: 0.90, recall: 0.89 },
    );
}
