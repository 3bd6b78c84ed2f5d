//! The preparation stages that use or change the starting model.

use sortal::text::InputFormat;
use sortal::{Input, Options, Typer};

use crate::config::ShrinkConfig;
use crate::documents::{exclude_labeled_entities, sample_encoder_input};
use crate::error::Result;
use crate::event::Event;
use crate::run::TrainingRun;

/// The number of mentions on which pruning measures activations.
const PRUNING_SAMPLE_SIZE: usize = 256;

/// Compresses the pretrained encoder, if the recipe asks for it.
pub(crate) fn shrink_encoder(run: &mut TrainingRun) -> Result<()> {
    let documents: Vec<_> = run.iter_documents().filter(|document| !document.spans.is_empty()).collect();
    // Data without mentions is rejected later, with a more specific error.
    if run.recipe.shrink == ShrinkConfig::default() || documents.is_empty() {
        return Ok(());
    }
    let tokenizer = run.pretrained.load_tokenizer()?;
    let activation_sample =
        sample_encoder_input(&InputFormat::Sentence, &tokenizer, &documents, PRUNING_SAMPLE_SIZE)?;
    run.pretrained.shrink(run.recipe.shrink, &activation_sample)
}

/// With `keep_mentions`, records the unlabeled mentions that the starting model detects. Otherwise the data
/// would train them as non-mentions.
///
/// Partial data needs this only if there is no other data, in which case nothing else supervises the outside tag.
pub(crate) fn pseudo_label_spans(run: &mut TrainingRun, on_event: &mut dyn FnMut(Event)) -> Result<()> {
    let is_enabled = run.recipe.keep_mentions && run.pretrained.has_mention_head();
    let Some(source_model) = run.pretrained.source_model.as_ref().filter(|_| is_enabled) else {
        return Ok(());
    };
    let mut documents: Vec<_> = if run.has_full_annotations() {
        run.train.documents.iter_mut().filter(|document| !document.is_partial).collect()
    } else {
        run.train.documents.iter_mut().chain(&mut run.partial.documents).collect()
    };
    let inputs: Vec<Input> = documents.iter().map(|document| document.text.as_str().into()).collect();
    let predictions = Typer::new(source_model, &run.device)?.type_batch(&inputs, &Options::default())?;
    let mut span_count = 0;
    for (document, entities) in documents.iter_mut().zip(predictions) {
        let entities = exclude_labeled_entities(document, entities);
        span_count += entities.len();
        document.pseudo_label_spans = Some(entities.iter().map(|entity| entity.start..entity.end).collect());
    }
    on_event(Event::Message(format!(
        "the starting model finds {span_count} unlabelled mentions, which the new model is trained to find too"
    )));
    Ok(())
}
