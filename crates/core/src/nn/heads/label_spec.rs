//! The parameters of the label head. Their initializers make a mention most similar to the labels whose names it
//! resembles.

use crate::format::{BoxConfig, ModelConfig};
use crate::nn::parameter_spec::{Initializer, LayerSpec, ParameterGroup, ParameterSpec};

/// Every parameter that a label head can have. A vector head and a box head each use some of them.
pub struct LabelHeadSpec {
    /// Projects a mention to a box's center and offsets or, in a vector head, to a vector.
    pub mention_projection: LayerSpec,
    /// In a vector head, each label's vector and bias.
    pub vectors: LayerSpec,
    /// In a box head, projects the embedding of a label's name to a center and offsets.
    pub name_projection: LayerSpec,
    /// In a trained box head, each label's quantized box.
    pub boxes: ParameterSpec,
    /// In training, the vector that each label adds to the projection of its name.
    pub box_corrections: ParameterSpec,
    /// In training, the value that each label adds to all of its offsets. It learns how frequent the label is.
    pub box_sizes: ParameterSpec,
    hidden_size: usize,
}

impl LabelHeadSpec {
    /// The parameters for `config`, which has a label head.
    pub fn new(config: &ModelConfig) -> Self {
        use Initializer::{BoxProjection, Constant, ConstantHalves, LabelNames, ScaledIdentity};
        use ParameterGroup::{LabelBiases, LabelEmbeddings, LabelProjection};

        let (hidden_size, label_count) = (config.encoder.hidden_size, config.list_label_names().len());
        let boxes = config.label_config().and_then(|labels| labels.boxes);
        let output_size = boxes.map_or(hidden_size, BoxConfig::row_size);
        let build_projection = |name| LayerSpec::for_linear(name, hidden_size, output_size, LabelProjection);

        let limit = compute_uniform_limit(hidden_size);
        let box_projection = BoxProjection { center_limit: 2.0 * limit, offset_limit: 0.1 * limit };
        // A cloze starts as the masked LM's own output layer.
        let is_cloze = config.input_format.is_cloze();
        let (identity_scale, label_bias) =
            if is_cloze { (1.0, 0.0) } else { (0.1, -(label_count as f32 / 10.0).ln_1p()) };
        // The biases of the offsets make a mention's box start small, and a label's large.
        let (mention_weight, mention_bias) = match boxes {
            Some(_) => (box_projection, ConstantHalves([0.0, -0.1])),
            None => (ScaledIdentity(identity_scale), Constant(0.0)),
        };
        let mut vectors = LayerSpec::for_linear("labels.vectors", hidden_size, label_count, LabelEmbeddings)
            .with_initializers(LabelNames { rescale: !is_cloze }, Constant(label_bias));
        vectors.bias.group = LabelBiases;
        Self {
            mention_projection: build_projection("labels.mentions")
                .with_initializers(mention_weight, mention_bias),
            vectors,
            name_projection: build_projection("labels.names")
                .with_initializers(box_projection, ConstantHalves([0.0, 0.5])),
            boxes: ParameterSpec::new("labels.boxes", [label_count, output_size], LabelEmbeddings),
            box_corrections: ParameterSpec::new(
                "labels.corrections",
                [label_count, output_size],
                LabelEmbeddings,
            )
            .with_initializer(Constant(0.0)),
            box_sizes: ParameterSpec::new("labels.sizes", [label_count, 1], LabelBiases)
                .with_initializer(Constant(0.0)),
            hidden_size,
        }
    }

    /// The highway layer at `index`. Its gates start mostly closed, so that it passes its input through.
    pub(super) fn build_highway_spec(&self, index: usize) -> LayerSpec {
        let (name, size) = (format!("labels.highway.{index}"), self.hidden_size);
        LayerSpec::for_linear(&name, size, 2 * size, ParameterGroup::LabelProjection).with_initializers(
            Initializer::Uniform(compute_uniform_limit(size)),
            Initializer::ConstantHalves([0.0, -1.0]),
        )
    }
}

fn compute_uniform_limit(input_size: usize) -> f32 {
    (input_size as f32).powf(-0.5)
}
