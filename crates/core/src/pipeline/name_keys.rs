//! The keys under which the mentions of one name, and its shortened forms, are matched.

const LEGAL_SUFFIXES: [&str; 14] = [
    "ab",
    "ag",
    "bv",
    "co",
    "corp",
    "corporation",
    "gmbh",
    "inc",
    "limited",
    "llc",
    "ltd",
    "nv",
    "plc",
    "sa",
];
/// The weight of a name for its first or last word. That word often names something else: "Kenya Airways".
const WORD_WEIGHT: f32 = 0.1;

/// The key of `mention`, then those of its shortened forms, each with the weight of the mention's evidence for it.
pub(super) fn list_name_keys(mention: &str, is_person: bool) -> Vec<(String, f32)> {
    let mut words = Vec::from_iter(mention.split_whitespace());
    if let [_, .., last_word] = words[..]
        && LEGAL_SUFFIXES.contains(&normalize_name(last_word).as_str())
    {
        words.pop();
    }
    let mut keys = vec![(normalize_name(&words.concat()), 1.0)];
    if let [first_word, .., last_word] = words[..] {
        let is_capitalized = |word: &&str| word.starts_with(char::is_uppercase);
        if is_person || words.iter().all(is_capitalized) {
            let weight = if is_person { 1.0 } else { WORD_WEIGHT };
            keys.extend([first_word, last_word].map(|word| (normalize_name(word), weight)));
        }
        let initials =
            Vec::from_iter(words.into_iter().filter(is_capitalized).filter_map(|word| word.chars().next()));
        if initials.len() >= 3 {
            keys.push((normalize_name(&String::from_iter(initials)), 1.0));
        }
    }
    keys
}

/// Removes letter case, punctuation and a plural ending.
fn normalize_name(name: &str) -> String {
    let is_significant = |character: &char| !matches!(character, '.' | ',' | '-' | '\'' | '’');
    let mut key = String::from_iter(name.chars().filter(is_significant).flat_map(char::to_lowercase));
    if key.len() > 4 && key.ends_with('s') {
        key.pop();
    }
    key
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_include_shortened_forms() {
        let cases: [(_, _, &[(&str, f32)]); 5] = [
            ("Houthis", false, &[("houthi", 1.0)]),
            ("Acme, Inc.", false, &[("acme", 1.0)]),
            ("Ines\nDuarte", true, &[("inesduarte", 1.0), ("ines", 1.0), ("duarte", 1.0)]),
            ("Air Malta", false, &[("airmalta", 1.0), ("air", WORD_WEIGHT), ("malta", WORD_WEIGHT)]),
            ("Reserve Bank of India", false, &[("reservebankofindia", 1.0), ("rbi", 1.0)]),
        ];
        for (mention, is_person, expected) in cases {
            let keys = list_name_keys(mention, is_person);
            assert_eq!(Vec::from_iter(keys.iter().map(|(key, weight)| (key.as_str(), *weight))), expected);
        }
    }
}
