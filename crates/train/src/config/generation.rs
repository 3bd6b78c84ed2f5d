//! The `[stage_one]` and `[stage_two]` tables, which configure the generation of pseudo-unknowns.

use serde::{Deserialize, Serialize};

use super::validation::{check_fraction, check_non_zero, check_value};
use crate::error::RecipeError;

/// Stage one: pseudo-unknowns by keyword substitution.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct KeywordSubstitutionConfig {
    /// The maximum number of training mentions to start from. 0 disables the stage. Key: `mentions`.
    #[serde(rename = "mentions")]
    pub max_mentions: usize,
    /// The masked LM that proposes substitutes: a Hugging Face name or a directory.
    pub masked_lm: Option<String>,
    /// Substitutes randomly chosen words, as many as the extractor finds keywords.
    pub random_keywords: bool,
    /// A word whose keyword probability exceeds this is replaced (δ in the paper).
    pub keyword_threshold: f32,
    /// A mention that is still known after this many substitutions is discarded. Key: `most_substitutions`.
    #[serde(rename = "most_substitutions")]
    pub max_substitutions: usize,
    /// The top fraction of each type's ranked words that may not be used as substitutes. Key: `ban`.
    #[serde(rename = "ban")]
    pub ban_fraction: f32,
    /// The number of words that the masked LM proposes for each keyword. Key: `candidates`.
    #[serde(rename = "candidates")]
    pub candidate_count: usize,
    /// The number of those candidates that the classifier scores. Key: `shortlist`.
    #[serde(rename = "shortlist")]
    pub shortlist_size: usize,
}

impl Default for KeywordSubstitutionConfig {
    fn default() -> Self {
        Self {
            max_mentions: 1000,
            masked_lm: None,
            random_keywords: false,
            keyword_threshold: 0.5,
            max_substitutions: 4,
            ban_fraction: 0.1,
            candidate_count: 200,
            shortlist_size: 3,
        }
    }
}

impl KeywordSubstitutionConfig {
    pub(super) fn validate(&self) -> Result<(), RecipeError> {
        check_fraction("stage_one.keyword_threshold", self.keyword_threshold)?;
        check_fraction("stage_one.ban", self.ban_fraction)?;
        check_non_zero("stage_one.most_substitutions", self.max_substitutions)?;
        check_non_zero("stage_one.candidates", self.candidate_count)?;
        check_non_zero("stage_one.shortlist", self.shortlist_size)
    }
}

/// Stage two: pseudo-unknowns from an LLM.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LlmConfig {
    /// The maximum number of requests. Key: `most_requests`.
    #[serde(rename = "most_requests")]
    pub max_requests: usize,
    /// The number of demonstrations in each prompt (e in the paper). Key: `demonstrations`.
    #[serde(rename = "demonstrations")]
    pub demonstration_count: usize,
    /// Selects demonstrations at random, not by quality and diversity.
    pub random_demonstrations: bool,
    /// The weight of the demonstrations' diversity relative to their quality (λ in the paper). Key: `variety`.
    #[serde(rename = "variety")]
    pub diversity_weight: f32,
    /// The maximum number of tokens in a response. Key: `most_tokens`.
    #[serde(rename = "most_tokens")]
    pub max_tokens: usize,
    /// The number of concurrent requests. Key: `parallel`.
    #[serde(rename = "parallel")]
    pub concurrency: usize,
    /// The timeout of each request.
    pub timeout_seconds: f32,
}

impl Default for LlmConfig {
    fn default() -> Self {
        Self {
            max_requests: 100,
            demonstration_count: 5,
            random_demonstrations: false,
            diversity_weight: 0.5,
            max_tokens: 1000,
            concurrency: 4,
            timeout_seconds: 300.0,
        }
    }
}

impl LlmConfig {
    pub(super) fn validate(&self) -> Result<(), RecipeError> {
        for (key, count) in
            [("stage_two.demonstrations", self.demonstration_count), ("stage_two.parallel", self.concurrency)]
        {
            check_value(key, count, "from 1 to 256", |count| (1..=256).contains(&count))?;
        }
        check_value("stage_two.variety", self.diversity_weight, "at least 0.01", |weight| weight >= 0.01)?;
        check_value(
            "stage_two.timeout_seconds",
            self.timeout_seconds,
            "above 0 and at most 86400",
            |seconds| seconds > 0.0 && seconds <= 86_400.0,
        )
    }
}
