//! The encoder with its heads.

use std::cell::RefCell;

use burn::tensor::Device;

use super::encoder::Encoder;
use super::heads::{LabelHead, MahalanobisScorer, MentionHead, OpenSetHead, PrototypeClassifier};
use super::parameter_source::{Parameter, ParameterSource, StoredParameters};
use super::parameter_spec::ParameterSpec;
use crate::error::Result;
use crate::format::{Model, ModelConfig};

/// All the layers of a model. Its [`ModelConfig`] determines which heads exist.
pub struct Network {
    /// The transformer encoder.
    pub encoder: Encoder,
    /// Finds mentions in raw text.
    pub mention_head: Option<MentionHead>,
    /// Gives a mention its type. A multi-label model has none.
    pub open_set_head: Option<OpenSetHead>,
    /// Measures a mention's distance to each class, if the unknown calibration uses it.
    pub mahalanobis_scorer: Option<MahalanobisScorer>,
    /// Gives a mention its labels and its box.
    pub label_head: Option<LabelHead>,
    /// Scores the taught types.
    pub prototype_classifier: Option<PrototypeClassifier>,
    parameters: Vec<ParameterSpec>,
}

impl Network {
    /// Loads the encoder on `device`, and the heads on the CPU.
    ///
    /// On a GPU the heads would need a second read-back, between finding mentions and typing them.
    pub fn load_for_inference(model: &Model, device: &Device) -> Result<Self> {
        let (config, parameters) = (&model.config, RefCell::default());
        config.validate()?;
        let encoder_source =
            RecordingSource { inner: &StoredParameters::new(&model.weights, device), specs: &parameters };
        let source =
            &RecordingSource { inner: &StoredParameters::on_cpu(&model.weights), specs: &parameters };
        let uses_distance = config.unknown_calibration.weights.distance != 0.0;
        let has_taught_types = !config.taught_types.is_empty();
        Ok(Self {
            encoder: Encoder::load(&config.encoder, &encoder_source)?,
            mention_head: config.has_mention_head.then(|| MentionHead::load(config, source)).transpose()?,
            open_set_head: (!config.is_multi_label())
                .then(|| OpenSetHead::load(config, source))
                .transpose()?,
            mahalanobis_scorer: uses_distance.then(|| MahalanobisScorer::load(config, source)).transpose()?,
            label_head: LabelHead::load_for_inference(config, source)?,
            prototype_classifier: has_taught_types
                .then(|| PrototypeClassifier::load(config, source))
                .transpose()?,
            parameters: parameters.take(),
        })
    }

    /// Loads the encoder, the mention head and the one typing head that trains: the label head if the model has
    /// one, and otherwise the open-set head.
    ///
    /// The order of loading is the order of random initialization, so changing it changes seeded runs.
    pub fn load_for_training(config: &ModelConfig, source: &dyn ParameterSource) -> Result<Self> {
        let parameters = RefCell::default();
        let source = &RecordingSource { inner: source, specs: &parameters };
        Ok(Self {
            encoder: Encoder::load(&config.encoder, source)?,
            mention_head: config.has_mention_head.then(|| MentionHead::load(config, source)).transpose()?,
            open_set_head: config
                .label_config()
                .is_none()
                .then(|| OpenSetHead::load(config, source))
                .transpose()?,
            mahalanobis_scorer: None,
            label_head: LabelHead::load_for_training(config, source)?,
            prototype_classifier: None,
            parameters: parameters.take(),
        })
    }

    /// The specification of every parameter, in the order of loading.
    pub fn parameters(&self) -> &[ParameterSpec] {
        &self.parameters
    }
}

/// Lists the parameters as they are loaded, so that no module can omit one from the list.
struct RecordingSource<'a> {
    inner: &'a dyn ParameterSource,
    specs: &'a RefCell<Vec<ParameterSpec>>,
}

impl ParameterSource for RecordingSource<'_> {
    fn load(&self, spec: &ParameterSpec) -> Result<Parameter<'_>> {
        let mut specs = self.specs.borrow_mut();
        if !specs.iter().any(|recorded| recorded.name == spec.name) {
            specs.push(spec.clone());
        }
        self.inner.load(spec)
    }
}
