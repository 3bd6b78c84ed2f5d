//! The examples of a training phase, and their collation into batches.

use fastrand::Rng;
use rayon::prelude::*;
use sortal::nn::EncoderInput;
use sortal::text::{InputBuilder, LetterCase};
use sortal::{Device, Taxonomy};
use sortal_data::{Dataset, Document};

use super::batch::{AmbiguousWord, KnownMention, LabelTargets, TagTarget, TrainingBatch};
use super::example::{ClassTarget, Example, ExampleBuilder, TargetKind};
use super::hierarchy::HierarchyConstraints;
use super::label_sampler::LabelSampler;
use super::negative_spans::NegativeSpanFilter;
use crate::context::TrainingContext;
use crate::error::{Error, Result};
use crate::tensors::MASKED_LOGIT;

/// The fraction of case-dropped sentences in which the first word keeps its case, as in a chat message.
const KEEP_FIRST_CASE_FRACTION: f32 = 0.2;
/// Enough windows to estimate the typical magnitude of each layer's inputs.
const ACTIVATION_SAMPLE_SIZE: usize = 64;

/// The examples of one phase, with the statistics that batches need.
pub(crate) struct TrainingData<'a> {
    context: &'a TrainingContext<'a>,
    pub full_examples: Vec<Example>,
    pub partial_examples: Vec<Example>,
    /// Sentences that contribute only examples of unknown.
    pub unknown_examples: Vec<Example>,
    /// A random sample of windows on the CPU, from which quantization measures typical activations.
    pub activation_sample: EncoderInput,
    pub hierarchy: HierarchyConstraints,
    class_weights: Vec<f32>,
    /// Added to the class logits of partial data.
    logit_adjustments: Vec<f32>,
    /// `None` if the model has no label head.
    label_sampler: Option<LabelSampler>,
}

impl<'a> TrainingData<'a> {
    pub(crate) fn new(context: &'a TrainingContext<'a>, unknown_documents: &[Document]) -> Result<Self> {
        let TrainingContext { config, recipe, train, partial, tokenizer, .. } = context;
        let label_names = config.list_label_names();
        let target_kind = &match config.label_config() {
            Some(_) => TargetKind::Labels(label_names.iter().copied().zip(0..).collect()),
            None => TargetKind::Classes(&config.taxonomy),
        };
        let input_builder = &InputBuilder::new(&config.input_format, tokenizer)?;
        let negative_filter = &NegativeSpanFilter::new(
            if train.documents.is_empty() { partial } else { train },
            recipe.unlabeled,
        );
        let convert_documents = |documents, has_partial_taxonomy| {
            let builder = ExampleBuilder {
                target_kind,
                tokenizer,
                input_builder,
                negative_filter,
                has_partial_taxonomy,
            };
            build_all_examples(&builder, documents)
        };
        let full_examples = convert_documents(&train.documents, false)?;
        let partial_examples = convert_documents(&partial.documents, true)?;
        let unknown_examples = convert_documents(unknown_documents, true)?;
        let labeled_examples = full_examples.iter().chain(&partial_examples);

        let label_targets =
            labeled_examples.clone().flat_map(|example| &example.label_targets).map(|(_, targets)| targets);
        let hierarchy = match recipe.labels.nest_boxes {
            true => HierarchyConstraints::new(&label_names, &recipe.labels.parents, label_targets.clone()),
            false => HierarchyConstraints::default(),
        };
        let label_sampler = config.label_config().map(|labels| {
            // A vector head scores every label, because that is one cheap matrix product.
            let negative_count =
                if labels.boxes.is_some() { recipe.labels.negative_count } else { usize::MAX };
            LabelSampler::new(label_names.len(), label_targets, negative_count)
        });

        let sequences = labeled_examples.map(|example| &example.tokens[..]);
        let sampled_sequences =
            Rng::with_seed(context.seed).choose_multiple(sequences, ACTIVATION_SAMPLE_SIZE);
        let activation_sample = EncoderInput::new(&sampled_sequences, tokenizer, &Device::flex());

        let [full_counts, partial_counts] =
            [train, partial].map(|dataset| count_classes(dataset, &config.taxonomy));
        let class_weights = (full_counts.iter().zip(&partial_counts))
            .map(|(full_count, partial_count)| {
                ((full_count + partial_count) as f32).powf(-recipe.class_balance)
            })
            .collect();
        Ok(Self {
            context,
            full_examples,
            partial_examples,
            unknown_examples,
            activation_sample,
            hierarchy,
            class_weights,
            logit_adjustments: compute_logit_adjustments(&full_counts, &partial_counts),
            label_sampler,
        })
    }

    /// Packs `examples` into one encoder input, applies case dropout and samples negatives.
    pub(crate) fn build_batch<'b>(&'b self, examples: &[&'b Example], rng: &mut Rng) -> TrainingBatch<'b> {
        let TrainingContext { recipe, tokenizer, device, .. } = self.context;
        let sequences: Vec<_> = examples.iter().map(|example| &example.tokens[..]).collect();
        let mut batch = TrainingBatch {
            input: EncoderInput::new(&sequences, tokenizer, device),
            token_count: examples.iter().map(|example| example.count_tokens()).sum(),
            tags: Vec::new(),
            ambiguous_words: Vec::new(),
            known_mentions: Vec::new(),
            unknown_mentions: Vec::new(),
            unlabeled_words: Vec::new(),
            unlabeled_names: Vec::new(),
            label_targets: None,
        };
        let (mut mention_rows, mut mention_labels) = (Vec::new(), Vec::new());
        for (index, example) in examples.iter().enumerate() {
            let token_rows = batch.input.get_token_rows(index, &(0..example.tokens.len()));
            apply_case_dropout(
                &mut batch.input.case_ids[token_rows.clone()],
                example,
                recipe.case_dropout,
                rng,
            );
            batch.tags.extend(example.tags.iter().map(|&(token_index, tag)| TagTarget {
                row: token_rows.start + token_index,
                tag,
                is_partial: example.is_partial,
            }));
            batch.ambiguous_words.extend(example.ambiguous_words.iter().map(|token_index| AmbiguousWord {
                row: token_rows.start + token_index,
                unlabeled_classes: &example.unlabeled_classes,
            }));
            for (tokens, target) in &example.class_targets {
                let rows = batch.input.get_token_rows(index, tokens);
                match target {
                    ClassTarget::Unknown => batch.unknown_mentions.push(rows),
                    _ => batch.known_mentions.push(KnownMention {
                        rows,
                        target,
                        loss_weight: self.class_weights[target.get_first_class()],
                        // The adjustments count only a set's first class, and would mask its others.
                        logit_adjustments: (example.has_partial_taxonomy
                            && !matches!(target, ClassTarget::Set(_)))
                        .then_some(&self.logit_adjustments[..]),
                    }),
                }
            }
            for (rows, labels) in &example.label_targets {
                mention_rows.push(batch.input.to_batch_rows(index, rows.clone()));
                mention_labels.push(labels);
            }
            for phrase in example.negative_spans.sample_phrases(rng) {
                batch.unlabeled_words.push(batch.input.get_token_rows(index, &phrase));
            }
            for name in &example.negative_spans.names {
                batch.unlabeled_names.push(batch.input.get_token_rows(index, name));
            }
        }
        batch.known_mentions.sort_by_key(KnownMention::has_class_set);
        if let Some(sampler) = &self.label_sampler
            && !mention_rows.is_empty()
        {
            let labels = sampler.sample_labels(&mention_labels, &self.hierarchy, rng);
            batch.label_targets = Some(LabelTargets { mention_rows, labels });
        }
        batch
    }
}

/// Converts `documents` in parallel. The error, if any, is that of the first invalid document.
fn build_all_examples(builder: &ExampleBuilder, documents: &[Document]) -> Result<Vec<Example>> {
    let results: Vec<_> = documents.par_iter().map(|document| builder.build_examples(document)).collect();
    let mut examples = Vec::new();
    for (result, document) in results.into_iter().zip(documents) {
        examples.extend(result.map_err(|error| Error::from(error).with_location(&document.location))?);
    }
    Ok(examples)
}

/// With probability `dropout`, removes the letter case from `case_ids`, which has an entry per token of `example`.
fn apply_case_dropout(case_ids: &mut [u32], example: &Example, dropout: f32, rng: &mut Rng) {
    let random_value = rng.f32();
    if random_value < dropout * (1.0 - KEEP_FIRST_CASE_FRACTION) {
        case_ids.fill(LetterCase::Unknown as u32);
    } else if random_value < dropout {
        let first_word_length = 1 + example.tokens[1..].iter().take_while(|token| !token.starts_word).count();
        case_ids[first_word_length..].fill(LetterCase::Lower as u32);
    }
}

/// The number of mentions of each class of `taxonomy`.
fn count_classes(dataset: &Dataset, taxonomy: &Taxonomy) -> Vec<usize> {
    let counts = dataset.count_types();
    taxonomy.classes().iter().map(|class| counts.get(class.as_str()).copied().unwrap_or(0)).collect()
}

/// For each class, the log ratio of its frequency in the partial data to that in the fully labeled data.
///
/// Added to the partial data's logits, it keeps that data's label distribution out of the model's priors.
fn compute_logit_adjustments(full_counts: &[usize], partial_counts: &[usize]) -> Vec<f32> {
    /// Smooths the ratio of a class with few mentions towards 1.
    const PSEUDO_COUNT: f32 = 5.0;
    let [full_total, partial_total] =
        [full_counts, partial_counts].map(|counts| counts.iter().sum::<usize>() as f32);
    let compute_adjustment = |(&full_count, &partial_count): (&usize, &usize)| {
        if partial_count == 0 {
            return MASKED_LOGIT;
        }
        let scaled_count = partial_count as f32 * full_total / partial_total;
        ((scaled_count + PSEUDO_COUNT) / (full_count as f32 + PSEUDO_COUNT)).ln()
    };
    full_counts.iter().zip(partial_counts).map(compute_adjustment).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn logit_adjustment_is_log_frequency_ratio() {
        let adjustments = compute_logit_adjustments(&[995, 995, 2010], &[3990, 4010, 0]);
        assert!((adjustments[0] - 2f32.ln()).abs() < 1e-6 && adjustments[2] == MASKED_LOGIT);
        assert_eq!(compute_logit_adjustments(&[0, 0], &[90, 10]), [0.0; 2]);
    }
}
