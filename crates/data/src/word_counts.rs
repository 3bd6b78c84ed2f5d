//! Word frequencies of a data set.

use std::collections::HashMap;

use crate::dataset::Dataset;

/// Yields each maximal sequence of letters and digits in `text`, in lowercase.
pub fn split_lowercase_words(text: &str) -> impl Iterator<Item = String> {
    text.split(|character: char| !character.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
}

#[derive(Clone, Copy, Default)]
struct WordCount {
    total: usize,
    in_mentions: usize,
}

/// The case-insensitive number of occurrences of each word, overall and inside mentions.
pub struct WordCounts {
    counts: HashMap<String, WordCount>,
    total_word_count: usize,
}

impl WordCounts {
    /// Counts the words of `dataset`.
    pub fn new(dataset: &Dataset) -> Self {
        let (mut counts, mut total_word_count) = (HashMap::<_, WordCount>::new(), 0);
        for document in &dataset.documents {
            for word in split_lowercase_words(&document.text) {
                counts.entry(word).or_default().total += 1;
                total_word_count += 1;
            }
            for word in
                document.spans.iter().flat_map(|span| split_lowercase_words(&document.text[span.clone()]))
            {
                counts.entry(word).or_default().in_mentions += 1;
            }
        }
        Self { counts, total_word_count }
    }

    /// An unseen word counts as one occurrence outside any mention.
    fn get_count(&self, word: &str) -> WordCount {
        self.counts.get(&word.to_lowercase()).copied().unwrap_or(WordCount { total: 1, in_mentions: 0 })
    }

    /// Whether `word` is alphabetic, at least three characters long and not frequent. This excludes function
    /// words without a stop list for each language.
    pub fn is_content_word(&self, word: &str) -> bool {
        let count = self.get_count(word).total;
        let is_frequent = count > 5 && count * 500 > self.total_word_count;
        word.chars().nth(2).is_some() && word.chars().all(char::is_alphabetic) && !is_frequent
    }

    /// Returns the fraction of the occurrences of `word` that are inside a mention.
    pub fn compute_labeled_fraction(&self, word: &str) -> f32 {
        let count = self.get_count(word);
        count.in_mentions as f32 / count.total as f32
    }
}
