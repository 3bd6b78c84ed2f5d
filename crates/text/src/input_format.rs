//! How a mention is presented to the encoder: within its sentence, or in a sequence of its own.

use serde::{Deserialize, Serialize};

use crate::error::{Result, TokenizerError};
use crate::offsets::ByteSpan;
use crate::segmenter::Segment;
use crate::tokenizer::{LetterCase, Token, Tokenizer};
use crate::windows::{MAX_WINDOW_TOKENS, SpanPart, Window, build_windows};

const MENTION_PLACEHOLDER: &str = "{mention}";
const MASK_PLACEHOLDER: &str = "{mask}";
/// A longer mention is split over several windows, so that each has capacity for context.
const MAX_MENTION_TOKENS: usize = 48;
const MAX_TEMPLATE_TOKENS: usize = 30;

/// The layout of the encoder's input sequences.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InputFormat {
    /// One sequence for each sentence. A mention's vector is the mean of its tokens' outputs.
    #[default]
    Sentence,
    /// One sequence for each mention: the sentence, a separator and the mention. The mention's vector is the
    /// output at the CLS token (ETUT, Eq. 1).
    Pair,
    /// One sequence for each mention: the sentence, with the mention replaced by this template, such as
    /// `{mention} and any other {mask}`. The mention's vector is the output at the mask token.
    Cloze(String),
}

impl InputFormat {
    /// Whether this is [`InputFormat::Sentence`].
    pub fn is_sentence(&self) -> bool {
        *self == Self::Sentence
    }

    /// Whether this is [`InputFormat::Cloze`].
    pub fn is_cloze(&self) -> bool {
        matches!(self, Self::Cloze(_))
    }
}

/// Builds the windows of an [`InputFormat`] for one tokenizer.
pub struct InputBuilder(TokenizedFormat);

/// An [`InputFormat`] with the tokens that it inserts.
enum TokenizedFormat {
    Sentence,
    Pair { separator: Token },
    Cloze { prefix: Vec<Token>, suffix: Vec<Token>, mask_token_id: u32 },
}

impl InputBuilder {
    /// Validates and tokenizes `format`.
    pub fn new(format: &InputFormat, tokenizer: &Tokenizer) -> Result<Self> {
        Ok(Self(match format {
            InputFormat::Sentence => TokenizedFormat::Sentence,
            InputFormat::Pair => {
                TokenizedFormat::Pair { separator: create_template_token(tokenizer.sep_token_id()) }
            }
            InputFormat::Cloze(template) => tokenize_template(template, tokenizer)?,
        }))
    }

    /// Builds the encoder's inputs for `segment` and for those of `spans` that lie in it.
    pub fn build_windows(
        &self,
        tokenizer: &Tokenizer,
        text: &str,
        segment: &Segment,
        spans: &[ByteSpan],
    ) -> Result<Vec<Window>> {
        let sentence_windows = build_windows(tokenizer, text, segment, spans)?;
        if matches!(self.0, TokenizedFormat::Sentence) {
            return Ok(sentence_windows);
        }
        let mut mention_windows = Vec::new();
        for window in &sentence_windows {
            for part in &window.span_parts {
                for start in part.tokens.clone().step_by(MAX_MENTION_TOKENS) {
                    let tokens = start..part.tokens.end.min(start + MAX_MENTION_TOKENS);
                    mention_windows
                        .push(self.build_mention_window(&window.tokens, SpanPart { tokens, ..*part }));
                }
            }
        }
        Ok(mention_windows)
    }

    /// Builds the sequence for `part` alone, with as much of `sentence` around it as fits.
    fn build_mention_window(&self, sentence: &[Token], part: SpanPart) -> Window {
        let (left, mention, right) =
            (&sentence[..part.tokens.start], &sentence[part.tokens.clone()], &sentence[part.tokens.end..]);
        let (prefix, suffix, second_sequence): (&[Token], &[Token], Vec<Token>) = match &self.0 {
            TokenizedFormat::Cloze { prefix, suffix, .. } => (prefix, suffix, Vec::new()),
            TokenizedFormat::Pair { separator } => {
                (&[], &[], [std::slice::from_ref(separator), mention].concat())
            }
            TokenizedFormat::Sentence => (&[], &[], Vec::new()),
        };
        let capacity =
            MAX_WINDOW_TOKENS - prefix.len() - mention.len() - suffix.len() - second_sequence.len();
        let (left, right) = truncate_context(left, right, capacity);
        let mention_start = left.len() + prefix.len();
        let mention_end = mention_start + mention.len();
        let readout_row = match &self.0 {
            TokenizedFormat::Cloze { mask_token_id, .. } => {
                let find_mask = |tokens: &[Token], offset: usize| {
                    Some(offset + tokens.iter().position(|token| token.id == *mask_token_id)?)
                };
                let mask_index = find_mask(prefix, left.len()).or(find_mask(suffix, mention_end));
                1 + mask_index.expect("a cloze template has a mask token")
            }
            TokenizedFormat::Pair { .. } | TokenizedFormat::Sentence => 0,
        };
        Window {
            tokens: [left, prefix, mention, suffix, right, &second_sequence].concat(),
            core_range: 0..0,
            span_parts: vec![SpanPart { tokens: mention_start..mention_end, ..part }],
            readout_row: Some(readout_row),
        }
    }
}

/// Creates a token that has no position in the text.
fn create_template_token(id: u32) -> Token {
    Token { id, bytes: 0..0, starts_word: true, is_separator: false, case: LetterCase::Unknown }
}

fn tokenize_template(template: &str, tokenizer: &Tokenizer) -> Result<TokenizedFormat> {
    const INVALID_TEMPLATE: TokenizerError =
        TokenizerError::InvalidClozeTemplate { max_token_count: MAX_TEMPLATE_TOKENS };
    let has_each_placeholder_once = [MENTION_PLACEHOLDER, MASK_PLACEHOLDER]
        .iter()
        .all(|placeholder| template.matches(placeholder).count() == 1);
    let (prefix, suffix) = template
        .split_once(MENTION_PLACEHOLDER)
        .filter(|_| has_each_placeholder_once)
        .ok_or(INVALID_TEMPLATE)?;
    let mask_token_id = tokenizer.find_mask_token_id()?;
    let tokenize_affix = |affix: &str| -> Result<Vec<Token>> {
        let phrases: Vec<_> = affix
            .split(MASK_PLACEHOLDER)
            .map(|phrase| tokenizer.encode_phrase(phrase))
            .collect::<Result<_>>()?;
        Ok(phrases.join(&mask_token_id).into_iter().map(create_template_token).collect())
    };
    let (prefix, suffix) = (tokenize_affix(prefix)?, tokenize_affix(suffix)?);
    if prefix.len() + suffix.len() > MAX_TEMPLATE_TOKENS {
        return Err(INVALID_TEMPLATE.into());
    }
    Ok(TokenizedFormat::Cloze { prefix, suffix, mask_token_id })
}

/// Keeps the `capacity` tokens nearest to the mention: half on each side, unless one side has fewer.
fn truncate_context<'a>(
    left: &'a [Token],
    right: &'a [Token],
    capacity: usize,
) -> (&'a [Token], &'a [Token]) {
    let left_count = left.len().min((capacity / 2).max(capacity.saturating_sub(right.len())));
    (&left[left.len() - left_count..], &right[..right.len().min(capacity - left_count)])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::segmenter::split_sentences;
    use crate::test_fixtures::{BERT_TOKENIZER_JSON, VOCAB_SIZE};

    fn load_tokenizer() -> Tokenizer {
        Tokenizer::from_json(BERT_TOKENIZER_JSON, VOCAB_SIZE).unwrap()
    }

    fn build_span_windows(format: &InputFormat, text: &str, span: ByteSpan) -> Vec<Window> {
        let (tokenizer, spans) = (load_tokenizer(), [span]);
        let builder = InputBuilder::new(format, &tokenizer).unwrap();
        builder.build_windows(&tokenizer, text, &split_sentences(text, &spans)[0], &spans).unwrap()
    }

    #[test]
    fn mention_window_has_tokens_and_readout_row_of_its_format() {
        let tokenizer = load_tokenizer();
        let (sep_token_id, mask_token_id) =
            (tokenizer.sep_token_id(), tokenizer.find_mask_token_id().unwrap());
        let cases = [
            (InputFormat::Pair, ["a b c", "b"], sep_token_id, 0),
            (InputFormat::Cloze("{mention} x {mask}".into()), ["a b x", "c"], mask_token_id, 4),
            (InputFormat::Cloze("{mask} x {mention}".into()), ["a", "x b c"], mask_token_id, 2),
        ];
        for (format, phrases, special_token_id, readout_row) in cases {
            let windows = build_span_windows(&format, "a b c", 2..3);
            let expected_ids =
                phrases.map(|phrase| tokenizer.encode_phrase(phrase).unwrap()).join(&special_token_id);
            assert_eq!(Vec::from_iter(windows[0].tokens.iter().map(|token| token.id)), expected_ids);
            assert_eq!(windows[0].readout_row, Some(readout_row));
        }
    }

    #[test]
    fn splits_long_mention_over_windows_within_token_limit() {
        for format in [InputFormat::Pair, InputFormat::Cloze("{mention} x {mask}".into())] {
            let windows = build_span_windows(&format, &"a ".repeat(400), 100..699);
            assert!(windows.iter().all(|window| window.tokens.len() <= MAX_WINDOW_TOKENS));
            assert_eq!(windows.iter().map(|window| window.span_parts[0].tokens.len()).sum::<usize>(), 300);
        }
    }

    #[test]
    fn rejects_invalid_cloze_template() {
        let long_template = format!("{{mention}} {}{{mask}}", "a ".repeat(MAX_TEMPLATE_TOKENS));
        for template in ["{mention}", "{mask}", "{mention} {mask} {mask}", &long_template] {
            let error = InputBuilder::new(&InputFormat::Cloze(template.into()), &load_tokenizer()).err();
            assert_eq!(
                error.unwrap().to_string(),
                "a cloze template needs one {mention}, one {mask} and at most 30 tokens"
            );
        }
    }
}
