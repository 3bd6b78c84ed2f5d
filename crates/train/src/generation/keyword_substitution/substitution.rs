//! Iterative substitution: replaces each keyword in turn with the candidate that maximizes the unknown probability.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sortal::{Options, Typer};
use sortal_kernels::linear_f32;
use unicode_segmentation::UnicodeSegmentation;

use super::candidates::CandidateGenerator;
use super::frozen_classifier::{BATCH_SIZE, FrozenClassifier};
use crate::Result;
use crate::config::KeywordSubstitutionConfig;
use crate::generation::instance::{Instance, WordRef};
use crate::generation::pseudo_unknown::{GenerationSource, PseudoUnknown, UNKNOWN_THRESHOLD};
use crate::tensors::top_k_indices;

/// A pseudo-unknown with the counts for the stage's report.
#[derive(Serialize, Deserialize)]
pub(super) struct SubstitutionResult {
    pub pseudo_unknown: PseudoUnknown,
    pub substitution_count: usize,
    /// The number of words in the text, and at least 1.
    word_count: usize,
}

impl SubstitutionResult {
    fn new(scored_instance: ScoredInstance, original: &Instance, substitution_count: usize) -> Self {
        let ScoredInstance { instance: Instance { text, mention, .. }, unknown_probability } =
            scored_instance;
        let word_count = text.unicode_words().count().max(1);
        let pseudo_unknown = PseudoUnknown {
            text,
            mention,
            source: GenerationSource::MaskedLm,
            unknown_probability,
            original_text: Some(original.text.clone()),
        };
        Self { pseudo_unknown, substitution_count, word_count }
    }

    pub(super) fn compute_substitution_rate(&self) -> f32 {
        self.substitution_count as f32 / self.word_count as f32
    }
}

struct ScoredInstance {
    instance: Instance,
    unknown_probability: f32,
}

pub(super) struct Substituter<'a> {
    typer: &'a Typer,
    classifier: &'a FrozenClassifier<'a>,
    candidate_generator: &'a CandidateGenerator,
    /// Each candidate word's mean token embedding in the classifier.
    ///
    /// The masked LM may have another vocabulary, so an entry is `None` if the classifier has no token for the word.
    candidate_embeddings: Vec<Option<Vec<f32>>>,
    config: &'a KeywordSubstitutionConfig,
}

impl<'a> Substituter<'a> {
    pub(super) fn new(
        typer: &'a Typer,
        classifier: &'a FrozenClassifier,
        candidate_generator: &'a CandidateGenerator,
        config: &'a KeywordSubstitutionConfig,
    ) -> Result<Self> {
        let candidate_embeddings = candidate_generator
            .words
            .par_iter()
            .map(|word| classifier.embed_word(word))
            .collect::<Result<_>>()?;
        Ok(Self { typer, classifier, candidate_generator, candidate_embeddings, config })
    }

    /// Substitutes each instance's `keywords` in order, and returns the instances that become pseudo-unknowns.
    pub(super) fn substitute_keywords(
        &self,
        original_instances: &[Instance],
        keywords: &[Vec<usize>],
    ) -> Result<Vec<SubstitutionResult>> {
        let mut results = Vec::new();
        // The instances that are still below the threshold, with their indices in `original_instances`.
        let mut pending_instances: Vec<_> = original_instances.iter().cloned().enumerate().collect();
        for iteration in 0.. {
            pending_instances.retain(|&(index, _)| iteration < keywords[index].len());
            if pending_instances.is_empty() {
                break;
            }
            let targets: Vec<_> = pending_instances
                .iter()
                .map(|(index, instance)| WordRef { instance, word_index: keywords[*index][iteration] })
                .collect();
            let substitutions = self.find_best_substitutions(&targets)?;
            for ((index, _), substitution) in
                std::mem::take(&mut pending_instances).into_iter().zip(substitutions)
            {
                let Some(substitution) = substitution else { continue };
                if substitution.unknown_probability > UNKNOWN_THRESHOLD {
                    results.push(SubstitutionResult::new(
                        substitution,
                        &original_instances[index],
                        iteration + 1,
                    ));
                } else {
                    pending_instances.push((index, substitution.instance));
                }
            }
        }
        Ok(results)
    }

    /// Returns each target's substitution with the highest unknown probability, or `None` if it has no candidate.
    fn find_best_substitutions(&self, targets: &[WordRef]) -> Result<Vec<Option<ScoredInstance>>> {
        let mut candidate_lists =
            self.candidate_generator.propose_candidates(targets, self.config.candidate_count)?;
        for candidates in &mut candidate_lists {
            candidates.retain(|&candidate| self.candidate_embeddings[candidate].is_some());
        }

        let mut best_substitutions = Vec::new();
        for (targets, candidate_lists) in
            targets.chunks(BATCH_SIZE).zip(candidate_lists.chunks_mut(BATCH_SIZE))
        {
            if self.config.shortlist_size < self.config.candidate_count {
                self.shortlist_candidates(targets, candidate_lists)?;
            }
            let variant_lists: Vec<_> = (targets.iter().zip(&*candidate_lists))
                .map(|(target, candidates)| self.build_variants(target, candidates))
                .collect();
            let inputs: Vec<_> = variant_lists.iter().flatten().map(Instance::to_input).collect();
            let predictions = self.typer.type_batch(&inputs, &Options::default())?;
            let mut unknown_probabilities = predictions.iter().map(|entities| entities[0].unknown);
            for variants in variant_lists {
                let best_variant = (variants.into_iter().zip(&mut unknown_probabilities))
                    .map(|(instance, unknown_probability)| ScoredInstance { instance, unknown_probability })
                    .max_by(|a, b| a.unknown_probability.total_cmp(&b.unknown_probability));
                best_substitutions.push(best_variant);
            }
        }
        Ok(best_substitutions)
    }

    /// Returns one copy of the target's instance per candidate, with the target word substituted.
    fn build_variants(&self, target: &WordRef, candidates: &[usize]) -> Vec<Instance> {
        let words = candidates.iter().map(|&candidate| &self.candidate_generator.words[candidate]);
        words.map(|word| target.instance.substitute_word(target.word_index, word)).collect()
    }

    /// Keeps the candidates that, to first order, lower the predicted class's one-vs-all logit the most.
    ///
    /// This takes one forward and one backward pass, where the paper takes a forward pass per candidate.
    fn shortlist_candidates(&self, targets: &[WordRef], candidate_lists: &mut [Vec<usize>]) -> Result<()> {
        let gradients = self.classifier.compute_word_gradients(targets)?;
        for (candidates, gradient) in candidate_lists.iter_mut().zip(gradients.rows()) {
            let logit_decreases = candidates.iter().filter_map(|&candidate| {
                let embedding = self.candidate_embeddings[candidate].as_ref()?;
                Some((candidate, -linear_f32(embedding, gradient, &[0.0])[0]))
            });
            *candidates = top_k_indices(logit_decreases, self.config.shortlist_size);
        }
        Ok(())
    }
}
