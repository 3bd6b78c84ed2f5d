//! Errors of a training run.

/// A run that cannot start, or that failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TrainingError {
    /// The training data has no types to learn.
    #[error(
        "the training data has no mention with a type\n  help: `sortal inspect FILE` shows what was read"
    )]
    NoTypedMentions,
    /// The training data has more types than the task supports.
    #[error(
        "the data has {type_count} types, and the maximum is {max_type_count}\n  \
         help: `sortal inspect FILE` lists them; multi_label = true in a recipe has the highest limit"
    )]
    TooManyTypes {
        /// The number of types in the data.
        type_count: usize,
        /// The task's limit.
        max_type_count: usize,
    },
    /// A label head cannot be evaluated on dev.
    #[error(
        "the dev data has no mention with a label\n  help: omit --dev to split dev off the training data"
    )]
    NoDevLabels,
    /// The class centroids cannot be fitted.
    #[error(
        "every typed mention of the training data has \"any_of\", and calibration needs some with one type\n  \
         help: add such mentions, or set calibrate = false"
    )]
    OnlyLabelSets,
    /// The open-set head cannot be calibrated on dev.
    #[error(
        "the dev data has no mention of a type that was trained, apart from any with \"any_of\"\n  \
         help: omit --dev to split dev off the training data"
    )]
    NoDevMentions,
    /// The cloze input format was requested for an encoder without a masked-LM head.
    #[error(
        "a cloze needs an encoder with a masked-LM head\n  \
         help: start from one such as FacebookAI/roberta-base"
    )]
    MissingMaskedLmHead,
    /// Labels were to be added to a bare encoder.
    #[error("labels can be added only to a Sortal model")]
    AddLabelsToEncoder,
    /// Labels were to be added to a multi-label model.
    #[error("the model is multi-label: its labels are its types, and cannot be replaced")]
    AddLabelsToMultiLabelModel,
    /// Labels were to be added to a model with taught types.
    #[error(
        "the model has taught types, whose boxes would be lost\n  help: add the labels first, then teach"
    )]
    AddLabelsToTaughtModel,
    /// Labels were to be added with an input format that needs an encoder pass per mention.
    #[error(
        "added labels share the model's single encoder pass per sentence, \
         so labels.reading must be \"sentence\""
    )]
    AddLabelsInputFormat,
    /// The loss or the gradient norm is not finite.
    #[error(
        "training diverged at step {step}: the loss is {loss}\n  \
         help: lower learning_rate and head_learning_rate in a recipe"
    )]
    Diverged {
        /// The failed step, counted from 1.
        step: usize,
        /// The loss at that step.
        loss: f32,
    },
    /// A tensor could not be read back from the device.
    #[error("the device failed: {cause}\n  help: try --device cpu")]
    DeviceFailure {
        /// The backend's message.
        cause: String,
    },
    /// The training state could not be serialized.
    #[error("cannot serialize the checkpoint: {0}")]
    CheckpointSerialization(safetensors::SafeTensorError),
}
