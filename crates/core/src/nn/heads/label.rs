//! The label head (ETUT, section 3.2), which scores many labels independently, with boxes or with vectors.

use burn::tensor::Tensor;
use sortal_kernels::softplus;

use super::label_spec::LabelHeadSpec;
use super::masked_lm::MaskedLmTransform;
use crate::backend::{self, Activation, create_tensor, to_cpu_tensor, to_matrix};
use crate::boxes::{BoxTable, LabelScore, SearchLimits};
use crate::error::{Error, Result};
use crate::format::{BoxConfig, LabelConfig, ModelConfig, StoredTensor};
use crate::math::Matrix;
use crate::nn::forward_context::ForwardContext;
use crate::nn::layers::{Embedding, Linear};
use crate::nn::parameter_source::{Parameter, ParameterSource};

/// Projects a mention, and scores the labels against the projection.
pub struct LabelHead {
    /// The mention's side.
    pub projection: LabelProjection,
    /// The labels' side.
    pub output: LabelOutput,
}

/// The representation of the labels.
#[allow(clippy::large_enum_variant, reason = "a network has one label head")]
pub enum LabelOutput {
    /// A linear layer with a logit for each label.
    Vectors(Linear),
    /// The boxes of a trained model.
    Boxes(LabelBoxes),
    /// The parameters that the boxes are computed from in training.
    TrainableBoxes(TrainableBoxes),
}

impl LabelHead {
    pub(in crate::nn) fn load_for_inference(
        config: &ModelConfig,
        source: &dyn ParameterSource,
    ) -> Result<Option<Self>> {
        Self::load(config, source, |boxes, spec| {
            LabelBoxes::load(boxes, spec, source).map(LabelOutput::Boxes)
        })
    }

    pub(in crate::nn) fn load_for_training(
        config: &ModelConfig,
        source: &dyn ParameterSource,
    ) -> Result<Option<Self>> {
        Self::load(config, source, |boxes, spec| {
            TrainableBoxes::load(boxes, spec, source).map(LabelOutput::TrainableBoxes)
        })
    }

    fn load(
        config: &ModelConfig,
        source: &dyn ParameterSource,
        load_boxes: impl FnOnce(BoxConfig, &LabelHeadSpec) -> Result<LabelOutput>,
    ) -> Result<Option<Self>> {
        let Some(labels) = config.label_config() else { return Ok(None) };
        let spec = LabelHeadSpec::new(config);
        let projection = LabelProjection::load(config, labels, &spec, source)?;
        let output = match labels.boxes {
            Some(boxes) => load_boxes(boxes, &spec)?,
            None => LabelOutput::Vectors(Linear::load(&spec.vectors, source)?),
        };
        Ok(Some(Self { projection, output }))
    }

    /// The boxes of a trained box head.
    pub(crate) fn boxes(&self) -> Option<&LabelBoxes> {
        match &self.output {
            LabelOutput::Boxes(boxes) => Some(boxes),
            LabelOutput::Vectors(_) | LabelOutput::TrainableBoxes(_) => None,
        }
    }

    /// The query of [`Self::search`] for each contextual vector: a box or, in a vector head, the labels' logits.
    pub(crate) fn build_queries(&self, vectors: &Matrix) -> Matrix {
        let projected_vectors =
            self.projection.forward(to_cpu_tensor(vectors.clone()), &ForwardContext::default());
        match &self.output {
            LabelOutput::Vectors(labels) => to_matrix(labels.forward(projected_vectors)),
            LabelOutput::Boxes(_) | LabelOutput::TrainableBoxes(_) => {
                order_corners(to_matrix(projected_vectors))
            }
        }
    }

    /// The best of `candidate_rows` for one mention, best first. The head was loaded for inference.
    pub(crate) fn search(
        &self,
        query: &[f32],
        candidate_rows: &[usize],
        limits: SearchLimits,
    ) -> Vec<LabelScore> {
        if let Some(boxes) = self.boxes() {
            return boxes.table.search(query, candidate_rows, limits);
        }
        let score_row = |&row: &usize| LabelScore { row, log_probability: -softplus(-query[row]) };
        limits.select_scores(candidate_rows.iter().map(score_row).collect())
    }
}

/// Puts each upper bound above its lower bound. The sigmoid's rounding error can invert a side of almost no length.
fn order_corners(mut boxes: Matrix) -> Matrix {
    for corners in boxes.rows_mut() {
        let (min_corner, max_corner) = corners.split_at_mut(corners.len() / 2);
        for (min, max) in min_corner.iter().zip(max_corner) {
            *max = max.max(min.next_up().min(1.0));
        }
    }
    boxes
}

/// Maps a mention's contextual vector to its box or, in a vector head, to another vector.
pub struct LabelProjection {
    transform: Option<MaskedLmTransform>,
    highway_layers: Vec<Linear>,
    output: Linear,
    outputs_boxes: bool,
}

impl LabelProjection {
    fn load(
        config: &ModelConfig,
        labels: &LabelConfig,
        spec: &LabelHeadSpec,
        source: &dyn ParameterSource,
    ) -> Result<Self> {
        let load_highway_layer = |index| Linear::load(&spec.build_highway_spec(index), source);
        Ok(Self {
            transform: config
                .input_format
                .is_cloze()
                .then(|| MaskedLmTransform::load(&config.encoder, source))
                .transpose()?,
            highway_layers: (0..labels.num_highway_layers).map(load_highway_layer).collect::<Result<_>>()?,
            output: Linear::load(&spec.mention_projection, source)?,
            outputs_boxes: labels.boxes.is_some(),
        })
    }

    /// Shapes: `[spans, hidden_size]` to `[spans, 2 * dimensions]`, or to `[spans, hidden_size]` in a vector head.
    pub fn forward(&self, mut x: Tensor<2>, context: &ForwardContext) -> Tensor<2> {
        if let Some(transform) = &self.transform {
            x = transform.forward(x, context);
        }
        for layer in &self.highway_layers {
            x = backend::highway(x.clone(), layer.forward_with(x, Activation::None, context));
        }
        let output = self.output.forward_with(x, Activation::None, context);
        if self.outputs_boxes { backend::compute_box_corners(output) } else { output }
    }
}

/// The boxes of the trained labels, and the projection that gives any other name a box.
pub struct LabelBoxes {
    pub(crate) table: BoxTable,
    name_projection: Linear,
}

impl LabelBoxes {
    fn load(config: BoxConfig, spec: &LabelHeadSpec, source: &dyn ParameterSource) -> Result<Self> {
        let Parameter::Stored(StoredTensor::Int8(stored_boxes)) = source.load(&spec.boxes)? else {
            return Err(Error::invalid_model(format!("the tensor {} is not int8", spec.boxes.name)));
        };
        Ok(Self {
            table: BoxTable::from_stored(config, stored_boxes),
            name_projection: Linear::load(&spec.name_projection, source)?,
        })
    }

    /// The box of each row of `name_embeddings`.
    pub(crate) fn project_names(&self, name_embeddings: Matrix) -> Matrix {
        let projected_vectors = self.name_projection.forward(to_cpu_tensor(name_embeddings));
        order_corners(to_matrix(backend::compute_box_corners(projected_vectors)))
    }
}

/// Computes each label's box from its name and its own learned correction.
pub struct TrainableBoxes {
    /// The box space.
    pub config: BoxConfig,
    name_projection: Linear,
    corrections: Embedding,
    sizes: Embedding,
}

impl TrainableBoxes {
    fn load(config: BoxConfig, spec: &LabelHeadSpec, source: &dyn ParameterSource) -> Result<Self> {
        Ok(Self {
            config,
            name_projection: Linear::load(&spec.name_projection, source)?,
            corrections: Embedding::load(&spec.box_corrections, source)?,
            sizes: Embedding::load(&spec.box_sizes, source)?,
        })
    }

    /// The boxes that the names at `rows` of `name_embeddings` would have if they were not labels.
    pub fn project_names(&self, name_embeddings: &Tensor<2>, rows: &[u32]) -> Tensor<2> {
        let embeddings = backend::select_rows(name_embeddings.clone(), rows);
        backend::compute_box_corners(self.name_projection.forward(embeddings))
    }

    /// The boxes of the labels at `rows` (ETUT, Eq. 4).
    ///
    /// Shapes: `name_embeddings` is `[labels, hidden_size]`, and the result `[rows, 2 * dimensions]`.
    pub fn compute_boxes(&self, name_embeddings: &Tensor<2>, rows: &[u32]) -> Tensor<2> {
        let projected_vectors =
            self.name_projection.forward(backend::select_rows(name_embeddings.clone(), rows));
        let row_size = self.config.row_size();
        let offset_mask = (0..row_size).map(|index| f32::from(index >= self.config.dimensions)).collect();
        let sizes =
            self.sizes.lookup(rows) * create_tensor(offset_mask, row_size, &projected_vectors.device());
        backend::compute_box_corners(projected_vectors + self.corrections.lookup(rows) + sizes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordered_corners_have_no_inverted_side() {
        let boxes = order_corners(Matrix::new(vec![0.5, 0.2, 1.0, 0.5f32.next_down(), 0.7, 1.0], 6));
        assert_eq!(boxes.into_values(), [0.5, 0.2, 1.0, 0.5f32.next_up(), 0.7, 1.0]);
    }
}
