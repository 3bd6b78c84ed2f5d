//! Character classes, and the mapping of compatibility characters to their plain forms.

use std::iter::once;

use unicode_normalization_alignments::UnicodeNormalization;

pub(crate) const SOFT_HYPHEN: char = '\u{ad}';
pub(crate) const FORM_FEED: char = '\u{c}';
pub(super) const ZERO_WIDTH_SPACE: char = '\u{200b}';
const EMOJI_SELECTOR: char = '\u{fe0f}';
const KEYCAP: char = '\u{20e3}';
/// Replaces an emoji whose base character is a letter, a digit or ASCII punctuation.
const PLACEHOLDER_EMOJI: char = '🔣';
/// The small capitals of `a` to `z`. Unicode has none for `x`.
const SMALL_CAPITALS: &str = "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡxʏᴢ";

/// Whether `character` has no glyph: a control character other than whitespace, or a default ignorable code
/// point.
pub(crate) fn is_invisible(character: char) -> bool {
    character.is_control() && !character.is_whitespace()
        || matches!(character,
            SOFT_HYPHEN | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}'
            | '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}'
            | '\u{fff0}'..='\u{fffb}' | '\u{1bca0}'..='\u{1bca3}' | '\u{1d173}'..='\u{1d17a}'
            | '\u{e0000}'..='\u{e0fff}')
}

pub(super) fn is_line_break(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{b}' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Whether `character` is the ʻokina, or a transliterated ayn or hamza: letters that English spelling omits.
pub(super) fn is_glottal_letter(character: char) -> bool {
    matches!(character, 'ʻ' | 'ʿ' | 'ʾ')
}

/// If `character` is a symbol that separates words, returns the character that the model sees for it.
///
/// `suffix` is the text after `character`. The ranges are whole blocks, not the `Emoji` property, because
/// arrows, stars and check marks are used in the same way as emoji.
pub(crate) fn map_separator(character: char, suffix: &str) -> Option<char> {
    match character {
        '0'..='9' | '#' | '*' => suffix
            .strip_prefix(EMOJI_SELECTOR)
            .unwrap_or(suffix)
            .starts_with(KEYCAP)
            .then_some(PLACEHOLDER_EMOJI),
        ..'©' => None,
        // Footnote marks. Unlike most of them, the asterisk is frequent in the training data.
        '©'
        | '®'
        | '™'
        | '℠'
        | '℗'
        | '†'
        | '‡'
        | '※'
        | '⁎'
        | '¹'
        | '²'
        | '³'
        | '⁰'..='ⁿ'
        | 'ᴬ'..='ᵡ'
        | 'ᶜ'
        | 'ᶠ'
        | '①'..='⒛'
        | '⓪'..='⓿'
        | '❶'..='➓' => Some('*'),
        // Box drawing characters are the borders of a table.
        '─'..='╿' => Some('|'),
        // Accidentals are part of names: "C♯".
        '♭'..='♯' => None,
        // Enclosed letters are styled letters unless they have emoji presentation.
        'Ⓜ' | '🄰'..='🆉' => suffix.starts_with(EMOJI_SELECTOR).then_some(PLACEHOLDER_EMOJI),
        'ℹ' | KEYCAP => Some(PLACEHOLDER_EMOJI),
        // An emoji stays itself, which is `[UNK]` in most WordPiece vocabularies, so that one between
        // spaces has the token that existing models were trained with.
        '‼'
        | '⁉'
        | '〰'
        | '〽'
        | '㊗'
        | '㊙'
        | '\u{2190}'..='\u{21ff}'
        | '\u{2300}'..='\u{23ff}'
        | '\u{2580}'..='\u{27bf}'
        | '\u{2900}'..='\u{297f}'
        | '\u{2b00}'..='\u{2bff}'
        | '\u{1f000}'..='\u{1faff}' => Some(character),
        _ => None,
    }
}

/// Appends the plain form of `character` to `output`.
pub(super) fn append_plain_form(character: char, output: &mut String) {
    let get_letter = |first_letter: u8, index: usize| char::from(first_letter + index as u8);
    output.push(match character {
        // NFKC would join the ordinal indicators, and the modifier letters, to the word as ordinary letters.
        ..='\x7f' | 'ª' | 'º' | 'À'..='ı' | 'ʰ'..='ʸ' => character,
        '‘' | '’' | '‚' | '‛' | '´' | '′' | 'ʹ' | 'ʻ'..='ʿ' => '\'',
        '“' | '”' | '„' | '‟' | '″' => '"',
        '\u{2010}' | '\u{2011}' => '-',
        // The negative circled and negative squared letters have no decomposition.
        '🅐'..='🅩' => get_letter(b'A', character as usize - '🅐' as usize),
        '🅰'..='🆉' => get_letter(b'A', character as usize - '🅰' as usize),
        _ => match SMALL_CAPITALS.chars().position(|small_capital| small_capital == character) {
            Some(index) => get_letter(b'a', index),
            None => return append_compatibility_form(character, output),
        },
    });
}

/// Appends the NFKC form of `character`, unless that would move a word boundary, as for `№`, `½` and `¨`.
fn append_compatibility_form(character: char, output: &mut String) {
    let start = output.len();
    output.extend(once(character).nfkc().map(|(part, _)| part));
    let has_same_class =
        |part: char| part.is_alphanumeric() == character.is_alphanumeric() && !part.is_whitespace();
    if !output[start..].chars().all(has_same_class) {
        output.truncate(start);
        output.push(character);
    }
}
