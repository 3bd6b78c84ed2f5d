//! The records that each format produces, and the errors for invalid files.

use std::fs;
use std::io::Cursor;

use sortal_data::{ErrorKind, Record, RecordReader};

/// Formats `record` as its text, followed by `[mention|labels]` for each mention.
fn format_record(record: Record) -> String {
    let mentions = record.mentions.iter().flatten();
    let mentions: String = mentions
        .map(|mention| format!(" [{}|{}]", &record.text[mention.bytes.clone()], mention.labels.join("+")))
        .collect();
    record.text + &mentions
}

fn open_reader(contents: impl Into<Vec<u8>>) -> RecordReader {
    RecordReader::new("data", Cursor::new(contents.into())).unwrap()
}

fn read_records(contents: impl Into<Vec<u8>>) -> Result<Vec<String>, String> {
    open_reader(contents).map(|record| record.map(format_record).map_err(|error| error.to_string())).collect()
}

#[test]
fn all_formats_encodings_and_line_endings_produce_same_records() {
    let files = [
        "😀\tO\nZoë\tPER\nLee\tPER\nleft\tO\nLomé\tLOC\n\nYes\tO\n",
        "-DOCSTART- -X- O\n\n😀 X O\nZoë N B-PER\nLee N I-PER\nleft V O\nLomé N B-LOC\n\n\nYes X O",
        r#"{"tokens":["😀","Zoë","Lee","left","Lomé"],"mentions":[{"start":1,"end":3,"labels":["PER"]},{"start":4,"end":5,"labels":["LOC"]}]}
           {"tokens":["Yes"],"mentions":[]}"#,
        r#"{"text":"😀 Zoë Lee left Lomé","spans":[{"start":2,"end":9,"label":"PER"},{"start":15,"end":19,"label":"LOC"}]}

           {"text":"Yes","spans":[]}"#,
        "# sent_id=1\n1 😀 O x\n2 Zoë B-PER x\n3 Lee E-PER x\n4 left O x\n5 Lomé S-LOC x\n\n#two\n1 Yes O x",
        "\nword tag\n😀 O\nZoë I-PER\nLee I-PER\nleft O\nLomé I-LOC\n-DOCSTART- O\nYes O",
        // doccano, new and old.
        r#"{"id":1,"text":"😀 Zoë Lee left Lomé","label":[[3,10,"PER"],[16,20,"LOC"]]}
           {"id":2,"data":"Yes","label":[]}"#,
        r#"{"text":"😀 Zoë Lee left Lomé","annotations":[{"start_offset":2,"end_offset":9,"label":"PER","user":1},
             {"start_offset":2,"end_offset":9,"label":"PER","user":2},{"start_offset":15,"end_offset":19,"label":"LOC","user":1}]}
           {"text":"Yes","annotations":[]}"#,
        // Prodigy, with offsets in bytes.
        r#"{"text":"😀 Zoë Lee left Lomé","spans":[{"start":5,"end":13,"label":"PER"},{"start":19,"end":24,"label":"LOC"}],"answer":"accept"}
           {"text":"No","spans":[{"start":0,"end":2,"label":"PER"}],"answer":"reject"}
           {"text":"Yes","answer":"accept"}"#,
        // spaCy.
        r#"[
             ["😀 Zoë Lee left Lomé", {"entities": [[2.0, "9", "PER"], [15, 19, "LOC"]]}],
             ["Yes", {"entities": []}]
           ]"#,
        // Label Studio.
        r#"[{"data":{"title":"A longer field than the one that was labelled","body":"😀 Zoë Lee left Lomé"},"annotations":[
             {"result":[{"value":{"start":2,"end":9,"text":"Zoë Lee","labels":["PER"]}},{"type":"relation","labels":[]},
                        {"value":{"start":15,"end":19,"text":"Lomé","labels":["LOC"]}}]},{"was_cancelled":true,"result":[]}]},
            {"data":{"text":"Yes"},"annotations":[{"result":[]}]}]"#,
        // Hugging Face.
        r#"{"tokens":["😀","Zoë","Lee","left","Lomé"],"ner_tags":["O","B-PER","I-PER","O","B-LOC"]}
           {"tokens":["Yes"],"ner_tags":["O"]}"#,
    ];
    for file in files {
        let windows_file = format!("\u{feff}{}", file.replace('\n', "\r\n"));
        let utf16: Vec<u8> = windows_file.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for contents in [file.into(), file.replace('\n', "\r").into_bytes(), windows_file.into_bytes(), utf16]
        {
            assert_eq!(
                read_records(contents).unwrap(),
                ["😀 Zoë Lee left Lomé [Zoë Lee|PER] [Lomé|LOC]", "Yes"],
                "{file}"
            );
        }
    }
}

#[test]
fn begin_tag_separates_adjacent_mentions() {
    assert_eq!(
        read_records("Lagos B-LOC\nNigeria B-LOC\n").unwrap(),
        ["Lagos Nigeria [Lagos|LOC] [Nigeria|LOC]"]
    );
}

#[test]
fn plain_text_preserves_blank_lines() {
    assert_eq!(read_records("One line.\n\nAnother.\n").unwrap(), ["One line.", "", "Another."]);
}

#[test]
fn resolves_ambiguous_formats_and_fields() {
    let cases: [(&str, &[&str]); 6] = [
        ("Send E-mail to Ana\nLee lives in Lomé\n", &["Send E-mail to Ana", "Lee lives in Lomé"]),
        (
            "#\tsource=wiki\nIn\tO\nLomé\tb-loc\nTogo\ti-loc\nthen\t_\n",
            &["In Lomé Togo then [Lomé Togo|loc]"],
        ),
        (r#"{"text":"😀 2024 was good","label":[[3,7,"DATE"]]}"#, &["😀 2024 was good [2024|DATE]"]),
        (r#"{"text":"Lomé","entities":[{"start":0,"end":4,"type":["LOC"]}]}"#, &["Lomé [Lomé|LOC]"]),
        (r#"{"data":{"ner":"Lomé grew","url":"https://example.com/a"}}"#, &["Lomé grew"]),
        (
            r#"{"data":{"a":"Lomé","b":"Of no use"},"annotations":[{"result":[{"value":{"start":0,"end":4,"text":"Lomé","labels":["LOC"]}}]}]}
               {"data":{"a":"Yes","b":"Of no use"}}"#,
            &["Lomé [Lomé|LOC]", "Yes"],
        ),
    ];
    for (file, expected) in cases {
        assert_eq!(read_records(file).unwrap(), expected);
    }
}

#[test]
fn warns_about_empty_span_lists_unless_treated_as_unannotated() {
    let file = r#"{"text":"Lomé","label":[]}"#;
    let readers = [(open_reader(file), true), (open_reader(file).treat_empty_spans_as_unannotated(), false)];
    for (mut reader, keeps_empty_list) in readers {
        assert_eq!(
            Vec::from_iter(reader.by_ref().map(|record| record.unwrap().mentions.is_some())),
            [keeps_empty_list]
        );
        let has_warning =
            reader.diagnostics().format_warnings().any(|warning| warning.contains("empty list"));
        assert_eq!(has_warning, keeps_empty_list);
    }
}

#[test]
fn reads_ufet_mention_between_contexts() {
    let file = r#"{"left_context_token":["In","Lomé",","],"mention_span":"the port","right_context_token":["grew"],"y_str":["place","port"]}
        {"left_context_token":[],"mention_span":"It","right_context_token":[],"y_str":[]}"#;
    assert_eq!(read_records(file).unwrap(), ["In Lomé , the port grew [the port|place+port]", "It [It|]"]);
    assert!(read_records(r#"{"mention_span":" "}"#).unwrap_err().contains("is blank"));
}

#[test]
fn rejects_scores_that_do_not_match_labels() {
    let file = r#"{"text":"a","spans":[{"start":0,"end":1,"labels":["x","y"],"scores":[0.5]}]}"#;
    assert!(read_records(file).unwrap_err().contains("for each label"));
}

#[test]
fn errors_include_location_and_cause() {
    let cases: [(&[u8], &str); 9] = [
        (br#"[{"text":"a"},{"text":"a","label":[[0,9,"X"]]}]"#, "data:1, record 2: "),
        (b"a O\nb O\nc\n", "data:3: expected 2 columns"),
        (b"{\"text\":\"a\"}\n{\"text\":\n", "data:2: this is not a valid record"),
        (b"fine\ncaf\xe9\n", "data:2: this is not UTF-8"),
        (
            br#"{"tokens":["a"],"mentions":[{"start":0,"end":2}]}"#,
            "data:1: the mention 0..2 ends past its text",
        ),
        (b"[{\"text\":\"a\"},\n", "the array has no closing bracket"),
        (br#"{"tokens":["a"],"ner_tags":[]}"#, "1 tokens but 0 tags"),
        (
            "{\"text\":\"😀 Lomé\",\"label\":[[3,7]]}\n{\"text\":\"😀 Lomé\",\"label\":[[2,6]]}".as_bytes(),
            "data:2: these offsets do not count UTF-16 units",
        ),
        (
            br#"{"mention":"flu","text":"The bad flu","spans":[{"start":4,"end":7}],"partial":true}"#,
            r#"data:1: the span 4..7 selects "bad", not the mention "flu""#,
        ),
    ];
    for (file, expected) in cases {
        let error = read_records(file).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn error_displays_location_cause_and_help() {
    let error = open_reader("a O\nb O\nc\n").next().unwrap().unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::ColumnCountMismatch { expected: 2, actual: 1 }));
    assert_eq!(
        error.to_string(),
        "data:3: expected 2 columns but found 1\n  help: a line contains a word and its tag; a blank line ends a sentence"
    );
}

#[test]
fn detects_offsets_that_count_crlf_as_one_character() {
    let mut reader = open_reader(r#"{"text":"In\r\nthe\r\nport","label":[[7,11,"LOC"]]}"#);
    assert_eq!(format_record(reader.next().unwrap().unwrap()), "In\r\nthe\r\nport [port|LOC]");
    assert!(
        reader
            .diagnostics()
            .format_warnings()
            .any(|warning| warning.contains("characters, with CRLF as one"))
    );
}

#[test]
fn reads_brat_fragments_and_locates_invalid_annotation() {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("a.txt"), "Ada\nLovelace met Lee").unwrap();
    let read_annotations = |annotations: &str| {
        fs::write(directory.path().join("a.ann"), annotations).unwrap();
        RecordReader::open(directory.path()).unwrap().next().unwrap()
    };
    let record =
        read_annotations("T1\tPER 0 3;4 12\tAda Lovelace\nT2\tPER 0 3;17 20\tAda Lee\n#1\tnote").unwrap();
    assert!(record.flags.is_partial);
    assert_eq!(format_record(record), "Ada\nLovelace met Lee [Ada\nLovelace|PER]");
    let error = read_annotations("T1\tPER 0 3\tAda\nT2\tPER 13 16\tLee\nT3\tPER 17 20\tLee").unwrap_err();
    assert!(error.to_string().contains(r#"a.ann:2: the span 13..16 selects "met""#), "{error}");
}
