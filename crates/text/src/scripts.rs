//! The Unicode scripts that a model supports.
//!
//! The vocabulary does not determine them: a tokenizer has tokens for many scripts that its encoder has not
//! learned.

use std::collections::BTreeMap;

use unicode_script::{Script, UnicodeScript};

use crate::normalizer::normalize_text;

/// Yields the script name of each letter. Digits, symbols and combining marks are common to all scripts, and
/// are skipped.
fn iter_scripts(text: &str) -> impl Iterator<Item = &'static str> {
    text.chars()
        .map(|character| character.script())
        .filter(|script| !matches!(script, Script::Common | Script::Inherited | Script::Unknown))
        .map(Script::full_name)
}

/// Whether `name` is the full name of a Unicode script, such as `Latin` or `Han`.
pub fn is_script_name(name: &str) -> bool {
    Script::from_full_name(name).is_some()
}

/// Whether at least half of the letters of `text`, after normalization, are in `supported_scripts`. An empty
/// list allows every script.
pub fn is_supported_script(text: &str, supported_scripts: &[String]) -> bool {
    let score_script =
        |script: &str| if supported_scripts.iter().any(|name| name == script) { 1 } else { -1 };
    supported_scripts.is_empty()
        || iter_scripts(normalize_text(text).as_str()).map(score_script).sum::<isize>() >= 0
}

/// Returns the scripts that each account for at least 5% of the letters of `texts`, sorted by name.
pub fn find_common_scripts<'a>(texts: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut counts = BTreeMap::<_, usize>::new();
    for text in texts {
        iter_scripts(normalize_text(text).as_str())
            .for_each(|script| *counts.entry(script).or_default() += 1);
    }
    let total: usize = counts.values().sum();
    counts.into_iter().filter(|(_, count)| 20 * count >= total).map(|(script, _)| script.into()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn majority_of_letters_determines_script_support() {
        let scripts = find_common_scripts(["São Paulo, 1932", "the α-synuclein of Zürich"].into_iter());
        assert_eq!(scripts, ["Latin"]);
        assert_eq!(
            ["α-synuclein", "747", "Москва", "東京 FC 大学"].map(|text| is_supported_script(text, &scripts)),
            [true, true, false, false]
        );
    }
}
