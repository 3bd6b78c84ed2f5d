//! The arguments of the commands that generate pseudo-unknowns: `train` and `generate`.

use anyhow::Result;
use clap::Args;
use sortal_train::generation::LlmClient;

#[derive(Args)]
pub struct GenerationArgs {
    /// OpenAI-compatible server for generating pseudo-unknowns; it receives sentences from your data, the type
    /// names, and the key in SORTAL_LLM_KEY
    #[arg(long, value_name = "URL")]
    llm: Option<String>,
    /// Model name to request from the --llm server
    #[arg(long, value_name = "NAME", requires = "llm")]
    llm_model: Option<String>,
    /// Random seed; the same seed, data and recipe give the same result on one machine, except for LLM responses
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
}

impl GenerationArgs {
    pub fn create_llm_client(&self) -> Result<Option<LlmClient>> {
        Ok(self.llm.as_ref().map(|url| LlmClient::new(url, self.llm_model.clone())).transpose()?)
    }
}
