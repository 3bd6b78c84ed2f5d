//! How the shipped model selects `type` and `confidence`, and how the option `types` filters them.

use std::sync::LazyLock;

use serde_json::Value;
use sortal::{Entity, ErrorKind, Input, Options, Taxonomy, Typer};

/// The probability that a branch below the top level must exceed to be an entity's type.
const MIN_SURE_PROBABILITY: f32 = 0.5;
/// The number of best classes over which a branch's probability is summed.
const EVIDENCE_CLASS_COUNT: usize = 16;

static BASE_TYPER: LazyLock<Typer> = LazyLock::new(|| Typer::from_bytes(sortal_models::BASE).unwrap());

/// Returns the entities of all the golden texts.
fn type_sample_texts(options: &Options) -> Vec<Entity> {
    let lines = include_str!("../../../tests/fixtures/golden/texts.jsonl").lines();
    let records = Vec::from_iter(lines.map(|line| line.parse::<Value>().unwrap()));
    let inputs: Vec<Input> = records.iter().map(|record| record["text"].as_str().unwrap().into()).collect();
    BASE_TYPER.type_batch(&inputs, options).unwrap().concat()
}

fn sum_branch_probability(entity: &Entity, branch: &str) -> f32 {
    let candidates = entity.candidates.iter().flatten();
    candidates
        .filter(|candidate| Taxonomy::is_within(&candidate.r#type, branch))
        .map(|candidate| candidate.score)
        .sum()
}

#[test]
fn type_is_deepest_sure_ancestor_of_nearest_and_null_only_above_threshold() {
    let entities = type_sample_texts(&Options { top: Some(EVIDENCE_CLASS_COUNT), ..Options::default() });
    for entity in &entities {
        let mut nodes = Taxonomy::ancestors(&entity.nearest);
        let root = nodes.next();
        let sure_node =
            nodes.filter(|node| sum_branch_probability(entity, node) > MIN_SURE_PROBABILITY).last();
        let is_known = entity.unknown <= BASE_TYPER.config().unknown_threshold;
        assert_eq!(entity.r#type.as_deref(), sure_node.or(root).filter(|_| is_known), "{entity:?}");
    }
    let has_backed_off =
        |entity: &&Entity| entity.r#type.as_ref().is_some_and(|path| *path != entity.nearest);
    assert!((1..entities.len() / 2).contains(&entities.iter().filter(has_backed_off).count()));
}

#[test]
fn confidence_of_given_span_is_probability_of_its_type() {
    let text = "Marie Curie met Okafor at Zentrix in Paris to discuss photosynthesis and Москва.";
    let spans = ["Marie Curie", "Okafor", "Zentrix", "Paris", "photosynthesis", "Москва"].map(|mention| {
        let start = text.find(mention).unwrap();
        start..start + mention.len()
    });
    let options = Options { top: Some(EVIDENCE_CLASS_COUNT), ..Options::default() };
    for entity in BASE_TYPER.type_batch(&[Input { text, spans: Some(&spans) }], &options).unwrap().concat() {
        let expected = match &entity.r#type {
            Some(path) => sum_branch_probability(&entity, path) * (1.0 - entity.unknown),
            None => entity.unknown,
        };
        assert!((entity.confidence - expected).abs() < 1e-3, "{entity:?}");
    }
}

#[test]
fn confidence_of_detected_span_includes_uncertainty_of_detection() {
    let calibration = BASE_TYPER.config().confidence_calibration;
    let mut max_difference = 0.0f32;
    for entity in type_sample_texts(&Options { top: Some(EVIDENCE_CLASS_COUNT), ..Options::default() }) {
        let type_probability = (entity.r#type.as_ref())
            .map_or(entity.unknown, |path| sum_branch_probability(&entity, path) * (1.0 - entity.unknown));
        let upper_bound = calibration.compute_confidence(type_probability);
        assert!(0.0 < entity.confidence && entity.confidence <= upper_bound + 1e-3, "{entity:?}");
        max_difference = max_difference.max(upper_bound - entity.confidence);
    }
    assert!(max_difference > 0.2, "{max_difference}");
}

#[test]
fn top_option_only_adds_candidates() {
    let expected = type_sample_texts(&Options::default());
    for top in [0, 100] {
        let mut entities = type_sample_texts(&Options { top: Some(top), ..Options::default() });
        entities.iter_mut().for_each(|entity| entity.candidates = None);
        assert!(entities == expected, "top is {top}");
    }
}

#[test]
fn types_option_only_removes_types_outside_its_branches() {
    let options = Options { top: Some(3), labels: true, ..Options::default() };
    let all_entities = type_sample_texts(&options);
    for branches in [&["/location"][..], &["/person", "/organization/company"]] {
        let is_selected = |path: &String| branches.iter().any(|branch| Taxonomy::is_within(path, branch));
        let types = Some(branches.iter().map(|branch| branch.to_string()).collect());
        let entities = type_sample_texts(&Options { types, ..options.clone() });
        assert!(entities.len() == all_entities.len() && entities != all_entities);
        assert!(entities.iter().any(|entity| entity.r#type.is_some()));
        for (entity, mut expected) in entities.into_iter().zip(all_entities.clone()) {
            expected.r#type = expected.r#type.filter(is_selected);
            assert_eq!(entity, expected);
        }
    }
}

#[test]
fn error_for_renamed_path_names_every_replacement() {
    let rows =
        include_str!("../../../models/data/taxonomy.tsv").lines().map(|line| line.split_once('\t').unwrap());
    assert_eq!(Vec::from_iter(rows.clone().map(|(path, _)| path)), BASE_TYPER.taxonomy().classes());
    let renamed_rows = rows.filter(|(path, old_path)| path != old_path);
    for (path, old_path) in renamed_rows.chain([("/medicine", "/other")]) {
        let options = Options { types: Some(vec![old_path.into()]), ..Options::default() };
        let error = BASE_TYPER.type_batch(&[], &options).unwrap_err();
        let message = error.to_string();
        let replacements = message.split_once("it is now ").unwrap_or_else(|| panic!("{message}")).1;
        assert!(replacements.split(", ").any(|replacement| replacement == path), "{message}");
        assert_eq!(error.kind(), ErrorKind::Option);
    }
}

#[test]
fn error_for_renamed_path_lists_top_level_if_model_lacks_replacements() {
    let typer = Typer::from_bytes(include_bytes!("../../../tests/fixtures/format-1/trained.sortal")).unwrap();
    let options = Options { types: Some(vec!["/location/gpe".into()]), ..Options::default() };
    let message = typer.type_batch(&[], &options).unwrap_err().to_string();
    assert!(message.ends_with("its top level has /food, /tool"), "{message}");
}
