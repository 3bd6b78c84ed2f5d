//! The statistics that both stages report.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;
use sortal::text::split_sentences;
use sortal_data::{Dataset, Document, split_lowercase_words};

use super::pseudo_unknown::PseudoUnknown;

/// Each pseudo-unknown is compared with the whole dataset, so the time would be quadratic without a limit.
const MAX_AMJS_SAMPLES: usize = 1000;

/// Returns the arithmetic mean, accumulated in `f64`, or 0 if `values` is empty.
pub(super) fn compute_mean(values: impl IntoIterator<Item = f32>) -> f32 {
    let (sum, count) =
        values.into_iter().fold((0.0, 0), |(sum, count), value| (sum + f64::from(value), count + 1));
    (sum / f64::from(count.max(1))) as f32
}

/// Returns the average maximum Jaccard similarity between the word sets of a pseudo-unknown and a sentence of `data`.
pub(super) fn compute_amjs(pseudo_unknowns: &[PseudoUnknown], data: &Dataset) -> f32 {
    let index = InvertedIndex::new(data);
    let stride = pseudo_unknowns.len().div_ceil(MAX_AMJS_SAMPLES).max(1);
    let similarities: Vec<f32> = pseudo_unknowns
        .par_iter()
        .step_by(stride)
        .map(|pseudo_unknown| index.compute_max_jaccard(&pseudo_unknown.text))
        .collect();
    compute_mean(similarities)
}

/// Maps each lowercase word to the sentences of a dataset that contain it.
#[derive(Default)]
struct InvertedIndex {
    sentence_indices: HashMap<String, Vec<usize>>,
    /// The number of distinct words in each sentence.
    word_counts: Vec<usize>,
}

impl InvertedIndex {
    fn new(data: &Dataset) -> Self {
        let mut index = Self::default();
        for Document { text, spans, .. } in &data.documents {
            for sentence in split_sentences(text, spans) {
                let words: HashSet<_> = split_lowercase_words(&text[sentence.bytes]).collect();
                let sentence_index = index.word_counts.len();
                index.word_counts.push(words.len());
                for word in words {
                    index.sentence_indices.entry(word).or_default().push(sentence_index);
                }
            }
        }
        index
    }

    fn compute_max_jaccard(&self, text: &str) -> f32 {
        let words: HashSet<_> = split_lowercase_words(text).collect();
        let mut intersection_sizes = vec![0; self.word_counts.len()];
        for &sentence_index in words.iter().filter_map(|word| self.sentence_indices.get(word)).flatten() {
            intersection_sizes[sentence_index] += 1;
        }
        let compute_jaccard = |(intersection_size, word_count): (usize, &usize)| {
            let union_size = word_count + words.len() - intersection_size;
            intersection_size as f32 / union_size.max(1) as f32
        };
        intersection_sizes.into_iter().zip(&self.word_counts).map(compute_jaccard).fold(0.0, f32::max)
    }
}

#[cfg(test)]
mod tests {
    use sortal_data::SourceLocation;

    use super::*;
    use crate::generation::pseudo_unknown::GenerationSource;

    #[test]
    fn amjs_is_mean_of_maximum_jaccard_similarities() {
        let documents = ["a b c", "a x y z"]
            .map(|text| Document::new_unlabeled(text.into(), SourceLocation::new("test", 1)));
        let data = Dataset { documents: documents.into(), ..Dataset::default() };
        let pseudo_unknowns = ["A b d", "x y z"].map(|text| PseudoUnknown {
            text: text.into(),
            mention: 0..1,
            source: GenerationSource::Llm,
            unknown_probability: 1.0,
            original_text: None,
        });
        assert_eq!(compute_amjs(&pseudo_unknowns, &data), (2.0 / 4.0 + 3.0 / 4.0) / 2.0);
    }
}
