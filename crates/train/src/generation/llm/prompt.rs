//! Builds the LLM's prompt.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use sortal::Taxonomy;

use super::sentence::Sentence;
use crate::generation::type_name::format_type_name;

/// The number of sentences that one request asks for.
pub(super) const SENTENCES_PER_REQUEST: usize = 20;

/// Returns the chat messages of one request.
///
/// The demonstrations appear as the assistant's first turn, because small models then follow their format.
pub(super) fn build_messages(demonstrations: &[&Sentence], taxonomy: &Taxonomy) -> Value {
    let format_instruction = format!(
        "Write {} sentences. After each, copy one entity that it mentions, word for word.",
        demonstrations.len()
    );
    let examples: Vec<_> = demonstrations.iter().copied().map(format_demonstration).collect();
    let type_names: BTreeSet<_> = taxonomy.paths().into_iter().map(format_type_name).collect();
    let generation_instruction = format!(
        "Write {SENTENCES_PER_REQUEST} more in the same language and format, each on a new topic. \
         No entity may be of these types: {}.",
        Vec::from_iter(type_names).join(", ")
    );
    json!([
        { "role": "user", "content": format_instruction },
        { "role": "assistant", "content": examples.join("\n\n") },
        { "role": "user", "content": generation_instruction },
    ])
}

fn format_demonstration(sentence: &Sentence) -> String {
    let [text, entity] = [&sentence.text, sentence.get_mention_text()].map(collapse_whitespace);
    format!("Sentence: {text}\nEntity: {entity}")
}

fn collapse_whitespace(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prompt_contains_demonstrations_and_known_type_names() {
        let demonstration = Sentence { text: "Flu\n spread.".into(), mention: 0..3 };
        let taxonomy = Taxonomy::from(vec!["/person/Film_Director".to_owned()]);
        let expected = json!([
            {
                "role": "user",
                "content": "Write 1 sentences. After each, copy one entity that it mentions, word for word."
            },
            { "role": "assistant", "content": "Sentence: Flu spread.\nEntity: Flu" },
            {
                "role": "user",
                "content": "Write 20 more in the same language and format, each on a new topic. \
                            No entity may be of these types: film director, person."
            },
        ]);
        assert_eq!(build_messages(&[&demonstration], &taxonomy), expected);
    }
}
