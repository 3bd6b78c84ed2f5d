//! Models the classes as Gaussians with a shared covariance (Lee et al. 2018).

use crate::error::Result;
use crate::format::ModelConfig;
use crate::math::{Matrix, dot};
use crate::nn::layers::Linear;
use crate::nn::parameter_source::ParameterSource;
use crate::nn::parameter_spec::{LayerSpec, ParameterGroup};

/// The parameters of a [`MahalanobisScorer`].
pub struct MahalanobisSpec {
    /// Maps a vector to the space where Mahalanobis distance is Euclidean.
    pub whitening: LayerSpec,
    /// Each class's centroid `c` in that space, with `-|c|²/2` as its bias.
    pub centroids: LayerSpec,
}

impl MahalanobisSpec {
    /// The parameters for `config`.
    pub fn new(config: &ModelConfig) -> Self {
        let hidden_size = config.encoder.hidden_size;
        let build_spec = |name, output_size| {
            LayerSpec::for_linear(name, hidden_size, output_size, ParameterGroup::Calibration)
        };
        Self {
            whitening: build_spec("clusters.whiten", hidden_size),
            centroids: build_spec("clusters.centres", config.taxonomy.classes().len()),
        }
    }
}

/// Measures the distance from a span to each class.
pub struct MahalanobisScorer {
    whitening: Linear,
    centroids: Linear,
}

impl MahalanobisScorer {
    pub(in crate::nn) fn load(config: &ModelConfig, source: &dyn ParameterSource) -> Result<Self> {
        let spec = MahalanobisSpec::new(config);
        Ok(Self {
            whitening: Linear::load(&spec.whitening, source)?,
            centroids: Linear::load(&spec.centroids, source)?,
        })
    }

    /// The mean squared Mahalanobis distance a dimension. Shapes: `[spans, hidden_size]` to `[spans, classes]`.
    pub(super) fn compute_distances(&self, vectors: &Matrix) -> Matrix {
        let whitened_vectors = self.whitening.forward_matrix(vectors.clone());
        let mut distances = self.centroids.forward_matrix(whitened_vectors.clone());
        for (row, point) in distances.rows_mut().zip(whitened_vectors.rows()) {
            let squared_norm = dot(point, point);
            row.iter_mut()
                .for_each(|value| *value = (squared_norm - 2.0 * *value).max(0.0) / point.len() as f32);
        }
        distances
    }
}
