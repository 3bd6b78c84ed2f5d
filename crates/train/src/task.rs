//! What a run trains.

use sortal::format::Weights;
use sortal::nn::ParameterGroup;

/// Which heads a run trains, and whether it trains the encoder.
pub(crate) enum TrainingTask {
    /// Fine-tunes the encoder with the open-set head, which predicts one type or unknown.
    OpenSet,
    /// Fine-tunes the encoder with a label head, whose labels are the model's types.
    MultiLabel,
    /// Trains a label head on a finished open-set model.
    AddLabels {
        /// That model's weights as stored, without any earlier label head. They are exported unchanged.
        frozen_weights: Weights<'static>,
    },
}

impl TrainingTask {
    /// Whether the optimizer leaves `group` unchanged, when the recipe freezes `frozen_layer_count` layers.
    pub(crate) fn is_frozen(&self, group: ParameterGroup, frozen_layer_count: usize) -> bool {
        let trains_only_label_head = match self {
            Self::OpenSet | Self::MultiLabel => false,
            Self::AddLabels { .. } => true,
        };
        match group {
            // As in the open-set paper: most tokens never occur in the data, and their embeddings would not
            // move with those that do.
            ParameterGroup::TokenEmbeddings => true,
            ParameterGroup::InputEmbeddings => frozen_layer_count > 0,
            ParameterGroup::EncoderLayer(index) => index < frozen_layer_count,
            ParameterGroup::MaskedLm | ParameterGroup::MentionHead | ParameterGroup::Head => {
                trains_only_label_head
            }
            ParameterGroup::LabelProjection
            | ParameterGroup::LabelEmbeddings
            | ParameterGroup::LabelBiases => false,
            // These are fitted in closed form after training.
            ParameterGroup::Calibration | ParameterGroup::Prototypes => true,
        }
    }
}
