//! Detects the schema of each JSON value and converts it to a record.

use std::collections::HashMap;

use serde_json::Value;

use super::fields::{collect_strings, get_array};
use super::label_studio;
use super::spans::{JsonSpan, find_spans};
use super::value_reader::ValueReader;
use crate::diagnostics::{Diagnostics, WarningKind};
use crate::error::{ErrorKind, RecordError, Result};
use crate::formats::line_reader::LineReader;
use crate::location::SourceLocation;
use crate::offset_detection::OffsetUnitDetector;
use crate::record::{Mention, Record, RecordFlags};
use crate::tag_map::TagMap;
use crate::tag_scheme::{TagDecoder, append_token};

/// The `text` and `mentions` of a [`Record`].
type AnnotatedText = (String, Option<Vec<Mention>>);

/// Whether `prefix` starts with a JSON record, or with an array of them.
pub(crate) fn is_json(prefix: &str) -> bool {
    let is_object_start =
        |text| strip_delimiter(text, '{').and_then(|suffix| strip_delimiter(suffix, '"')).is_some();
    let is_record_start = |text| is_object_start(text) || is_spacy_pair_start(text);
    is_record_start(prefix) || strip_delimiter(prefix, '[').is_some_and(is_record_start)
}

/// Strips leading whitespace and then `delimiter`.
fn strip_delimiter(text: &str, delimiter: char) -> Option<&str> {
    text.trim_start().strip_prefix(delimiter)
}

/// Whether `text` starts with spaCy's training pair: `["text", {`.
fn is_spacy_pair_start(text: &str) -> bool {
    let Some(elements) = strip_delimiter(text, '[') else { return false };
    let mut strings = serde_json::Deserializer::from_str(elements).into_iter::<String>();
    strings.next().is_some_and(|string| string.is_ok())
        && strip_delimiter(&elements[strings.byte_offset()..], ',')
            .and_then(|suffix| strip_delimiter(suffix, '{'))
            .is_some()
}

/// Whether a Prodigy annotator rejected or ignored a record or a span.
fn is_rejected(value: &Value) -> bool {
    value["answer"] == "reject" || value["answer"] == "ignore"
}

pub(crate) struct JsonReader {
    values: ValueReader,
    offset_detector: OffsetUnitDetector,
    /// The field of a Label Studio task's `data` that the latest spans matched.
    last_text_field: String,
    /// The tag of each id in `ner_tags`.
    tags_by_id: HashMap<String, String>,
}

impl JsonReader {
    /// `prefix` is the start of `lines`.
    pub(crate) fn new(lines: LineReader, prefix: &str) -> Self {
        let is_array = strip_delimiter(prefix, '[').is_some() && !is_spacy_pair_start(prefix);
        Self {
            values: ValueReader::new(lines, is_array),
            offset_detector: OffsetUnitDetector::default(),
            last_text_field: String::new(),
            tags_by_id: HashMap::new(),
        }
    }

    pub(crate) fn is_array(&self) -> bool {
        self.values.is_array()
    }

    pub(crate) fn set_tag_map(&mut self, tag_map: &TagMap) {
        self.tags_by_id = tag_map.build_tag_id_map();
    }

    /// Reads the next record that was not rejected.
    pub(crate) fn read_record(&mut self, diagnostics: &mut Diagnostics) -> Result<Option<Record>> {
        while let Some((value, location)) = self.values.read_value()? {
            if !is_rejected(&value) {
                let record = self.parse_record(&value, &location, diagnostics);
                return record.map(Some).map_err(|error| error.with_location(&location));
            }
            diagnostics.add_warning(WarningKind::RejectedAnnotation, &location);
        }
        Ok(None)
    }

    fn parse_record(
        &mut self,
        value: &Value,
        location: &SourceLocation,
        diagnostics: &mut Diagnostics,
    ) -> Result<Record> {
        let mut flags = RecordFlags {
            // Prodigy's "ner" view shows one span, and a UFET example has only one.
            is_partial: value["partial"] == true
                || value["_view_id"] == "ner"
                || value["mention_span"].is_string(),
            is_from_stage_one: value["source"] == "masked-lm",
            is_unannotated: false,
        };
        let has_labeled_tokens =
            value["tokens"].is_array() && ["mentions", "ner_tags"].iter().any(|key| value[key].is_array());
        let text = [&value["text"], &value["data"], &value[0]].into_iter().find_map(Value::as_str);
        let (text, mentions) = if let Some(mention) = value["mention_span"].as_str() {
            parse_ufet_example(mention, value)?
        } else if label_studio::is_task(value) {
            let spans = label_studio::find_spans(value, location, diagnostics);
            flags.is_unannotated = spans.is_none();
            let text = label_studio::find_text(
                value,
                spans.as_deref().unwrap_or_default(),
                &mut self.last_text_field,
            )?;
            self.parse_text_spans(text, spans, None, location, diagnostics)?
        } else if let Some(text) = text.filter(|_| !has_labeled_tokens) {
            // In spaCy's pair, the spans are in the second element.
            let spans = find_spans(value.get(1).unwrap_or(value))?;
            // Prodigy omits the list from a text with no mentions.
            let spans = spans.or((value["answer"] == "accept").then(Vec::new));
            let mention = value["mention"].as_str().filter(|_| flags.is_partial);
            self.parse_text_spans(text, spans, mention, location, diagnostics)?
        } else {
            self.parse_tokens(value)?
        };
        let exhaustive_labels =
            get_array(value, "exhaustive")?.map(|_| collect_strings(&value["exhaustive"]));
        Ok(Record { text, mentions, exhaustive_labels, flags, location: location.clone() })
    }

    /// Parses `spans` with offsets into `text`. `mention` is the expected text of a generated record's only
    /// span.
    fn parse_text_spans<'a>(
        &mut self,
        text: &str,
        spans: Option<Vec<&'a Value>>,
        mention: Option<&'a str>,
        location: &SourceLocation,
        diagnostics: &mut Diagnostics,
    ) -> Result<AnnotatedText> {
        let Some(mut spans) = spans else { return Ok((text.into(), None)) };
        spans
            .extract_if(.., |span| is_rejected(span))
            .for_each(|_| diagnostics.add_warning(WarningKind::RejectedAnnotation, location));
        let spans: Vec<_> = spans.into_iter().map(JsonSpan::parse).collect::<Result<_>>()?;
        let mention = mention.filter(|_| spans.len() == 1);
        let raw_spans = Vec::from_iter(spans.iter().map(|span| span.to_raw_span(mention)));
        let byte_spans = self.offset_detector.convert_spans(text, &raw_spans, location, diagnostics)?;
        let mentions = spans.into_iter().zip(byte_spans).map(|(span, bytes)| span.into_mention(bytes));
        Ok((text.into(), Some(mentions.collect())))
    }

    /// Parses a record of `tokens`, with either `ner_tags` or `mentions`.
    fn parse_tokens(&self, record: &Value) -> Result<AnnotatedText> {
        let tokens = get_array(record, "tokens")?.ok_or(RecordError::MissingText)?;
        let tokens: Vec<_> =
            tokens.iter().map(Value::as_str).collect::<Option<_>>().ok_or(RecordError::NonStringToken)?;
        if let Some(tags) = get_array(record, "ner_tags")? {
            return self.decode_tags(&tokens, tags);
        } else if record.get("spans").is_some() {
            return Err(RecordError::SpansWithoutText.into());
        }
        let mut text = String::new();
        let token_spans = Vec::from_iter(tokens.into_iter().map(|token| append_token(&mut text, token)));
        let parse_mentions = |spans: &Vec<Value>| {
            spans.iter().map(|span| JsonSpan::parse(span)?.into_token_mention(&token_spans)).collect()
        };
        Ok((text, get_array(record, "mentions")?.map(parse_mentions).transpose()?))
    }

    fn decode_tags(&self, tokens: &[&str], tags: &[Value]) -> Result<AnnotatedText> {
        if tags.len() != tokens.len() {
            return Err(
                RecordError::TagCountMismatch { token_count: tokens.len(), tag_count: tags.len() }.into()
            );
        }
        let mut decoder = TagDecoder::default();
        for (token, tag) in tokens.iter().zip(tags) {
            decoder.push_token(token, self.resolve_tag(tag)?);
        }
        Ok((decoder.text, Some(decoder.mentions)))
    }

    fn resolve_tag<'a>(&'a self, tag: &'a Value) -> Result<&'a str> {
        let mapped_tag = self.tags_by_id.get(&collect_strings(tag).concat());
        mapped_tag
            .map(String::as_str)
            .or(tag.as_str())
            .ok_or_else(|| ErrorKind::UnnamedTag(tag.to_string()).into())
    }
}

/// Parses UFET's schema: one `mention` between a left and a right context.
fn parse_ufet_example(mention: &str, record: &Value) -> Result<AnnotatedText> {
    if mention.trim().is_empty() {
        return Err(ErrorKind::BlankMentionSpan.into());
    }
    let mut text = collect_strings(&record["left_context_token"]).join(" ");
    let bytes = append_token(&mut text, mention);
    for token in collect_strings(&record["right_context_token"]) {
        append_token(&mut text, &token);
    }
    Ok((text, Some(vec![Mention::new(bytes, collect_strings(&record["y_str"]))])))
}
