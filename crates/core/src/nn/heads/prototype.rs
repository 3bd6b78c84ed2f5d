//! The prototype classifier of taught types.
//!
//! Each taught type is a prototype vector. A span gets the type when its cosine similarity to the prototype, plus
//! the type's margin, exceeds its similarity to every negative prototype.

use sortal_kernels::{add_scaled, linear_f32};

use super::mahalanobis::MahalanobisSpec;
use crate::error::{Error, Result};
use crate::format::ModelConfig;
use crate::math::{Matrix, dot, max_value};
use crate::nn::layers::Linear;
use crate::nn::parameter_source::ParameterSource;
use crate::nn::parameter_spec::{ParameterGroup, ParameterSpec};
use crate::nn::span_features::SpanFeatures;

/// The parameters of few-shot learning.
pub struct PrototypeSpec {
    /// The mean concatenated features of the training mentions, `[1, 2 * hidden_size]`.
    pub feature_mean: ParameterSpec,
    /// Points that represent the trained types and the words outside mentions.
    pub negative_prototypes: ParameterSpec,
    /// The mean point of each taught type's examples.
    pub prototypes: ParameterSpec,
    /// The box of each taught type, in a model with boxes.
    pub boxes: Option<ParameterSpec>,
}

impl PrototypeSpec {
    /// The parameters for `config`.
    pub fn new(config: &ModelConfig) -> Self {
        use ParameterGroup::{Calibration, Prototypes};
        let (point_size, type_count) = (2 * config.encoder.hidden_size, config.taught_types.len());
        let boxes = config.label_config().and_then(|labels| labels.boxes);
        Self {
            feature_mean: ParameterSpec::new("background.mean", [1, point_size], Calibration),
            negative_prototypes: ParameterSpec::new(
                "background.points",
                [config.negative_prototype_count, point_size],
                Calibration,
            ),
            prototypes: ParameterSpec::new("taught.means", [type_count, point_size], Prototypes),
            boxes: boxes
                .map(|boxes| ParameterSpec::new("taught.boxes", [type_count, boxes.row_size()], Prototypes)),
        }
    }
}

/// Maps span features to unit vectors whose dot product is the spans' similarity.
///
/// Fine-tuning compresses the hidden states of everything outside the taxonomy into a small region. Whitening
/// expands that region, and the lexical features add what the layers have discarded.
pub struct SimilaritySpace {
    whitening: Linear,
    feature_mean: Matrix,
}

impl SimilaritySpace {
    /// The squared norms of a point's contextual half and its lexical half.
    const SQUARED_NORMS: [f32; 2] = [0.75, 0.25];

    /// Loads the parameters from `source`, which is on the CPU.
    pub fn load(config: &ModelConfig, source: &dyn ParameterSource) -> Result<Self> {
        Ok(Self {
            feature_mean: source.load(&PrototypeSpec::new(config).feature_mean)?.into_matrix(),
            whitening: Linear::load(&MahalanobisSpec::new(config).whitening, source)?,
        })
    }

    /// The point of each span, `[spans, 2 * hidden_size]`.
    pub fn embed(&self, features: &SpanFeatures) -> Matrix {
        if features.span_count() == 0 {
            return features.to_concatenated();
        }
        let mut normalized_features = features.clone();
        let (contextual_mean, lexical_mean) = self.feature_mean.split_at(self.feature_mean.len() / 2);
        normalized_features.contextual.rows_mut().for_each(|row| add_scaled(row, contextual_mean, -1.0));
        normalized_features.lexical.rows_mut().for_each(|row| add_scaled(row, lexical_mean, -1.0));
        normalized_features.contextual = self.whitening.forward_matrix(normalized_features.contextual);
        for (feature_matrix, squared_norm) in
            [&mut normalized_features.contextual, &mut normalized_features.lexical]
                .into_iter()
                .zip(Self::SQUARED_NORMS)
        {
            scale_rows_to_norm(feature_matrix, squared_norm.sqrt());
        }
        normalized_features.to_concatenated()
    }
}

/// The points that represent what a model saw in training, with the space that they lie in.
pub(crate) struct NegativePrototypes {
    pub space: SimilaritySpace,
    unit_vectors: Matrix,
}

impl NegativePrototypes {
    pub(crate) fn load(config: &ModelConfig, source: &dyn ParameterSource) -> Result<Self> {
        if config.negative_prototype_count == 0 {
            return Err(Error::invalid_option(
                "this model cannot compare mentions, as it is multi-label or was trained without the distance signal",
            ));
        }
        let unit_vectors = load_unit_vectors(&PrototypeSpec::new(config).negative_prototypes, source)?;
        Ok(Self { space: SimilaritySpace::load(config, source)?, unit_vectors })
    }

    /// The highest cosine similarity of each point to a negative prototype.
    pub(crate) fn compute_max_similarities(&self, points: &Matrix) -> Vec<f32> {
        compute_similarities(points, &self.unit_vectors).rows().map(max_value).collect()
    }
}

/// Scores spans against the taught types.
pub struct PrototypeClassifier {
    negative_prototypes: NegativePrototypes,
    unit_vectors: Matrix,
    margins: Vec<f32>,
}

impl PrototypeClassifier {
    pub(in crate::nn) fn load(config: &ModelConfig, source: &dyn ParameterSource) -> Result<Self> {
        Ok(Self {
            unit_vectors: load_unit_vectors(&PrototypeSpec::new(config).prototypes, source)?,
            negative_prototypes: NegativePrototypes::load(config, source)?,
            margins: config.taught_types.iter().map(|taught_type| taught_type.margin).collect(),
        })
    }

    /// For each span and taught type, the similarity to the prototype plus the type's margin, minus the highest
    /// similarity to a negative prototype. Shape: `[spans, taught_types]`.
    pub(crate) fn compute_similarity_margins(&self, features: &SpanFeatures) -> Matrix {
        if features.span_count() == 0 {
            return Matrix::empty(self.margins.len());
        }
        let points = self.negative_prototypes.space.embed(features);
        let mut similarities = compute_similarities(&points, &self.unit_vectors);
        for (row, max_negative_similarity) in
            similarities.rows_mut().zip(self.negative_prototypes.compute_max_similarities(&points))
        {
            for (similarity, margin) in row.iter_mut().zip(&self.margins) {
                *similarity += margin - max_negative_similarity;
            }
        }
        similarities
    }
}

fn load_unit_vectors(spec: &ParameterSpec, source: &dyn ParameterSource) -> Result<Matrix> {
    let mut vectors = source.load(spec)?.into_matrix();
    scale_rows_to_norm(&mut vectors, 1.0);
    Ok(vectors)
}

fn scale_rows_to_norm(matrix: &mut Matrix, norm: f32) {
    for row in matrix.rows_mut() {
        let factor = norm / dot(row, row).sqrt().max(1e-12);
        row.iter_mut().for_each(|value| *value *= factor);
    }
}

fn compute_similarities(points: &Matrix, prototypes: &Matrix) -> Matrix {
    let prototype_count = prototypes.row_count();
    Matrix::new(linear_f32(points, prototypes, &vec![0.0; prototype_count]), prototype_count)
}
