//! The tensor names of the supported Hugging Face architectures.

/// The names of an architecture's modules in a checkpoint.
pub(super) struct Architecture {
    /// The prefix that a checkpoint with a task head adds to the encoder's tensors.
    pub model_prefix: &'static str,
    /// The prefix of the transformer layers. It is followed by the layer index, then by one of the next six fields.
    pub layer_prefix: &'static str,
    pub qkv: [&'static str; 3],
    pub attention_output: &'static str,
    pub attention_norm: &'static str,
    pub ffn_up: &'static str,
    pub ffn_down: &'static str,
    pub output_norm: &'static str,
    pub masked_lm_dense: &'static str,
    pub masked_lm_norm: &'static str,
    pub masked_lm_bias: &'static str,
    /// Whether position IDs start after the padding token's ID instead of at 0.
    pub has_position_offset: bool,
}

const BERT: Architecture = Architecture {
    model_prefix: "bert",
    layer_prefix: "encoder.layer",
    qkv: ["attention.self.query", "attention.self.key", "attention.self.value"],
    attention_output: "attention.output.dense",
    attention_norm: "attention.output.LayerNorm",
    ffn_up: "intermediate.dense",
    ffn_down: "output.dense",
    output_norm: "output.LayerNorm",
    masked_lm_dense: "cls.predictions.transform.dense",
    masked_lm_norm: "cls.predictions.transform.LayerNorm",
    masked_lm_bias: "cls.predictions.bias",
    has_position_offset: false,
};

const ROBERTA: Architecture = Architecture {
    model_prefix: "roberta",
    masked_lm_dense: "lm_head.dense",
    masked_lm_norm: "lm_head.layer_norm",
    masked_lm_bias: "lm_head.bias",
    has_position_offset: true,
    ..BERT
};

const DISTILBERT: Architecture = Architecture {
    model_prefix: "distilbert",
    layer_prefix: "transformer.layer",
    qkv: ["attention.q_lin", "attention.k_lin", "attention.v_lin"],
    attention_output: "attention.out_lin",
    attention_norm: "sa_layer_norm",
    ffn_up: "ffn.lin1",
    ffn_down: "ffn.lin2",
    output_norm: "output_layer_norm",
    masked_lm_dense: "vocab_transform",
    masked_lm_norm: "vocab_layer_norm",
    masked_lm_bias: "vocab_projector.bias",
    has_position_offset: false,
};

impl Architecture {
    /// Returns the architecture for the `model_type` of a `config.json`, if it is supported.
    pub(super) fn from_model_type(model_type: &str) -> Option<Self> {
        match model_type {
            "bert" => Some(BERT),
            "distilbert" => Some(DISTILBERT),
            "roberta" | "xlm-roberta" => Some(ROBERTA),
            _ => None,
        }
    }
}
