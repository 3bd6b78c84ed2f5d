//! A sentence with one mention: a demonstration in a prompt, or an item of a response.

use sortal::text::ByteSpan;
use sortal::{Input, Options, Typer};

use crate::Result;

pub(super) struct Sentence {
    pub text: String,
    pub mention: ByteSpan,
}

impl Sentence {
    pub(super) fn get_mention_text(&self) -> &str {
        &self.text[self.mention.clone()]
    }

    /// Returns the text with the mention as its only span.
    pub(super) fn to_input(&self) -> Input<'_> {
        Input { text: &self.text, spans: Some(std::slice::from_ref(&self.mention)) }
    }
}

/// Returns the unknown probability of each span of `inputs`.
pub(super) fn compute_unknown_probabilities(typer: &Typer, inputs: &[Input]) -> Result<Vec<f32>> {
    let entities = typer.type_batch(inputs, &Options::default())?;
    Ok(entities.iter().flatten().map(|entity| entity.unknown).collect())
}
