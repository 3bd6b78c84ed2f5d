//! The tokenizers of the small test encoders.

pub(crate) const BERT_TOKENIZER_JSON: &[u8] = include_bytes!("../../../tests/fixtures/bert/tokenizer.json");
pub(crate) const ROBERTA_TOKENIZER_JSON: &[u8] =
    include_bytes!("../../../tests/fixtures/roberta/tokenizer.json");
/// The size of the larger of the two vocabularies.
pub(crate) const VOCAB_SIZE: usize = 300;
