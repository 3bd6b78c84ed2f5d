//! The transformer encoder. The differences between BERT, DistilBERT and RoBERTa are removed on import.

use burn::tensor::Tensor;
use sortal_text::LetterCase;

use super::encoder_input::EncoderInput;
use super::forward_context::ForwardContext;
use super::layers::{Embedding, Linear, ResidualLayerNorm};
use super::parameter_source::ParameterSource;
use super::parameter_spec::{Initializer, LayerSpec, ParameterGroup, ParameterSpec};
use crate::backend::{self, Activation, PackedLayout};
use crate::error::Result;
use crate::format::EncoderConfig;

/// The encoder's parameters outside its transformer layers.
pub struct EncoderSpec {
    /// `[vocab_size, hidden_size]`.
    pub token_embeddings: ParameterSpec,
    /// `[MAX_POSITIONS, hidden_size]`.
    pub position_embeddings: ParameterSpec,
    /// One row for each [`LetterCase`], if the encoder has case embeddings.
    pub case_embeddings: Option<ParameterSpec>,
    /// Normalizes the sum of the embeddings.
    pub embedding_norm: LayerSpec,
}

impl EncoderSpec {
    /// The parameters for `config`.
    pub fn new(config: &EncoderConfig) -> Self {
        let build_spec =
            |name, row_count, group| ParameterSpec::new(name, [row_count, config.hidden_size], group);
        let group = ParameterGroup::InputEmbeddings;
        Self {
            token_embeddings: build_spec(
                "embeddings.words",
                config.vocab_size,
                ParameterGroup::TokenEmbeddings,
            ),
            position_embeddings: build_spec("embeddings.positions", EncoderConfig::MAX_POSITIONS, group),
            case_embeddings: config.has_case_embeddings.then(|| {
                build_spec("embeddings.cases", LetterCase::COUNT, group)
                    .with_initializer(Initializer::Constant(0.0))
            }),
            embedding_norm: LayerSpec::for_layer_norm("embeddings.norm", config.hidden_size, group),
        }
    }
}

/// The parameters of one transformer layer.
pub struct EncoderLayerSpec {
    /// The query, key and value projections, stacked.
    pub qkv: LayerSpec,
    /// The projection of the attention output.
    pub attention_output: LayerSpec,
    /// The normalization after attention.
    pub attention_norm: LayerSpec,
    /// From `hidden_size` to `intermediate_size`.
    pub ffn_up: LayerSpec,
    /// From `intermediate_size` to `hidden_size`.
    pub ffn_down: LayerSpec,
    /// The normalization after the feed-forward network.
    pub output_norm: LayerSpec,
}

impl EncoderLayerSpec {
    /// The parameters of the layer at `index`.
    pub fn new(config: &EncoderConfig, index: usize) -> Self {
        let EncoderConfig { hidden_size, intermediate_size, .. } = *config;
        let group = ParameterGroup::EncoderLayer(index);
        let build_linear = |name, input_size, output_size| {
            LayerSpec::for_linear(&format!("layers.{index}.{name}"), input_size, output_size, group)
        };
        let build_norm =
            |name| LayerSpec::for_layer_norm(&format!("layers.{index}.{name}"), hidden_size, group);
        Self {
            qkv: build_linear("qkv", hidden_size, 3 * hidden_size),
            attention_output: build_linear("attention_out", hidden_size, hidden_size),
            attention_norm: build_norm("attention_norm"),
            ffn_up: build_linear("expand", hidden_size, intermediate_size),
            ffn_down: build_linear("contract", intermediate_size, hidden_size),
            output_norm: build_norm("output_norm"),
        }
    }
}

/// Maps tokens to contextual hidden states.
pub struct Encoder {
    token_embeddings: Embedding,
    position_embeddings: Embedding,
    case_embeddings: Option<Embedding>,
    embedding_norm: ResidualLayerNorm,
    layers: Vec<EncoderLayer>,
}

impl Encoder {
    /// Validates `config`, and loads every parameter from `source`.
    pub fn load(config: &EncoderConfig, source: &dyn ParameterSource) -> Result<Self> {
        config.validate()?;
        let spec = EncoderSpec::new(config);
        Ok(Self {
            token_embeddings: Embedding::load(&spec.token_embeddings, source)?,
            position_embeddings: Embedding::load(&spec.position_embeddings, source)?,
            case_embeddings: spec.case_embeddings.map(|spec| Embedding::load(&spec, source)).transpose()?,
            embedding_norm: ResidualLayerNorm::load(&spec.embedding_norm, config.layer_norm_eps, source)?,
            layers: (0..config.num_layers)
                .map(|index| EncoderLayer::load(config, index, source))
                .collect::<Result<_>>()?,
        })
    }

    /// Replaces the first layers with all the layers of `lower`.
    pub fn with_lower_layers(mut self, lower: &Self) -> Self {
        self.layers[..lower.layers.len()].clone_from_slice(&lower.layers);
        self
    }

    /// The hidden states, `[input.layout.row_count, hidden_size]`.
    pub fn forward(&self, input: &EncoderInput, context: &ForwardContext) -> Tensor<2> {
        let mut auxiliary_embeddings = self.position_embeddings.lookup(&input.position_ids);
        if let Some(case_embeddings) = &self.case_embeddings {
            auxiliary_embeddings =
                backend::add(auxiliary_embeddings, case_embeddings.lookup(&input.case_ids));
        }
        let x =
            self.embedding_norm.forward(self.token_embeddings.lookup(&input.token_ids), auxiliary_embeddings);
        self.layers.iter().fold(context.apply_dropout(x), |x, layer| layer.forward(x, &input.layout, context))
    }
}

#[derive(Clone)]
struct EncoderLayer {
    qkv: Linear,
    attention_output: Linear,
    attention_norm: ResidualLayerNorm,
    ffn_up: Linear,
    ffn_down: Linear,
    output_norm: ResidualLayerNorm,
    num_heads: usize,
}

impl EncoderLayer {
    fn load(config: &EncoderConfig, index: usize, source: &dyn ParameterSource) -> Result<Self> {
        let spec = EncoderLayerSpec::new(config, index);
        Ok(Self {
            qkv: Linear::load(&spec.qkv, source)?,
            attention_output: Linear::load(&spec.attention_output, source)?,
            attention_norm: ResidualLayerNorm::load(&spec.attention_norm, config.layer_norm_eps, source)?,
            ffn_up: Linear::load(&spec.ffn_up, source)?,
            ffn_down: Linear::load(&spec.ffn_down, source)?,
            output_norm: ResidualLayerNorm::load(&spec.output_norm, config.layer_norm_eps, source)?,
            num_heads: config.num_heads,
        })
    }

    fn forward(&self, x: Tensor<2>, layout: &PackedLayout, context: &ForwardContext) -> Tensor<2> {
        let qkv = self.qkv.forward_with(x.clone(), Activation::None, context);
        let context_vectors = backend::attention(qkv, self.num_heads, layout);
        let update = self.attention_output.forward_with(context_vectors, Activation::None, context);
        let x = self.attention_norm.forward(context.apply_dropout(update), x);

        let intermediate = self.ffn_up.forward_with(x.clone(), Activation::Gelu, context);
        let update = self.ffn_down.forward_with(intermediate, Activation::None, context);
        self.output_norm.forward(context.apply_dropout(update), x)
    }
}
