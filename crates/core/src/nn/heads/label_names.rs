//! Embeds a label from its name.

use sortal_text::Tokenizer;

use crate::backend::{mean_pool_spans, to_cpu_tensor, to_matrix};
use crate::error::{Error, Result};
use crate::format::StoredTensor;
use crate::math::{Matrix, dot};

/// The mean token embedding of each name. The name of a path is its last component.
///
/// With `rescale`, each vector gets the typical magnitude of a hidden state. Training does not change the token
/// embeddings, so a name has the same vector before, during and after it.
pub fn embed_names(
    names: &[&str],
    token_embeddings: &StoredTensor,
    tokenizer: &Tokenizer,
    rescale: bool,
) -> Result<Matrix> {
    const TARGET_RMS: f32 = 0.5;
    let (mut token_ids, mut spans) = (Vec::new(), Vec::new());
    for name in names {
        let last_component = name.rsplit('/').find(|component| !component.is_empty()).unwrap_or(name);
        let name_ids = tokenizer.encode_phrase(&last_component.replace('_', " "))?;
        if name_ids.is_empty() {
            return Err(Error::invalid_option(format!(
                "the name {name:?} holds nothing that the model can read"
            )));
        }
        spans.push(token_ids.len()..token_ids.len() + name_ids.len());
        token_ids.extend(name_ids);
    }
    let mut vectors =
        to_matrix(mean_pool_spans(to_cpu_tensor(token_embeddings.lookup_rows(&token_ids)), &spans));
    if rescale {
        for vector in vectors.rows_mut() {
            let rms = (dot(vector, vector) / vector.len() as f32).sqrt().max(1e-12);
            vector.iter_mut().for_each(|value| *value *= TARGET_RMS / rms);
        }
    }
    Ok(vectors)
}
