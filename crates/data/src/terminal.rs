//! Escapes the characters of users' text that a terminal would interpret.

use std::io::{self, Write};

use serde::Serialize;

/// Returns `text` on one line, with its control characters escaped.
pub fn sanitize_for_terminal(text: &str) -> String {
    escape_controls(text, |character| character.escape_default().to_string())
}

/// Writes `value` as one line of JSON. Unlike serde_json, this also escapes the non-ASCII control characters.
pub fn write_json_line(output: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    let json = serde_json::to_string(value)?;
    writeln!(output, "{}", escape_controls(&json, |character| format!("\\u{:04x}", character as u32)))
}

fn escape_controls(text: &str, escape_character: impl Fn(char) -> String) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() || is_bidi_control(character) {
            escaped += &escape_character(character);
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// Whether `character` changes the display order of the text around it.
fn is_bidi_control(character: char) -> bool {
    matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_control_and_bidi_characters() {
        let text = "é\n\u{9b}\u{202e}";
        assert_eq!(sanitize_for_terminal(text), r"é\n\u{9b}\u{202e}");
        let mut output = Vec::new();
        write_json_line(&mut output, &text).unwrap();
        assert_eq!(str::from_utf8(&output).unwrap(), "\"é\\n\\u009b\\u202e\"\n");
    }
}
