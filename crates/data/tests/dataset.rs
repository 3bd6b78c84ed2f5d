//! Loading, checking and splitting of labeled data sets.

use std::fs;
use std::io::Cursor;
use std::path::Path;

use sortal_data::{Dataset, ErrorKind, RecordReader, Result, TagMap, check_label_case};

fn load_dataset(files: &[&str], tag_map: &TagMap) -> Result<Dataset> {
    let readers = files
        .iter()
        .map(|file| (Path::new("data"), RecordReader::new("data", Cursor::new(file.to_string()))));
    Dataset::from_readers(readers, tag_map)
}

fn load_tag_map(contents: &str) -> Result<TagMap> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, contents).unwrap();
    TagMap::read(file.path())
}

/// Formats a line of JSON with one mention.
fn format_line(label: &str, is_partial: bool) -> String {
    format!(r#"{{"text":"Flu hit Lagos","label":[[0,3,"{label}"]],"partial":{is_partial}}}"#) + "\n"
}

#[test]
fn document_is_partial_if_flagged_or_file_has_only_unknown_mentions() {
    let unknown_file = format_line("unknown", false) + &format_line("Unknown", false);
    let mixed_file = format_line("unknown", false) + &format_line("disease", true);
    let dataset = load_dataset(&[&unknown_file, &mixed_file], &TagMap::default()).unwrap();
    assert_eq!(
        Vec::from_iter(dataset.documents.iter().map(|document| document.is_partial)),
        [true, true, false, true]
    );
    assert_eq!(
        dataset.format_summary(),
        "4 records, 4 mentions, 1 types; 3 mentions read as examples of unknown"
    );
}

#[test]
fn rejects_files_without_labels() {
    let cases = [
        ("\nJust prose.", "data: this is plain text"),
        ("\n\n", "data: the file holds no records"),
        (r#"{"data":{"text":"Flu"}}"#, "data: the file holds no records"),
        (r#"{"text":"Flu"}"#, r#"data:1: the record has no "spans""#),
        (r#"{"text":"Flu","label":[[0,3]]}"#, r#"data:1: the mention "Flu" has no label"#),
    ];
    for (file, expected) in cases {
        let error = load_dataset(&[file], &TagMap::default()).unwrap_err();
        assert!(error.to_string().starts_with(expected), "{error}");
    }
}

#[test]
fn tag_map_resolves_tag_ids_and_paths() {
    let tag_map = load_tag_map("0\tO\n1\tB-PER\nPER\t/person/artist\nMISC\tunknown\n").unwrap();
    let file = r#"{"tokens":["Ada","left"],"ner_tags":[1,0]} {"tokens":["Lee","Thai"],"ner_tags":["/person","MISC"]}"#;
    let dataset = load_dataset(&[file], &tag_map).unwrap();
    assert_eq!(Vec::from_iter(dataset.iter_mention_types()), [Some("/person/artist"), Some("/person"), None]);
    assert_eq!(dataset.taxonomy_paths, ["/person/artist"]);
    let error = load_dataset(&[&format_line("LOC", false)], &tag_map).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::UnmappedTag(tag) if tag == "LOC"));
}

#[test]
fn tag_map_resolves_label_sets_and_exhaustive_branches() {
    let tag_map = load_tag_map("CITY\t/place/city\nLAND\t/place/country\nLOC\t/place\n").unwrap();
    let file = r#"{"text":"Flu hit Lagos","spans":[{"start":8,"end":13,"any_of":["LAND","CITY"]}],"exhaustive":["LOC"]}"#;
    let dataset = load_dataset(&[file], &tag_map).unwrap();
    let document = &dataset.documents[0];
    assert_eq!(document.get_allowed_types(0), ["/place/country", "/place/city"]);
    assert_eq!(
        [Some("/place/city"), Some("/disease"), None].map(|path| document.is_exhaustive_for(path)),
        [true, false, false]
    );
    assert_eq!(dataset.multi_label_count, 0);
}

#[test]
fn rejects_invalid_label_sets_and_exhaustive_branches() {
    let cases = [
        (r#""spans":[{"start":0,"end":3,"any_of":[]}]"#, "has no label"),
        (r#""spans":[{"start":0,"end":3,"any_of":"/a"}]"#, "any_of"),
        (r#""spans":[{"start":0,"end":3,"any_of":["/a","Unknown"]}]"#, r#"may not include "unknown""#),
        (r#""spans":[],"exhaustive":true"#, "exhaustive"),
    ];
    for (fields, expected) in cases {
        let file = format!(r#"{{"text":"Flu",{fields}}}"#);
        let message = load_dataset(&[&file], &TagMap::default()).unwrap_err().to_string();
        assert!(message.starts_with("data:1: ") && message.contains(expected), "{message}");
    }
}

#[test]
fn warns_about_exhaustive_branch_without_mentions() {
    let line = r#"{"text":"Lagos","label":[[0,5,"/place/city"]],"exhaustive":["/place","/plaec"]}"#;
    let diagnostics = load_dataset(&[line, line], &TagMap::default()).unwrap().diagnostics;
    let [warning] = &Vec::from_iter(diagnostics.format_warnings())[..] else { panic!("{diagnostics:?}") };
    assert!(warning.contains(r#""exhaustive" lists: "/plaec" (2 in all)"#), "{warning}");
}

#[test]
fn rejects_invalid_taxonomy_lines() {
    for (contents, expected) in
        [("PER /person", ":1: expected a tag"), ("A\t/a\n\nA\t/b", ":3: the tag \"A\" already")]
    {
        let error = load_tag_map(contents).err().unwrap();
        assert!(error.to_string().contains(expected), "{error}");
    }
}

#[test]
fn rejects_labels_that_differ_in_case_unless_listed() {
    let file = format_line("LOC", false) + &format_line("Loc", false);
    let error = check_label_case(&[&load_dataset(&[&file], &TagMap::default()).unwrap()]).unwrap_err();
    assert!(
        error.to_string().starts_with(r#"data:2: the label "Loc" differs only in case from "LOC" at data:1"#)
    );
    check_label_case(&[&load_dataset(&[&file], &load_tag_map("LOC\nLoc").unwrap()).unwrap()]).unwrap();
}

#[test]
fn reader_warnings_exclude_training_warnings() {
    let file = r#"{"text":"Flu hit Lagos","label":[[0,2,"7"],[0,7,"7"],[8,13,"city"]]}"#;
    let diagnostics = load_dataset(&[file], &TagMap::default()).unwrap().diagnostics;
    let warnings = Vec::from_iter(diagnostics.format_warnings());
    let expected =
        [r#"inside a word: "Fl""#, "overlaps another", r#"number: "7" (2 in all)"#, "a single example"];
    assert_eq!(warnings.len(), expected.len());
    for (warning, expected) in warnings.iter().zip(expected) {
        assert!(warning.starts_with("note: data:1: ") && warning.contains(expected), "{warning}");
    }
    assert_eq!(Vec::from_iter(diagnostics.format_reader_warnings()), warnings[..1]);
}

#[test]
fn dev_split_is_ten_percent_and_excludes_single_example_types() {
    let rare_lines: String = (0..70).map(|index| format_line(&format!("rare{index}"), false)).collect();
    let file = format_line("frequent", false).repeat(30) + &rare_lines;
    let mut train = load_dataset(&[&file], &TagMap::default()).unwrap();
    let dev = train.split_off_dev(1);
    assert_eq!(Vec::from_iter(dev.count_types()), [("frequent", 10)]);
    assert_eq!(train.documents.len(), 90);
}
