//! The result of generation, and its conversion to JSON records and training documents.

use serde::Serialize;
use sortal::{UNKNOWN_LABEL, Unit};
use sortal_data::{Document, SourceLocation};

use super::keyword_substitution::SubstitutionReport;
use super::llm::LlmReport;
use super::pseudo_unknown::{GenerationSource, PseudoUnknown};

/// The pseudo-unknowns and the statistics of both stages. Only the statistics are serialized.
#[derive(Default, Serialize)]
pub struct GenerationOutput {
    /// Stage one's pseudo-unknowns, followed by stage two's.
    #[serde(skip)]
    pub pseudo_unknowns: Vec<PseudoUnknown>,
    /// The statistics of keyword substitution, if it ran.
    pub stage_one: Option<SubstitutionReport>,
    /// The statistics of LLM generation, if it ran.
    pub stage_two: Option<LlmReport>,
}

/// A line of the output file. The fields that matter for manual review come first.
#[derive(Serialize)]
struct OutputRecord<'a> {
    mention: &'a str,
    text: &'a str,
    #[serde(rename = "unknown")]
    unknown_probability: f64,
    source: GenerationSource,
    #[serde(rename = "original", skip_serializing_if = "Option::is_none")]
    original_text: Option<&'a str>,
    spans: [OutputSpan; 1],
    #[serde(rename = "partial")]
    is_partial: bool,
}

/// A labeled span, with offsets in characters.
#[derive(Serialize)]
struct OutputSpan {
    start: usize,
    end: usize,
    label: &'static str,
}

impl<'a> From<&'a PseudoUnknown> for OutputRecord<'a> {
    fn from(pseudo_unknown: &'a PseudoUnknown) -> Self {
        let PseudoUnknown { text, mention, source, unknown_probability, original_text } = pseudo_unknown;
        let offsets = &Unit::Characters.from_byte_spans(text, std::slice::from_ref(mention))[0];
        Self {
            mention: &text[mention.clone()],
            text,
            unknown_probability: (f64::from(*unknown_probability) * 1e4).ceil() / 1e4,
            source: *source,
            original_text: original_text.as_deref(),
            spans: [OutputSpan { start: offsets.start, end: offsets.end, label: UNKNOWN_LABEL }],
            is_partial: true,
        }
    }
}

impl GenerationOutput {
    /// Returns one JSON Lines record per pseudo-unknown, in a format that `sortal train` reads.
    pub fn to_records(&self) -> impl Iterator<Item = impl Serialize> {
        self.pseudo_unknowns.iter().map(OutputRecord::from)
    }

    /// Returns one partially labeled document per pseudo-unknown.
    pub(crate) fn into_documents(self) -> impl Iterator<Item = Document> {
        self.pseudo_unknowns.into_iter().zip(1..).map(|(pseudo_unknown, line_number)| Document {
            type_sets: Default::default(),
            exhaustive_branches: None,
            text: pseudo_unknown.text,
            spans: vec![pseudo_unknown.mention],
            types: vec![None],
            labels: vec![Vec::new()],
            is_partial: true,
            pseudo_label_spans: None,
            location: SourceLocation::new("pseudo-unknowns", line_number),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn record_has_character_offsets_and_documented_keys() {
        let pseudo_unknown = PseudoUnknown {
            text: "Zoë sang".into(),
            mention: 5..9,
            source: GenerationSource::MaskedLm,
            unknown_probability: 0.50001,
            original_text: Some("Zoë Lee".into()),
        };
        let expected = concat!(
            r#"{"mention":"sang","text":"Zoë sang","unknown":0.5001,"source":"masked-lm","original":"Zoë Lee","#,
            r#""spans":[{"start":4,"end":8,"label":"unknown"}],"partial":true}"#
        );
        assert_eq!(serde_json::to_string(&OutputRecord::from(&pseudo_unknown)).unwrap(), expected);
    }
}
