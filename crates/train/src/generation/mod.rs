//! The open-set paper's two-stage generation of pseudo-unknowns (section 3.2). It runs on the CPU.
//!
//! Stage one substitutes the keywords of known mentions with a masked LM. Stage two prompts an LLM with stage
//! one's output as demonstrations. [`Generator`] runs both.

mod context;
mod generator;
mod instance;
mod keyword_substitution;
mod llm;
mod output;
mod pseudo_unknown;
mod statistics;
mod type_name;

pub use generator::Generator;
pub use keyword_substitution::{SubstitutionReport, select_masked_lm};
pub use llm::{LlmClient, LlmReport};
pub use output::GenerationOutput;
pub use pseudo_unknown::{GenerationSource, PseudoUnknown};

pub use crate::error::{ErrorResponse, GenerationError, TransientError};
