//! Conservative sentence splitting.
//!
//! Unicode's sentence boundary rules split "Dr. Okafor", "J. K. Rowling" and every hard-wrapped line. A
//! missed boundary only gives the encoder more context, while a false one loses a mention, so these rules
//! split only at unambiguous boundaries.

mod line_wrap;

use line_wrap::{CLOSING_PUNCTUATION, is_wrapped_sentence};

use crate::normalizer::characters::{FORM_FEED, SOFT_HYPHEN};
use crate::normalizer::is_column_gap;
use crate::offsets::ByteSpan;

const LINE_BREAKS: [char; 5] = ['\n', '\r', FORM_FEED, '\u{2028}', '\u{2029}'];
/// The line break after a shorter line is taken as intentional, unless the words show hard wrapping.
const MIN_WRAPPED_LINE_BYTES: usize = 50;
const FULL_WIDTH_TERMINATORS: [char; 3] = ['。', '！', '？'];

/// A sentence, or consecutive sentences that a given span crosses.
#[derive(Clone, Debug)]
pub struct Segment {
    /// The position in the text, including trailing whitespace.
    pub bytes: ByteSpan,
    /// The indices of the given spans that lie in the segment, ordered by start offset.
    pub span_indices: Vec<usize>,
}

/// Partitions `text` into segments, such that none of `spans` crosses a segment boundary.
pub fn split_sentences(text: &str, spans: &[ByteSpan]) -> Vec<Segment> {
    let mut sorted_indices: Vec<usize> = (0..spans.len()).collect();
    sorted_indices.sort_by_key(|&index| spans[index].start);
    let mut sorted_indices = sorted_indices.into_iter().peekable();
    let (mut segments, mut span_indices, mut start, mut max_span_end) = (Vec::new(), Vec::new(), 0, 0);
    for end in find_sentence_starts(text).into_iter().chain([text.len()]) {
        while let Some(index) = sorted_indices.next_if(|&index| spans[index].start < end) {
            max_span_end = max_span_end.max(spans[index].end);
            span_indices.push(index);
        }
        if max_span_end <= end && start < end {
            segments.push(Segment { bytes: start..end, span_indices: std::mem::take(&mut span_indices) });
            start = end;
        }
    }
    segments
}

/// Partitions `text` into chunks of at least `min_bytes`, except for the last.
///
/// [`split_sentences`] finds the same segments in the chunks as in the whole text.
pub fn split_into_chunks(text: &str, spans: &[ByteSpan], min_bytes: usize) -> Vec<ByteSpan> {
    // A line counts as wrapped by its length, so a split must not shorten it below `MIN_WRAPPED_LINE_BYTES`.
    let is_safe_boundary = |start: usize| {
        let lookahead = &text[start..text.floor_char_boundary(start + 2 * MIN_WRAPPED_LINE_BYTES)];
        text[..start].ends_with(LINE_BREAKS)
            || lookahead
                .split(LINE_BREAKS)
                .next()
                .is_some_and(|line| line.trim_end().len() >= MIN_WRAPPED_LINE_BYTES)
    };
    let mut boundaries = vec![0];
    for start in split_sentences(text, spans).into_iter().map(|segment| segment.bytes.start) {
        if start >= boundaries[boundaries.len() - 1] + min_bytes.max(1) && is_safe_boundary(start) {
            boundaries.push(start);
        }
    }
    boundaries.push(text.len());
    boundaries.array_windows().map(|&[start, end]| start..end).collect()
}

/// Yields each word of `text` with its byte offset.
fn iter_words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let words = text.split_whitespace().flat_map(|word| word.split_inclusive(FULL_WIDTH_TERMINATORS));
    words.map(|word| (word.as_ptr().addr() - text.as_ptr().addr(), word))
}

/// Returns the byte offset of every sentence except the first.
fn find_sentence_starts(text: &str) -> Vec<usize> {
    let mut starts = Vec::new();
    let (mut previous_word, mut previous_end, mut line_start) = ("", 0, 0);
    for (start, word) in iter_words(text) {
        let whitespace = &text[previous_end..start];
        let line_break_count =
            whitespace.matches(['\n', '\u{2028}', '\u{2029}']).count().max(whitespace.matches('\r').count());
        let has_form_feed = whitespace.contains(FORM_FEED);
        let is_boundary = has_form_feed
            || line_break_count > 1
            || is_sentence_end(previous_word, word)
            || line_break_count == 1 && {
                let sentence_start = line_start.max(starts.last().copied().unwrap_or_default());
                let (line, sentence_part) =
                    (&text[line_start..previous_end], &text[sentence_start..previous_end]);
                !is_wrapped_line(line, sentence_part, &text[start..], !whitespace.ends_with(LINE_BREAKS))
            };
        if is_boundary && !previous_word.is_empty() {
            starts.push(start);
        }
        if line_break_count > 0 || has_form_feed {
            line_start = start;
        }
        (previous_word, previous_end) = (word, start + word.len());
    }
    starts
}

/// Whether the sentence that ends `line` continues on the next line, which starts `suffix`.
///
/// `sentence_part` is the part of `line` after its last sentence boundary. Apart from the length of `line`,
/// the result depends on nothing beyond the nearest boundaries, so [`split_into_chunks`] may split at those.
fn is_wrapped_line(line: &str, sentence_part: &str, suffix: &str, is_next_indented: bool) -> bool {
    let is_hyphenated = sentence_part
        .strip_suffix(['-', '\u{2010}', SOFT_HYPHEN])
        .is_some_and(|stem| stem.ends_with(char::is_alphabetic) && suffix.starts_with(char::is_alphabetic));
    let is_table_row = has_column_gap(sentence_part);
    if is_table_row && has_column_gap(take_sentence_part(suffix)) {
        false
    } else if is_hyphenated || line.len() >= MIN_WRAPPED_LINE_BYTES {
        suffix.starts_with(char::is_alphanumeric)
    } else {
        let next_line = take_sentence_part(suffix);
        !is_table_row
            && !has_column_gap(next_line)
            && is_wrapped_sentence(sentence_part, next_line, is_next_indented)
    }
}

/// Returns `text` up to its first line break or sentence boundary, without trailing whitespace.
fn take_sentence_part(text: &str) -> &str {
    let line = text.split(LINE_BREAKS).next().unwrap_or_default();
    let (mut previous_word, mut end) = ("", 0);
    for (start, word) in iter_words(line) {
        if is_sentence_end(previous_word, word) {
            break;
        }
        (previous_word, end) = (word, start + word.len());
    }
    &line[..end]
}

fn has_column_gap(line: &str) -> bool {
    line.trim().split(|character: char| !character.is_whitespace()).any(|run| is_column_gap(run.chars()))
}

fn is_sentence_end(word: &str, next_word: &str) -> bool {
    let word = word.trim_end_matches(CLOSING_PUNCTUATION);
    if word.ends_with(FULL_WIDTH_TERMINATORS) {
        return !next_word.starts_with(CLOSING_PUNCTUATION);
    }
    let is_next_capitalized =
        next_word.chars().find(|character| character.is_alphanumeric()).is_some_and(char::is_uppercase);
    let Some(stem) = word.strip_suffix(['.', '!', '?', '…']).filter(|_| is_next_capitalized) else {
        return false;
    };
    let stem = stem.trim_start_matches(|character: char| !character.is_alphanumeric());
    let is_short_name = stem.starts_with(char::is_uppercase) && stem.chars().nth(4).is_none();
    let is_abbreviation =
        is_short_name || stem.trim_end_matches('.').contains('.') || matches!(stem, "v" | "vs" | "feat");
    // "Yahoo! Finance", "Panic! At the Disco".
    let is_name_with_exclamation = word.ends_with('!') && stem.starts_with(char::is_uppercase);
    !is_abbreviation && !is_name_with_exclamation
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split_text<'a>(text: &'a str, spans: &[ByteSpan]) -> Vec<&'a str> {
        split_sentences(text, spans).into_iter().map(|segment| &text[segment.bytes]).collect()
    }

    #[test]
    fn splits_only_at_unambiguous_boundaries() {
        let cases: &[&[&str]] = &[
            &[],
            &["It rained. ", "\"We left,\" she said.) ", "Why?"],
            &["Dr. Okafor met J. K. Rowling in St. Louis, U.S.A. Today, for Roe v. Wade at Yahoo! Finance."],
            &["  Lagos\r\n", "Accra\r", "Lomé\n\n", "done"],
            &["This line is long enough to have been wrapped in New\r\nYork by a mail program.\n", "Next."],
            &["東京に行く。", "「大阪も。」"],
            &["It costs 3. 50 or more. and so on"],
        ];
        for sentences in cases {
            assert_eq!(&split_text(&sentences.concat(), &[]), sentences);
        }
    }

    #[test]
    fn joins_short_lines_that_wrap_a_name() {
        for text in [
            "The letter was signed by Maria\r\nOkafor last week.",
            "We thanked Peter\nLindqvist for it",
            "The medal went to Grace\r\nHopper in the end.",
            "It went to the family's lawyer, Daniel\nWhitfield, who has an office in New\nYork.",
            "She works at the Bank of\nEngland now.",
            "He studied at the University\nof Leeds.",
            "We read the New\nYork Times today.",
            "It was signed by Daniel J.\nWhitfield.",
            "- a call with Maria\n  Okafor on Monday.",
            "The form names “Maria\nOkafor” as the tenant.",
            "To Copen-\nhagen",
            "To Copen\u{ad}\nhagen",
        ] {
            assert_eq!(split_text(text, &[]), [text]);
        }
    }

    #[test]
    fn splits_lists_signatures_forms_headings_and_tables_at_each_line() {
        for text in [
            "Offices\nLondon\nParis",
            "Kind regards,\nHelen Marsh\nHead of Sales\nUniversity of Leeds",
            "Senior engineer at Google\nBased in London",
            "Name: Daniel Whitfield\nPlace of birth: Bristol\nNotes: moved to Leeds\nHelen has the file.",
            "## News from Lisbon\nMaria opened a bakery.",
            "Our office in Lisbon\nMaria Okafor has run the office since it opened in 2019.",
            "A trip to Oslo\nWe left on Monday.",
            "- a call with Maria\n- a trip to Oslo\nHelen will pay.",
            "Call the office in Leeds\nBook a flight to Oslo\nbuy milk\ncall the bank",
            "Send it to Helen Marsh\nDaniel Whitfield will sign.",
            "Maria Okafor\tsenior accountant for the region\tLagos\tNigeria\nPeter Lindqvist\tOslo",
        ] {
            assert_eq!(split_text(text, &[]), Vec::from_iter(text.split_inclusive('\n')));
        }
    }

    #[test]
    fn form_feed_ends_segment() {
        let segments =
            ["The award for the best first novel was given to Helen Marsh\x0c", "Daniel spoke next."];
        assert_eq!(split_text(&segments.concat(), &[]), segments);
    }

    #[test]
    fn chunking_preserves_segments() {
        let fragments = [
            "It rained. ",
            "We left for the coast, as planned",
            " ",
            "\n",
            "\r\n",
            "東京。",
            "Dr. ",
            "New",
            "York",
            "we met Maria\n",
            "Okafor was there",
            "Copen-",
            "\t",
            "\x0c",
        ];
        let (mut rng, mut boundary_count) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..300 {
            let text: String = (0..60).map(|_| fragments[rng.usize(..fragments.len())]).collect();
            let chunks = split_into_chunks(&text, &[], rng.usize(..80));
            boundary_count += chunks.len() - 1;
            assert_eq!(
                Vec::from_iter(chunks.into_iter().flat_map(|bytes| split_text(&text[bytes], &[]))),
                split_text(&text, &[])
            );
        }
        assert!(boundary_count > 1000);
    }

    #[test]
    fn merges_sentences_that_a_span_crosses() {
        let (text, spans) = ("First one. Second one. Third one.", [23..28, 6..17]);
        assert_eq!(split_text(text, &spans), ["First one. Second one. ", "Third one."]);
        assert_eq!(
            Vec::from_iter(split_sentences(text, &spans).into_iter().map(|segment| segment.span_indices)),
            [[1], [0]]
        );
    }
}
