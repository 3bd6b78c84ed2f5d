//! The input of one encoder pass.

use std::ops::Range;

use burn::tensor::Device;
use sortal_text::{LetterCase, Token, TokenRange, Tokenizer};

use crate::backend::PackedLayout;

/// A batch of windows, each between its two special tokens, with one row a token.
pub struct EncoderInput {
    /// The token of each row.
    pub token_ids: Vec<u32>,
    /// The position of each row in its window.
    pub position_ids: Vec<u32>,
    /// The [`LetterCase`] of each row.
    pub case_ids: Vec<u32>,
    /// The rows of each window.
    pub layout: PackedLayout,
}

impl EncoderInput {
    /// `windows` holds the tokens of at least one window.
    pub fn new(windows: &[&[Token]], tokenizer: &Tokenizer, device: &Device) -> Self {
        let lengths: Vec<usize> = windows.iter().map(|tokens| tokens.len() + 2).collect();
        let layout = PackedLayout::new(&lengths, device);
        let [mut token_ids, mut position_ids, mut case_ids] = [(); 3].map(|()| vec![0; layout.row_count]);
        let [cls, sep] =
            [tokenizer.cls_token_id(), tokenizer.sep_token_id()].map(|id| (id, LetterCase::Unknown));
        for (tokens, rows) in windows.iter().zip(&layout.segments) {
            let sequence =
                [cls].into_iter().chain(tokens.iter().map(|token| (token.id, token.case))).chain([sep]);
            for ((row, position), (id, case)) in rows.clone().zip(0..).zip(sequence) {
                (token_ids[row], position_ids[row], case_ids[row]) = (id, position, case as u32);
            }
        }
        Self { token_ids, position_ids, case_ids, layout }
    }

    /// The rows of the batch that hold `tokens` of a window.
    pub fn get_token_rows(&self, window_index: usize, tokens: &TokenRange) -> Range<usize> {
        self.to_batch_rows(window_index, tokens.start + 1..tokens.end + 1)
    }

    /// Converts rows of a window, where row 0 is its first special token, to rows of the batch.
    pub fn to_batch_rows(&self, window_index: usize, rows: Range<usize>) -> Range<usize> {
        let first_row = self.layout.segments[window_index].start;
        first_row + rows.start..first_row + rows.end
    }
}
