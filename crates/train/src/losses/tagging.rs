//! The mention head's loss.

use burn::tensor::Tensor;
use burn::tensor::activation::log_softmax;
use sortal::backend::{create_tensor, select_rows};
use sortal::nn::{OpenSetHead, Tag};

use super::class_sets::{append_unknown_logit, compute_set_log_probabilities, log_sum_exp};
use crate::batching::{AmbiguousWord, TagTarget, TrainingBatch};
use crate::config::Recipe;
use crate::tensors::MASKED_LOGIT;

/// Most words are easy to tag, so the unweighted mean over words is small relative to the mention losses.
const LOSS_WEIGHT: f32 = 2.0;
/// Scales the likelihood that an ambiguous word is in a mention. Below 1, it prefers [`Tag::Outside`] where the
/// data allows both.
const UNLABELED_MENTION_PRIOR: f32 = 0.5;

/// The weighted mean loss over the words of `batch`. Shapes: `logits` is `[rows, tags]`, and `hidden_states` is
/// `[rows, hidden_size]`.
pub(crate) fn tagging_loss(
    logits: Tensor<2>,
    hidden_states: Tensor<2>,
    batch: &TrainingBatch,
    open_set_head: Option<&OpenSetHead>,
    recipe: &Recipe,
) -> Tensor<1> {
    let (tags, words) = (&batch.tags, &batch.ambiguous_words);
    let word_weight = LOSS_WEIGHT / (tags.len() + words.len()) as f32;
    let loss = tagged_word_loss(logits.clone(), tags, word_weight);
    let Some(head) = open_set_head.filter(|_| !words.is_empty()) else { return loss };
    let rows = Vec::from_iter(words.iter().map(|word| word.row as u32));
    let mut class_logits = head.closed_set.forward(select_rows(hidden_states, &rows));
    if recipe.unknown_class {
        class_logits = append_unknown_logit(class_logits);
    }
    loss + ambiguous_word_loss(select_rows(logits, &rows), class_logits, words).sum() * word_weight
}

/// Minus the log-probability that each word is outside every mention, or in one of an unlabeled class.
///
/// The class is predicted from the word alone. Shapes: `[words, tags]` and `[words, classes]` to `[words, 1]`.
fn ambiguous_word_loss(tag_logits: Tensor<2>, class_logits: Tensor<2>, words: &[AmbiguousWord]) -> Tensor<2> {
    let class_count = class_logits.dims()[1];
    let mut is_unlabeled = vec![0.0; words.len() * class_count];
    for (word, row) in words.iter().zip(is_unlabeled.chunks_mut(class_count)) {
        word.unlabeled_classes.iter().for_each(|&class| row[class] = 1.0);
    }
    let is_unlabeled = create_tensor(is_unlabeled, class_count, &class_logits.device());
    let unlabeled_class = compute_set_log_probabilities(class_logits, is_unlabeled);
    let log_probabilities = log_softmax(tag_logits, 1);
    let outside = log_probabilities.clone().narrow(1, Tag::Outside as usize, 1);
    let inside = log_probabilities.narrow(1, Tag::Single as usize, Tag::ALL.len() - 1);
    -log_sum_exp(Tensor::cat(vec![outside, inside + unlabeled_class + UNLABELED_MENTION_PRIOR.ln()], 1))
}

/// The total cross-entropy over the words in `tags`, each with `word_weight`.
///
/// For a word from partial data the softmax excludes [`Tag::Outside`]. Such a word trains mention boundaries,
/// and does not change the probability that a word is in a mention.
fn tagged_word_loss(logits: Tensor<2>, tags: &[TagTarget], word_weight: f32) -> Tensor<1> {
    let ([row_count, tag_count], device) = (logits.dims(), logits.device());
    let (mut targets, mut mask) = (vec![0.0; row_count * tag_count], vec![0.0; row_count * tag_count]);
    for &TagTarget { row, tag, is_partial } in tags {
        targets[row * tag_count + tag as usize] = word_weight;
        mask[row * tag_count + Tag::Outside as usize] = if is_partial { MASKED_LOGIT } else { 0.0 };
    }
    let log_probabilities = log_softmax(logits + create_tensor(mask, tag_count, &device), 1);
    -(log_probabilities * create_tensor(targets, tag_count, &device)).sum()
}

#[cfg(test)]
mod tests {
    use sortal::Device;
    use sortal::backend::to_matrix;

    use super::*;

    #[test]
    fn ambiguous_word_may_be_a_mention_only_of_an_unlabeled_class() {
        let device = Device::flex();
        let tag_logits = create_tensor([-9.0, 9.0, 0.0, 0.0, 0.0].repeat(2), 5, &device);
        let class_logits = create_tensor(vec![9.0, -9.0, -9.0, 9.0], 2, &device);
        let words = [0, 1].map(|row| AmbiguousWord { row, unlabeled_classes: &[1] });
        let losses = to_matrix(ambiguous_word_loss(tag_logits, class_logits, &words));
        assert!(losses[0] > 15.0 && (losses[1] - 2f32.ln()).abs() < 1e-3, "{losses:?}");
    }

    #[test]
    fn partial_data_has_zero_gradient_for_outside_tag() {
        let logits = create_tensor(vec![0.3; 15], 5, &Device::flex().autodiff()).require_grad();
        let tags =
            [(0, true), (2, false)].map(|(row, is_partial)| TagTarget { row, tag: Tag::Begin, is_partial });
        let gradients = tagged_word_loss(logits.clone(), &tags, 1.0).backward();
        let gradient = to_matrix(logits.grad(&gradients).unwrap());
        assert_eq!(gradient.row(0)[Tag::Outside as usize], 0.0);
        assert!(gradient.row(0)[Tag::Begin as usize] < 0.0);
        assert_eq!(gradient.row(1), [0.0; 5]);
        assert!(gradient.row(2)[Tag::Outside as usize] > 0.0);
    }
}
