//! Converts the model's probability that an entity is right to its `confidence`.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// Platt scaling: an affine function of the log-odds. The default leaves a probability unchanged.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ConfidenceCalibration {
    /// The coefficient of the log-odds.
    pub slope: f32,
    /// The intercept.
    pub bias: f32,
}

impl Default for ConfidenceCalibration {
    fn default() -> Self {
        Self { slope: 1.0, bias: 0.0 }
    }
}

impl ConfidenceCalibration {
    /// Checks that the confidence is finite and increases with the probability.
    pub(super) fn validate(self) -> Result<()> {
        let Self { slope, bias } = self;
        if (0.01..=100.0).contains(&slope) && (-100.0..=100.0).contains(&bias) {
            return Ok(());
        }
        Err(Error::invalid_model(format!(
            "the model's confidence has slope {slope} and bias {bias}; slope must be from 0.01 to 100, and \
             bias from -100 to 100"
        )))
    }

    /// The calibrated value of `probability`.
    pub fn compute_confidence(self, probability: f32) -> f32 {
        /// Nearer to 0 or 1, rounding errors would dominate the log-odds.
        const MIN_PROBABILITY: f32 = 1e-4;
        let probability = probability.clamp(MIN_PROBABILITY, 1.0 - MIN_PROBABILITY);
        1.0 / (1.0 + (-self.slope * (probability / (1.0 - probability)).ln() - self.bias).exp())
    }
}
