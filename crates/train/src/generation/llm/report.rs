//! The statistics of stage two.

use std::fmt;

use serde::Serialize;

/// The statistics of LLM generation.
#[derive(Clone, Debug, Default, Serialize)]
pub struct LlmReport {
    /// The number of requests whose responses were processed.
    #[serde(rename = "requests")]
    pub request_count: usize,
    /// The number of sentence and entity pairs in the responses.
    #[serde(rename = "written")]
    pub generated_count: usize,
    /// The number of pairs that were dropped because the sentence does not contain the entity.
    #[serde(rename = "not_in_sentence")]
    pub missing_mention_count: usize,
    /// The number of pairs that were dropped as duplicates.
    #[serde(rename = "repeats")]
    pub duplicate_count: usize,
    /// The number of pairs that were dropped because their unknown probability is below the threshold.
    #[serde(rename = "known")]
    pub known_count: usize,
    /// The number of pseudo-unknowns.
    #[serde(rename = "kept")]
    pub kept_count: usize,
    /// The average maximum Jaccard similarity between a pseudo-unknown and a sentence of the dataset.
    pub amjs: f32,
    /// The mean unknown probability of the demonstrations.
    pub demonstration_quality: f32,
    /// The mean cosine similarity between the demonstrations of one request.
    pub demonstration_similarity: f32,
}

impl fmt::Display for LlmReport {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self {
            request_count,
            generated_count,
            missing_mention_count,
            duplicate_count,
            known_count,
            kept_count,
            amjs,
            demonstration_quality,
            demonstration_similarity,
        } = self;
        write!(
            formatter,
            "stage two: {kept_count} pseudo-unknowns from {generated_count} sentences in {request_count} responses; \
             AMJS {amjs:.3}\
             \n  dropped: {missing_mention_count} without their mention, {duplicate_count} duplicates, \
             {known_count} of known types\
             \n  the demonstrations' unknown probability is {demonstration_quality:.3}, and their similarity \
             {demonstration_similarity:.3}"
        )
    }
}
