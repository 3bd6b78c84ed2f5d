//! The keyword extractor, which scores each word by how strongly it indicates the mention's type.

use burn::tensor::Tensor;
use burn::tensor::activation::softmax;
use fastrand::Rng;
use sortal::backend::{AdamWState, adamw_step, create_tensor, to_cpu_tensor};
use sortal::math::Matrix;
use sortal::{Device, Taxonomy, Typer};
use sortal_kernels::train::AdamW;

use super::frozen_classifier::{BATCH_SIZE, FrozenClassifier};
use super::graph_attention::{apply_graph_attention, build_adjacency_mask};
use super::lexicon::{Lexicon, encode_words};
use crate::Result;
use crate::generation::instance::Instance;
use crate::losses::closed_set_loss;
use crate::tensors::{download_values, normalize_rows, one_hot};

/// Cosine similarities lie within ±1, so at a temperature of 1 the Gumbel noise would determine the keywords.
const TEMPERATURE: f32 = 0.1;
const LEARNING_RATE: f32 = 1e-3;
/// The steps with the mention loss alone. They need no encoder pass, so they come first and are more numerous.
const UNMASKED_STEP_COUNT: usize = 80;
/// The steps that add the classifier's loss on masked instances.
const MASKED_STEP_COUNT: usize = 12;
/// The maximum number of instances in the mention loss.
const MAX_TRAINING_MENTIONS: usize = 512;
/// The number of instances whose words are scored together.
const SCORING_CHUNK_SIZE: usize = 1024;

pub(super) struct KeywordExtractor {
    lexicon: Lexicon,
    /// The paper's U, with L2-normalized rows. Shapes: `[types, hidden_size]`.
    type_vectors: Tensor<2>,
    /// For each class, a multi-hot row of the types on its path. Shapes: `[classes, types]`.
    path_indicators: Matrix,
}

impl KeywordExtractor {
    /// Trains the graph attention layer so that both a whole instance and its keywords alone predict its type.
    pub(super) fn train(
        typer: &Typer,
        classifier: &FrozenClassifier,
        instances: &[Instance],
        keyword_threshold: f32,
        rng: &mut Rng,
    ) -> Result<Self> {
        let (config, device) = (typer.config(), &classifier.device);
        let lexicon = Lexicon::new(typer, instances)?;
        let paths = list_graph_nodes(&config.taxonomy);
        let initial_vectors = to_cpu_tensor(lexicon.compute_type_vectors(typer, &paths)?).autodiff();
        let path_indicators = build_path_indicators(config.taxonomy.classes(), &paths);
        let mut extractor = Self { lexicon, type_vectors: initial_vectors.clone(), path_indicators };

        let training_instances = &instances[..instances.len().min(MAX_TRAINING_MENTIONS)];
        let inputs: Vec<_> = training_instances.iter().map(Instance::to_input).collect();
        let mention_vectors = typer.extract_features(&inputs)?.contextual;
        let gold_paths = extractor
            .gather_path_indicators(training_instances.iter().map(|instance| instance.class), device);
        let adjacency_mask = build_adjacency_mask(&paths, device);
        let compute_type_vectors = |[projection, attention]: [Tensor<2>; 2]| {
            let vectors = initial_vectors.clone();
            normalize_rows(apply_graph_attention(vectors, adjacency_mask.clone(), projection, attention))
        };

        let mut states = initialize_attention_layer(config.encoder.hidden_size);
        for step in 0..UNMASKED_STEP_COUNT + MASKED_STEP_COUNT {
            let parameters = states.each_ref().map(|state| state.weights.clone().autodiff().require_grad());
            extractor.type_vectors = compute_type_vectors(parameters.clone());
            let targets = gold_paths.clone() / gold_paths.clone().sum_dim(1);
            let mut loss = closed_set_loss(extractor.compute_type_logits(&mention_vectors), targets).mean();
            if step >= UNMASKED_STEP_COUNT {
                let batch = rng.choose_multiple(instances, BATCH_SIZE);
                loss = loss
                    + extractor.compute_masked_loss(typer, classifier, &batch, keyword_threshold, rng)?;
            }

            let mut gradients = loss.backward();
            let optimizer = AdamW {
                learning_rate: LEARNING_RATE,
                weight_decay: 0.0,
                step: step as i32 + 1,
                gradient_scale: 1.0,
            };
            for (state, parameter) in states.iter_mut().zip(parameters) {
                let gradient =
                    parameter.grad_remove(&mut gradients).expect("the loss depends on the parameter");
                *state = adamw_step(optimizer, state.clone(), gradient);
            }
        }
        extractor.type_vectors = compute_type_vectors(states.map(|state| state.weights.autodiff()));
        Ok(extractor)
    }

    /// Returns the keyword probability of each word of each instance.
    pub(super) fn score_words(&self, typer: &Typer, instances: &[Instance]) -> Result<Vec<Vec<f32>>> {
        let mut word_scores = Vec::new();
        for chunk in instances.chunks(SCORING_CHUNK_SIZE) {
            let probabilities = self.compute_keyword_probabilities(typer, &Vec::from_iter(chunk), None)?;
            let mut probabilities = download_values(probabilities)?.into_iter();
            for instance in chunk {
                word_scores.push(probabilities.by_ref().take(instance.words.len()).collect());
            }
        }
        Ok(word_scores)
    }

    /// Computes the paper's π, divided by the temperature.
    ///
    /// Shapes: `[rows, hidden_size]` to `[rows, types]`.
    fn compute_type_logits(&self, vectors: &Matrix) -> Tensor<2> {
        let normalized_vectors = to_cpu_tensor(self.lexicon.center_and_normalize(vectors)).autodiff();
        normalized_vectors.matmul(self.type_vectors.clone().transpose()) / TEMPERATURE
    }

    /// Shapes: `[classes, types]`.
    fn gather_path_indicators(&self, classes: impl Iterator<Item = usize>, device: &Device) -> Tensor<2> {
        let values = classes.flat_map(|class| self.path_indicators.row(class)).copied().collect();
        create_tensor(values, self.path_indicators.column_count(), device)
    }

    /// Computes the paper's A: each word's probability of belonging to a type on its instance's path.
    ///
    /// With `noise_rng`, Gumbel noise is added to the logits. Shapes: `[words of all instances, 1]`.
    fn compute_keyword_probabilities(
        &self,
        typer: &Typer,
        instances: &[&Instance],
        noise_rng: Option<&mut Rng>,
    ) -> Result<Tensor<2>> {
        let mut logits = self.compute_type_logits(&encode_words(typer, instances.iter().copied())?);
        let ([word_count, type_count], device) = (logits.dims(), logits.device());
        if let Some(rng) = noise_rng {
            let noise = (0..word_count * type_count).map(|_| sample_gumbel(rng)).collect();
            logits = logits + create_tensor(noise, type_count, &device);
        }
        let classes = instances.iter().flat_map(|instance| instance.words.iter().map(|_| instance.class));
        Ok((softmax(logits, 1) * self.gather_path_indicators(classes, &device)).sum_dim(1))
    }

    /// Computes the classifier's mean loss with all words masked except the keywords.
    fn compute_masked_loss(
        &self,
        typer: &Typer,
        classifier: &FrozenClassifier,
        instances: &[&Instance],
        keyword_threshold: f32,
        rng: &mut Rng,
    ) -> Result<Tensor<1>> {
        let probabilities = self.compute_keyword_probabilities(typer, instances, Some(rng))?;
        let hard_mask = download_values(probabilities.clone())?
            .into_iter()
            .map(|probability| f32::from(probability <= keyword_threshold))
            .collect();
        // A straight-through estimator: the mask's value is binary, and its gradient is that of `-probabilities`.
        let word_mask =
            create_tensor(hard_mask, 1, &classifier.device) + probabilities.clone().detach() - probabilities;
        Ok(classifier.compute_masked_losses(instances, word_mask)?.mean())
    }
}

/// Returns the type paths that form the graph.
fn list_graph_nodes(taxonomy: &Taxonomy) -> Vec<&str> {
    let mut paths = taxonomy.paths();
    // If all types lie on one path, every word would score 1. An unnamed type adds a negative class.
    if paths.iter().all(|path| Taxonomy::is_within(paths[paths.len() - 1], path)) {
        paths.push("");
    }
    paths
}

/// Shapes: `[classes, paths]`.
fn build_path_indicators(classes: &[String], paths: &[&str]) -> Matrix {
    let values = classes
        .iter()
        .flat_map(|class| paths.iter().map(move |path| f32::from(Taxonomy::is_within(class, path))));
    Matrix::new(values.collect(), paths.len())
}

/// Returns the optimizer states of an identity projection and of zero attention weights.
fn initialize_attention_layer(hidden_size: usize) -> [AdamWState; 2] {
    let device = Device::flex();
    let projection = one_hot(0..hidden_size, hidden_size, &device);
    let attention = Tensor::zeros([hidden_size, 2], &device);
    [projection, attention].map(|weights| AdamWState {
        first_moment: weights.zeros_like(),
        second_moment: weights.zeros_like(),
        weights,
    })
}

fn sample_gumbel(rng: &mut Rng) -> f32 {
    -(-rng.f32().max(1e-9).ln()).ln()
}
