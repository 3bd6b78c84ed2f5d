//! The mention head: a BIOES tagger that finds spans without regard to their type.

use std::ops::Range;

use burn::tensor::Tensor;

use crate::error::Result;
use crate::format::ModelConfig;
use crate::math::{log_softmax, log_sum_exp};
use crate::nn::layers::Linear;
use crate::nn::parameter_source::ParameterSource;
use crate::nn::parameter_spec::{Initializer, LayerSpec, ParameterGroup};

/// The position of a word in a mention.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tag {
    /// In no mention.
    Outside,
    /// The only word of a mention.
    Single,
    /// The first of several words.
    Begin,
    /// Neither the first word nor the last.
    Inside,
    /// The last of several words.
    End,
}

impl Tag {
    /// Every tag, in the order of the head's outputs.
    pub const ALL: [Self; 5] = [Self::Outside, Self::Single, Self::Begin, Self::Inside, Self::End];

    /// The tag of a word that is in a mention.
    pub fn from_position(is_first: bool, is_last: bool) -> Self {
        match (is_first, is_last) {
            (true, true) => Self::Single,
            (true, false) => Self::Begin,
            (false, false) => Self::Inside,
            (false, true) => Self::End,
        }
    }

    fn has_next_word(self) -> bool {
        matches!(self, Self::Begin | Self::Inside)
    }

    fn has_previous_word(self) -> bool {
        matches!(self, Self::Inside | Self::End)
    }
}

/// Scores each [`Tag`] from the hidden state of a word's first token.
pub struct MentionHead(Linear);

impl MentionHead {
    pub(in crate::nn) fn load(config: &ModelConfig, source: &dyn ParameterSource) -> Result<Self> {
        let spec = LayerSpec::for_linear(
            "mention",
            config.encoder.hidden_size,
            Tag::ALL.len(),
            ParameterGroup::MentionHead,
        )
        .with_initializers(Initializer::Uniform(0.02), Initializer::Constant(0.0));
        Linear::load(&spec, source).map(Self)
    }

    /// Shapes: `[rows, hidden_size]` to `[rows, tags]` logits.
    pub fn forward(&self, hidden_states: Tensor<2>) -> Tensor<2> {
        self.0.forward(hidden_states)
    }
}

/// The mentions, as ranges of words, of the well-formed tag sequence with the highest total logit.
pub(crate) fn viterbi_decode<'a>(word_logits: impl Iterator<Item = &'a [f32]>) -> Vec<Range<usize>> {
    // Two states suffice: after a word, a mention is either closed (0) or open (1).
    let mut path_scores = [0.0, f32::NEG_INFINITY];
    let mut backpointers = Vec::new();
    for logits in word_logits {
        let mut best_transitions = [(f32::NEG_INFINITY, Tag::Outside); 2];
        for (tag, logit) in Tag::ALL.into_iter().zip(logits) {
            let total = path_scores[usize::from(tag.has_previous_word())] + logit;
            let state = usize::from(tag.has_next_word());
            if total > best_transitions[state].0 {
                best_transitions[state] = (total, tag);
            }
        }
        path_scores = best_transitions.map(|(total, _)| total);
        backpointers.push(best_transitions.map(|(_, tag)| tag));
    }
    let (mut mentions, mut is_open, mut end) = (Vec::new(), false, 0);
    for (word_index, tags) in backpointers.iter().enumerate().rev() {
        let tag = tags[usize::from(is_open)];
        if !is_open {
            end = word_index + 1;
        }
        is_open = tag.has_previous_word();
        if !is_open && tag != Tag::Outside {
            mentions.push(word_index..end);
        }
    }
    mentions.reverse();
    mentions
}

/// The marginal probability of each of `spans`, which are ranges of words, over the well-formed tag sequences.
pub(crate) fn compute_span_probabilities(word_logits: &[&[f32]], spans: &[Range<usize>]) -> Vec<f32> {
    if spans.is_empty() {
        return Vec::new();
    }
    let log_probabilities = Vec::from_iter(word_logits.iter().map(|logits| log_softmax(logits)));
    let forward_scores = sum_path_scores(log_probabilities.iter(), Tag::Begin, Tag::End);
    let backward_scores = sum_path_scores(log_probabilities.iter().rev(), Tag::End, Tag::Begin);
    let word_count = word_logits.len();
    let compute_probability = |span: &Range<usize>| {
        let get_tag = |index| Tag::from_position(index == span.start, index + 1 == span.end);
        let span_score: f32 =
            span.clone().map(|index| log_probabilities[index][get_tag(index) as usize]).sum();
        let context_score = forward_scores[span.start] + backward_scores[word_count - span.end];
        (span_score + context_score - forward_scores[word_count]).exp().min(1.0)
    };
    spans.iter().map(compute_probability).collect()
}

/// For each prefix of `word_scores`, the log of the total probability of the sequences that leave no mention open.
fn sum_path_scores<'a>(
    word_scores: impl Iterator<Item = &'a Vec<f32>>,
    opening_tag: Tag,
    closing_tag: Tag,
) -> Vec<f32> {
    let (mut closed_scores, mut open_score) = (vec![0.0], f32::MIN);
    for scores in word_scores {
        let closed_score = closed_scores[closed_scores.len() - 1];
        let [outside, single, opening] =
            [Tag::Outside, Tag::Single, opening_tag].map(|tag| closed_score + scores[tag as usize]);
        let [inside, closing] = [Tag::Inside, closing_tag].map(|tag| open_score + scores[tag as usize]);
        closed_scores.push(log_sum_exp(&[outside, single, closing]));
        open_score = log_sum_exp(&[opening, inside]);
    }
    closed_scores
}

#[cfg(test)]
mod tests {
    use super::Tag::*;
    use super::*;

    fn decode_tags(tags: &[Tag]) -> Vec<Range<usize>> {
        let logits: Vec<_> = tags.iter().map(|&tag| Tag::ALL.map(|other| f32::from(other == tag))).collect();
        viterbi_decode(logits.iter().map(|logits| &logits[..]))
    }

    #[test]
    fn decodes_well_formed_tags_unchanged() {
        assert_eq!(decode_tags(&[Single, Begin, Inside, End, Outside, Begin, End]), [0..1, 1..4, 5..7]);
        assert!(decode_tags(&[]).is_empty());
    }

    #[test]
    fn span_probability_is_its_share_of_well_formed_sequences() {
        // Two words have five such sequences: OO, OS, SO, SS and BE.
        let probabilities = compute_span_probabilities(&[&[0.0; 5][..]; 2], &[0..1, 1..2, 0..2]);
        for (actual, expected) in probabilities.into_iter().zip([0.4, 0.4, 0.2]) {
            assert!((actual - expected).abs() < 1e-5, "{actual}");
        }
    }

    #[test]
    fn repairs_malformed_tags_with_minimum_changes() {
        assert_eq!(decode_tags(&[Single, Begin, Inside, Outside, Inside, End]), [0..1, 1..6]);
    }
}
