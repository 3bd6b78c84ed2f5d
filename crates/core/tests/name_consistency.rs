//! A detected mention uses the evidence of its name's earlier mentions in the same text.

use std::sync::LazyLock;

use sortal::{Entity, Input, Options, Taxonomy, Typer};

const INTRODUCTION: &str = "My colleague Florence Whitfield starts her new job today.\n\n";
/// Alone, this sentence does not tell whether its name is a person's or a city's.
const AMBIGUOUS_SENTENCE: &str = "Everybody loves Florence.";

static BASE_TYPER: LazyLock<Typer> = LazyLock::new(|| Typer::from_bytes(sortal_models::BASE).unwrap());

/// Returns the last entity of the last input, with every class as a candidate.
fn predict_last_entity(inputs: &[Input]) -> Entity {
    let options = Options { top: Some(BASE_TYPER.taxonomy().classes().len()), ..Options::default() };
    BASE_TYPER.type_batch(inputs, &options).unwrap().pop().unwrap().pop().unwrap()
}

fn sum_person_probability(entity: &Entity) -> f32 {
    let candidates = entity.candidates.iter().flatten();
    candidates
        .filter(|candidate| Taxonomy::is_within(&candidate.r#type, "/person"))
        .map(|candidate| candidate.score)
        .sum()
}

fn get_root_type(entity: &Entity) -> Option<&str> {
    Taxonomy::ancestors(entity.r#type.as_ref()?).next()
}

#[test]
fn earlier_full_name_decides_type_of_shortened_name() {
    let isolated_entity = predict_last_entity(&[AMBIGUOUS_SENTENCE.into()]);
    let entity = predict_last_entity(&[format!("{INTRODUCTION}{AMBIGUOUS_SENTENCE}").as_str().into()]);
    assert_eq!((entity.text.as_str(), get_root_type(&entity)), ("Florence", Some("/person")));
    let [isolated_doubt, doubt] =
        [&isolated_entity, &entity].map(|entity| 1.0 - sum_person_probability(entity));
    assert!(doubt < isolated_doubt / 2.0, "{doubt} and {isolated_doubt}");
}

#[test]
fn unambiguous_context_overrules_earlier_mentions() {
    let text = INTRODUCTION.repeat(20) + "The train from Milan arrives in the city of Florence.";
    let entity = predict_last_entity(&[text.as_str().into()]);
    assert_eq!((entity.text.as_str(), get_root_type(&entity)), ("Florence", Some("/location")));
}

#[test]
fn later_mentions_and_other_texts_change_nothing() {
    let expected = BASE_TYPER.type_text(AMBIGUOUS_SENTENCE).unwrap();
    let entities = BASE_TYPER.type_text(&format!("{AMBIGUOUS_SENTENCE}\n\n{INTRODUCTION}")).unwrap();
    assert_eq!(entities[..1], expected);
    assert_eq!(
        predict_last_entity(&[INTRODUCTION.into(), AMBIGUOUS_SENTENCE.into()]),
        predict_last_entity(&[AMBIGUOUS_SENTENCE.into()])
    );
}

#[test]
fn given_spans_are_independent_of_each_other() {
    let text = &format!("{INTRODUCTION}{AMBIGUOUS_SENTENCE}");
    let spans =
        Vec::from_iter(BASE_TYPER.type_text(text).unwrap().iter().map(|entity| entity.start..entity.end));
    assert_eq!(spans.len(), 2);
    assert_eq!(
        predict_last_entity(&[Input { text, spans: Some(&spans) }]),
        predict_last_entity(&[Input { text, spans: Some(&spans[1..]) }])
    );
}
