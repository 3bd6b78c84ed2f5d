//! The open-set head's loss: L_F and L_G of the open-set paper (sections 3.3.1 and 3.3.2), plus its L_H.

use burn::tensor::Tensor;
use burn::tensor::activation::{log_sigmoid, log_softmax};
use sortal::backend::{create_tensor, mean_pool_spans};
use sortal::nn::OpenSetHead;

use super::class_sets::{append_unknown_logit, compute_set_log_probabilities};
use super::contrastive::MemoryBank;
use crate::batching::{ClassTarget, KnownMention, TrainingBatch};
use crate::config::Recipe;
use crate::error::Result;
use crate::tensors::MASKED_LOGIT;

/// Adds each term of the open-set head's loss to `loss`. Shapes: `hidden_states` is `[rows, hidden_size]`.
pub(crate) fn add_open_set_loss(
    mut loss: Tensor<1>,
    hidden_states: Tensor<2>,
    batch: &TrainingBatch,
    head: &OpenSetHead,
    memory_bank: &mut MemoryBank,
    recipe: &Recipe,
) -> Result<Tensor<1>> {
    let mentions = &batch.known_mentions;
    // As a class, unknown has its share of the mentions, so that the softmax learns its frequency.
    let unknown_weight = match recipe.unknown_class {
        true => batch.unknown_mentions.len() as f32 / mentions.len().max(1) as f32,
        false => 1.0,
    };
    let unknown_groups = [
        (&batch.unknown_mentions, unknown_weight),
        (&batch.unlabeled_names, recipe.unlabeled.names),
        (&batch.unlabeled_words, recipe.unlabeled.words),
    ];
    let mut unknown_vectors = Vec::new();
    // Each group is averaged separately, or the many easy words would dominate the loss.
    for (spans, weight) in unknown_groups.into_iter().filter(|(spans, _)| !spans.is_empty()) {
        let vectors = mean_pool_spans(hidden_states.clone(), spans);
        loss = loss + unknown_loss(vectors.clone(), head, recipe).mean() * weight;
        unknown_vectors.push(vectors);
    }

    if mentions.is_empty() {
        return Ok(loss);
    }
    let spans: Vec<_> = mentions.iter().map(|mention| mention.rows.clone()).collect();
    let vectors = mean_pool_spans(hidden_states, &spans);
    let mut mention_losses = classification_loss(vectors.clone(), mentions, head, recipe);
    // The contrastive loss needs one class a mention.
    let single_count = mentions.partition_point(|mention| !mention.has_class_set());
    if recipe.contrastive.weight > 0.0 && single_count > 0 {
        let classes = mentions[..single_count].iter().map(|mention| mention.target.get_first_class());
        let mut contrastive_losses = memory_bank.compute_losses(
            vectors.narrow(0, 0, single_count),
            &Vec::from_iter(classes),
            unknown_vectors,
            recipe.contrastive,
        )?;
        if single_count < mentions.len() {
            let zeros = Tensor::zeros([mentions.len() - single_count, 1], &contrastive_losses.device());
            contrastive_losses = Tensor::cat(vec![contrastive_losses, zeros], 0);
        }
        mention_losses = mention_losses + contrastive_losses * recipe.contrastive.weight;
    }
    let total_weight: f32 = mentions.iter().map(|mention| mention.loss_weight).sum();
    let normalized_weights = mentions.iter().map(|mention| mention.loss_weight / total_weight).collect();
    Ok(loss + (create_tensor(normalized_weights, 1, &mention_losses.device()) * mention_losses).sum())
}

/// The loss of spans that no type fits. Shapes: `[spans, hidden_size]` to `[spans, 1]`.
fn unknown_loss(vectors: Tensor<2>, head: &OpenSetHead, recipe: &Recipe) -> Tensor<2> {
    if !recipe.unknown_class {
        return hardest_negative_loss(head.one_vs_all.forward(vectors));
    }
    let logits = head.closed_set.forward(vectors);
    let class_count = logits.dims()[1];
    -log_softmax(append_unknown_logit(logits), 1).narrow(1, class_count, 1)
}

/// L_F plus the first sum of L_G, or with `unknown_class` the cross-entropy over the classes and unknown.
///
/// Shapes: `[mentions, hidden_size]` to `[mentions, 1]`.
fn classification_loss(
    vectors: Tensor<2>,
    mentions: &[KnownMention],
    head: &OpenSetHead,
    recipe: &Recipe,
) -> Tensor<2> {
    let (mut logits, device) = (head.closed_set.forward(vectors.clone()), vectors.device());
    if recipe.unknown_class {
        logits = append_unknown_logit(logits);
    }
    let column_count = logits.dims()[1];
    let [mut adjustments, mut soft_targets, mut gold_classes, mut allowed_classes] =
        [0.0, 0.0, 0.0, 1.0].map(|value| vec![value; mentions.len() * column_count]);
    for (mention, offset) in mentions.iter().zip((0..).step_by(column_count)) {
        if let Some(logit_adjustments) = mention.logit_adjustments {
            adjustments[offset..][..logit_adjustments.len()].copy_from_slice(logit_adjustments);
        }
        gold_classes[offset + mention.target.get_first_class()] = 1.0;
        match mention.target {
            ClassTarget::Distribution(targets) => {
                // A soft label for a masked class would dominate the loss.
                let is_unmasked = |(class, _): &&(usize, f32)| adjustments[offset + class] > MASKED_LOGIT;
                for &(class, probability) in targets.iter().filter(is_unmasked) {
                    soft_targets[offset + class] = probability;
                }
            }
            ClassTarget::Set(classes) => {
                classes.iter().for_each(|class| gold_classes[offset + class] = 1.0);
                let row = offset..offset + column_count;
                allowed_classes[row.clone()].copy_from_slice(&gold_classes[row]);
            }
            ClassTarget::Unknown => unreachable!("a known mention has a class"),
        }
    }
    let mask =
        adjustments.iter().map(|&value| if value > MASKED_LOGIT { 0.0 } else { MASKED_LOGIT }).collect();
    let upload = |values| create_tensor(values, column_count, &device);
    let logits = logits + upload(adjustments);
    let mut losses = closed_set_loss(logits.clone(), upload(soft_targets));
    if mentions.iter().any(KnownMention::has_class_set) {
        losses = losses - compute_set_log_probabilities(logits, upload(allowed_classes));
    }
    match recipe.unknown_class {
        true => losses,
        false => {
            losses + one_vs_all_loss(head.one_vs_all.forward(vectors) + upload(mask), upload(gold_classes))
        }
    }
}

/// L_F, the cross-entropy with the probabilities `targets`. Shapes: two `[mentions, classes]` to `[mentions, 1]`.
pub(crate) fn closed_set_loss(logits: Tensor<2>, targets: Tensor<2>) -> Tensor<2> {
    -(log_softmax(logits, 1) * targets).sum_dim(1)
}

/// The first sum of L_G: the gold class's binary classifier should accept a mention, and the highest-scoring
/// other classifier should reject it. `targets` is 1 for the gold class, or for each class of a set, of which
/// the highest-scoring one counts as gold.
fn one_vs_all_loss(logits: Tensor<2>, targets: Tensor<2>) -> Tensor<2> {
    let gold_logits = (logits.clone() + (-targets.clone() + 1.0) * MASKED_LOGIT).max_dim(1);
    hardest_negative_loss(logits + targets * MASKED_LOGIT) - log_sigmoid(gold_logits)
}

/// The second sum of L_G: `-min log(1 - g)` over the binary classifiers.
fn hardest_negative_loss(logits: Tensor<2>) -> Tensor<2> {
    -log_sigmoid(-logits.max_dim(1))
}

#[cfg(test)]
mod tests {
    use sortal::Device;

    use super::*;

    #[test]
    fn one_vs_all_loss_matches_formula() {
        let device = Device::flex();
        let loss = one_vs_all_loss(
            create_tensor(vec![2.0, 0.5, -1.0], 3, &device),
            create_tensor(vec![1.0, 0.0, 0.0], 3, &device),
        );
        let sigmoid = |logit: f32| 1.0 / (1.0 + (-logit).exp());
        let expected = -sigmoid(2.0).ln() - (1.0 - sigmoid(0.5)).ln();
        assert!((loss.into_scalar::<f32>() - expected).abs() < 1e-5);
    }
}
