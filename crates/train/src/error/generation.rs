//! Errors from generating pseudo-unknowns.

use std::time::Duration;

use ureq::http::StatusCode;

const RESUME_HELP: &str = "the responses received so far are saved; run the same command again to resume";

/// Why pseudo-unknowns could not be generated.
#[derive(Debug, thiserror::Error)]
pub enum GenerationError {
    /// The classifier is multi-label, so it has no unknown probability.
    #[error("a multi-label model has no unknown probability, so it cannot score pseudo-unknowns")]
    MultiLabelModel,
    /// No mention in the dataset has one of the classifier's classes.
    #[error(
        "the data has no mention of a type in the model's taxonomy\n  \
         help: pass a model that was trained on this data, or map its tags with --taxonomy"
    )]
    NoKnownMentions,
    /// The model named by `stage_one.masked_lm` has no masked-LM head.
    #[error("{name} has no masked-LM head\n  help: stage_one.masked_lm takes a model such as {suggestion}")]
    MissingMaskedLmHead {
        /// The model's hub name or directory.
        name: String,
        /// The hub name of a model that has the head.
        suggestion: &'static str,
    },
    /// No mention can serve as a demonstration in the prompt.
    #[error("stage two has no demonstrations for the LLM: no mention contains a letter or a digit")]
    NoDemonstrations,
    /// The LLM's URL is invalid. The variant omits the URL, which may contain credentials.
    #[error(
        "the LLM's URL is not an http or https URL\n  help: --llm takes a URL such as http://localhost:8080/v1"
    )]
    InvalidLlmUrl,
    /// The server responded with status 401 or 403.
    #[error("{response}\n  help: set the environment variable {key_variable} to the server's API key")]
    Unauthorized {
        /// The server's response.
        response: ErrorResponse,
        /// The environment variable that holds the API key.
        key_variable: &'static str,
    },
    /// The server responded with a redirect, which would send the prompt to another URL.
    #[error("{0}\n  help: Sortal follows no redirect with your text; pass the final URL to --llm")]
    Redirected(ErrorResponse),
    /// The server responded with another status that a retry cannot change.
    #[error("{0}\n  help: check --llm, which usually ends in /v1, and --llm-model")]
    RequestRejected(ErrorResponse),
    /// The server's `Retry-After` header exceeds the maximum backoff.
    #[error("{cause}; it asks for a wait of {} s\n  help: {RESUME_HELP}", delay.as_secs())]
    RetryDelayTooLong {
        /// The failure of the last attempt.
        cause: TransientError,
        /// The delay that the server requested.
        delay: Duration,
    },
    /// Every attempt at a request failed.
    #[error("{cause}, after {attempt_count} attempts\n  help: {RESUME_HELP}")]
    RetriesExhausted {
        /// The failure of the last attempt.
        cause: TransientError,
        /// The number of attempts.
        attempt_count: u32,
    },
    /// The stage ended while the request was waiting for a retry.
    #[error("the request was canceled")]
    RequestCanceled,
}

/// A failure of an LLM request that may not recur on a retry.
#[derive(Debug, thiserror::Error)]
pub enum TransientError {
    /// The connection failed or timed out. The value is the HTTP client's message, with the API key redacted.
    #[error("no response ({0})")]
    Transport(String),
    /// The status indicates success, but the body is not a chat completion.
    #[error("no chat completion; {0}")]
    MissingCompletion(ErrorResponse),
    /// The status is 408, 429 or 5xx.
    #[error("{0}")]
    Unavailable(ErrorResponse),
}

/// An HTTP response that holds no chat completion.
#[derive(Debug, thiserror::Error)]
#[error("the server responded with {status}: {message}")]
pub struct ErrorResponse {
    /// The HTTP status.
    pub status: StatusCode,
    /// The start of the server's error message, with the API key redacted.
    pub message: String,
}
