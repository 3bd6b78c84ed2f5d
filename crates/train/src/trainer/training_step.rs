//! One training step: the forward pass, the losses, the backward pass and the update.

use std::collections::BTreeMap;

use burn::tensor::Tensor;
use sortal::backend::{seed_device, upload_matrix};
use sortal::format::{EncoderConfig, ModelConfig, ModelKind, Weights};
use sortal::math::Matrix;
use sortal::nn::{Encoder, EncoderInput, ForwardContext, Network, ParameterGroup, StoredParameters};

use super::optimizer::{Gradients, apply_gradients, compute_gradient_norm};
use super::state::{ParameterState, TrainingState};
use crate::batching::{TrainingBatch, TrainingData};
use crate::context::TrainingContext;
use crate::error::{Result, TrainingError};
use crate::export::{embed_label_names, quantize_weights};
use crate::initialization::initialize_weights;
use crate::losses::{LabelLoss, MemoryBank, add_open_set_loss, tagging_loss};
use crate::task::TrainingTask;
use crate::tensors::{TrainableParameters, download_values};

/// A network's parameters on the training device, with their optimizer state.
pub(crate) struct Trainer<'a> {
    context: &'a TrainingContext<'a>,
    pub(super) state: TrainingState,
    frozen_tensors: BTreeMap<String, Tensor<2>>,
    /// The frozen parameters in their original form: the token embeddings may be product-quantized.
    frozen_weights: Weights<'static>,
    /// The frozen encoder layers, quantized as they will be after training.
    frozen_layers: Option<Encoder>,
    /// `None` if the task trains the open-set head.
    label_loss: Option<LabelLoss<'a>>,
}

impl<'a> Trainer<'a> {
    /// Starts from `pretrained`, and initializes the parameters that it lacks.
    pub(crate) fn new(
        context: &'a TrainingContext,
        data: &TrainingData,
        pretrained: &Weights<'static>,
    ) -> Result<Self> {
        let TrainingContext { task, config, recipe, tokenizer, device, .. } = context;
        let (mut weights, specs) =
            initialize_weights(config, pretrained, tokenizer, &data.activation_sample, context.seed)?;
        let frozen_layers = load_frozen_layers(context, &weights, &data.activation_sample)?;
        let label_loss = match config.label_config() {
            Some(_) => {
                Some(LabelLoss::new(&recipe.labels, embed_label_names(config, &weights, tokenizer)?, device))
            }
            None => None,
        };

        let (mut parameters, mut frozen_tensors) = (BTreeMap::new(), BTreeMap::new());
        for spec in specs {
            let tensor = upload_matrix(spec.find_in(&weights)?.to_matrix(), device);
            if task.is_frozen(spec.group, context.count_frozen_layers()) {
                frozen_tensors.insert(spec.name, tensor);
            } else {
                weights.remove(&spec.name);
                parameters.insert(spec.name, ParameterState::new(spec.group, tensor));
            }
        }
        let memory_bank = MemoryBank::new(&config.taxonomy);
        let state = TrainingState { parameters, memory_bank, completed_steps: 0, best_score: f64::MIN };
        Ok(Self { context, state, frozen_tensors, frozen_weights: weights, frozen_layers, label_loss })
    }

    /// Updates the parameters at `learning_rate_scale` times the peak learning rates. Returns the loss before
    /// the update.
    pub(super) fn train_step(
        &mut self,
        batch: &TrainingBatch,
        learning_rate_scale: f32,
        dropout_seed: u32,
    ) -> Result<f32> {
        let (loss, gradients) = self.compute_gradients(batch, dropout_seed)?;
        let loss = download_values(loss.unsqueeze())?[0];
        let gradient_norm = compute_gradient_norm(&gradients)?;
        if !(loss.is_finite() && gradient_norm.is_finite()) {
            return Err(TrainingError::Diverged { step: self.state.completed_steps + 1, loss }.into());
        }
        apply_gradients(&mut self.state, gradients, gradient_norm, learning_rate_scale, self.context.recipe);
        Ok(loss)
    }

    /// The graph is dropped on return. Its references to the weights would force the update to copy them.
    fn compute_gradients(
        &mut self,
        batch: &TrainingBatch,
        dropout_seed: u32,
    ) -> Result<(Tensor<1>, Gradients)> {
        let trainable_tensors = (self.state.parameters.iter()).map(|(name, parameter)| {
            (name.clone(), parameter.adamw.weights.clone().autodiff().require_grad())
        });
        let leaves = TrainableParameters(trainable_tensors.chain(self.frozen_tensors.clone()).collect());
        let network = Network::load_for_training(&self.context.config, &leaves)?;
        let loss = self.compute_loss(network, batch, dropout_seed)?;

        let mut graph_gradients = loss.backward();
        let take_gradient =
            |name: &String| Some((name.clone(), leaves.0[name].grad_remove(&mut graph_gradients)?));
        Ok((loss.without_autodiff(), self.state.parameters.keys().filter_map(take_gradient).collect()))
    }

    fn compute_loss(
        &mut self,
        network: Network,
        batch: &TrainingBatch,
        dropout_seed: u32,
    ) -> Result<Tensor<1>> {
        let TrainingContext { task, recipe, device, .. } = self.context;
        seed_device(device, dropout_seed.into());
        let forward_context = ForwardContext {
            dropout: match task {
                TrainingTask::OpenSet | TrainingTask::MultiLabel => recipe.dropout,
                TrainingTask::AddLabels { .. } => 0.0,
            },
            mixed_precision: recipe.mixed_precision,
            dropout_seed: dropout_seed.into(),
            recorded_inputs: None,
        };
        let encoder = match &self.frozen_layers {
            Some(frozen_layers) => network.encoder.with_lower_layers(frozen_layers),
            None => network.encoder,
        };
        let hidden_states = encoder.forward(&batch.input, &forward_context).autodiff();

        // Starts from a leaf, so that a batch without targets still has a graph.
        let mut loss = Tensor::zeros([1], &hidden_states.device()).require_grad() * 1.0;
        if let Some(head) = &network.mention_head
            && !task.is_frozen(ParameterGroup::MentionHead, self.context.count_frozen_layers())
        {
            let input = if recipe.tagging_trains_encoder {
                hidden_states.clone()
            } else {
                hidden_states.clone().detach()
            };
            let logits = head.forward(input.clone());
            loss = loss + tagging_loss(logits, input, batch, network.open_set_head.as_ref(), recipe);
        }
        if let Some(head) = &network.open_set_head {
            loss = add_open_set_loss(
                loss,
                hidden_states.clone(),
                batch,
                head,
                &mut self.state.memory_bank,
                recipe,
            )?;
        }
        if let (Some(head), Some(label_loss), Some(targets)) =
            (&network.label_head, &self.label_loss, &batch.label_targets)
        {
            loss = loss + label_loss.compute_loss(head, hidden_states, targets)?;
        }
        Ok(loss)
    }

    /// All of the network's weights after the last step.
    pub(super) fn download_current_weights(&self) -> Result<Weights<'static>> {
        self.download_weights(|parameter| &parameter.adamw.weights)
    }

    /// All of the network's weights at the end of the best epoch.
    pub(crate) fn download_best_weights(&self) -> Result<Weights<'static>> {
        self.download_weights(|parameter| &parameter.best_weights)
    }

    fn download_weights(
        &self,
        select_tensor: impl Fn(&ParameterState) -> &Tensor<2>,
    ) -> Result<Weights<'static>> {
        let mut weights = self.frozen_weights.clone();
        for (name, parameter) in &self.state.parameters {
            let tensor = select_tensor(parameter);
            weights.insert(name, Matrix::new(download_values(tensor.clone())?, tensor.dims()[1]));
        }
        Ok(weights)
    }
}

/// An encoder with only the frozen layers, or `None` if there are none. `activation_sample` guides their quantization.
fn load_frozen_layers(
    context: &TrainingContext,
    weights: &Weights<'static>,
    activation_sample: &EncoderInput,
) -> Result<Option<Encoder>> {
    let encoder =
        EncoderConfig { num_layers: context.count_frozen_layers(), ..context.config.encoder.clone() };
    let load_encoder =
        |weights: &Weights| Encoder::load(&encoder, &StoredParameters::new(weights, context.device));
    Ok(match &context.task {
        TrainingTask::AddLabels { frozen_weights } => Some(load_encoder(frozen_weights)?),
        TrainingTask::OpenSet | TrainingTask::MultiLabel if encoder.num_layers == 0 => None,
        TrainingTask::OpenSet | TrainingTask::MultiLabel => {
            let config = ModelConfig {
                encoder: encoder.clone(),
                kind: ModelKind::OpenSet { labels: None },
                ..context.config.clone()
            };
            Some(load_encoder(&quantize_weights(weights, &config, activation_sample)?)?)
        }
    })
}
