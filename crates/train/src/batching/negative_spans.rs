//! Selects unlabeled spans as examples of unknown, except those that are probably missing annotations.

use std::collections::HashSet;

use fastrand::Rng;
use sortal::text::{LetterCase, TokenRange, Window};
use sortal_data::{Dataset, WordCounts, split_lowercase_words};

use crate::config::UnlabeledWeights;

/// The spans of a window that serve as examples of unknown.
#[derive(Default)]
pub(crate) struct NegativeSpans {
    words: Vec<TokenRange>,
    /// Sequences of capitalized words.
    pub names: Vec<TokenRange>,
}

impl NegativeSpans {
    /// Merges adjacent words with probability 0.5, so that length alone does not separate unknowns from names.
    pub(super) fn sample_phrases(&self, rng: &mut Rng) -> impl Iterator<Item = TokenRange> {
        self.words.chunk_by(|word, next| word.end == next.start && rng.bool()).map(merge_ranges)
    }
}

fn merge_ranges(words: &[TokenRange]) -> TokenRange {
    words[0].start..words[words.len() - 1].end
}

/// Decides from a data set's statistics whether an unlabeled span is a true negative.
pub(super) struct NegativeSpanFilter {
    weights: UnlabeledWeights,
    word_counts: WordCounts,
    /// The lowercase words of every mention that has a type.
    labeled_phrases: HashSet<Vec<String>>,
}

impl NegativeSpanFilter {
    pub(super) fn new(dataset: &Dataset, weights: UnlabeledWeights) -> Self {
        let labeled_phrases = dataset.documents.iter().flat_map(|document| {
            let typed_spans = document.spans.iter().zip(&document.types).filter(|(_, path)| path.is_some());
            typed_spans.map(|(span, _)| split_lowercase_words(&document.text[span.clone()]).collect())
        });
        Self { weights, word_counts: WordCounts::new(dataset), labeled_phrases: labeled_phrases.collect() }
    }

    pub(super) fn is_labeled_phrase(&self, phrase: &str) -> bool {
        self.labeled_phrases.contains(&Vec::from_iter(split_lowercase_words(phrase)))
    }

    pub(super) fn is_frequently_labeled(&self, word: &str) -> bool {
        self.word_counts.compute_labeled_fraction(word) >= 0.2
    }

    fn is_negative_word(&self, word: &str) -> bool {
        self.word_counts.is_content_word(word) && self.word_counts.compute_labeled_fraction(word) < 0.5
    }

    /// Selects among `outside_words`, the words of `window` that are outside every mention.
    pub(super) fn select_spans(
        &self,
        text: &str,
        window: &Window,
        outside_words: &[TokenRange],
    ) -> NegativeSpans {
        let get_text = |tokens: &TokenRange| &text[window.get_byte_span(text, tokens)];
        let is_capitalized = |word: &TokenRange| {
            word.start > 0
                && !matches!(window.tokens[word.start].case, LetterCase::Lower | LetterCase::Unknown)
        };
        let names = outside_words
            .chunk_by(|word, next| word.end == next.start && is_capitalized(word) && is_capitalized(next))
            .filter(|words| self.weights.names > 0.0 && is_capitalized(&words[0]))
            .map(merge_ranges)
            .filter(|name| {
                split_lowercase_words(get_text(name)).any(|word| self.is_negative_word(&word))
                    && !self.is_labeled_phrase(get_text(name))
            });
        let words = outside_words
            .iter()
            .filter(|word| self.weights.words > 0.0 && self.is_negative_word(get_text(word)));
        NegativeSpans { words: words.cloned().collect(), names: names.collect() }
    }
}

#[cfg(test)]
mod tests {
    use sortal::text::{Tokenizer, build_windows, split_sentences};
    use sortal_data::{Document, SourceLocation};

    use super::*;

    #[test]
    fn excludes_spans_labeled_in_other_documents() {
        let build_document = |text: &str| Document {
            spans: std::iter::once(0..text.len()).collect(),
            types: vec![Some("city".into())],
            ..Document::new_unlabeled(text.into(), SourceLocation::new("data", 1))
        };
        let documents = ["New York", "Lagos", "Quezon City"].map(build_document).into();
        let filter = NegativeSpanFilter::new(
            &Dataset { documents, ..Dataset::default() },
            UnlabeledWeights::default(),
        );

        let text = "Then we saw the Clean Air Act in New York and in Lagos City";
        let tokenizer_json = include_bytes!("../../../../tests/fixtures/bert/tokenizer.json");
        let tokenizer = Tokenizer::from_json(tokenizer_json, usize::MAX).unwrap();
        let window = &build_windows(&tokenizer, text, &split_sentences(text, &[])[0], &[]).unwrap()[0];
        let NegativeSpans { words, names } = filter.select_spans(text, window, &window.split_words());

        let get_texts = |spans: Vec<TokenRange>| {
            Vec::from_iter(spans.iter().map(|span| &text[window.get_byte_span(text, span)]))
        };
        assert_eq!(get_texts(names), ["Clean Air Act"]);
        assert_eq!(get_texts(words), ["Then", "saw", "the", "Clean", "Air", "Act", "and"]);
    }
}
