//! Selects a masked LM for the dataset's language.

use sortal::format::EncoderConfig;
use sortal_data::Dataset;
use whatlang::{Detector, Lang};

use crate::Result;
use crate::config::KeywordSubstitutionConfig;
use crate::error::GenerationError;
use crate::event::Event;
use crate::pretrained::PretrainedModel;

const ENGLISH_MASKED_LM: &str = "distilbert/distilbert-base-uncased";
/// English encoders have up to about 50,000 tokens, and multilingual encoders more than twice as many.
const MAX_ENGLISH_VOCAB_SIZE: usize = 100_000;
/// The size of the sample for language detection.
const MAX_SAMPLE_DOCUMENTS: usize = 200;
const MAX_CHARACTERS_PER_DOCUMENT: usize = 500;

/// Returns the masked LM for stage one, or `None` to skip the stage.
///
/// The order of preference is the model that `config` names, `initial_model` if it has a masked-LM head, and
/// an English model. If none applies, the reason is sent to `on_event`.
pub fn select_masked_lm(
    config: &KeywordSubstitutionConfig,
    encoder: &EncoderConfig,
    initial_model: Option<&PretrainedModel>,
    data: &Dataset,
    on_event: &mut dyn FnMut(Event),
) -> Result<Option<PretrainedModel>> {
    if config.max_mentions == 0 {
        return Ok(None);
    }
    if let Some(name) = &config.masked_lm {
        return load_masked_lm(name, on_event).map(Some);
    }
    if let Some(model) = initial_model.filter(|model| model.has_masked_lm_head()) {
        return Ok(Some(model.clone()));
    }
    let reason = if encoder.vocab_size > MAX_ENGLISH_VOCAB_SIZE {
        "the encoder is multilingual".into()
    } else if !is_english(data) {
        "the data does not read as English".into()
    } else {
        match load_masked_lm(ENGLISH_MASKED_LM, on_event) {
            Ok(model) => return Ok(Some(model)),
            // Training from the built-in model must work offline, so this error is not fatal.
            Err(error) => strip_help(&error.to_string()).to_owned(),
        }
    };
    on_event(Event::Message(format!(
        "skipping stage one: {reason}\n  \
         help: set stage_one.masked_lm in a recipe to a masked LM for the data's language"
    )));
    Ok(None)
}

fn load_masked_lm(name: &str, on_event: &mut dyn FnMut(Event)) -> Result<PretrainedModel> {
    let mut on_download =
        |file_name: &str| on_event(Event::Message(format!("downloading {file_name} of {name}")));
    let model = PretrainedModel::load(name, &mut on_download)?;
    if !model.has_masked_lm_head() {
        return Err(GenerationError::MissingMaskedLmHead {
            name: name.into(),
            suggestion: ENGLISH_MASKED_LM,
        }
        .into());
    }
    Ok(model)
}

/// Removes the help line from a formatted error.
fn strip_help(message: &str) -> &str {
    message.rsplit_once("\n  help: ").map_or(message, |(cause, _)| cause)
}

fn is_english(data: &Dataset) -> bool {
    let stride = data.documents.len().div_ceil(MAX_SAMPLE_DOCUMENTS).max(1);
    let sample_text: String = (data.documents.iter().step_by(stride))
        .flat_map(|document| document.text.chars().take(MAX_CHARACTERS_PER_DOCUMENT).chain([' ']))
        .collect();
    let Some(top_language) = whatlang::detect_lang(&sample_text) else { return false };
    // On a short sample with many names, one of seventy languages often scores slightly above English by chance.
    // So the top language must also be detected reliably when English is the only alternative.
    let pairwise_result = Detector::with_allowlist(vec![Lang::Eng, top_language]).detect(&sample_text);
    !pairwise_result.is_some_and(|result| result.lang() != Lang::Eng && result.is_reliable())
}
