//! Stage two (section 3.2.2): an LLM writes pseudo-unknowns from a few high-quality, diverse demonstrations.

mod backoff;
mod client;
mod dpp;
mod filter;
mod prompt;
mod report;
mod response;
mod scheduler;
mod sentence;
mod stage;

pub use client::LlmClient;
pub use report::LlmReport;
pub(super) use stage::generate_with_llm;
