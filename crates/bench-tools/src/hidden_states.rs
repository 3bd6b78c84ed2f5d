//! Encoder outputs for `cargo xtask bench parity`.

use anyhow::Result;
use serde_json::json;
use sortal::Device;
use sortal::backend::to_matrix;
use sortal::nn::{EncoderInput, ForwardContext};
use sortal_train::pretrained::PretrainedModel;

pub fn print_hidden_states(model_id: &str, texts: &[String]) -> Result<()> {
    let model = PretrainedModel::load(model_id, &mut |_| {})?;
    let (tokenizer, masked_lm_head) = (model.load_tokenizer()?, model.load_masked_lm_head()?);
    let tokens =
        texts.iter().map(|text| tokenizer.tokenize(text, 0..text.len())).collect::<Result<Vec<_>, _>>()?;
    let input =
        EncoderInput::new(&Vec::from_iter(tokens.iter().map(Vec::as_slice)), &tokenizer, &Device::flex());
    let packed_states = model.load_encoder()?.forward(&input, &ForwardContext::default());
    for rows in &input.layout.segments {
        let hidden_states = packed_states.clone().narrow(0, rows.start, rows.len());
        // Row 0 is the CLS token.
        let logits = masked_lm_head
            .as_ref()
            .map(|head| head.forward(hidden_states.clone().narrow(0, 1, 1)).into_values());
        println!("{}", json!({ "hidden": to_matrix(hidden_states).values(), "logits": logits }));
    }
    Ok(())
}
