//! The examples that a type is taught from.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sortal_text::{UNKNOWN_LABEL, Unit};

use crate::error::{Error, ErrorKind, Result};
use crate::loaded_model::LoadedModel;

/// A text with labeled spans. Its other mentions may be left unlabeled.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Example {
    /// The text, usually one sentence.
    pub text: String,
    /// The mentions to learn from.
    pub spans: Vec<Marked>,
}

/// A labeled span of an example.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Marked {
    /// The offset of the span in the text.
    pub start: usize,
    /// The offset after the span's last character.
    pub end: usize,
    /// The path of a type, such as `/product/algorithm`.
    pub label: String,
}

impl Example {
    pub(crate) fn list_span_offsets(&self) -> Vec<std::ops::Range<usize>> {
        self.spans.iter().map(|span| span.start..span.end).collect()
    }
}

/// Validates the labels, and returns the indices of each type's spans, counted across all of `examples`.
pub(crate) fn group_spans_by_type<'a>(
    model: &LoadedModel,
    examples: &'a [Example],
    unit: Unit,
) -> Result<BTreeMap<&'a str, Vec<usize>>> {
    let (mut spans_by_type, mut span_index) = (BTreeMap::<_, Vec<usize>>::new(), 0);
    for (example_index, example) in examples.iter().enumerate() {
        let byte_spans = unit.to_byte_spans(&example.text, &example.list_span_offsets())?;
        for (span, bytes) in example.spans.iter().zip(byte_spans) {
            let path = span.label.trim();
            validate_span(model, &example.text[bytes], path)
                .map_err(|error| error.with_input_index(example_index))?;
            spans_by_type.entry(path).or_default().push(span_index);
            span_index += 1;
        }
    }
    if spans_by_type.is_empty() {
        return Err(Error::new(ErrorKind::Span, "the examples have no marked span to learn from"));
    }
    Ok(spans_by_type)
}

fn validate_span(model: &LoadedModel, mention: &str, path: &str) -> Result<()> {
    let has_empty_component = path.strip_prefix('/').unwrap_or(path).split('/').any(str::is_empty);
    let message = if has_empty_component || path.eq_ignore_ascii_case(UNKNOWN_LABEL) {
        format!("{mention:?} needs a type to teach, such as \"/product/tool\", not {path:?}")
    } else if !model.supports_script_of(mention) {
        format!("{mention:?} is in a script that the model cannot read")
    } else {
        return Ok(());
    };
    Err(Error::new(ErrorKind::Span, message))
}
