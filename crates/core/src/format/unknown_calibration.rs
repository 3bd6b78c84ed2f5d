//! Combines out-of-distribution scores into the probability of unknown.

use serde::{Deserialize, Serialize};

/// Three out-of-distribution scores of a mention. Each is higher when no known type fits.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OodScores {
    /// Minus the logit of the nearest type's one-vs-all head.
    pub one_vs_all: f32,
    /// Minus the log-sum-exp of the closed-set logits (Liu et al. 2020).
    pub energy: f32,
    /// The Mahalanobis distance to the closest class.
    pub distance: f32,
}

impl From<OodScores> for [f32; 3] {
    fn from(scores: OodScores) -> Self {
        [scores.one_vs_all, scores.energy, scores.distance]
    }
}

impl From<[f32; 3]> for OodScores {
    fn from([one_vs_all, energy, distance]: [f32; 3]) -> Self {
        Self { one_vs_all, energy, distance }
    }
}

/// A logistic regression on the [`OodScores`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct UnknownCalibration {
    /// The coefficient of each score.
    pub weights: OodScores,
    /// The intercept.
    pub bias: f32,
}

impl UnknownCalibration {
    /// The open-set paper's rule: one minus the one-vs-all probability.
    pub const ONE_VS_ALL: Self =
        Self { weights: OodScores { one_vs_all: 1.0, energy: 0.0, distance: 0.0 }, bias: 0.0 };

    /// The log-odds that the mention is unknown.
    pub fn compute_logit(&self, scores: OodScores) -> f32 {
        let (weights, scores): ([f32; 3], [f32; 3]) = (self.weights.into(), scores.into());
        weights.iter().zip(scores).map(|(weight, score)| weight * score).sum::<f32>() + self.bias
    }

    /// The probability that the mention is unknown.
    pub fn compute_probability(&self, scores: OodScores) -> f32 {
        1.0 / (1.0 + (-self.compute_logit(scores)).exp())
    }
}
