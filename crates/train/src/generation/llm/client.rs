//! A client for the chat completions endpoint of an OpenAI-compatible server.

use std::net::IpAddr;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};
use ureq::Agent;
use ureq::http::{Response, StatusCode, Uri};

use crate::Result;
use crate::error::{ErrorResponse, GenerationError, TransientError};
use crate::http::create_agent_config;

/// Not a provider's own variable, which would send that provider's key to whichever server the URL names.
const API_KEY_VARIABLE: &str = "SORTAL_LLM_KEY";
/// A shorter key is a placeholder, and may be a substring of ordinary words.
const MIN_REDACTED_KEY_LENGTH: usize = 5;
/// The number of characters of a server's error message that are reported.
const MAX_ERROR_MESSAGE_LENGTH: usize = 200;

/// A client for one model on an OpenAI-compatible server.
pub struct LlmClient {
    agent: Agent,
    endpoint_url: String,
    model: Option<String>,
    api_key: Option<String>,
}

/// Why one attempt at a request failed.
pub(super) enum RequestError {
    Retryable {
        cause: TransientError,
        /// The delay in the response's `Retry-After` header.
        retry_after: Option<Duration>,
    },
    Fatal(GenerationError),
}

impl LlmClient {
    /// Creates a client without sending a request. The API key is read from `SORTAL_LLM_KEY`.
    ///
    /// `url` is the server's origin, the base URL of its API, or the full URL of the endpoint.
    pub fn new(url: &str, model: Option<String>) -> Result<Self> {
        let uri = (url.parse::<Uri>().ok())
            .filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")))
            .ok_or(GenerationError::InvalidLlmUrl)?;
        let host = uri.host().ok_or(GenerationError::InvalidLlmUrl)?;

        // The user's text must reach only the named server: follow no redirect, and use no proxy for a local server.
        let mut agent_config = create_agent_config().http_status_as_error(false).max_redirects(0);
        if is_loopback(host) {
            agent_config = agent_config.proxy(None);
        }
        let api_key = std::env::var(API_KEY_VARIABLE)
            .ok()
            .map(|key| key.trim().to_owned())
            .filter(|key| !key.is_empty());
        let endpoint_url = build_endpoint_url(url, uri.path());
        Ok(Self { agent: agent_config.build().new_agent(), endpoint_url, model, api_key })
    }

    /// Returns a JSON request body with the paper's sampling parameters.
    pub(super) fn build_request_body(&self, messages: Value, max_tokens: usize) -> String {
        let mut body =
            json!({ "messages": messages, "temperature": 0.9, "top_p": 0.9, "max_tokens": max_tokens });
        if let Some(model) = &self.model {
            body["model"] = model.as_str().into();
        }
        body.to_string()
    }

    /// Sends `body` once, and returns the text of the completion.
    pub(super) fn send_request(
        &self,
        body: &str,
        timeout: Duration,
    ) -> std::result::Result<String, RequestError> {
        let mut request = self.agent.post(&self.endpoint_url).content_type("application/json");
        if let Some(api_key) = &self.api_key {
            request = request.header("Authorization", format!("Bearer {api_key}"));
        }
        let to_request_error = |error: ureq::Error| RequestError::Retryable {
            cause: TransientError::Transport(self.redact_api_key(&error.to_string())),
            retry_after: None,
        };
        let mut response =
            request.config().timeout_global(Some(timeout)).build().send(body).map_err(to_request_error)?;
        let response_text = response.body_mut().read_to_string().map_err(to_request_error)?;
        let response_json: Value = serde_json::from_str(&response_text).unwrap_or_default();

        let (status, choice) = (response.status(), &response_json["choices"][0]);
        if status.is_success() && choice["message"].is_object() {
            return Ok(self.extract_completion(choice));
        }
        let message =
            self.redact_api_key(response_json["error"]["message"].as_str().unwrap_or(&response_text));
        Err(classify_response(status, truncate_message(&message), parse_retry_after(&response)))
    }

    fn extract_completion(&self, choice: &Value) -> String {
        let mut completion = self.redact_api_key(choice["message"]["content"].as_str().unwrap_or_default());
        // The last line of a completion that reached `max_tokens` may hold a truncated entity.
        if choice["finish_reason"] == "length" {
            completion.truncate(completion.rfind('\n').unwrap_or(0));
        }
        completion
    }

    /// Some servers echo a key that they reject.
    fn redact_api_key(&self, text: &str) -> String {
        match &self.api_key {
            Some(api_key) if api_key.len() >= MIN_REDACTED_KEY_LENGTH => text.replace(api_key, "[key]"),
            _ => text.into(),
        }
    }
}

fn is_loopback(host: &str) -> bool {
    host == "localhost"
        || host.trim_matches(['[', ']']).parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

/// Appends the part of the endpoint's path that `path`, the path of `url`, lacks. The query string is preserved.
fn build_endpoint_url(url: &str, path: &str) -> String {
    let (base_url, query) = url.split_at(url.find('?').unwrap_or(url.len()));
    let suffix = match path.trim_end_matches('/') {
        "" => "/v1/chat/completions",
        path if path.ends_with("/chat/completions") => "",
        _ => "/chat/completions",
    };
    format!("{}{suffix}{query}", base_url.trim_end_matches('/'))
}

/// Collapses whitespace, and keeps at most [`MAX_ERROR_MESSAGE_LENGTH`] characters.
fn truncate_message(message: &str) -> String {
    let characters = message.split_whitespace().flat_map(|word| word.chars().chain([' ']));
    characters.take(MAX_ERROR_MESSAGE_LENGTH).collect::<String>().trim_end().into()
}

/// Maps a response without a completion to a retryable or a fatal error.
fn classify_response(status: StatusCode, message: String, retry_after: Option<Duration>) -> RequestError {
    let response = ErrorResponse { status, message };
    match status.as_u16() {
        200..=299 => {
            RequestError::Retryable { cause: TransientError::MissingCompletion(response), retry_after: None }
        }
        408 | 429 | 500.. => {
            RequestError::Retryable { cause: TransientError::Unavailable(response), retry_after }
        }
        401 | 403 => {
            RequestError::Fatal(GenerationError::Unauthorized { response, key_variable: API_KEY_VARIABLE })
        }
        300..=399 => RequestError::Fatal(GenerationError::Redirected(response)),
        _ => RequestError::Fatal(GenerationError::RequestRejected(response)),
    }
}

/// Parses the `Retry-After` header, which holds seconds or an HTTP date (RFC 9110, section 10.2.3).
fn parse_retry_after<T>(response: &Response<T>) -> Option<Duration> {
    let value = response.headers().get("Retry-After")?.to_str().ok()?;
    match value.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now()).ok(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resolves_origin_base_url_and_full_url_to_endpoint() {
        for path in ["", "/", "/v1", "/v1/", "/v1/chat/completions"] {
            let client = LlmClient::new(&format!("http://localhost:8080{path}?version=2"), None).unwrap();
            assert_eq!(client.endpoint_url, "http://localhost:8080/v1/chat/completions?version=2");
        }
    }

    #[test]
    fn rejects_url_without_http_scheme() {
        for url in ["localhost:8080", "ftp://localhost", ""] {
            assert!(LlmClient::new(url, None).is_err(), "{url}");
        }
    }

    #[test]
    fn parses_retry_after_as_seconds_or_http_date() {
        let parse_seconds = |value: &str| {
            let response = Response::builder().header("retry-after", value).body(()).unwrap();
            parse_retry_after(&response).map(|delay| delay.as_secs())
        };
        assert_eq!(["7", "-1", "soon"].map(parse_seconds), [Some(7), None, None]);
        let date = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(3600));
        assert!(parse_seconds(&date).is_some_and(|seconds| (3000..=3600).contains(&seconds)));
    }
}
