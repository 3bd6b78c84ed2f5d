use super::characters::is_invisible;
use super::*;
use crate::test_fixtures::{BERT_TOKENIZER_JSON, ROBERTA_TOKENIZER_JSON, VOCAB_SIZE};
use crate::{LetterCase, Segment, Tokenizer, Window, build_windows, is_supported_script};

fn load_tokenizers() -> [Tokenizer; 2] {
    [BERT_TOKENIZER_JSON, ROBERTA_TOKENIZER_JSON].map(|json| Tokenizer::from_json(json, VOCAB_SIZE).unwrap())
}

fn build_window(tokenizer: &Tokenizer, text: &str, spans: &[ByteSpan]) -> Window {
    let segment = Segment { bytes: 0..text.len(), span_indices: (0..spans.len()).collect() };
    build_windows(tokenizer, text, &segment, spans).unwrap().remove(0)
}

#[track_caller]
fn assert_normalized(cases: &[(&str, &str)]) {
    for (source, expected) in cases {
        assert_eq!(normalize_text(source).as_str(), *expected, "{source:?}");
    }
}

/// Asserts the source text of each word for both tokenizers. A separator is expected in angle brackets.
#[track_caller]
fn assert_words(text: &str, expected: &[&str]) {
    for tokenizer in load_tokenizers() {
        let window = build_window(&tokenizer, text, &[]);
        let words = window.split_words().into_iter().map(|tokens| {
            let word = &text[window.get_byte_span(text, &tokens)];
            if window.tokens[tokens.start].is_separator { format!("<{word}>") } else { word.to_owned() }
        });
        assert_eq!(Vec::from_iter(words), expected);
    }
}

#[test]
fn borrows_plain_ascii_prose() {
    for text in ["AT&T's well-known  \"plan\".", "in New\r\nYork; today"] {
        assert!(std::ptr::eq(normalize_text(text).as_str(), text));
    }
}

#[test]
fn maps_compatibility_characters_to_plain_forms() {
    assert_normalized(&[
        ("Soﬁa Griﬃths", "Sofia Griffiths"),
        ("Ｍａｒｉａ，（Ｔｏｋｙｏ）", "Maria,(Tokyo)"),
        ("𝗠𝗮𝗿𝗶𝗮 𝓞𝓴𝓪 Ⓜⓐ 🄰🅑🅲 ᴍᴀʀɪᴀ", "Maria Oka Ma ABC maria"),
        ("Henry\u{a0}Ⅷ, CO₂…", "Henry VIII, CO2..."),
    ]);
    assert_words("Soﬁa Cardiﬀ… 𝗠𝗮", &["Soﬁa", "Cardiﬀ", "…", "𝗠𝗮"]);
}

#[test]
fn preserves_other_characters() {
    let text = "Zoë Zoe\u{308} Łódź Phạm Москва 東京 서울 1½ №5 1º 20℃ C♯ €5 — `code` a¨b";
    assert_normalized(&[(text, text)]);
}

#[test]
fn maps_quotes_and_apostrophes_to_ascii() {
    assert_normalized(&[
        ("“D’Amato” ‘a’", "\"D'Amato\" 'a'"),
        ("Daniel`s Helen´s Noraʼs", "Daniel's Helen's Nora's"),
    ]);
}

#[test]
fn okina_is_part_of_its_word() {
    assert_normalized(&[("Hawaiʻi ʻIolani Helenʻs", "Hawaii Iolani Helen's")]);
    assert_words("Kaʻawa ʻIolani", &["Kaʻawa", "ʻIolani"]);
}

#[test]
fn words_exclude_adjacent_invisible_characters() {
    assert_words(
        "\u{feff} \u{202a}Ma\u{200b}ria\u{200d} Oka\u{ad}for\u{fe0f} New\u{200b}York\u{200c}\0",
        &["Ma\u{200b}ria", "Oka\u{ad}for", "New", "York"],
    );
}

#[test]
fn decodes_character_references() {
    assert_normalized(&[("Ren&eacute;e&nbsp;O&#8217;Neil AT&amp;T R&D;", "Renée O'Neil AT&T R&D;")]);
    assert_words("&Eacute;mile&nbsp;Carr&#xe9;&trade;", &["&Eacute;mile", "Carr&#xe9;", "<&trade;>"]);
}

#[test]
fn removes_terminal_escape_sequences() {
    assert_words("\x1b[1;32mMaria\x1b(B\x1b[m O\x1b[0mkafor\x1b[K", &["Maria", "O\x1b[0mkafor"]);
    assert_normalized(&[("\x1b]8;;file:a\x1b\\Lagos\x1b]8;;\x07", "Lagos"), ("a\x1b[é\x1b", "a[é")]);
}

#[test]
fn joins_word_hyphenated_at_line_end() {
    assert_normalized(&[
        ("Copen-\nhagen", "Copenhagen"),
        ("Copen- \r\n    hagen-based", "Copenhagen-based"),
        ("COPEN\u{ad}\nHAGEN", "COPENHAGEN"),
        ("cal-\nled", "called"),
    ]);
    assert_words("to Copen-\nhagen,", &["to", "Copen-\nhagen", ","]);
}

#[test]
fn preserves_hyphen_of_wrapped_compound() {
    for text in ["Stoke-\non-Trent", "Jean-\nPaul", "London-\nbased", "pre-\nand post", "a -\nb", "a-\n\nb"] {
        assert_normalized(&[(text, text)]);
    }
}

#[test]
fn column_gap_is_separator() {
    assert_normalized(&[
        ("a\t\tb   c \t d\x0ce", "a | b | c | d | e"),
        ("a&nbsp;&nbsp; \x1b[0mb", "a | b"),
        ("\x1b[0m\ta  b\t\n    c\t\x1b[0m", "a  b\t\n    c"),
    ]);
    assert_words("Okafor\tLagos   Nigeria", &["Okafor", "<\t>", "Lagos", "<   >", "Nigeria"]);
}

#[test]
fn run_of_emoji_is_one_separator() {
    assert_normalized(&[
        ("Hi🎉🎉 🎉Nora👩🏽‍💻!", "Hi 🎉 Nora 👩 !"),
        ("1\u{fe0f}\u{20e3}Oslo│12", "🔣 Oslo | 12"),
    ]);
    assert_words("📍Lisbon🇵🇹Nora🏽a", &["<📍>", "Lisbon", "<🇵🇹>", "Nora", "<🏽>", "a"]);
    let [bert, _] = load_tokenizers();
    assert_eq!(build_window(&bert, "the👩‍👩‍👧🎉the", &[]).tokens.len(), 3);
}

#[test]
fn footnote_mark_is_separator() {
    assert_normalized(&[("Marsh¹² Acme™, Intel® ©Nora†‡ Leeᵃ", "Marsh * Acme * , Intel * Nora * Lee *")]);
    assert_words("Marsh¹ Acme™s", &["Marsh", "<¹>", "Acme", "<™>", "s"]);
}

#[test]
fn given_span_may_include_separators() {
    let [bert, _] = load_tokenizers();
    let window = build_window(&bert, "a\tb 🎉🎂", &[0..1, 0..3, 2..3, 4..8, 8..12]);
    assert_eq!(
        Vec::from_iter(window.span_parts.into_iter().map(|part| part.tokens)),
        [0..1, 0..3, 2..3, 3..4, 3..4]
    );
}

#[test]
fn letter_case_and_script_reflect_normalized_text() {
    let [bert, _] = load_tokenizers();
    let window = build_window(&bert, "\x1b[1m𝗠𝗮 &Eacute;mile CAF&Eacute; ᴍᴀ", &[]);
    assert_eq!(
        Vec::from_iter(window.split_words().into_iter().map(|word| window.tokens[word.start].case)),
        [LetterCase::Capitalized, LetterCase::Capitalized, LetterCase::Upper, LetterCase::Lower]
    );
    assert_eq!(
        ["𝗠𝗮", "&alpha;&beta;", "Яя\x1b[0m\x1b[0m\x1b[0m"]
            .map(|text| is_supported_script(text, &["Latin".into()])),
        [true, false, false]
    );
}

#[test]
fn token_offsets_are_valid_for_random_text() {
    let fragments: Vec<&str> =
        "the|Lagos|s|é|\u{301}|ﬃ|𝗠|…|東|ʻ|`|’|-|\u{ad}|\n|\r\n| | |\t|\x0c|\u{a0}|\u{200b}|\
        \u{200d}|\u{fe0f}|\u{20e3}|1|🎉|🏽|¹|™|&|&eacute;|&nbsp;|&#8203;|;|\x1b|[|\x1b[32m|\0"
            .split('|')
            .collect();
    let mut rng = fastrand::Rng::with_seed(1);
    for tokenizer in load_tokenizers() {
        for _ in 0..1000 {
            let sentence: String =
                (0..rng.usize(..16)).map(|_| fragments[rng.usize(..fragments.len())]).collect();
            let (text, sentence) = (format!("é{sentence}é"), 2..2 + sentence.len());
            let mut previous = sentence.start..sentence.start;
            for token in tokenizer.tokenize(&text, sentence.clone()).unwrap() {
                let source = text.get(token.bytes.clone()).unwrap_or_else(|| panic!("{token:?} in {text:?}"));
                assert!(token.bytes.end <= sentence.end && previous.end <= token.bytes.end, "{text:?}");
                let min_start = if token.starts_word { previous.end } else { previous.start };
                assert!(min_start <= token.bytes.start, "{text:?}");
                let is_blank = |character: char| is_invisible(character) || character.is_whitespace();
                assert!(token.is_separator || source.trim_matches(is_blank) == source, "{text:?}");
                assert!(token.is_separator || !source.contains(['🎉', '¹', '™']), "{text:?}");
                previous = if source.is_empty() { previous } else { token.bytes };
            }
        }
    }
}

/// A quadratic algorithm would take minutes on each of these texts.
#[test]
fn normalizes_repetitive_text_in_linear_time() {
    for unit in
        ["&", "\x1b[1", "\x1b]a", "\u{200b}", " \u{200b}", "\u{200d}", "\t", "🎉 ", "led-\n", "ʻ", "\u{ad}"]
    {
        let text = format!("é{}é", unit.repeat(50_000));
        assert!(normalize_text(&text).as_str().ends_with('é'));
    }
}
