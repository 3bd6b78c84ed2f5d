//! The tasks of Label Studio's JSON export.

use serde_json::Value;

use crate::diagnostics::{Diagnostics, WarningKind};
use crate::error::{RecordError, Result};
use crate::location::SourceLocation;
use crate::offset_detection::strip_whitespace;

pub(super) fn is_task(record: &Value) -> bool {
    record["data"].is_object() && record.get("text").is_none()
}

/// Returns the spans of the ground truth annotation of `task`, or else of its last one. Returns `None` if it
/// has no annotation that was not canceled.
pub(super) fn find_spans<'a>(
    task: &'a Value,
    location: &SourceLocation,
    diagnostics: &mut Diagnostics,
) -> Option<Vec<&'a Value>> {
    // Before version 1.0, the key was `completions`.
    let annotations = task["annotations"].as_array().or(task["completions"].as_array())?;
    let completed =
        Vec::from_iter(annotations.iter().filter(|annotation| annotation["was_cancelled"] != true));
    if completed.len() > 1 {
        diagnostics.add_warning(WarningKind::MultipleAnnotations, location);
    }
    let annotation = completed.into_iter().max_by_key(|annotation| annotation["ground_truth"] == true)?;
    let values = annotation["result"].as_array().into_iter().flatten().map(|result| &result["value"]);
    // The results also include relations, choices and comments.
    let has_labels =
        |value: &Value| ["labels", "taxonomy", "hypertextlabels"].iter().any(|key| value.get(key).is_some());
    Some(values.filter(|value| value.get("start").is_some() && has_labels(value)).collect())
}

/// Infers which field of the task's `data` is the annotated text. Only the project's configuration names it,
/// and an export omits that.
///
/// `last_text_field` is the field that the spans of an earlier task matched, and is updated.
pub(super) fn find_text<'a>(
    task: &'a Value,
    spans: &[&Value],
    last_text_field: &mut String,
) -> Result<&'a str> {
    let fields = task["data"].as_object().into_iter().flatten();
    let text_fields = fields.filter_map(|(name, value)| Some((name, value.as_str()?)));
    let mention =
        spans.first().and_then(|span| span["text"].as_str()).map(strip_whitespace).unwrap_or_default();
    let best_field = text_fields.max_by_key(|(name, text)| {
        let contains_mention = strip_whitespace(text).contains(&mention);
        (contains_mention, *name == last_text_field, *name == "text", text.split_whitespace().count())
    });
    let (name, text) = best_field.ok_or(RecordError::MissingTaskText)?;
    if !mention.is_empty() {
        last_text_field.clone_from(name);
    }
    Ok(text)
}
