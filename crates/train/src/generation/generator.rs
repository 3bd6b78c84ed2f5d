//! Runs the two generation stages in order.

use std::path::Path;

use sortal::{Device, Model, Typer};
use sortal_data::Dataset;

use super::context::GenerationContext;
use super::keyword_substitution::generate_by_substitution;
use super::llm::{LlmClient, generate_with_llm};
use super::output::GenerationOutput;
use crate::Result;
use crate::config::Recipe;
use crate::error::GenerationError;
use crate::event::Event;
use crate::pretrained::PretrainedModel;
use crate::result_cache::ResultCache;

/// The inputs of pseudo-unknown generation.
pub struct Generator<'a> {
    /// The classifier that gives each candidate its unknown probability.
    pub model: &'a Model<'a>,
    /// Documents with mentions of the model's types.
    pub data: &'a Dataset,
    /// The masked LM of stage one. `None` skips the stage.
    pub masked_lm: Option<PretrainedModel>,
    /// The LLM of stage two. `None` skips the stage.
    pub llm: Option<&'a LlmClient>,
    /// The recipe, whose `stage_one` and `stage_two` tables configure the stages.
    pub recipe: &'a Recipe,
    /// The seed of all random sampling.
    pub seed: u64,
    /// The directory that caches completed work, so that an interrupted run resumes.
    pub checkpoint_directory: &'a Path,
}

impl Generator<'_> {
    /// Generates pseudo-unknowns, and reports progress to `on_event`.
    pub fn generate(self, on_event: &mut (dyn FnMut(Event) + Send)) -> Result<GenerationOutput> {
        // The kernels run in parallel only when they are called from inside the thread pool.
        rayon::scope(|_| self.run_stages(on_event))
    }

    fn run_stages(self, on_event: &mut dyn FnMut(Event)) -> Result<GenerationOutput> {
        let Self { model, data, masked_lm, llm, recipe, seed, checkpoint_directory } = self;
        recipe.validate()?;
        let typer = Typer::new(model, &Device::flex())?;
        let config = typer.config();
        if config.is_multi_label() {
            return Err(GenerationError::MultiLabelModel.into());
        }
        if !data.iter_mention_types().flatten().any(|path| config.taxonomy.find_class(path).is_some()) {
            return Err(GenerationError::NoKnownMentions.into());
        }
        let cache = ResultCache::open(checkpoint_directory)?;
        let context = GenerationContext { model, typer, data, cache, seed };

        let mut output = GenerationOutput::default();
        if let Some(masked_lm) = masked_lm {
            let (pseudo_unknowns, report) =
                generate_by_substitution(&context, masked_lm, &recipe.keyword_substitution, on_event)?;
            on_event(Event::Message(report.to_string()));
            output.pseudo_unknowns = pseudo_unknowns;
            output.stage_one = Some(report);
        }
        if let Some(llm) = llm {
            let (pseudo_unknowns, report) =
                generate_with_llm(&context, llm, &output.pseudo_unknowns, &recipe.llm, on_event)?;
            on_event(Event::Message(report.to_string()));
            output.pseudo_unknowns.extend(pseudo_unknowns);
            output.stage_two = Some(report);
        }
        Ok(output)
    }
}
