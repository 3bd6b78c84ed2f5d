//! Text normalization and separators, through `Typer`.

use std::sync::LazyLock;

use sortal::{Entity, Input, Options, Typer, Unit};

static BASE_TYPER: LazyLock<Typer> = LazyLock::new(|| Typer::from_bytes(sortal_models::BASE).unwrap());

/// Returns the entities of `text`, after checking that their offsets select their text in every unit.
fn type_and_check_offsets(text: &str) -> Vec<Entity> {
    let [entities, character_entities, utf16_entities] =
        [Unit::Bytes, Unit::Characters, Unit::Utf16].map(|unit| {
            BASE_TYPER.type_batch(&[text.into()], &Options { unit, ..Options::default() }).unwrap().concat()
        });
    let (characters, utf16_units) = (Vec::from_iter(text.chars()), Vec::from_iter(text.encode_utf16()));
    for entity in &entities {
        assert_eq!(text[entity.start..entity.end], entity.text);
    }
    for entity in character_entities {
        assert_eq!(String::from_iter(&characters[entity.start..entity.end]), entity.text);
    }
    for entity in utf16_entities {
        assert_eq!(String::from_utf16(&utf16_units[entity.start..entity.end]).unwrap(), entity.text);
    }
    entities
}

fn list_texts(entities: &[Entity]) -> Vec<&str> {
    entities.iter().map(|entity| entity.text.as_str()).collect()
}

fn list_predictions(entities: &[Entity]) -> Vec<(Option<&str>, [f32; 3])> {
    entities
        .iter()
        .map(|entity| (entity.r#type.as_deref(), [entity.confidence, entity.score, entity.unknown]))
        .collect()
}

#[test]
fn other_spellings_get_prediction_of_plain_text_with_source_offsets() {
    let build_text = |[person, city]: [&str; 2]| format!("Last spring {person} moved to {city} for work.");
    let plain_entities = type_and_check_offsets(&build_text(["Sofia O'Brien", "Sheffield"]));
    let spellings = [
        ["Soﬁa O’Brien", "Sheﬃeld"],
        ["Ｓｏｆｉａ O`Brien", "𝗦𝗵𝗲𝗳𝗳𝗶𝗲𝗹𝗱"],
        ["Sofia&nbsp;O&#39;Brien", "&#x53;heffield"],
        ["So\u{200b}fia\u{a0}O'Brien", "Shef\u{ad}field"],
        ["Sofia\nO'Brien", "Shef-\r\nfield"],
        ["Sofia\x1b[0m \x1b[1mO'Brien", "Sheffield"],
    ];
    for mentions in spellings {
        let entities = type_and_check_offsets(&build_text(mentions));
        assert_eq!(list_texts(&entities), mentions);
        assert_eq!(list_predictions(&entities), list_predictions(&plain_entities), "{mentions:?}");
    }
}

#[test]
fn mention_excludes_adjacent_invisible_characters() {
    let text = "Yesterday \x1b[32mMaria Okafor\x1b[0m flew to \u{2068}Lisbon\u{2069}\u{200b}.";
    assert_eq!(list_texts(&type_and_check_offsets(text)), ["Maria Okafor", "Lisbon"]);
}

#[test]
fn detected_mention_never_includes_separator() {
    for separator in ["\t", "    ", "\u{c}", "│", "🎉", "👩‍👩‍👧", " → ", "¹", "† "] {
        // Without the separator this is one name.
        let entities = type_and_check_offsets(&format!("We met Maria{separator}Okafor in Lisbon."));
        let texts = list_texts(&entities);
        assert!(texts.contains(&"Maria") && texts.iter().all(|text| !text.contains(separator)), "{texts:?}");

        let entities = type_and_check_offsets(&format!("Helen Marsh{separator}Daniel Whitfield"));
        assert_eq!(list_texts(&entities), ["Helen Marsh", "Daniel Whitfield"], "{separator:?}");
    }
}

#[test]
fn given_span_may_include_separator() {
    let text = "We met Maria\tOkafor🎉 there.";
    let span = 7..text.find(" there").unwrap();
    let inputs = [Input { text, spans: Some(std::slice::from_ref(&span)) }];
    let entities = BASE_TYPER.type_batch(&inputs, &Options::default()).unwrap().concat();
    assert_eq!(list_texts(&entities), ["Maria\tOkafor🎉"]);
}
