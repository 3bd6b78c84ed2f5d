//! Runs stage one, and resumes it from the result cache.

use std::time::Instant;

use fastrand::Rng;
use sortal_data::WordCounts;

use super::candidates::CandidateGenerator;
use super::frozen_classifier::FrozenClassifier;
use super::keyword_extractor::KeywordExtractor;
use super::keywords::{collect_banned_words, evaluate_masking, select_keywords};
use super::report::SubstitutionReport;
use super::substitution::{Substituter, SubstitutionResult};
use crate::Result;
use crate::config::KeywordSubstitutionConfig;
use crate::event::Event;
use crate::generation::context::GenerationContext;
use crate::generation::pseudo_unknown::PseudoUnknown;
use crate::generation::statistics::{compute_amjs, compute_mean};
use crate::pretrained::PretrainedModel;
use crate::result_cache::compute_hash;

/// The number of instances that are substituted together, and share a cache entry.
const CHUNK_SIZE: usize = 128;

/// Generates pseudo-unknowns from a sample of the dataset's mentions.
pub(in crate::generation) fn generate_by_substitution(
    context: &GenerationContext,
    masked_lm: PretrainedModel,
    config: &KeywordSubstitutionConfig,
    on_event: &mut dyn FnMut(Event),
) -> Result<(Vec<PseudoUnknown>, SubstitutionReport)> {
    let start_time = Instant::now();
    let GenerationContext { model, typer, data, cache, seed } = context;
    let instances = context.sample_instances(config.max_mentions);
    let total = instances.len();
    let create_progress_event =
        |completed, kept_count| Event::Generating { stage: "stage one", completed, total, kept_count };

    let stage_key =
        compute_hash((model.to_bytes(), &masked_lm.provenance.credits, format!("{config:?}"), &instances));
    let compute_chunk_key = |chunk_index: usize| compute_hash((stage_key, chunk_index));
    let mut chunk_results: Vec<Option<Vec<SubstitutionResult>>> = (0..total.div_ceil(CHUNK_SIZE))
        .map(|chunk_index| cache.get(compute_chunk_key(chunk_index)))
        .collect();
    let mut masking_probabilities = cache.get(stage_key).unwrap_or_default();
    let is_resumed = chunk_results.iter().any(Option::is_some);
    if is_resumed {
        on_event(Event::Message("stage one: resuming".into()));
    }

    if chunk_results.iter().any(Option::is_none) {
        on_event(create_progress_event(0, 0));
        let classifier = FrozenClassifier::new(model, typer.tokenizer())?;
        let mut rng = Rng::with_seed(*seed);
        let extractor =
            KeywordExtractor::train(typer, &classifier, &instances, config.keyword_threshold, &mut rng)?;
        let word_scores = extractor.score_words(typer, &instances)?;
        masking_probabilities = evaluate_masking(&classifier, &instances, &word_scores, &mut rng)?;
        cache.insert(stage_key, &masking_probabilities)?;

        let banned_words = collect_banned_words(&instances, &word_scores, config.ban_fraction);
        let word_counts = WordCounts::new(data);
        let is_allowed =
            |word: &str| word_counts.is_content_word(word) && !banned_words.contains(&word.to_lowercase());
        let candidate_generator = CandidateGenerator::new(masked_lm, &instances, is_allowed)?;
        let substituter = Substituter::new(typer, &classifier, &candidate_generator, config)?;

        let mut kept_count = 0;
        for (chunk_index, results) in chunk_results.iter_mut().enumerate() {
            let range = chunk_index * CHUNK_SIZE..total.min((chunk_index + 1) * CHUNK_SIZE);
            if results.is_none() {
                // Each chunk has its own random stream, so that a resumed run gives the same output.
                let mut rng = Rng::with_seed(compute_hash((*seed, chunk_index)));
                let keywords: Vec<_> = word_scores[range.clone()]
                    .iter()
                    .map(|scores| select_keywords(scores, config, &mut rng))
                    .collect();
                *results = Some(substituter.substitute_keywords(&instances[range.clone()], &keywords)?);
                cache.insert(compute_chunk_key(chunk_index), results)?;
            }
            kept_count += results.as_ref().map_or(0, Vec::len);
            on_event(create_progress_event(range.end, kept_count));
        }
    }

    let results: Vec<SubstitutionResult> = chunk_results.into_iter().flatten().flatten().collect();
    let pseudo_unknowns: Vec<_> = results.iter().map(|result| result.pseudo_unknown.clone()).collect();
    let report = SubstitutionReport {
        mention_count: total,
        kept_count: results.len(),
        mean_substitution_count: compute_mean(results.iter().map(|result| result.substitution_count as f32)),
        substitution_rate: compute_mean(results.iter().map(SubstitutionResult::compute_substitution_rate)),
        amjs: compute_amjs(&pseudo_unknowns, data),
        masking_probabilities,
        elapsed_seconds: (!is_resumed).then(|| start_time.elapsed().as_secs_f32()),
    };
    Ok((pseudo_unknowns, report))
}
