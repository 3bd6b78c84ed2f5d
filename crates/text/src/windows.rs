//! Overlapping windows over a sentence that is too long for one forward pass.

use std::ops::Range;

use unicode_segmentation::GraphemeCursor;

use crate::error::{Result, SpanError};
use crate::normalizer::characters::{is_invisible, map_separator};
use crate::offsets::{ByteSpan, TokenRange};
use crate::segmenter::Segment;
use crate::tokenizer::{Token, Tokenizer, find_token_range};

/// The maximum number of tokens in a window. With the two special tokens, the sequence length is 128.
pub const MAX_WINDOW_TOKENS: usize = 126;
/// The number of context tokens on each side of a window's core range.
const WINDOW_OVERLAP: usize = 24;
/// The number of characters of a span that an error message quotes.
const MAX_EXCERPT_CHARS: usize = 20;

/// One input sequence of the encoder: a whole sentence, or a part of a long one.
#[derive(Clone, Debug)]
pub struct Window {
    /// The sequence, without the special tokens at its ends.
    pub tokens: Vec<Token>,
    /// The tokens whose predictions come from this window; the others are context. The core ranges of a
    /// sentence's windows partition its tokens.
    pub core_range: TokenRange,
    /// The parts of the given spans that this window encodes.
    pub span_parts: Vec<SpanPart>,
    /// In a pair or cloze input, the output row that represents the mention. Row 0 is the CLS token.
    pub readout_row: Option<usize>,
}

/// The part of a given span that one window encodes.
#[derive(Clone, Debug)]
pub struct SpanPart {
    /// The index of the span in the caller's list.
    pub span_index: usize,
    /// The part's range in [`Window::tokens`].
    pub tokens: TokenRange,
    /// The number of tokens in the whole span.
    pub total_token_count: usize,
}

/// Tokenizes `segment` and splits it into windows, each with the parts of `spans` in its core range.
///
/// `spans` is the list that [`Segment::span_indices`] refers to.
pub fn build_windows(
    tokenizer: &Tokenizer,
    text: &str,
    segment: &Segment,
    spans: &[ByteSpan],
) -> Result<Vec<Window>> {
    let tokens = tokenizer.tokenize(text, segment.bytes.clone())?;
    let token_count = tokens.len();
    let stride = compute_stride(token_count);
    let get_window_start = |core_start: usize| core_start.saturating_sub(WINDOW_OVERLAP);
    let mut windows: Vec<Window> = (0..token_count)
        .step_by(stride)
        .map(|core_start| {
            let (window_start, core_end) =
                (get_window_start(core_start), token_count.min(core_start + stride));
            Window {
                tokens: tokens[window_start..token_count.min(core_end + WINDOW_OVERLAP)].to_vec(),
                core_range: core_start - window_start..core_end - window_start,
                span_parts: Vec::new(),
                readout_row: None,
            }
        })
        .collect();
    for &span_index in &segment.span_indices {
        let bytes = &spans[span_index];
        let TokenRange { start, end } = find_token_range(&tokens, bytes);
        if start >= end {
            let excerpt = text[bytes.clone()].chars().take(MAX_EXCERPT_CHARS).collect();
            return Err(SpanError::NoTokens { excerpt }.into());
        }
        for (index, window) in windows.iter_mut().enumerate().take(end.div_ceil(stride)).skip(start / stride)
        {
            let (core_start, core_end) = (index * stride, (index + 1) * stride);
            let window_start = get_window_start(core_start);
            let tokens = start.max(core_start) - window_start..end.min(core_end) - window_start;
            window.span_parts.push(SpanPart { span_index, tokens, total_token_count: end - start });
        }
    }
    Ok(windows)
}

/// Returns the length of a core range, such that the fewest windows divide `token_count` tokens evenly.
fn compute_stride(token_count: usize) -> usize {
    if token_count <= MAX_WINDOW_TOKENS {
        return MAX_WINDOW_TOKENS;
    }
    let window_count = token_count.div_ceil(MAX_WINDOW_TOKENS - 2 * WINDOW_OVERLAP);
    token_count.div_ceil(window_count)
}

impl Window {
    /// Returns the output rows whose mean is the vector of `part`. Row 0 is the CLS token.
    pub fn get_pooled_rows(&self, part: &SpanPart) -> Range<usize> {
        self.readout_row.map_or(part.tokens.start + 1..part.tokens.end + 1, |row| row..row + 1)
    }

    /// Returns the token range of each word.
    pub fn split_words(&self) -> Vec<TokenRange> {
        let mut end = 0;
        let to_range = |word: &[Token]| {
            end += word.len();
            end - word.len()..end
        };
        self.tokens.chunk_by(|_, next| !next.starts_word).map(to_range).collect()
    }

    /// Returns the position of `tokens` in `text`, extended over trailing combining marks that the tokenizer
    /// dropped.
    pub fn get_byte_span(&self, text: &str, tokens: &TokenRange) -> ByteSpan {
        let (start, end) = (self.tokens[tokens.start].bytes.start, self.tokens[tokens.end - 1].bytes.end);
        let suffix = &text[start..];
        let mut cursor = GraphemeCursor::new(end - start, suffix.len(), true);
        let grapheme_end = match cursor.is_boundary(suffix, 0) {
            Ok(false) => cursor.next_boundary(suffix, 0).ok().flatten().map_or(end, |length| start + length),
            _ => end,
        };
        // A grapheme cluster also extends over joiners, variation selectors and emoji modifiers.
        let is_excluded = |character| is_invisible(character) || map_separator(character, "").is_some();
        start..text[end..grapheme_end].find(is_excluded).map_or(grapheme_end, |length| end + length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_fixtures::{BERT_TOKENIZER_JSON, VOCAB_SIZE};

    fn load_tokenizer() -> Tokenizer {
        Tokenizer::from_json(BERT_TOKENIZER_JSON, VOCAB_SIZE).unwrap()
    }

    fn build_text_windows(tokenizer: &Tokenizer, text: &str, spans: &[ByteSpan]) -> Result<Vec<Window>> {
        let segment = Segment { bytes: 0..text.len(), span_indices: (0..spans.len()).collect() };
        build_windows(tokenizer, text, &segment, spans)
    }

    /// Returns the indices in the sentence of `tokens`, for a text that repeats `"a "`.
    fn get_sentence_indices(tokens: &[Token]) -> Vec<usize> {
        tokens.iter().map(|token| token.bytes.start / 2).collect()
    }

    #[test]
    fn splits_only_sentences_over_token_limit() {
        let tokenizer = load_tokenizer();
        let count_windows =
            |token_count| build_text_windows(&tokenizer, &"a ".repeat(token_count), &[]).unwrap().len();
        assert_eq!([0, 1, 126, 127, 156, 157].map(count_windows), [0, 1, 1, 2, 2, 3]);
    }

    #[test]
    fn core_ranges_partition_sentence_within_token_limit() {
        let tokenizer = load_tokenizer();
        for token_count in (1..=320).chain([1000, 6085]) {
            let windows = build_text_windows(&tokenizer, &"a ".repeat(token_count), &[]).unwrap();
            assert!(windows.iter().all(|window| window.tokens.len() <= MAX_WINDOW_TOKENS), "{token_count}");
            let core_indices = windows
                .iter()
                .flat_map(|window| get_sentence_indices(&window.tokens[window.core_range.clone()]));
            assert!(core_indices.eq(0..token_count), "{token_count}");
        }
    }

    #[test]
    fn windows_overlap_by_context_on_each_side() {
        let windows = build_text_windows(&load_tokenizer(), &"a ".repeat(200), &[]).unwrap();
        assert_eq!(
            Vec::from_iter(windows.iter().map(|window| get_sentence_indices(&window.tokens))),
            [0..91, 43..158, 110..200].map(Vec::from_iter)
        );
        assert_eq!(
            Vec::from_iter(windows.into_iter().map(|window| window.core_range)),
            [0..67, 24..91, 24..90]
        );
    }

    #[test]
    fn span_is_split_at_core_range_boundaries() {
        // Tokens 60..140 cross all three core ranges. Token 67 starts the second, and is context in the
        // first.
        let windows =
            build_text_windows(&load_tokenizer(), &"a ".repeat(200), &[120..279, 134..135]).unwrap();
        let describe_parts = |window: &Window| {
            let parts = window.span_parts.iter();
            Vec::from_iter(parts.map(|part| (part.span_index, part.tokens.clone(), part.total_token_count)))
        };
        assert_eq!(
            Vec::from_iter(windows.iter().map(describe_parts)),
            [vec![(0, 60..67, 80)], vec![(0, 24..91, 80), (1, 24..25, 1)], vec![(0, 24..30, 80)]]
        );
    }

    #[test]
    fn rejects_span_without_tokens() {
        // The normalizer removes the zero-width space.
        let error = build_text_windows(&load_tokenizer(), "a \u{200b} b", &[0..1, 2..5]).unwrap_err();
        assert_eq!(error, SpanError::NoTokens { excerpt: "\u{200b}".into() }.into());
    }

    #[test]
    fn pooled_rows_skip_cls_token_or_select_readout_row() {
        let mut window =
            build_text_windows(&load_tokenizer(), "the cooks in", &[0..3, 4..9]).unwrap().remove(0);
        assert_eq!(window.get_pooled_rows(&window.span_parts[1]), 2..4);
        window.readout_row = Some(0);
        assert_eq!(window.get_pooled_rows(&window.span_parts[1]), 0..1);
    }

    #[test]
    fn groups_subword_tokens_into_words() {
        let windows = build_text_windows(&load_tokenizer(), "the cooks, in", &[]).unwrap();
        assert_eq!(windows[0].split_words(), [0..1, 1..3, 3..4, 4..5]);
    }

    #[test]
    fn byte_span_includes_dropped_combining_mark() {
        let text = "the\u{301} cooks";
        let window = build_text_windows(&load_tokenizer(), text, &[]).unwrap().remove(0);
        assert_eq!(window.tokens[0].bytes, 0..3);
        assert_eq!(
            [0..1, 1..3].map(|tokens| &text[window.get_byte_span(text, &tokens)]),
            ["the\u{301}", "cooks"]
        );
    }
}
