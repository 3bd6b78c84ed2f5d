//! Combines the prototype classifier with the open-set head.

use sortal_kernels::softplus;
use sortal_text::Taxonomy;

use crate::format::ModelConfig;
use crate::math::{log_softmax, log_sum_exp};

/// Converts a similarity margin to a logit.
pub(super) const LOGIT_SCALE: f32 = 25.0;
/// The logits that a taught type loses for each logit by which the open-set head considers a span known.
const KNOWN_LOGIT_WEIGHT: f32 = 4.0;

/// The log-probabilities that a span has each taught type, no taught type, or a trained type.
pub(crate) struct PrototypeLogProbs {
    taught_types: Vec<f32>,
    pub no_taught_type: f32,
    trained_type: f32,
}

impl PrototypeLogProbs {
    /// The more confident the open-set head is that a trained type fits, the larger the margin that a taught type needs.
    pub(crate) fn new(similarity_margins: &[f32], unknown_logit: f32) -> Self {
        let known_logit = KNOWN_LOGIT_WEIGHT * (-unknown_logit).max(0.0);
        let logits = similarity_margins.iter().map(|margin| LOGIT_SCALE * margin).chain([known_logit]);
        let mut taught_types = log_softmax(&Vec::from_iter(logits));
        let no_taught_type = taught_types.pop().unwrap_or_default();
        Self { taught_types, no_taught_type, trained_type: no_taught_type - softplus(unknown_logit) }
    }

    /// Converts the log-probabilities of the trained classes to those of all the classes of `full_taxonomy`.
    pub(crate) fn combine_with_trained(
        &self,
        trained_log_probs: &[f32],
        config: &ModelConfig,
        full_taxonomy: &Taxonomy,
    ) -> Vec<f32> {
        let trained_log_probs = config
            .taxonomy
            .classes()
            .iter()
            .zip(trained_log_probs.iter().map(|value| value + self.trained_type));
        let taught_log_probs = config
            .taught_types
            .iter()
            .map(|taught_type| &taught_type.path)
            .zip(self.taught_types.iter().copied());
        let mut logits = vec![f32::MIN; full_taxonomy.classes().len()];
        for (path, log_probability) in trained_log_probs.chain(taught_log_probs) {
            let class = full_taxonomy.find_class(path).expect("the full taxonomy has every type");
            logits[class] = log_sum_exp(&[logits[class], log_probability]);
        }
        log_softmax(&logits)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_span_needs_a_larger_margin_than_an_unknown_span() {
        let compute_probability =
            |margin, unknown_logit| PrototypeLogProbs::new(&[margin], unknown_logit).taught_types[0].exp();
        assert!((compute_probability(0.0, 3.0) - 0.5).abs() < 1e-6);
        assert!(compute_probability(0.2, 3.0) > 0.99);
        assert!(compute_probability(0.2, -3.0) < 0.01);
        assert!(compute_probability(0.7, -3.0) > 0.99);
    }
}
