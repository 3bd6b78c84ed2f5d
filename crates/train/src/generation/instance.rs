//! The paper's instance: one mention in its context, with the words that can be substituted.

use fastrand::Rng;
use sortal::text::{ByteSpan, Tokenizer, find_token_range, split_sentences};
use sortal::{Input, Typer};
use sortal_data::{Dataset, Document};
use unicode_segmentation::UnicodeSegmentation;

/// The limit on each side of the mention. Most sentences are shorter, and it bounds the cost of the others.
const MAX_CONTEXT_WORDS: usize = 24;

#[derive(Clone, Debug, Hash)]
pub(super) struct Instance {
    pub text: String,
    pub mention: ByteSpan,
    /// The substitutable words. Words inside other mentions are excluded: they are keywords of those mentions.
    pub words: Vec<ByteSpan>,
    /// The index of the mention's class in the taxonomy.
    pub class: usize,
}

/// One word of an instance.
#[derive(Clone, Copy)]
pub(super) struct WordRef<'a> {
    pub instance: &'a Instance,
    /// An index into `instance.words`.
    pub word_index: usize,
}

/// A span of a document whose type is one of the model's classes.
struct KnownMention<'a> {
    document: &'a Document,
    sentence: ByteSpan,
    span_index: usize,
    class: usize,
}

/// Samples up to `max_count` mentions, round-robin over the classes so that rare classes are represented.
pub(super) fn sample_instances(data: &Dataset, typer: &Typer, max_count: usize, seed: u64) -> Vec<Instance> {
    let taxonomy = &typer.config().taxonomy;
    let mut mentions = Vec::new();
    for document in &data.documents {
        for sentence in split_sentences(&document.text, &document.spans) {
            for &span_index in &sentence.span_indices {
                if let Some(class) =
                    document.types[span_index].as_ref().and_then(|path| taxonomy.find_class(path))
                {
                    mentions.push(KnownMention {
                        document,
                        sentence: sentence.bytes.clone(),
                        span_index,
                        class,
                    });
                }
            }
        }
    }

    let mut rng = Rng::with_seed(seed);
    rng.shuffle(&mut mentions);
    // The key is a mention's rank within its class, so the sort interleaves the classes.
    let mut class_counts = vec![0; taxonomy.classes().len()];
    mentions.sort_by_cached_key(|mention| {
        class_counts[mention.class] += 1;
        class_counts[mention.class]
    });

    let mut instances: Vec<_> = mentions
        .into_iter()
        .filter_map(|mention| Instance::from_mention(mention, typer.tokenizer()))
        .take(max_count)
        .collect();
    rng.shuffle(&mut instances);
    instances
}

impl Instance {
    /// Returns `None` if no word of the mention has a token.
    fn from_mention(known_mention: KnownMention, tokenizer: &Tokenizer) -> Option<Self> {
        let KnownMention { document, sentence, span_index, class } = known_mention;
        let mention = &document.spans[span_index];
        let context = find_context(&document.text, &sentence, mention);
        let text = document.text[context.clone()].trim();

        let context_spans: Vec<_> = document.spans.iter().filter(|span| overlaps(span, &context)).collect();
        let is_unlabeled = |word: &ByteSpan| !context_spans.iter().any(|span| overlaps(word, span));
        let left_words = split_words(&document.text, context.start..mention.start).filter(is_unlabeled);
        let mention_words = split_words(&document.text, mention.clone());
        let right_words = split_words(&document.text, mention.end..context.end).filter(is_unlabeled);

        let tokens = tokenizer.tokenize(text, 0..text.len()).ok()?;
        let to_relative_span = |span: ByteSpan| span.start - context.start..span.end - context.start;
        let words: Vec<_> = (left_words.chain(mention_words).chain(right_words))
            .map(to_relative_span)
            .filter(|word| !find_token_range(&tokens, word).is_empty())
            .collect();
        let mention = to_relative_span(mention.clone());
        let has_mention_word = words.iter().any(|word| overlaps(word, &mention));
        has_mention_word.then(|| Self { text: text.into(), mention, words, class })
    }

    /// Returns the text with the mention as its only span.
    pub(super) fn to_input(&self) -> Input<'_> {
        Input { text: &self.text, spans: Some(std::slice::from_ref(&self.mention)) }
    }

    pub(super) fn get_word(&self, word_index: usize) -> &str {
        &self.text[self.words[word_index].clone()]
    }

    /// Returns a copy in which `replacement` replaces the word at `word_index`.
    ///
    /// The replacement takes the original's letter case, so that the classifier cannot detect it by case alone.
    pub(super) fn substitute_word(&self, word_index: usize, replacement: &str) -> Self {
        let replaced_span = self.words[word_index].clone();
        let replacement = copy_letter_case(self.get_word(word_index), replacement);
        let shift_offset = |offset: usize| {
            if offset >= replaced_span.end {
                offset + replacement.len() - replaced_span.len()
            } else {
                offset
            }
        };
        let shift_span = |span: &ByteSpan| shift_offset(span.start)..shift_offset(span.end);
        let mut text = self.text.clone();
        text.replace_range(replaced_span.clone(), &replacement);
        Self {
            text,
            mention: shift_span(&self.mention),
            words: self.words.iter().map(shift_span).collect(),
            class: self.class,
        }
    }
}

/// Returns the part of `sentence` within [`MAX_CONTEXT_WORDS`] of `mention`, without leading whitespace.
fn find_context(text: &str, sentence: &ByteSpan, mention: &ByteSpan) -> ByteSpan {
    let start = split_words(text, sentence.start..mention.start)
        .nth_back(MAX_CONTEXT_WORDS)
        .map_or(sentence.start, |word| word.end);
    let end = split_words(text, mention.end..sentence.end)
        .nth(MAX_CONTEXT_WORDS)
        .map_or(sentence.end, |word| word.start);
    end - text[start..end].trim_start().len()..end
}

/// Returns the spans of the Unicode words in `text[range]`, with offsets into `text`.
fn split_words(text: &str, range: ByteSpan) -> impl DoubleEndedIterator<Item = ByteSpan> {
    let start = range.start;
    text[range].unicode_word_indices().map(move |(offset, word)| start + offset..start + offset + word.len())
}

/// Returns `word` in uppercase or capitalized if `original` is, and otherwise unchanged.
fn copy_letter_case(original: &str, word: &str) -> String {
    let uppercase_count = original.chars().filter(|letter| letter.is_uppercase()).count();
    if uppercase_count > 1 && original == original.to_uppercase() {
        word.to_uppercase()
    } else if original.starts_with(char::is_uppercase) {
        word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect()
    } else {
        word.into()
    }
}

fn overlaps(a: &ByteSpan, b: &ByteSpan) -> bool {
    a.start < b.end && b.start < a.end
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn substitution_copies_letter_case_and_shifts_spans() {
        let words = vec![0..2, 3..7, 8..11, 12..16];
        let mut instance = Instance { text: "At Zoë BBQ rain".into(), mention: 3..11, words, class: 0 };
        for (word_index, replacement) in [(1, "été"), (0, "beside"), (2, "song"), (3, "hail")] {
            instance = instance.substitute_word(word_index, replacement);
        }
        assert_eq!(instance.text, "Beside Été SONG hail");
        assert_eq!(&instance.text[instance.mention.clone()], "Été SONG");
        assert_eq!([0, 1, 2, 3].map(|index| instance.get_word(index)), ["Beside", "Été", "SONG", "hail"]);
    }

    #[test]
    fn context_is_limited_on_each_side_of_mention() {
        let text = format!("{}X{}", "a ".repeat(30), " b".repeat(30));
        let context = find_context(&text, &(0..text.len()), &(60..61));
        let expected = format!("{}X{} ", "a ".repeat(MAX_CONTEXT_WORDS), " b".repeat(MAX_CONTEXT_WORDS));
        assert_eq!(text[context], expected);
    }
}
