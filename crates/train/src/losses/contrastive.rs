//! L_H, the unknown-aware hierarchical contrastive loss (open-set paper, section 3.3.3).

use burn::tensor::Tensor;
use burn::tensor::activation::log_sigmoid;
use sortal::Taxonomy;
use sortal::backend::create_tensor;

use crate::config::ContrastiveConfig;
use crate::error::Result;
use crate::tensors::{MASKED_LOGIT, create_index_tensor, download_values, normalize_rows, top_k_indices};

/// About a dozen steps of mentions. Older vectors are stale, because the encoder has changed since.
const MEMORY_BANK_CAPACITY: usize = 1024;
/// Keeps unlabeled words from displacing the mentions in the bank.
const MAX_UNKNOWNS_PER_STEP: usize = 32;

/// Recent normalized mention vectors, newest first. One batch has too few positives and negatives.
pub(crate) struct MemoryBank {
    /// For each class, the taxonomy nodes from its top level down to the class.
    class_ancestors: Vec<Vec<String>>,
    /// `[classes.len(), hidden_size]`.
    pub vectors: Vec<f32>,
    /// The class of each vector, or `None` for an example of unknown.
    pub classes: Vec<Option<usize>>,
}

impl MemoryBank {
    pub(crate) fn new(taxonomy: &Taxonomy) -> Self {
        let list_ancestors = |class: &String| Taxonomy::ancestors(class).map(String::from).collect();
        Self {
            class_ancestors: taxonomy.classes().iter().map(list_ancestors).collect(),
            vectors: Vec::new(),
            classes: Vec::new(),
        }
    }

    /// The taxonomy level at which `key_class` is a negative for `anchor_class`, or `None` for a positive.
    ///
    /// Unknown is at level 0. An inner node that is also a class counts as a leaf one level below itself.
    fn find_negative_level(&self, anchor_class: usize, key_class: Option<usize>) -> Option<usize> {
        let Some(key_class) = key_class else { return Some(0) };
        let ancestor_pairs = self.class_ancestors[anchor_class].iter().zip(&self.class_ancestors[key_class]);
        (anchor_class != key_class)
            .then(|| 1 + ancestor_pairs.take_while(|(left, right)| left == right).count())
    }

    /// The loss of each known mention. The batch's vectors are then added to the bank.
    ///
    /// Shapes: `known_vectors` and each of `unknown_vectors` are `[mentions, hidden_size]`, and the result is
    /// `[known_classes.len(), 1]`.
    pub(super) fn compute_losses(
        &mut self,
        known_vectors: Tensor<2>,
        known_classes: &[usize],
        unknown_vectors: Vec<Tensor<2>>,
        ContrastiveConfig { hard_key_count, temperature, .. }: ContrastiveConfig,
    ) -> Result<Tensor<2>> {
        let ([anchor_count, hidden_size], device) = (known_vectors.dims(), known_vectors.device());
        let batch_keys = Tensor::cat([known_vectors].into_iter().chain(unknown_vectors).collect(), 0);
        let batch_key_count = batch_keys.dims()[0].min(anchor_count + MAX_UNKNOWNS_PER_STEP);
        let batch_keys = normalize_rows(batch_keys.narrow(0, 0, batch_key_count));
        let anchors = batch_keys.clone().narrow(0, 0, anchor_count);
        let mut similarities = vec![anchors.clone().matmul(batch_keys.clone().transpose())];
        if !self.classes.is_empty() {
            similarities
                .push(anchors.matmul(create_tensor(self.vectors.clone(), hidden_size, &device).transpose()));
        }
        let similarities = Tensor::cat(similarities, 1) / temperature;
        self.classes.splice(..0, (0..batch_key_count).map(|index| known_classes.get(index).copied()));
        self.vectors.splice(..0, download_values(batch_keys)?);

        let similarity_values = download_values(similarities.clone())?;
        let key_count = self.classes.len();
        let levels: Vec<Option<usize>> = known_classes
            .iter()
            .flat_map(|&anchor_class| self.classes.iter().map(move |&key_class| (anchor_class, key_class)))
            .map(|(anchor_class, key_class)| self.find_negative_level(anchor_class, key_class))
            .collect();
        self.classes.truncate(MEMORY_BANK_CAPACITY);
        self.vectors.truncate(MEMORY_BANK_CAPACITY * hidden_size);

        // Returns the similarities of each anchor's hardest keys at `level`, and a mask that is 0 for padding.
        let gather_hard_keys = |level: Option<usize>| {
            let sign = if level.is_some() { 1.0 } else { -1.0 };
            let (mut indices, mut mask) = (Vec::new(), Vec::new());
            let anchor_rows = similarity_values.chunks(key_count).zip(levels.chunks(key_count));
            for (anchor, (values, key_levels)) in anchor_rows.enumerate() {
                let candidates = (0..key_count).filter(|&key| key != anchor && key_levels[key] == level);
                let hard_keys =
                    top_k_indices(candidates.map(|key| (key, sign * values[key])), hard_key_count);
                indices
                    .extend((0..hard_key_count).map(|rank| hard_keys.get(rank).map_or(0, |&key| key as i32)));
                mask.extend((0..hard_key_count).map(|rank| f32::from(rank < hard_keys.len())));
            }
            (
                similarities.clone().gather(1, create_index_tensor(indices, hard_key_count, &device)),
                create_tensor(mask, hard_key_count, &device),
            )
        };
        let (positives, positive_mask) = gather_hard_keys(None);
        let compute_level_loss = |level| {
            let (negatives, negative_mask) = gather_hard_keys(Some(level));
            info_nce(positives.clone(), negatives + (1.0 - negative_mask) * MASKED_LOGIT)
        };
        let max_level = levels.iter().flatten().copied().max().unwrap_or(0);
        let positive_losses =
            (1..=max_level).map(compute_level_loss).fold(compute_level_loss(0), |sum, loss| sum + loss);
        Ok((positive_losses * positive_mask.clone()).sum_dim(1) / positive_mask.sum_dim(1).clamp_min(1.0))
    }
}

/// `-log(exp(p) / (exp(p) + Σ exp(n)))` for each positive. Shapes: all `[mentions, hard_key_count]`.
fn info_nce(positives: Tensor<2>, negatives: Tensor<2>) -> Tensor<2> {
    let max_negative = negatives.clone().detach().max_dim(1);
    -log_sigmoid(positives - (negatives - max_negative.clone()).exp().sum_dim(1).log() - max_negative)
}

#[cfg(test)]
mod tests {
    use sortal::Device;

    use super::*;

    fn create_memory_bank() -> MemoryBank {
        MemoryBank::new(&["/a", "/a/b/c", "/a/b/d", "/a/e", "/f"].map(String::from).to_vec().into())
    }

    /// Two-dimensional vectors of length 2.
    fn create_vectors(angles: &[f32]) -> Tensor<2> {
        let values = angles.iter().flat_map(|angle| [2.0 * angle.cos(), 2.0 * angle.sin()]);
        create_tensor(values.collect(), 2, &Device::flex())
    }

    #[test]
    fn negative_level_is_depth_at_which_paths_diverge() {
        let bank = create_memory_bank();
        let levels = [None, Some(0), Some(1), Some(2), Some(3), Some(4)]
            .map(|key_class| bank.find_negative_level(1, key_class));
        assert_eq!(levels, [Some(0), Some(2), None, Some(3), Some(2), Some(1)]);
    }

    #[test]
    fn loss_matches_formula_over_hard_keys_of_batch_and_bank() {
        let mut bank = create_memory_bank();
        let config = ContrastiveConfig { weight: 1.0, hard_key_count: 2, temperature: 0.5 };
        let previous_batch = create_vectors(&[0.1, 0.6, 0.9, 0.4, 0.5, 2.0, 1.2]);
        bank.compute_losses(previous_batch, &[1, 1, 1, 2, 2, 2, 4], vec![create_vectors(&[1.5])], config)
            .unwrap();
        let losses = bank.compute_losses(create_vectors(&[0.0, 3.0]), &[1, 3], Vec::new(), config).unwrap();
        let losses = download_values(losses).unwrap();

        let compute_score = |angle: &f32| (angle.cos() / 0.5).exp();
        let negatives_by_level: [&[f32]; 4] = [&[1.5], &[1.2], &[3.0], &[0.4, 0.5]];
        let compute_expected_loss = |positive_angle: f32| {
            let positive = compute_score(&positive_angle);
            let negative_sums =
                negatives_by_level.iter().map(|angles| angles.iter().map(compute_score).sum::<f32>());
            negative_sums.map(|negative_sum| -(positive / (positive + negative_sum)).ln()).sum::<f32>()
        };
        let expected = (compute_expected_loss(0.6) + compute_expected_loss(0.9)) / 2.0;
        assert!((losses[0] - expected).abs() < 1e-4, "{losses:?}");
        assert_eq!(losses[1], 0.0, "a mention without positives has no loss");
    }
}
