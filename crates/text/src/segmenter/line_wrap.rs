//! Decides whether the line break after a short line lies inside a sentence.

/// Punctuation that may follow the end of a sentence.
pub(super) const CLOSING_PUNCTUATION: [char; 9] = ['"', '\'', ')', ']', '”', '’', '»', '」', '』'];
/// Lowercase words that occur inside names and job titles, and so are no evidence of prose.
const NAME_PARTICLES: &[&str] = &[
    "&", "al", "and", "bin", "da", "de", "del", "der", "di", "du", "for", "la", "of", "the", "upon", "van",
    "von",
];
/// Capitalized words that start a sentence far more often than they continue a name.
const SENTENCE_OPENERS: &[&str] = &[
    "A", "An", "And", "As", "At", "But", "Dear", "For", "He", "Hello", "Her", "Hi", "His", "How", "I", "If",
    "In", "It", "My", "On", "Our", "Please", "See", "She", "Thank", "Thanks", "That", "The", "Their",
    "There", "These", "They", "This", "We", "What", "When", "Where", "Who", "Why", "You", "Your",
];
/// As the second word of a line, these suggest an imperative: "Book a flight".
const DETERMINERS: &[&str] = &["a", "an", "my", "our", "the", "your"];
/// A field's label, as in "Date of birth:", has at most this many words.
const MAX_LABEL_WORDS: usize = 3;
/// A line that is shorter than the next by more than this is taken as a heading.
const MAX_LENGTH_DIFFERENCE_BYTES: usize = 20;

/// Whether `line` and `next_line` read as one sentence, with a name that may cross the line break.
///
/// `next_line` is truncated at its first sentence boundary. Lists, forms, signatures and headings are
/// rejected.
pub(super) fn is_wrapped_sentence(line: &str, next_line: &str, is_next_indented: bool) -> bool {
    let words = Vec::from_iter(line.split_whitespace());
    let next_words = Vec::from_iter(next_line.split_whitespace());
    let (&[.., penultimate_word, last_word], &[next_word, ..]) = (&words[..], &next_words[..]) else {
        return false;
    };
    if is_list_marker(words[0]) && !is_next_indented
        || has_field_label(&words)
        || has_field_label(&next_words)
        || SENTENCE_OPENERS.contains(&next_word.split(['\'', '’', ',']).next().unwrap_or_default())
        || !words.iter().any(|word| is_lowercase(word) && !NAME_PARTICLES.contains(word))
    {
        return false;
    }
    let last_word = last_word.trim_start_matches(['"', '\'', '(', '[', '“', '‘']);
    let is_initial = last_word.len() == 2 && last_word.ends_with('.');
    let ends_in_name = is_capitalized(last_word)
        && (is_initial || last_word.ends_with(char::is_alphanumeric))
        || NAME_PARTICLES.contains(&last_word) && is_capitalized(penultimate_word);
    if !ends_in_name || !(is_capitalized(next_word) || NAME_PARTICLES.contains(&next_word)) {
        return false;
    }
    let has_terminator = next_line.trim_end_matches(CLOSING_PUNCTUATION).ends_with(['.', '!', '?', '…']);
    let second_word = next_words.get(1).copied().unwrap_or_default();
    if is_capitalized(next_word) && is_capitalized(second_word) && next_word.ends_with(char::is_alphanumeric)
    {
        // The next line may start with a whole name, so more evidence is required.
        let ends_in_whole_name = is_capitalized(penultimate_word) && is_capitalized(last_word);
        return has_terminator
            && !ends_in_whole_name
            && next_line.len() <= line.len() + MAX_LENGTH_DIFFERENCE_BYTES;
    }
    has_terminator
        || !DETERMINERS.contains(&second_word)
            && next_words.iter().filter(|word| is_lowercase(word)).count() >= 2
}

fn is_capitalized(word: &str) -> bool {
    word.starts_with(char::is_uppercase)
}

/// Whether `word` consists of lowercase letters, apart from trailing punctuation. An email address does not.
fn is_lowercase(word: &str) -> bool {
    let stem = word.trim_end_matches([',', ';', '.']);
    !stem.is_empty() && stem.chars().all(char::is_lowercase)
}

/// Whether `word` is a bullet, an item number or the marker of a Markdown heading.
fn is_list_marker(word: &str) -> bool {
    !word.contains(char::is_alphabetic) && !word.ends_with(char::is_numeric)
}

fn has_field_label(words: &[&str]) -> bool {
    words.iter().take(MAX_LABEL_WORDS).any(|word| word.ends_with(':'))
}
