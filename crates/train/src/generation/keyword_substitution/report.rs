//! The statistics of stage one.

use std::fmt;

use serde::Serialize;

/// The statistics of keyword substitution.
#[derive(Clone, Debug, Serialize)]
pub struct SubstitutionReport {
    /// The number of known mentions that were processed.
    #[serde(rename = "mentions")]
    pub mention_count: usize,
    /// The number of those mentions that became pseudo-unknowns.
    #[serde(rename = "kept")]
    pub kept_count: usize,
    /// The mean number of substituted words in a pseudo-unknown.
    #[serde(rename = "substitutions")]
    pub mean_substitution_count: f32,
    /// The mean fraction of a pseudo-unknown's words that were substituted.
    pub substitution_rate: f32,
    /// The average maximum Jaccard similarity between a pseudo-unknown and a sentence of the dataset.
    pub amjs: f32,
    /// The mean probability of the gold class: unmasked, with two random words masked, and with two keywords masked.
    #[serde(rename = "masking")]
    pub masking_probabilities: [f32; 3],
    /// The duration, including training the keyword extractor. `None` if the stage resumed from the cache.
    #[serde(rename = "seconds")]
    pub elapsed_seconds: Option<f32>,
}

impl fmt::Display for SubstitutionReport {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { mention_count, kept_count, mean_substitution_count, amjs, .. } = self;
        write!(formatter, "stage one: {kept_count} pseudo-unknowns from {mention_count} mentions")?;
        if let Some(seconds) = self.elapsed_seconds {
            write!(formatter, " in {seconds:.0} s, {:.1} per second", *kept_count as f32 / seconds)?;
        }
        let percentage = self.substitution_rate * 100.0;
        let [unmasked, random_masked, keywords_masked] = self.masking_probabilities;
        write!(
            formatter,
            "\n  {mean_substitution_count:.2} substitutions each, a substitution rate of {percentage:.1}%; \
             AMJS {amjs:.3}\
             \n  the gold type's probability is {unmasked:.3}; with two words masked, {random_masked:.3} for \
             random words and {keywords_masked:.3} for keywords"
        )
    }
}
