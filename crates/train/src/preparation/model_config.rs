//! Derives the configuration of the model to train from the starting model, the data and the recipe.

use std::collections::BTreeSet;

use sortal::Taxonomy;
use sortal::format::{EncoderConfig, ModelConfig, ModelKind};
use sortal::text::{InputFormat, find_common_scripts};

use crate::error::{Result, TrainingError};
use crate::run::TrainingRun;

/// For the open-set head.
const MAX_TYPES: usize = 5000;
/// For a label head.
const MAX_LABELS: usize = 100_000;

/// An open-set model for the types of the training data.
pub(crate) fn build_open_set_config(run: &TrainingRun) -> Result<ModelConfig> {
    let types = run
        .iter_documents()
        .flat_map(|document| (0..document.spans.len()).flat_map(|index| document.get_allowed_types(index)));
    build_base_config(run, BTreeSet::from_iter(types).into_iter().cloned().collect(), MAX_TYPES)
}

/// A multi-label model for the labels of the training data and of the taxonomy file.
pub(crate) fn build_multi_label_config(run: &TrainingRun) -> Result<ModelConfig> {
    Ok(ModelConfig {
        kind: ModelKind::MultiLabel { labels: run.recipe.labels.to_label_config(Vec::new()) },
        input_format: run.recipe.labels.input_format.clone(),
        // It always predicts its most probable label.
        unknown_threshold: 1.0,
        ..build_base_config(run, list_labels(run), MAX_LABELS)?
    })
}

/// `source_config` with a label head for the labels of the training data and of the taxonomy file.
pub(crate) fn build_add_labels_config(run: &TrainingRun, source_config: &ModelConfig) -> Result<ModelConfig> {
    if source_config.is_multi_label() {
        return Err(TrainingError::AddLabelsToMultiLabelModel.into());
    }
    if !source_config.taught_types.is_empty() {
        return Err(TrainingError::AddLabelsToTaughtModel.into());
    }
    if !run.recipe.labels.input_format.is_sentence() {
        return Err(TrainingError::AddLabelsInputFormat.into());
    }
    let labels = list_labels(run);
    Ok(ModelConfig {
        provenance: build_base_config(run, labels.clone(), MAX_LABELS)?.provenance,
        kind: ModelKind::OpenSet { labels: Some(run.recipe.labels.to_label_config(labels)) },
        input_format: InputFormat::Sentence,
        ..source_config.clone()
    })
}

/// The pretrained encoder's configuration, with letter-case embeddings if the recipe adds them.
pub(crate) fn build_encoder_config(run: &TrainingRun) -> EncoderConfig {
    let config = &run.pretrained.config;
    EncoderConfig {
        has_case_embeddings: config.has_case_embeddings || run.recipe.letter_case,
        ..config.clone()
    }
}

/// Whether the model gets a mention head. Partial data alone cannot train a new one, because it never marks a
/// word as outside every mention.
pub(crate) fn needs_mention_head(run: &TrainingRun, input_format: &InputFormat) -> bool {
    input_format.is_sentence() && (run.has_full_annotations() || run.pretrained.has_mention_head())
}

fn build_base_config(run: &TrainingRun, types: Vec<String>, max_type_count: usize) -> Result<ModelConfig> {
    let taxonomy = Taxonomy::from(types);
    let type_count = taxonomy.classes().len();
    if type_count == 0 {
        return Err(TrainingError::NoTypedMentions.into());
    }
    if type_count > max_type_count {
        return Err(TrainingError::TooManyTypes { type_count, max_type_count }.into());
    }
    let mut config =
        ModelConfig { encoder: build_encoder_config(run), ..run.pretrained.build_model_config(taxonomy) };
    config.scripts.extend(run.recipe.scripts.clone());
    // An empty list supports every script, and stays empty.
    if !config.scripts.is_empty() {
        let mentions = run
            .iter_documents()
            .flat_map(|document| document.spans.iter().map(|span| &document.text[span.clone()]));
        config.scripts.extend(find_common_scripts(mentions));
        config.scripts.sort();
        config.scripts.dedup();
    }
    config.provenance.licenses.extend(run.recipe.license.clone());
    config.provenance.licenses.dedup();
    config.provenance.credits.extend(run.recipe.credits.clone());
    Ok(config)
}

/// The labels of the training data and of the taxonomy file, sorted.
fn list_labels(run: &TrainingRun) -> Vec<String> {
    let mut labels = BTreeSet::new();
    for dataset in [&run.train, &run.partial] {
        labels.extend(
            dataset.count_labels().into_keys().chain(dataset.taxonomy_paths.iter().map(String::as_str)),
        );
    }
    labels.into_iter().map(String::from).collect()
}
