//! Reading of `.gz` files.

use std::io::{Cursor, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use sortal_data::{Format, RecordReader, Result};

fn compress_text(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

/// Returns the format, and the text, mentions and line of each record.
fn read_records(name: &str, contents: impl Into<Vec<u8>>) -> Result<(Format, Vec<String>)> {
    let reader = RecordReader::new(name, Cursor::new(contents.into()))?;
    let format = reader.format();
    let records = reader.map(|record| {
        let record = record?;
        let location = record.location.to_string().replace(name, "");
        Ok(format!("{} {:?} {location}", record.text, record.mentions))
    });
    Ok((format, records.collect::<Result<_>>()?))
}

fn generate_json_lines() -> String {
    (0..5000).map(|index| format!(r#"{{"text":"Lomé {index}","label":[[0,4,"LOC"]]}}"#) + "\n").collect()
}

#[test]
fn compressed_file_has_same_records_as_plain_file() {
    let files = [
        ("data.jsonl", &generate_json_lines()[..], Format::JsonLines),
        ("data.txt", "\u{feff}We left Lomé.\r\n\r\nYes.", Format::PlainText),
        ("data", "Zoë B-PER\nleft O\n", Format::Conll),
        // Only the extension before `.gz` identifies this format.
        ("data.conll", "Zoë person\nLomé city\n", Format::Conll),
    ];
    for (name, text, format) in files {
        let expected = read_records(name, text).unwrap();
        assert_eq!(expected.0, format);
        for extension in ["gz", "GZ"] {
            assert_eq!(read_records(&format!("{name}.{extension}"), compress_text(text)).unwrap(), expected);
        }
    }
}

#[test]
fn reads_every_member_of_concatenated_files() {
    let contents = [compress_text("First line\n"), compress_text("Second line\n")].concat();
    assert_eq!(read_records("data.txt.gz", contents).unwrap().1.len(), 2);
}

#[test]
fn invalid_file_is_an_error_that_names_file_and_cause() {
    let text = generate_json_lines();
    let bytes = compress_text(&text);
    let mut bytes_with_wrong_checksum = bytes.clone();
    bytes_with_wrong_checksum[bytes.len() - 8] ^= 1;
    let truncated_cases = [0, 5, 20, bytes.len() / 2, bytes.len() - 1]
        .map(|length| (&bytes[..length], "gzip data is truncated"));
    let invalid_cases = [text.as_bytes(), &bytes_with_wrong_checksum].map(|bytes| (bytes, "not valid gzip"));
    for (contents, cause) in truncated_cases.into_iter().chain(invalid_cases) {
        let message = read_records("data.jsonl.gz", contents).unwrap_err().to_string();
        assert!(message.contains("data.jsonl.gz") && message.contains(cause), "{message}");
    }
}
