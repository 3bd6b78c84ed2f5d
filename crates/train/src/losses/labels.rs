//! The label head's loss over the labels sampled for a step.

use burn::tensor::Tensor;
use sortal::Device;
use sortal::backend::reference::softplus;
use sortal::backend::{create_tensor, mean_pool_spans, select_rows, upload_matrix};
use sortal::math::Matrix;
use sortal::nn::{ForwardContext, LabelHead, LabelOutput};
use sortal_kernels::add_scaled;

use super::boxes::box_loss;
use crate::batching::LabelTargets;
use crate::config::LabelHeadConfig;
use crate::error::Result;
use crate::tensors::download_values;

/// The weight of a name's negative labels, relative to its positive ones. A declared hierarchy is incomplete,
/// and an unseen name tends to fall outside boxes that only just contain the training names.
const NAME_NEGATIVE_WEIGHT: f32 = 0.1;

/// The constant inputs of the label head's loss.
pub(crate) struct LabelLoss<'a> {
    config: &'a LabelHeadConfig,
    /// `[labels, hidden_size]`.
    name_embeddings: Tensor<2>,
}

impl<'a> LabelLoss<'a> {
    pub(crate) fn new(config: &'a LabelHeadConfig, name_embeddings: Matrix, device: &Device) -> Self {
        Self { config, name_embeddings: upload_matrix(name_embeddings, device) }
    }

    /// The mean over mentions of the importance-weighted sum over labels, plus the same for the sampled names.
    ///
    /// Shapes: `hidden_states` is `[rows, hidden_size]`.
    pub(crate) fn compute_loss(
        &self,
        head: &LabelHead,
        hidden_states: Tensor<2>,
        LabelTargets { mention_rows, labels }: &LabelTargets,
    ) -> Result<Tensor<1>> {
        let vectors = mean_pool_spans(hidden_states, mention_rows).autodiff();
        let projected_vectors = head.projection.forward(vectors, &ForwardContext::default());
        let (device, label_count) = (projected_vectors.device(), labels.indices.len());
        let targets = create_tensor(labels.targets.clone(), label_count, &device);
        let importance_weights = create_tensor(labels.importance_weights.clone(), label_count, &device);
        let reduce_losses = |losses: Tensor<2>| (losses * importance_weights.clone()).sum_dim(1).mean();
        Ok(match &head.output {
            LabelOutput::Vectors(label_vectors) => reduce_losses(binary_cross_entropy_with_logits(
                label_vectors.forward(projected_vectors),
                targets,
            )),
            LabelOutput::TrainableBoxes(boxes) => {
                let label_boxes = boxes.compute_boxes(&self.name_embeddings, &labels.indices);
                // A straight-through estimator: the loss sees the clipped boxes, and each label's gradient
                // goes to its own bounds.
                let unclipped_boxes = download_values(label_boxes.clone().detach())?;
                let mut offsets = unclipped_boxes.clone();
                labels.hierarchy.clip_boxes(&mut offsets, &labels.indices);
                add_scaled(&mut offsets, &unclipped_boxes, -1.0);
                let clipped_boxes = label_boxes + create_tensor(offsets, boxes.config.row_size(), &device);
                let compute_losses = |inner_boxes, targets| {
                    box_loss(inner_boxes, clipped_boxes.clone(), targets, boxes.config, self.config)
                };
                let mut loss = reduce_losses(compute_losses(projected_vectors, targets));
                if self.config.name_weight > 0.0 && !labels.name_indices.is_empty() {
                    let name_boxes = boxes.project_names(&self.name_embeddings, &labels.name_indices);
                    let name_targets = create_tensor(labels.name_targets.clone(), label_count, &device);
                    let weights = name_targets.clone() * (1.0 - NAME_NEGATIVE_WEIGHT) + NAME_NEGATIVE_WEIGHT;
                    let name_losses = compute_losses(name_boxes, name_targets.clone()) * weights;
                    // Clipping satisfies the positive targets, so this term separates unrelated labels.
                    let find_row = |label: &u32| labels.indices.partition_point(|index| index < label) as u32;
                    let rows = Vec::from_iter(labels.name_indices.iter().map(find_row));
                    let label_losses =
                        compute_losses(select_rows(clipped_boxes.clone(), &rows), name_targets);
                    loss = loss + reduce_losses(name_losses + label_losses) * self.config.name_weight;
                }
                loss
            }
            LabelOutput::Boxes(..) => unreachable!("a network loaded for training has trainable boxes"),
        })
    }
}

/// The vector head's loss. Shapes: all `[mentions, labels]`.
fn binary_cross_entropy_with_logits(logits: Tensor<2>, targets: Tensor<2>) -> Tensor<2> {
    softplus(logits.clone()) - targets * logits
}
