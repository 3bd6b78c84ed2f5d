//! Tests the public interface on the shipped model.

use std::sync::LazyLock;

use sortal::format::ConfidenceCalibration;
use sortal::{Entity, ErrorKind, Example, Input, Marked, Model, Options, Typer, Unit};

static MODEL_BYTES: LazyLock<Vec<u8>> = LazyLock::new(|| std::fs::read("../../models/base.sortal").unwrap());
static BASE_TYPER: LazyLock<Typer> = LazyLock::new(|| Typer::from_bytes(&MODEL_BYTES).unwrap());

fn list_texts(entities: &[Entity]) -> Vec<&str> {
    entities.iter().map(|entity| entity.text.as_str()).collect()
}

fn generate_unicode_texts() -> Vec<String> {
    let fragments = [
        "Zoë Saldaña",
        "Zoe\u{308} Kravitz",
        "São Paulo",
        "Microsoft",
        "lives in",
        "met",
        "😀",
        "👩‍👩‍👧",
        "東京",
        " ",
        " ",
        " ",
        "   ",
        ". ",
        "\r\n",
        "\n\n",
        "\t",
        "\0",
        "\u{feff}",
        "\u{200b}",
        "[SEP]",
        "İstanbul",
        "ﬁnland",
        "\u{301}",
        "-",
        "(",
        "\u{a0}",
        "&eacute;",
        "\x1b[32m",
        "-\n",
        "¹",
        "’s",
    ];
    let mut rng = fastrand::Rng::with_seed(5);
    (0..150)
        .map(|_| (0..rng.usize(..40)).map(|_| fragments[rng.usize(..fragments.len())]).collect())
        .collect()
}

#[test]
fn offsets_match_the_text_and_results_are_independent_of_the_batch() {
    let texts = generate_unicode_texts();
    let inputs: Vec<Input> = texts.iter().map(|text| text.as_str().into()).collect();
    let batch_entities = BASE_TYPER.type_batch(&inputs, &Options::default()).unwrap();
    let utf16_batch_entities =
        BASE_TYPER.type_batch(&inputs, &Options { unit: Unit::Utf16, ..Options::default() }).unwrap();
    assert!(batch_entities.iter().flatten().count() > 100);
    for ((text, entities), utf16_entities) in texts.iter().zip(batch_entities).zip(utf16_batch_entities) {
        assert_eq!(BASE_TYPER.type_text(text).unwrap(), entities);
        assert!(entities.windows(2).all(|pair| pair[0].end <= pair[1].start));
        let units: Vec<u16> = text.encode_utf16().collect();
        for (entity, other) in entities.iter().zip(utf16_entities) {
            assert_eq!(text[entity.start..entity.end], entity.text);
            assert_eq!(String::from_utf16(&units[other.start..other.end]).unwrap(), entity.text);
        }
    }
}

#[test]
fn finds_every_mention_in_a_sentence_of_many_windows() {
    let entities =
        BASE_TYPER.type_text(&"she flew from Buenos Aires to Nairobi and then ".repeat(150)).unwrap();
    assert_eq!(list_texts(&entities), ["Buenos Aires", "Nairobi"].repeat(150));
}

#[test]
fn returns_given_spans_of_any_length_in_input_order() {
    let text = format!("Marie Curie taught in Paris. {}", "and so on ".repeat(200));
    let spans = [22..27, 0..text.len(), 0..11, 2..4];
    let inputs = [Input { text: &text, spans: Some(&spans) }, Input { text: &text, spans: Some(&[]) }];
    let entities = BASE_TYPER.type_batch(&inputs, &Options::default()).unwrap();
    assert_eq!(list_texts(&entities[0]), ["Paris", &text, "Marie Curie", "ri"]);
    assert_eq!(entities[0][0].nearest, "/location/city");
    assert!(entities[1].is_empty());
}

#[test]
fn model_file_round_trips_and_invalid_files_are_rejected() {
    assert!(Model::from_bytes(&MODEL_BYTES).unwrap().to_bytes() == *MODEL_BYTES);
    let mut corrupted_bytes = MODEL_BYTES.clone();
    corrupted_bytes[MODEL_BYTES.len() / 2] ^= 1;
    let mut newer_version_bytes = MODEL_BYTES.clone();
    let version_offset =
        newer_version_bytes.windows(11).position(|window| window == br#"version\":1"#).unwrap();
    newer_version_bytes[version_offset + 10] = b'9';
    let cases: [(&[u8], &str); 7] = [
        (b"", "empty"),
        (&MODEL_BYTES[..500], "truncated"),
        (&MODEL_BYTES[..MODEL_BYTES.len() - 1], "truncated"),
        (&corrupted_bytes, "checksum"),
        (&newer_version_bytes, "upgrade"),
        (b"<!doctype html>", "HTML"),
        (include_bytes!("../../../tests/fixtures/bert/model.safetensors"), "not a Sortal model"),
    ];
    for (bytes, cause) in cases {
        let error = Typer::from_bytes(bytes).err().expect(cause);
        assert!(error.kind() == ErrorKind::Model && error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn confidence_calibration_round_trips_unless_out_of_range() {
    let reload_calibration = |slope, bias| {
        let mut model = Model::from_bytes(&MODEL_BYTES).unwrap();
        model.config.confidence_calibration = ConfidenceCalibration { slope, bias };
        Typer::from_bytes(&model.to_bytes()).map(|typer| typer.config().confidence_calibration)
    };
    assert_eq!(reload_calibration(0.5, -1.0).unwrap(), ConfidenceCalibration { slope: 0.5, bias: -1.0 });
    for (slope, bias) in [(0.0, 0.0), (-1.0, 0.0), (3e38, 0.0), (1.0, -3e38)] {
        let error = reload_calibration(slope, bias).unwrap_err();
        assert!(error.kind() == ErrorKind::Model && error.to_string().contains("confidence"), "{error}");
    }
}

#[test]
fn taught_type_applies_to_an_unseen_member_and_persists_in_the_file() {
    let build_example = |name: &str| Example {
        text: format!("She plays the {name} in a band."),
        spans: vec![Marked { start: 14, end: 14 + name.len(), label: "/product/instrument".into() }],
    };
    let examples = ["violin", "trumpet", "flute", "banjo", "piano"].map(build_example);
    let text = "He plays the cello in Lagos.";
    let entities = BASE_TYPER.teach(&examples, Unit::Bytes).unwrap().type_text(text).unwrap();
    let types = Vec::from_iter(entities.iter().map(|entity| (&entity.text[..], entity.r#type.as_deref())));
    assert_eq!(types, [("cello", Some("/product/instrument")), ("Lagos", Some("/location/city"))]);

    let bytes = BASE_TYPER.build_taught_model(&examples, Unit::Bytes).unwrap().to_bytes();
    assert_eq!(Typer::from_bytes(&bytes).unwrap().type_text(text).unwrap(), entities);
}
