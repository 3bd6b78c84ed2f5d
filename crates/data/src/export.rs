//! Writes predictions in the import formats of annotation tools.

use std::io::{self, Write};

use serde_json::{Value, json};
use sortal_text::Unit;

use crate::terminal::write_json_line;

/// An annotation tool that imports predictions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AnnotationTool {
    /// doccano: JSON Lines with a `label` list of `[start, end, label]`.
    Doccano,
    /// Label Studio: a JSON array of tasks with `predictions`.
    LabelStudio,
}

impl AnnotationTool {
    /// The unit of the offsets that the tool expects.
    pub fn offset_unit(self) -> Unit {
        match self {
            // doccano passes offsets to JavaScript unchanged.
            Self::Doccano => Unit::Utf16,
            Self::LabelStudio => Unit::Characters,
        }
    }
}

/// A predicted span. Its offsets are in the tool's [`offset_unit`](AnnotationTool::offset_unit).
#[derive(Clone, Copy, Debug)]
pub struct ExportSpan<'a> {
    /// The inclusive start offset.
    pub start: usize,
    /// The exclusive end offset.
    pub end: usize,
    /// The text of the span.
    pub text: &'a str,
    /// The predicted label.
    pub label: &'a str,
    /// The probability of `label`.
    pub score: f32,
}

/// Streams records to one file for an [`AnnotationTool`].
#[derive(Debug)]
pub struct AnnotationWriter {
    tool: AnnotationTool,
    has_records: bool,
}

impl AnnotationWriter {
    /// Creates a writer for the format of `tool`.
    pub fn new(tool: AnnotationTool) -> Self {
        Self { tool, has_records: false }
    }

    /// Writes `text` and its `spans` on one line.
    pub fn write_record(
        &mut self,
        output: &mut impl Write,
        text: &str,
        spans: &[ExportSpan],
    ) -> io::Result<()> {
        let is_first = !std::mem::replace(&mut self.has_records, true);
        match self.tool {
            AnnotationTool::Doccano => write_json_line(output, &build_doccano_record(text, spans)),
            AnnotationTool::LabelStudio => {
                write!(output, "{}", if is_first { '[' } else { ',' })?;
                write_json_line(output, &build_label_studio_task(text, spans))
            }
        }
    }

    /// Writes the end of the file. Does not flush `output`.
    pub fn finish(self, output: &mut impl Write) -> io::Result<()> {
        match self.tool {
            AnnotationTool::Doccano => Ok(()),
            AnnotationTool::LabelStudio => writeln!(output, "{}]", if self.has_records { "" } else { "[" }),
        }
    }
}

fn build_doccano_record(text: &str, spans: &[ExportSpan]) -> Value {
    let labels = Vec::from_iter(spans.iter().map(|span| (span.start, span.end, span.label)));
    json!({ "text": text, "label": labels })
}

/// `from_name` and `to_name` match Label Studio's template for named entity recognition.
fn build_label_studio_task(text: &str, spans: &[ExportSpan]) -> Value {
    let build_result = |(id, span): (usize, &ExportSpan)| {
        json!({
            "id": id.to_string(),
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "value": { "start": span.start, "end": span.end, "text": span.text, "labels": [span.label] },
            "score": span.score,
        })
    };
    let results = Vec::from_iter(spans.iter().enumerate().map(build_result));
    json!({ "data": { "text": text }, "predictions": [{ "model_version": "sortal", "result": results }] })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn export_records(tool: AnnotationTool, record_count: usize) -> String {
        let span = ExportSpan { start: 3, end: 7, text: "Lomé", label: "/city", score: 0.5 };
        let (mut writer, mut output) = (AnnotationWriter::new(tool), Vec::new());
        (0..record_count).for_each(|_| writer.write_record(&mut output, "In Lomé", &[span]).unwrap());
        writer.finish(&mut output).unwrap();
        String::from_utf8(output).unwrap()
    }

    #[test]
    fn writes_one_doccano_record_per_line() {
        let output = export_records(AnnotationTool::Doccano, 2);
        let records = Vec::from_iter(output.lines().map(|line| line.parse::<Value>().unwrap()));
        assert_eq!(records, vec![json!({ "text": "In Lomé", "label": [[3, 7, "/city"]] }); 2]);
    }

    #[test]
    fn writes_label_studio_array_for_any_record_count() {
        let value = json!({ "start": 3, "end": 7, "text": "Lomé", "labels": ["/city"] });
        let result = json!({
            "id": "0", "from_name": "label", "to_name": "text", "type": "labels", "value": value, "score": 0.5,
        });
        let task = json!({
            "data": { "text": "In Lomé" },
            "predictions": [{ "model_version": "sortal", "result": [result] }],
        });
        for record_count in 0..3 {
            let output = export_records(AnnotationTool::LabelStudio, record_count);
            assert_eq!(output.parse::<Value>().unwrap(), Value::Array(vec![task.clone(); record_count]));
        }
    }
}
