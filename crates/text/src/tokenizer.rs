//! Subword tokenization, with byte offsets, word boundaries and letter case.

use tokenizers::models::wordpiece::WordPiece;
use tokenizers::{
    DecoderWrapper, NormalizerWrapper, PostProcessorWrapper, PreTokenizerWrapper, TokenizerImpl,
};

use crate::error::{Error, Result, TokenizerError};
use crate::normalizer::{NormalizedText, normalize_text};
use crate::offsets::{ByteSpan, TokenRange};

/// The `tokenizers` crate allocates hundreds of bytes for each input byte, so a long sentence is encoded in
/// chunks.
const MAX_CHUNK_BYTES: usize = 4096;

/// The capitalization of a word, which an uncased encoder cannot get from token ids.
///
/// The discriminant is the row of the case embedding table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LetterCase {
    /// The whole sentence is in one case, so the case of a word carries no information.
    Unknown,
    /// No uppercase letter: `lagos`.
    Lower,
    /// Only the first letter is uppercase: `Lagos`.
    Capitalized,
    /// No lowercase letter: `NASA`.
    Upper,
    /// A lowercase letter, and an uppercase one after the first character: `iPhone`.
    Mixed,
}

impl LetterCase {
    /// The number of variants.
    pub const COUNT: usize = 5;

    fn from_word(word: &str) -> Self {
        match (word.starts_with(char::is_uppercase), word.chars().skip(1).any(char::is_uppercase)) {
            (false, false) => Self::Lower,
            (true, false) => Self::Capitalized,
            _ if word.chars().any(char::is_lowercase) => Self::Mixed,
            _ => Self::Upper,
        }
    }
}

/// A subword token and its position in the text.
#[derive(Clone, Debug)]
pub struct Token {
    /// The index in the vocabulary.
    pub id: u32,
    /// The position without leading or trailing whitespace, so it is empty for a whitespace token. The
    /// separator of a column gap is the exception: it covers the gap.
    pub bytes: ByteSpan,
    /// Whether this is the first token of a word. Detected mentions start and end only at word boundaries.
    pub starts_word: bool,
    /// Whether the token stands for a tab, a column gap, or a run of emoji or footnote marks. A separator is
    /// a word of its own, which no detected mention may include.
    pub is_separator: bool,
    /// The capitalization of the word that contains the token.
    pub case: LetterCase,
}

/// Returns the range of `tokens` that overlap `bytes`. It is empty if the tokenizer dropped those bytes.
pub fn find_token_range(tokens: &[Token], bytes: &ByteSpan) -> TokenRange {
    let start = tokens.partition_point(|token| token.bytes.end <= bytes.start);
    start..tokens.partition_point(|token| token.bytes.start < bytes.end).max(start)
}

type WordPieceTokenizer =
    TokenizerImpl<WordPiece, NormalizerWrapper, PreTokenizerWrapper, PostProcessorWrapper, DecoderWrapper>;

/// A Hugging Face tokenizer that never truncates, and encodes text such as `[SEP]` as ordinary tokens.
pub struct Tokenizer {
    inner: tokenizers::Tokenizer,
    vocab_size: usize,
    cls_token_id: u32,
    sep_token_id: u32,
}

impl Tokenizer {
    /// Parses a `tokenizer.json` for an encoder with `vocab_size` token embeddings.
    pub fn from_json(json: &[u8], vocab_size: usize) -> Result<Self> {
        // With the model type known, the `tokenizers` crate parses the vocabulary once instead of three
        // times.
        let word_piece = WordPieceTokenizer::from_bytes(json).map(tokenizers::Tokenizer::from);
        let mut inner =
            word_piece.or_else(|_| tokenizers::Tokenizer::from_bytes(json)).map_err(convert_error)?;
        inner.with_padding(None).with_truncation(None).map_err(convert_error)?;
        inner.set_encode_special_tokens(true);
        let empty_encoding = inner.encode("", true).map_err(convert_error)?;
        let [cls_token_id, sep_token_id] = <[u32; 2]>::try_from(empty_encoding.get_ids())
            .ok()
            .filter(|ids| ids.iter().all(|&id| (id as usize) < vocab_size))
            .ok_or(TokenizerError::MissingSpecialTokens)?;
        Ok(Self { inner, vocab_size, cls_token_id, sep_token_id })
    }

    /// The id of the special token before a sequence: `[CLS]` or `<s>`.
    pub fn cls_token_id(&self) -> u32 {
        self.cls_token_id
    }

    /// The id of the special token after a sequence: `[SEP]` or `</s>`.
    pub fn sep_token_id(&self) -> u32 {
        self.sep_token_id
    }

    /// Returns the id of the token that a masked language model predicts: `[MASK]` or `<mask>`.
    pub fn find_mask_token_id(&self) -> Result<u32> {
        let id = ["[MASK]", "<mask>"].iter().find_map(|token| self.inner.token_to_id(token));
        id.filter(|&id| (id as usize) < self.vocab_size).ok_or(TokenizerError::MissingMaskToken.into())
    }

    /// Decodes the token `id` if it is a whole word, and returns `None` if it only continues a word.
    pub fn decode_whole_word(&self, id: u32) -> Option<String> {
        let word = self.inner.decode(&[id], true).ok()?.trim().to_owned();
        // Some vocabularies encode a word differently after a space.
        let encoding = self.inner.encode_fast(format!("a {word}"), false).ok()?;
        (encoding.get_ids().get(1..) == Some(&[id])).then_some(word)
    }

    /// Returns the token ids that a short `phrase` has in the middle of a sentence.
    pub fn encode_phrase(&self, phrase: &str) -> Result<Vec<u32>> {
        if phrase.trim().is_empty() {
            return Ok(Vec::new());
        }
        let encoding = self.inner.encode_fast(format!(" {}", phrase.trim()), false).map_err(convert_error)?;
        encoding.get_ids().iter().map(|&id| self.validate_token_id(id)).collect()
    }

    fn validate_token_id(&self, id: u32) -> Result<u32> {
        if (id as usize) < self.vocab_size {
            Ok(id)
        } else {
            Err(TokenizerError::TokenIdOutOfRange { id, vocab_size: self.vocab_size }.into())
        }
    }

    /// Normalizes and tokenizes one `sentence` of `text`, without special tokens. Offsets are relative to
    /// `text`.
    pub fn tokenize(&self, text: &str, sentence: ByteSpan) -> Result<Vec<Token>> {
        let sentence = trim_span(text, sentence);
        let normalized = normalize_text(&text[sentence.clone()]);
        let mut tokens = self.tokenize_normalized(normalized.as_str())?;
        map_tokens_to_source(&normalized, sentence.start, &mut tokens);
        Ok(tokens)
    }

    /// Offsets are relative to the normalized `text`.
    fn tokenize_normalized(&self, text: &str) -> Result<Vec<Token>> {
        let (mut start, end) = (0, text.len());
        let mut tokens = Vec::new();
        while start < end {
            let chunk = take_chunk(&text[start..end]);
            self.append_chunk_tokens(text, start..start + chunk.len(), &mut tokens)?;
            start += chunk.len();
        }
        if text.contains(char::is_uppercase) && text.contains(char::is_lowercase) {
            assign_letter_cases(text, &mut tokens);
        }
        Ok(tokens)
    }

    fn append_chunk_tokens(&self, text: &str, chunk_span: ByteSpan, tokens: &mut Vec<Token>) -> Result<()> {
        let (chunk_start, chunk) = (chunk_span.start, &text[chunk_span]);
        let encoding = self.inner.encode(chunk, false).map_err(convert_error)?;
        let mut previous_word_id = None;
        for ((&id, &(start, end)), &word_id) in
            encoding.get_ids().iter().zip(encoding.get_offsets()).zip(encoding.get_word_ids())
        {
            let id = self.validate_token_id(id)?;
            let (start, end) = (chunk.floor_char_boundary(start), chunk.ceil_char_boundary(end));
            let bytes = trim_span(text, chunk_start + start..chunk_start + end);
            let previous_end = tokens.last().map_or(chunk_start, |previous| previous.bytes.end);
            let starts_word = tokens.is_empty()
                || !bytes.is_empty()
                    && bytes.start >= previous_end
                    && (word_id != previous_word_id
                        || is_word_break(&text[..previous_end], &text[previous_end..]));
            let bytes = if bytes.is_empty() { previous_end..previous_end } else { bytes };
            tokens.push(Token { id, bytes, starts_word, is_separator: false, case: LetterCase::Unknown });
            previous_word_id = word_id;
        }
        Ok(())
    }
}

/// Converts the offsets of `tokens` from `normalized` to a text in which its source starts at `source_start`,
/// and marks the separators.
fn map_tokens_to_source(normalized: &NormalizedText, source_start: usize, tokens: &mut [Token]) {
    let mut previous_end = source_start;
    for token in tokens {
        if token.bytes.is_empty() {
            token.bytes = previous_end..previous_end;
            continue;
        }
        let ByteSpan { start, end } = normalized.to_source_span(&token.bytes);
        token.is_separator = normalized.is_separator(token.bytes.start);
        token.bytes = source_start + start..source_start + end;
        // The tokens of one source character, such as the three full stops of `…`, are one word.
        token.starts_word &= token.bytes.start >= previous_end;
        previous_end = token.bytes.end;
    }
}

fn assign_letter_cases(text: &str, tokens: &mut [Token]) {
    for word in tokens.chunk_by_mut(|_, next| !next.starts_word) {
        let case = LetterCase::from_word(&text[word[0].bytes.start..word[word.len() - 1].bytes.end]);
        word.iter_mut().for_each(|token| token.case = case);
    }
}

fn convert_error(error: tokenizers::Error) -> Error {
    TokenizerError::Library(error.to_string()).into()
}

fn trim_span(text: &str, span: ByteSpan) -> ByteSpan {
    let start = span.end - text[span.clone()].trim_start().len();
    start..start + text[start..span.end].trim_end().len()
}

/// Returns a prefix of at most [`MAX_CHUNK_BYTES`], which ends before whitespace where possible.
fn take_chunk(text: &str) -> &str {
    let chunk = &text[..text.floor_char_boundary(MAX_CHUNK_BYTES)];
    match chunk.rfind(char::is_whitespace) {
        Some(offset) if chunk.len() < text.len() && offset > MAX_CHUNK_BYTES / 2 => &chunk[..offset],
        _ => chunk,
    }
}

/// Whether there is a word boundary between the end of `before` and the start of `after`.
///
/// The tokenizer's word ids are not sufficient: SentencePiece splits only at spaces, so `Lagos,` is one word.
pub fn is_word_break(before: &str, after: &str) -> bool {
    !(before.ends_with(is_word_character) && after.starts_with(is_word_character))
}

fn is_word_character(character: char) -> bool {
    // Thai, Lao and the East Asian scripts have no spaces between words, so a word can end at any character.
    let is_unspaced_script = matches!(character, '\u{e00}'..='\u{eff}' | '\u{2e80}'..='\u{d7af}');
    let is_combining_mark_or_soft_hyphen = matches!(character, '\u{300}'..='\u{36f}' | '\u{ad}');
    character.is_alphanumeric() && !is_unspaced_script || is_combining_mark_or_soft_hyphen
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_fixtures::{BERT_TOKENIZER_JSON, ROBERTA_TOKENIZER_JSON, VOCAB_SIZE};

    /// A WordPiece tokenizer and a byte-level BPE tokenizer.
    fn load_tokenizers() -> [Tokenizer; 2] {
        [BERT_TOKENIZER_JSON, ROBERTA_TOKENIZER_JSON]
            .map(|json| Tokenizer::from_json(json, VOCAB_SIZE).unwrap())
    }

    fn tokenize_text(tokenizer: &Tokenizer, text: &str) -> Vec<Token> {
        tokenizer.tokenize(text, 0..text.len()).unwrap()
    }

    fn collect_words<'a>(text: &'a str, tokens: &[Token]) -> Vec<&'a str> {
        let words = tokens.chunk_by(|_, next| !next.starts_word);
        words.map(|word| &text[word[0].bytes.start..word[word.len() - 1].bytes.end]).collect()
    }

    #[test]
    fn reads_special_token_ids() {
        let special_token_ids = load_tokenizers().map(|tokenizer| {
            [tokenizer.cls_token_id(), tokenizer.sep_token_id(), tokenizer.find_mask_token_id().unwrap()]
        });
        assert_eq!(special_token_ids, [[2, 3, 4], [0, 2, 4]]);
    }

    #[test]
    fn offsets_are_relative_to_text_and_exclude_whitespace() {
        let [bert, roberta] = load_tokenizers();
        let text = "Zoë.  the \n cooks ";
        let collect_spans = |tokenizer: &Tokenizer| {
            Vec::from_iter(
                tokenizer.tokenize(text, 5..text.len()).unwrap().into_iter().map(|token| token.bytes),
            )
        };
        assert_eq!(collect_spans(&bert), [7..10, 13..17, 17..18]);
        // The extra space and the line break are tokens with empty spans.
        assert_eq!(collect_spans(&roberta), [7..8, 8..10, 10..10, 10..10, 13..14, 14..16, 16..17, 17..18]);
    }

    #[test]
    fn byte_tokens_of_one_character_share_its_span() {
        let [_, roberta] = load_tokenizers();
        let tokens = tokenize_text(&roberta, "😀");
        assert_eq!(
            Vec::from_iter(tokens.into_iter().map(|token| (token.bytes, token.starts_word))),
            [(0..4, true), (0..4, false), (0..4, false), (0..4, false)]
        );
    }

    #[test]
    fn words_start_at_spaces_punctuation_and_ideographs() {
        let text = "Zoë cooks  in Lagos, 東京.";
        for tokenizer in load_tokenizers() {
            assert_eq!(
                collect_words(text, &tokenize_text(&tokenizer, text)),
                ["Zoë", "cooks", "in", "Lagos", ",", "東", "京", "."]
            );
        }
    }

    #[test]
    fn combining_marks_and_soft_hyphens_are_not_word_breaks() {
        assert!(is_word_break("Lagos", ",") && is_word_break("", "a") && is_word_break("東", "京"));
        assert!(
            !is_word_break("La", "gos") && !is_word_break("e", "\u{301}") && !is_word_break("co\u{ad}", "op")
        );
    }

    #[test]
    fn every_token_has_letter_case_of_its_word() {
        use LetterCase::{Capitalized, Lower, Mixed, Upper};
        for tokenizer in load_tokenizers() {
            let tokens = tokenize_text(&tokenizer, "Lagos sells NASA iPhones");
            let words = Vec::from_iter(tokens.chunk_by(|_, next| !next.starts_word));
            assert_eq!(words.len(), 4);
            for (word, expected) in words.into_iter().zip([Capitalized, Lower, Upper, Mixed]) {
                assert!(word.len() > 1 && word.iter().all(|token| token.case == expected), "{word:?}");
            }
        }
    }

    #[test]
    fn letter_case_is_unknown_in_single_case_sentence() {
        let [bert, _] = load_tokenizers();
        let text = "Mixed Case. all lower. ALL UPPER.";
        for sentence in [12..22, 23..33] {
            let tokens = bert.tokenize(text, sentence).unwrap();
            assert!(!tokens.is_empty() && tokens.iter().all(|token| token.case == LetterCase::Unknown));
        }
    }

    #[test]
    fn encodes_special_token_strings_as_ordinary_text() {
        for tokenizer in load_tokenizers() {
            let special_token_ids =
                [tokenizer.cls_token_id(), tokenizer.sep_token_id(), tokenizer.find_mask_token_id().unwrap()];
            let text = "[CLS] [SEP] [MASK] <s> </s> <mask>";
            let mut ids = Vec::from_iter(tokenize_text(&tokenizer, text).into_iter().map(|token| token.id));
            ids.extend(tokenizer.encode_phrase(text).unwrap());
            assert!(!ids.is_empty() && !ids.iter().any(|id| special_token_ids.contains(id)), "{ids:?}");
        }
    }

    #[test]
    fn chunking_preserves_tokens_of_long_sentence() {
        let text = "the cooks in Lomé ".repeat(700);
        assert!(text.len() > 3 * MAX_CHUNK_BYTES);
        for tokenizer in load_tokenizers() {
            let tokens = tokenize_text(&tokenizer, &text);
            let unchunked = tokenizer.inner.encode(text.trim(), false).unwrap();
            assert_eq!(Vec::from_iter(tokens.iter().map(|token| token.id)), unchunked.get_ids());
            assert_eq!(collect_words(&text, &tokens), Vec::from_iter(text.split_whitespace()));
        }
    }

    #[test]
    fn chunks_text_without_whitespace_at_character_boundaries() {
        let [bert, _] = load_tokenizers();
        let text = "東".repeat(3000);
        assert_eq!(collect_words(&text, &tokenize_text(&bert, &text)), ["東"; 3000]);
    }

    #[test]
    fn finds_tokens_that_overlap_byte_span() {
        let [bert, _] = load_tokenizers();
        let tokens = tokenize_text(&bert, "the cooks in");
        assert_eq!(
            [4..9, 5..6, 0..12, 3..4].map(|bytes| find_token_range(&tokens, &bytes)),
            [1..3, 1..2, 0..4, 1..1]
        );
    }

    #[test]
    fn decodes_only_whole_word_tokens() {
        let [bert, roberta] = load_tokenizers();
        // The ids of `the` and `##he`, then of `Ġthe` and `he`.
        assert_eq!([60, 59].map(|id| bert.decode_whole_word(id)), [Some("the".into()), None]);
        assert_eq!([263, 261].map(|id| roberta.decode_whole_word(id)), [Some("the".into()), None]);
    }

    #[test]
    fn encodes_phrase_with_leading_space() {
        let [_, roberta] = load_tokenizers();
        assert_eq!(roberta.encode_phrase("the ").unwrap(), [263]);
        assert!(roberta.encode_phrase("  ").unwrap().is_empty());
    }

    #[test]
    fn rejects_token_ids_outside_encoder_vocabulary() {
        let error = Tokenizer::from_json(BERT_TOKENIZER_JSON, 3).err();
        assert_eq!(error, Some(TokenizerError::MissingSpecialTokens.into()));
        let tokenizer = Tokenizer::from_json(BERT_TOKENIZER_JSON, 4).unwrap();
        assert_eq!(tokenizer.find_mask_token_id(), Err(TokenizerError::MissingMaskToken.into()));
        let error = tokenizer.tokenize("the", 0..3).unwrap_err();
        assert_eq!(error, TokenizerError::TokenIdOutOfRange { id: 60, vocab_size: 4 }.into());
    }

    #[test]
    fn rejects_malformed_json() {
        let error = Tokenizer::from_json(b"{", VOCAB_SIZE).err();
        assert!(matches!(error, Some(Error::Tokenizer(TokenizerError::Library(_)))));
    }
}
