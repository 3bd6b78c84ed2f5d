//! Gives every parameter of a training network its initial value.

use std::cell::{OnceCell, RefCell};

use fastrand::Rng;
use sortal_text::Tokenizer;

use super::encoder::EncoderSpec;
use super::heads::embed_names;
use super::network::Network;
use super::parameter_source::{Parameter, ParameterSource};
use super::parameter_spec::{Initializer, ParameterSpec};
use crate::backend::to_cpu_tensor;
use crate::error::Result;
use crate::format::{ModelConfig, Weights};
use crate::math::Matrix;

/// The initial weights of [`Network::load_for_training`], and the specification of each.
///
/// A parameter keeps its value from `pretrained` if that has one, and otherwise gets its initializer's. Every
/// shape is checked, so a training step need not check them.
pub fn initialize_parameters(
    config: &ModelConfig,
    pretrained: &Weights,
    tokenizer: &Tokenizer,
    seed: u64,
) -> Result<(Weights<'static>, Vec<ParameterSpec>)> {
    let source = InitializingSource {
        config,
        pretrained,
        tokenizer,
        rng: Rng::with_seed(seed).into(),
        box_center_weights: OnceCell::new(),
        weights: RefCell::default(),
    };
    let network = Network::load_for_training(config, &source)?;
    Ok((source.weights.into_inner(), network.parameters().to_vec()))
}

struct InitializingSource<'a> {
    config: &'a ModelConfig,
    pretrained: &'a Weights<'a>,
    tokenizer: &'a Tokenizer,
    rng: RefCell<Rng>,
    /// The rows that every [`Initializer::BoxProjection`] shares.
    box_center_weights: OnceCell<Vec<f32>>,
    /// The values of the parameters that have been loaded.
    weights: RefCell<Weights<'static>>,
}

impl ParameterSource for InitializingSource<'_> {
    fn load(&self, spec: &ParameterSpec) -> Result<Parameter<'_>> {
        // The initializer runs even for a pretrained parameter, so the others' values depend on the seed alone.
        match self.run_initializer(spec)?.filter(|_| !self.pretrained.contains(&spec.name)) {
            Some(values) => {
                let matrix = Matrix::new(values, spec.shape[1]);
                self.weights.borrow_mut().insert(&spec.name, matrix.clone());
                Ok(Parameter::Tensor(to_cpu_tensor(matrix)))
            }
            None => {
                let stored_tensor = spec.find_in(self.pretrained)?;
                self.weights.borrow_mut().insert(&spec.name, stored_tensor.clone().into_owned());
                Ok(Parameter::Stored(stored_tensor))
            }
        }
    }
}

impl InitializingSource<'_> {
    fn run_initializer(&self, spec: &ParameterSpec) -> Result<Option<Vec<f32>>> {
        let [row_count, column_count] = spec.shape;
        let count = row_count * column_count;
        Ok(Some(match spec.initializer {
            Initializer::Required => return Ok(None),
            Initializer::Constant(value) => vec![value; count],
            Initializer::ConstantHalves(values) => values.map(|value| vec![value; count / 2]).concat(),
            Initializer::Uniform(limit) => self.sample_uniform(count, limit),
            Initializer::ScaledIdentity(scale) => {
                (0..count).map(|index| if index % (column_count + 1) == 0 { scale } else { 0.0 }).collect()
            }
            Initializer::BoxProjection { center_limit, offset_limit } => {
                let centers =
                    self.box_center_weights.get_or_init(|| self.sample_uniform(count / 2, center_limit));
                [centers.clone(), self.sample_uniform(count / 2, offset_limit)].concat()
            }
            Initializer::LabelNames { rescale } => {
                let embeddings =
                    EncoderSpec::new(&self.config.encoder).token_embeddings.find_in(self.pretrained)?;
                embed_names(&self.config.list_label_names(), embeddings, self.tokenizer, rescale)?
                    .into_values()
            }
        }))
    }

    fn sample_uniform(&self, count: usize, limit: f32) -> Vec<f32> {
        let mut rng = self.rng.borrow_mut();
        (0..count).map(|_| (rng.f32() - 0.5) * 2.0 * limit).collect()
    }
}
