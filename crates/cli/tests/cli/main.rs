//! End-to-end tests of the `sortal` binary.

mod custom_types;
mod data_formats;
mod errors;
mod fuzz;
mod golden;
#[cfg(feature = "gpu")]
mod gpu;
mod harness;
mod keyword_substitution;
mod label_sets;
mod labels;
mod llm_generation;
mod manual;
mod mock_server;
mod training;
mod typing;
