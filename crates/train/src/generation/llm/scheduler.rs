//! Sends requests concurrently, retries them, and caches the responses so that a resumed run repeats none.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use super::backoff::SharedBackoff;
use super::client::{LlmClient, RequestError};
use crate::Result;
use crate::config::LlmConfig;
use crate::error::{GenerationError, TransientError};
use crate::result_cache::{ResultCache, compute_hash};

const MAX_ATTEMPTS: u32 = 6;
/// The delay doubles after each attempt.
const INITIAL_RETRY_DELAY: Duration = Duration::from_millis(500);
/// A longer `Retry-After` indicates an exhausted quota, which an interactive run should not wait for.
const MAX_RETRY_DELAY: Duration = Duration::from_secs(900);

pub(super) enum RequestEvent {
    /// The completion of the next request in order.
    Response(String),
    /// An attempt failed, and is repeated after `delay`.
    Retry { cause: TransientError, delay: Duration },
}

/// What a worker thread sends to the scheduler.
enum WorkerMessage {
    Retry { cause: TransientError, delay: Duration },
    Completed { request_index: usize, response: Result<String> },
}

pub(super) struct RequestScheduler<'a> {
    pub client: &'a LlmClient,
    pub cache: &'a ResultCache,
    pub config: &'a LlmConfig,
    /// Part of each cache key, so that a run with another seed gets new responses.
    pub seed: u64,
}

impl RequestScheduler<'_> {
    /// Sends up to `max_requests` requests, and passes the responses to `on_event` in request order.
    ///
    /// It stops early when `on_event` returns `Break` for a response.
    pub(super) fn send_requests(
        &self,
        max_requests: usize,
        mut build_next_body: impl FnMut() -> String,
        mut on_event: impl FnMut(RequestEvent) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let backoff = &SharedBackoff::new();
        let (sender, receiver) = mpsc::channel();
        let (mut started_count, mut delivered_count, mut in_flight_count) = (0, 0, 0);
        // The responses that have not been delivered yet, by request index.
        let mut reorder_buffer = HashMap::new();
        std::thread::scope(|scope| {
            let mut run_event_loop = || loop {
                while let Some(response) = reorder_buffer.remove(&delivered_count) {
                    delivered_count += 1;
                    if on_event(RequestEvent::Response(response))?.is_break() {
                        return Ok(());
                    }
                }
                if delivered_count == max_requests {
                    return Ok(());
                }

                if started_count < max_requests && in_flight_count < self.config.concurrency {
                    let (request_index, body) = (started_count, build_next_body());
                    started_count += 1;
                    let cache_key = compute_hash((self.seed, request_index, &body));
                    if let Some(response) = self.cache.get(cache_key) {
                        reorder_buffer.insert(request_index, response);
                        continue;
                    }
                    in_flight_count += 1;
                    let sender = sender.clone();
                    scope.spawn(move || {
                        let response = self
                            .send_with_retry(&body, backoff, &sender)
                            .and_then(|response| self.cache.insert(cache_key, &response).map(|()| response));
                        let _ = sender.send(WorkerMessage::Completed { request_index, response });
                    });
                    continue;
                }

                match receiver.recv().expect("this thread holds a sender") {
                    WorkerMessage::Retry { cause, delay } => {
                        _ = on_event(RequestEvent::Retry { cause, delay })?
                    }
                    WorkerMessage::Completed { request_index, response } => {
                        reorder_buffer.insert(request_index, response?);
                        in_flight_count -= 1;
                    }
                }
            };
            let result = run_event_loop();
            // The scope joins the workers, so those that wait for a retry must be woken.
            backoff.cancel_requests();
            result
        })
    }

    /// Sends `body` until it gets a completion, with exponential backoff.
    fn send_with_retry(
        &self,
        body: &str,
        backoff: &SharedBackoff,
        sender: &Sender<WorkerMessage>,
    ) -> Result<String> {
        let timeout = Duration::from_secs_f32(self.config.timeout_seconds);
        let mut attempt_count = 0;
        while backoff.wait_until_ready() {
            let (cause, retry_after) = match self.client.send_request(body, timeout) {
                Ok(response) => return Ok(response),
                Err(RequestError::Fatal(error)) => return Err(error.into()),
                Err(RequestError::Retryable { cause, retry_after }) => (cause, retry_after),
            };
            let delay = retry_after.unwrap_or_default().max(INITIAL_RETRY_DELAY * 2u32.pow(attempt_count));
            attempt_count += 1;
            if delay > MAX_RETRY_DELAY {
                return Err(GenerationError::RetryDelayTooLong { cause, delay }.into());
            }
            if attempt_count == MAX_ATTEMPTS {
                return Err(GenerationError::RetriesExhausted { cause, attempt_count }.into());
            }
            backoff.delay_requests(delay);
            let _ = sender.send(WorkerMessage::Retry { cause, delay });
        }
        Err(GenerationError::RequestCanceled.into())
    }
}
