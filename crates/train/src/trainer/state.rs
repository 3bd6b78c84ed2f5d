//! The mutable state of a training phase, which is what a checkpoint saves.

use std::collections::BTreeMap;

use burn::tensor::Tensor;
use sortal::backend::AdamWState;
use sortal::nn::ParameterGroup;

use crate::losses::MemoryBank;

/// A trainable parameter with its optimizer state.
pub(super) struct ParameterState {
    pub group: ParameterGroup,
    /// The current weights and their moments.
    pub adamw: AdamWState,
    /// The weights at the end of the best epoch so far.
    pub best_weights: Tensor<2>,
}

impl ParameterState {
    pub(super) fn new(group: ParameterGroup, weights: Tensor<2>) -> Self {
        let (first_moment, second_moment) = (weights.zeros_like(), weights.zeros_like());
        Self {
            group,
            best_weights: weights.clone(),
            adamw: AdamWState { weights, first_moment, second_moment },
        }
    }
}

pub(super) struct TrainingState {
    /// By name. The gradient norm is summed in this order.
    pub parameters: BTreeMap<String, ParameterState>,
    pub memory_bank: MemoryBank,
    pub completed_steps: usize,
    pub best_score: f64,
}

impl TrainingState {
    /// Records the current weights if `score` is the highest so far, and returns whether it is. On a tie the
    /// later epoch wins, because it has trained for longer.
    pub(super) fn update_best(&mut self, score: f64) -> bool {
        let is_best = score >= self.best_score;
        if is_best {
            self.best_score = score;
            for parameter in self.parameters.values_mut() {
                parameter.best_weights = parameter.adamw.weights.clone();
            }
        }
        is_best
    }
}
