//! The span schemas of the annotation tools.

use std::collections::HashSet;
use std::ops::Range;

use serde_json::Value;
use sortal_text::{ByteSpan, UNKNOWN_LABEL};

use super::fields::{collect_strings, get_array, parse_offset};
use crate::error::{ErrorKind, RecordError, Result};
use crate::offset_detection::RawSpan;
use crate::record::Mention;

/// The keys other than `spans` under which tools store spans. Other JSON uses the same keys for other data.
const SPAN_LIST_KEYS: [&str; 4] = ["entities", "label", "labels", "annotations"];

/// A span of a JSON record, with unconverted offsets.
pub(super) struct JsonSpan<'a> {
    range: Range<usize>,
    text: Option<&'a str>,
    labels: Vec<String>,
    scores: Vec<f32>,
    is_label_set: bool,
}

impl<'a> JsonSpan<'a> {
    /// Parses an object, or an array `[start, end, label]`.
    pub(super) fn parse(span: &'a Value) -> Result<Self> {
        let get_offset = |keys: [&str; 2], index: usize| {
            parse_offset(keys.iter().find_map(|key| span.get(key)).or(span.get(index))?)
        };
        let (Some(start), Some(end)) =
            (get_offset(["start", "start_offset"], 0), get_offset(["end", "end_offset"], 1))
        else {
            return Err(RecordError::InvalidOffsets(span.to_string()).into());
        };
        let is_label_set = get_array(span, "any_of")?.is_some();
        let labels = if is_label_set { collect_strings(&span["any_of"]) } else { parse_labels(span) };
        let scores = parse_scores(span, labels.len())?;
        Ok(Self { range: start..end, text: span["text"].as_str(), labels, scores, is_label_set })
    }

    /// `default_text` is the expected mention if the span has no copy of its own.
    pub(super) fn to_raw_span(&self, default_text: Option<&'a str>) -> RawSpan<'a> {
        RawSpan { range: self.range.clone(), text: self.text.or(default_text) }
    }

    pub(super) fn into_mention(self, bytes: ByteSpan) -> Mention {
        Mention { bytes, labels: self.labels, scores: self.scores, is_label_set: self.is_label_set }
    }

    /// Interprets the offsets as indices into `token_spans`.
    pub(super) fn into_token_mention(self, token_spans: &[ByteSpan]) -> Result<Mention> {
        let (range, token_count) = (self.range.clone(), token_spans.len());
        match token_spans.get(range.clone()) {
            Some(covered_tokens @ [first, ..]) => {
                Ok(self.into_mention(first.start..covered_tokens[covered_tokens.len() - 1].end))
            }
            _ if range.end > token_count => {
                Err(ErrorKind::TokenRangeOutOfBounds { range, token_count }.into())
            }
            _ => Err(ErrorKind::EmptyTokenRange(range).into()),
        }
    }
}

fn parse_labels(span: &Value) -> Vec<String> {
    let mut labels =
        Vec::from_iter([&span["label"], &span["labels"], &span[2]].into_iter().flat_map(collect_strings));
    // Label Studio stores a path as a list of its levels.
    let join_levels =
        |levels| collect_strings(levels).iter().map(|level| format!("/{level}")).collect::<String>();
    labels.extend(span["taxonomy"].as_array().into_iter().flatten().map(join_levels));
    match span.get("type") {
        _ if !labels.is_empty() => labels,
        Some(Value::Null) => vec![UNKNOWN_LABEL.into()],
        _ => collect_strings(&span["type"]),
    }
}

fn parse_scores(span: &Value, label_count: usize) -> Result<Vec<f32>> {
    let values = span["scores"].as_array().into_iter().flatten();
    let scores = Vec::from_iter(values.map(|score| score.as_f64().unwrap_or(f64::NAN) as f32));
    let are_probabilities = scores.iter().all(|score| (0.0..=1.0).contains(score));
    if scores.is_empty() || scores.len() == label_count && are_probabilities {
        Ok(scores)
    } else {
        Err(ErrorKind::InvalidScores.into())
    }
}

/// Returns the spans with character offsets in `record`, or `None` if it has no list of them.
pub(super) fn find_spans(record: &Value) -> Result<Option<Vec<&Value>>> {
    let is_span = |span: &Value| span.is_array() || span.get("start").or(span.get("start_offset")).is_some();
    let span_lists = SPAN_LIST_KEYS
        .iter()
        .filter_map(|key| record[key].as_array())
        .filter(|list| list.first().is_none_or(is_span));
    let Some(spans) = get_array(record, "spans")?.or(span_lists.min_by_key(|list| list.is_empty())) else {
        return Ok(None);
    };
    // Old doccano repeats a span for each user who annotated it.
    let mut seen_spans = HashSet::new();
    let mut is_first_occurrence = |span: &Value| {
        seen_spans.insert(["start_offset", "end_offset", "label"].map(|key| span[key].to_string()))
    };
    Ok(Some(spans.iter().filter(|span| span.get("user").is_none() || is_first_occurrence(span)).collect()))
}
