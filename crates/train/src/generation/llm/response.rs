//! Parses the LLM's responses.

use sortal::text::ByteSpan;
use unicode_segmentation::UnicodeSegmentation;

/// Extracts the `(sentence, entity)` pairs, and ignores reasoning blocks, numbering, Markdown and other text.
pub(super) fn parse_response(response: &str) -> Vec<(String, String)> {
    let content = response.rsplit("</think>").next().unwrap_or(response).replace("**", "");
    let mut pairs = Vec::new();
    let mut pending_sentence = None;
    for line in content.lines() {
        let (prefix, entity) = match split_at_label(line, "entity") {
            Some((prefix, entity)) => (prefix, Some(entity)),
            None => (line, None),
        };
        let text =
            split_at_label(prefix, "sentence").map_or_else(|| strip_list_marker(prefix), |(_, text)| text);
        if text.contains(char::is_alphabetic) {
            pending_sentence = Some(strip_quotes(text.trim_end_matches([' ', '|', '-', '(', ','])));
        }
        if let Some(entity) = entity
            && let Some(sentence) = pending_sentence.take()
        {
            pairs.push((sentence.into(), entity.trim().into()));
        }
    }
    pairs
}

/// Returns the text before and after "Label:" or "Label 3:". `label` is lowercase, and matches in any case.
fn split_at_label<'a>(line: &'a str, label: &str) -> Option<(&'a str, &'a str)> {
    line.to_ascii_lowercase().match_indices(label).find_map(|(offset, _)| {
        let prefix = &line[..offset];
        let suffix = line[offset + label.len()..]
            .trim_start_matches(|character: char| character == ' ' || character.is_ascii_digit())
            .strip_prefix(':')?;
        let starts_word = !prefix.ends_with(char::is_alphabetic);
        starts_word.then_some((prefix, suffix))
    })
}

/// Removes a leading bullet, and a number such as "1. " or "12) ".
fn strip_list_marker(line: &str) -> &str {
    let line = line.trim_start_matches([' ', '\t', '-', '*', '•']);
    let suffix = line.trim_start_matches(|character: char| character.is_ascii_digit());
    suffix.strip_prefix(". ").or(suffix.strip_prefix(") ")).unwrap_or(line)
}

/// Trims `text`, and removes double quotes that enclose all of it.
fn strip_quotes(text: &str) -> &str {
    let text = text.trim();
    let inner_text = text.strip_prefix(['"', '“']).and_then(|suffix| suffix.strip_suffix(['"', '”']));
    inner_text.filter(|inner_text| !inner_text.contains(['"', '”'])).unwrap_or(text)
}

/// Finds the first whole-word occurrence of `entity` in `text`, ignoring ASCII case.
///
/// If there is none, it retries without the entity's surrounding punctuation and any parenthesized type.
pub(super) fn find_mention(text: &str, entity: &str) -> Option<ByteSpan> {
    let word_boundaries: Vec<usize> =
        text.split_word_bound_indices().map(|(offset, _)| offset).chain([text.len()]).collect();
    let is_word_boundary = |offset: usize| {
        word_boundaries.binary_search(&offset).is_ok() || text[offset..].starts_with(['\'', '’'])
    };
    let is_valid_span = |span: &ByteSpan| {
        // A period may belong to the entity, but not if it also ends the sentence.
        let includes_final_period = span.end == text.len() && text.ends_with('.');
        is_word_boundary(span.start) && is_word_boundary(span.end) && !includes_final_period
    };
    let lowercase_text = text.to_ascii_lowercase();
    let find_occurrence = |pattern: &str| {
        lowercase_text
            .match_indices(&pattern.to_ascii_lowercase())
            .map(|(offset, occurrence)| offset..offset + occurrence.len())
            .find(is_valid_span)
    };

    let stripped_entity = entity
        .split(" (")
        .next()
        .unwrap_or(entity)
        .trim_matches(|character: char| !character.is_alphanumeric());
    [strip_quotes(entity), stripped_entity]
        .into_iter()
        .filter(|pattern| pattern.contains(char::is_alphanumeric))
        .find_map(find_occurrence)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parses_pairs_from_common_response_formats() {
        let responses = [
            "Sentence: Flu spread.\nEntity: Flu",
            "Here are 20 more:\n\nSentence 1: Flu spread.\r\n\r\nEntity 1: Flu\n\nI hope that this helps!",
            "1. **Sentence:** \"Flu spread.\"\n   - **Entity:** Flu",
            "Sure!\n12) Flu spread. | entity: Flu\nEntity: a second one",
            "<think>Sentence: No.\nEntity: No</think>\n- Flu spread.\nEntity: Flu\nSentence: Cut o",
        ];
        for response in responses {
            assert_eq!(parse_response(response), [("Flu spread.".into(), "Flu".into())], "{response}");
        }
    }

    #[test]
    fn ignores_label_that_is_suffix_of_longer_word() {
        let pairs = parse_response("Sentence: 3 hid their identity: why?\nEntity: why");
        assert_eq!(pairs, [("3 hid their identity: why?".into(), "why".into())]);
    }

    #[test]
    fn finds_mention_only_at_word_boundaries() {
        let text = "Fluent Zoë's C++ team caught the flu.";
        let cases = [
            ("Flu", Some((34, "flu"))),
            ("\"the flu\" (disease)", Some((30, "the flu"))),
            ("flu.", Some((34, "flu"))),
            ("Zoë", Some((7, "Zoë"))),
            ("C++", Some((14, "C++"))),
            ("tea", None),
            ("cold", None),
            (".", None),
        ];
        for (entity, expected) in cases {
            assert_eq!(
                find_mention(text, entity).map(|span| (span.start, &text[span])),
                expected,
                "{entity}"
            );
        }
    }
}
