//! The unified open-set classifier (Chen, Yang and Shen, section 3.1). A closed-set softmax selects the nearest
//! type, and that type's one-vs-all classifier decides whether the mention belongs to it.

use super::mahalanobis::MahalanobisScorer;
use crate::error::Result;
use crate::format::{ModelConfig, OodScores};
use crate::math::{Matrix, log_softmax, log_sum_exp};
use crate::nn::layers::Linear;
use crate::nn::parameter_source::ParameterSource;
use crate::nn::parameter_spec::{Initializer, LayerSpec, ParameterGroup};

/// Two classifiers, each from `[spans, hidden_size]` to `[spans, classes]`.
pub struct OpenSetHead {
    /// The paper's F.
    pub closed_set: Linear,
    /// The paper's G, with one logit in place of each two-way softmax.
    pub one_vs_all: Linear,
}

impl OpenSetHead {
    pub(in crate::nn) fn load(config: &ModelConfig, source: &dyn ParameterSource) -> Result<Self> {
        let [closed_set, one_vs_all] = Self::list_specs(config).map(|spec| Linear::load(&spec, source));
        Ok(Self { closed_set: closed_set?, one_vs_all: one_vs_all? })
    }

    /// The parameters of `closed_set` and of `one_vs_all`.
    pub fn list_specs(config: &ModelConfig) -> [LayerSpec; 2] {
        let (hidden_size, class_count) = (config.encoder.hidden_size, config.taxonomy.classes().len());
        ["closed_set", "one_vs_all"].map(|name| {
            LayerSpec::for_linear(name, hidden_size, class_count, ParameterGroup::Head)
                .with_initializers(Initializer::Uniform(0.02), Initializer::Constant(0.0))
        })
    }

    /// Runs the head, which is on the CPU, over the contextual vectors of at least one span.
    pub(crate) fn compute_logits(
        &self,
        vectors: &Matrix,
        scorer: Option<&MahalanobisScorer>,
    ) -> Vec<OpenSetLogits> {
        let [closed_set, one_vs_all] =
            [&self.closed_set, &self.one_vs_all].map(|layer| layer.forward_matrix(vectors.clone()));
        let distances = match scorer {
            Some(scorer) => scorer.compute_distances(vectors),
            None => Matrix::new(vec![0.0; closed_set.len()], closed_set.column_count()),
        };
        let collect_span = |index| OpenSetLogits {
            closed_set: closed_set.row(index).to_vec(),
            one_vs_all: one_vs_all.row(index).to_vec(),
            distances: distances.row(index).to_vec(),
        };
        (0..vectors.row_count()).map(collect_span).collect()
    }
}

/// The open-set outputs for one span, each with an entry for every class.
#[derive(Clone, Debug)]
pub struct OpenSetLogits {
    /// The logits of the softmax over the known classes.
    pub closed_set: Vec<f32>,
    /// The logit of each class's binary classifier.
    pub one_vs_all: Vec<f32>,
    /// The mean squared Mahalanobis distance a dimension. All zero without a [`MahalanobisScorer`].
    pub distances: Vec<f32>,
}

impl OpenSetLogits {
    /// The class with the highest closed-set logit. A tie goes to the lower index.
    pub fn find_nearest_class(&self) -> usize {
        let logits = &self.closed_set;
        (1..logits.len()).fold(0, |best, class| if logits[class] > logits[best] { class } else { best })
    }

    /// The log-probability of each class among the known classes.
    pub fn compute_log_probabilities(&self, temperature: f32) -> Vec<f32> {
        log_softmax(&Vec::from_iter(self.closed_set.iter().map(|logit| logit / temperature)))
    }

    /// The inputs of the unknown calibration.
    pub fn compute_ood_scores(&self) -> OodScores {
        OodScores {
            one_vs_all: -self.one_vs_all[self.find_nearest_class()],
            energy: -log_sum_exp(&self.closed_set),
            distance: self.distances.iter().copied().fold(f32::MAX, f32::min).sqrt(),
        }
    }
}
