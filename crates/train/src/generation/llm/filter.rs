//! Filters the sentences of the LLM's responses down to new pseudo-unknowns.

use std::collections::HashSet;

use sortal::Typer;
use sortal::text::{ByteSpan, find_token_range};
use sortal_data::split_lowercase_words;

use super::report::LlmReport;
use super::response::{find_mention, parse_response};
use super::sentence::{Sentence, compute_unknown_probabilities};
use crate::Result;
use crate::generation::pseudo_unknown::{GenerationSource, PseudoUnknown, UNKNOWN_THRESHOLD};

/// The lowercase words of a sentence and of its mention. Sentences with equal keys are duplicates.
type DeduplicationKey = [Vec<String>; 2];

pub(super) struct ResponseFilter {
    seen_keys: HashSet<DeduplicationKey>,
    pub pseudo_unknowns: Vec<PseudoUnknown>,
    /// The filter updates the counts of requests, generated sentences and dropped sentences.
    pub report: LlmReport,
}

impl ResponseFilter {
    /// A copy of one of `demonstrations` counts as a duplicate.
    pub(super) fn new(demonstrations: &[Sentence]) -> Self {
        Self {
            seen_keys: demonstrations.iter().map(build_deduplication_key).collect(),
            pseudo_unknowns: Vec::new(),
            report: LlmReport::default(),
        }
    }

    pub(super) fn add_response(&mut self, typer: &Typer, response: &str) -> Result<()> {
        self.report.request_count += 1;
        for (text, entity) in parse_response(response) {
            self.report.generated_count += 1;
            let tokens = typer.tokenizer().tokenize(&text, 0..text.len())?;
            let has_tokens = |mention: &ByteSpan| !find_token_range(&tokens, mention).is_empty();
            let Some(mention) = find_mention(&text, &entity).filter(has_tokens) else {
                self.report.missing_mention_count += 1;
                continue;
            };

            let sentence = Sentence { text, mention };
            if !self.seen_keys.insert(build_deduplication_key(&sentence)) {
                self.report.duplicate_count += 1;
                continue;
            }

            let unknown_probability = compute_unknown_probabilities(typer, &[sentence.to_input()])?[0];
            if unknown_probability < UNKNOWN_THRESHOLD {
                self.report.known_count += 1;
                continue;
            }
            self.pseudo_unknowns.push(PseudoUnknown {
                text: sentence.text,
                mention: sentence.mention,
                source: GenerationSource::Llm,
                unknown_probability,
                original_text: None,
            });
        }
        Ok(())
    }
}

fn build_deduplication_key(sentence: &Sentence) -> DeduplicationKey {
    [&sentence.text, sentence.get_mention_text()].map(|text| split_lowercase_words(text).collect())
}
