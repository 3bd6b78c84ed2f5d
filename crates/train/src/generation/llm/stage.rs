//! Runs stage two: samples demonstrations, sends the requests and filters the responses.

use std::ops::ControlFlow;

use super::client::LlmClient;
use super::dpp::DemonstrationSampler;
use super::filter::ResponseFilter;
use super::prompt::{SENTENCES_PER_REQUEST, build_messages};
use super::report::LlmReport;
use super::scheduler::{RequestEvent, RequestScheduler};
use super::sentence::{Sentence, compute_unknown_probabilities};
use crate::Result;
use crate::config::LlmConfig;
use crate::error::GenerationError;
use crate::event::Event;
use crate::generation::context::GenerationContext;
use crate::generation::pseudo_unknown::PseudoUnknown;
use crate::generation::statistics::{compute_amjs, compute_mean};

const STAGE_NAME: &str = "stage two";
/// The maximum number of known mentions that demonstrate the format when stage one has no output.
const MAX_KNOWN_DEMONSTRATIONS: usize = 1000;
/// The request limit, as a multiple of the requests that would suffice if no sentence were dropped.
///
/// It bounds the cost of a paid server whose responses are all dropped.
const MAX_OVERSAMPLING_FACTOR: usize = 4;

/// Generates at most as many pseudo-unknowns as the dataset has typed mentions.
pub(in crate::generation) fn generate_with_llm(
    context: &GenerationContext,
    client: &LlmClient,
    stage_one_output: &[PseudoUnknown],
    config: &LlmConfig,
    on_event: &mut dyn FnMut(Event),
) -> Result<(Vec<PseudoUnknown>, LlmReport)> {
    let GenerationContext { typer, data, cache, seed, .. } = context;
    let candidates = collect_demonstration_candidates(context, stage_one_output);
    if candidates.is_empty() {
        return Err(GenerationError::NoDemonstrations.into());
    }
    let inputs: Vec<_> = candidates.iter().map(Sentence::to_input).collect();
    let qualities = compute_unknown_probabilities(typer, &inputs)?;
    let vectors = typer.extract_features(&inputs)?.contextual;
    let mut sampler = DemonstrationSampler::new(vectors, &qualities, config, *seed);

    // The indices into `candidates` of each request's demonstrations.
    let mut selections = Vec::new();
    let build_next_body = || {
        let selection = sampler.sample_demonstrations();
        let demonstrations: Vec<_> = selection.iter().map(|&index| &candidates[index]).collect();
        selections.push(selection);
        client
            .build_request_body(build_messages(&demonstrations, &typer.config().taxonomy), config.max_tokens)
    };

    let target_count = data.iter_mention_types().flatten().count();
    let max_requests =
        config.max_requests.min(MAX_OVERSAMPLING_FACTOR * target_count.div_ceil(SENTENCES_PER_REQUEST));
    let create_progress_event = |completed, kept_count| Event::Generating {
        stage: STAGE_NAME,
        completed,
        total: max_requests,
        kept_count,
    };
    on_event(create_progress_event(0, 0));

    let mut filter = ResponseFilter::new(&candidates);
    let on_request_event = |event| {
        match event {
            RequestEvent::Retry { cause, delay } => {
                on_event(Event::Message(format!(
                    "{STAGE_NAME}: {cause}; retrying in {:.1} s",
                    delay.as_secs_f32()
                )));
            }
            RequestEvent::Response(response) => {
                filter.add_response(typer, &response)?;
                let kept_count = filter.pseudo_unknowns.len().min(target_count);
                on_event(create_progress_event(filter.report.request_count, kept_count));
            }
        }
        let is_complete = filter.pseudo_unknowns.len() >= target_count;
        Ok(if is_complete { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    };
    RequestScheduler { client, cache, config, seed: *seed }
        .send_requests(max_requests, build_next_body, on_request_event)
        .map_err(|error| error.with_location(STAGE_NAME))?;

    let ResponseFilter { mut pseudo_unknowns, report, .. } = filter;
    pseudo_unknowns.truncate(target_count);
    // Requests that were still in flight at the end do not count.
    selections.truncate(report.request_count);
    let report = LlmReport {
        kept_count: pseudo_unknowns.len(),
        amjs: compute_amjs(&pseudo_unknowns, data),
        demonstration_quality: compute_mean(selections.iter().flatten().map(|&index| qualities[index])),
        demonstration_similarity: compute_mean(
            selections.iter().map(|selection| sampler.compute_mean_similarity(selection)),
        ),
        ..report
    };
    Ok((pseudo_unknowns, report))
}

/// Returns stage one's pseudo-unknowns, or a sample of the known mentions if there are none.
fn collect_demonstration_candidates(
    context: &GenerationContext,
    stage_one_output: &[PseudoUnknown],
) -> Vec<Sentence> {
    if stage_one_output.is_empty() {
        let instances = context.sample_instances(MAX_KNOWN_DEMONSTRATIONS);
        instances
            .into_iter()
            .map(|instance| Sentence { text: instance.text, mention: instance.mention })
            .collect()
    } else {
        (stage_one_output.iter())
            .map(|PseudoUnknown { text, mention, .. }| Sentence {
                text: text.clone(),
                mention: mention.clone(),
            })
            .collect()
    }
}
