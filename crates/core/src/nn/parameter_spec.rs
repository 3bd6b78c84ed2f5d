//! The description of a parameter: its name in a model file, shape, group and initializer.

use crate::error::{Error, Result};
use crate::format::{StoredTensor, Weights};
use crate::math::Matrix;

/// The parameters that are frozen, given a learning rate or carried over to another model together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterGroup {
    /// The token embeddings.
    TokenEmbeddings,
    /// The position and letter-case embeddings, and the layer normalization that follows them.
    InputEmbeddings,
    /// The transformer layer with this index.
    EncoderLayer(usize),
    /// The masked language model's head.
    MaskedLm,
    /// The tagger that finds mentions.
    MentionHead,
    /// Any head that needs no special treatment: it trains at the head learning rate, and is frozen when labels
    /// are added. Currently these are the open-set classifiers.
    Head,
    /// The label head's layers, which all labels share.
    LabelProjection,
    /// The label head's parameters that have a row for each label.
    LabelEmbeddings,
    /// The label head's parameters that have one value for each label.
    LabelBiases,
    /// Statistics of the training data, which are computed after training.
    Calibration,
    /// The prototypes and boxes of taught types.
    Prototypes,
}

impl ParameterGroup {
    /// Whether the group belongs to the encoder.
    pub fn is_encoder(self) -> bool {
        match self {
            Self::TokenEmbeddings | Self::InputEmbeddings | Self::EncoderLayer(_) => true,
            Self::MaskedLm
            | Self::MentionHead
            | Self::Head
            | Self::LabelProjection
            | Self::LabelEmbeddings
            | Self::LabelBiases
            | Self::Calibration
            | Self::Prototypes => false,
        }
    }

    /// Whether the group belongs to the label head.
    pub fn is_label_head(self) -> bool {
        match self {
            Self::LabelProjection | Self::LabelEmbeddings | Self::LabelBiases => true,
            Self::TokenEmbeddings
            | Self::InputEmbeddings
            | Self::EncoderLayer(_)
            | Self::MaskedLm
            | Self::MentionHead
            | Self::Head
            | Self::Calibration
            | Self::Prototypes => false,
        }
    }
}

/// The value that a parameter gets when the starting weights do not have it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Initializer {
    /// None: the value is pretrained, or is computed outside training.
    Required,
    /// This value in every entry.
    Constant(f32),
    /// One value in the first half of the entries, and another in the second half.
    ConstantHalves([f32; 2]),
    /// Uniform samples from minus this limit to the limit.
    Uniform(f32),
    /// The identity matrix times this factor.
    ScaledIdentity(f32),
    /// Uniform samples for a projection to box centers and offsets. All such projections share the samples for
    /// the centers, so that a mention starts closest to the labels whose names it resembles.
    BoxProjection {
        /// The limit of the rows that give the centers.
        center_limit: f32,
        /// The limit of the rows that give the offsets.
        offset_limit: f32,
    },
    /// The mean token embedding of each label's name.
    LabelNames {
        /// Whether to scale each embedding to the magnitude of a hidden state.
        rescale: bool,
    },
}

/// One matrix of the network.
#[derive(Clone, Debug, PartialEq)]
pub struct ParameterSpec {
    /// The name of the tensor in a model file.
    pub name: String,
    /// The numbers of rows and columns.
    pub shape: [usize; 2],
    /// The group that training treats it with.
    pub group: ParameterGroup,
    /// Its initial value.
    pub initializer: Initializer,
}

impl ParameterSpec {
    /// A parameter with [`Initializer::Required`].
    pub fn new(name: impl Into<String>, shape: [usize; 2], group: ParameterGroup) -> Self {
        Self { name: name.into(), shape, group, initializer: Initializer::Required }
    }

    /// Replaces the initializer.
    pub fn with_initializer(self, initializer: Initializer) -> Self {
        Self { initializer, ..self }
    }

    /// The parameter's tensor in `weights`, after a check of its shape.
    pub fn find_in<'a>(&self, weights: &'a Weights<'a>) -> Result<&'a StoredTensor<'a>> {
        let Self { name, shape, .. } = self;
        match weights.get(name) {
            Some(tensor) if tensor.shape() == *shape => Ok(tensor),
            Some(tensor) => Err(Error::invalid_model(format!(
                "the tensor {name} has the shape {:?}, and must have {shape:?}",
                tensor.shape()
            ))),
            None => Err(Error::invalid_model(format!("the model lacks the tensor {name}"))),
        }
    }
}

/// The two parameters of a linear layer or a layer normalization.
#[derive(Clone, Debug, PartialEq)]
pub struct LayerSpec {
    /// `[output_size, input_size]` in a linear layer, and `[1, size]` in a layer normalization.
    pub weight: ParameterSpec,
    /// `[1, output_size]`.
    pub bias: ParameterSpec,
}

impl LayerSpec {
    /// The parameters of a linear layer called `name`.
    pub fn for_linear(name: &str, input_size: usize, output_size: usize, group: ParameterGroup) -> Self {
        Self {
            weight: ParameterSpec::new(format!("{name}.weight"), [output_size, input_size], group),
            bias: ParameterSpec::new(format!("{name}.bias"), [1, output_size], group),
        }
    }

    /// The parameters of a layer normalization called `name`.
    pub fn for_layer_norm(name: &str, size: usize, group: ParameterGroup) -> Self {
        let build_spec = |suffix| ParameterSpec::new(format!("{name}.{suffix}"), [1, size], group);
        Self { weight: build_spec("weight"), bias: build_spec("bias") }
    }

    /// Replaces the initializers.
    pub fn with_initializers(self, weight: Initializer, bias: Initializer) -> Self {
        Self { weight: self.weight.with_initializer(weight), bias: self.bias.with_initializer(bias) }
    }

    /// Stores the layer's values in `weights`.
    pub fn insert_into<'a>(
        &self,
        weights: &mut Weights<'a>,
        weight: impl Into<StoredTensor<'a>>,
        bias: Vec<f32>,
    ) {
        let output_size = bias.len();
        weights.insert(&self.weight.name, weight);
        weights.insert(&self.bias.name, Matrix::new(bias, output_size));
    }
}
