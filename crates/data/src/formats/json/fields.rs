//! Lenient access to the fields of a JSON record.

use serde_json::Value;

use crate::error::{RecordError, Result};

/// Parses a non-negative integer. A data frame or a spreadsheet may have converted 5 to 5.0 or "5".
pub(super) fn parse_offset(value: &Value) -> Option<usize> {
    let number = value.as_f64().or_else(|| value.as_str()?.parse().ok())?;
    (number >= 0.0 && number.fract() == 0.0).then_some(number as usize)
}

/// Flattens a string or an array of strings. Numbers are converted, because old doccano exports label ids.
pub(super) fn collect_strings(value: &Value) -> Vec<String> {
    match value {
        Value::String(string) => vec![string.clone()],
        Value::Number(number) => vec![number.to_string()],
        Value::Array(values) => values.iter().flat_map(collect_strings).collect(),
        _ => Vec::new(),
    }
}

/// Returns the array at `key`, or `None` if the key is missing or null.
pub(super) fn get_array<'a>(record: &'a Value, key: &'static str) -> Result<Option<&'a Vec<Value>>> {
    match &record[key] {
        Value::Null => Ok(None),
        Value::Array(values) => Ok(Some(values)),
        _ => Err(RecordError::ExpectedArray(key).into()),
    }
}
