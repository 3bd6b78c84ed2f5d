//! Saves a phase's progress and its result, and restores them only for a phase with the same inputs.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use sortal::Model;
use sortal::backend::{AdamWState, create_tensor};
use sortal::format::Weights;
use sortal_data::{Document, files};
use xxhash_rust::xxh3::Xxh3;

use super::schedule::Phase;
use super::state::{ParameterState, TrainingState};
use super::training_step::Trainer;
use crate::context::TrainingContext;
use crate::error::{Result, TrainingError};
use crate::event::Event;
use crate::tensors::download_values;

// The keys of the progress file's metadata.
const FINGERPRINT_KEY: &str = "fingerprint";
const STEP_KEY: &str = "completed_steps";
const BEST_SCORE_KEY: &str = "best_score";
/// Names both the bank's classes in the metadata and its vectors among the tensors.
const MEMORY_BANK_KEY: &str = "memory_bank";

/// The checkpoint files of one phase.
pub(crate) struct Checkpoint {
    /// A hash of the data, the recipe, the seed and the starting model.
    fingerprint: String,
    /// The [`TrainingState`] of the unfinished phase, as safetensors.
    progress_path: PathBuf,
    /// The weights of the finished phase, as a model file.
    result_path: PathBuf,
}

impl Checkpoint {
    pub(crate) fn new(
        context: &TrainingContext,
        phase: Phase,
        initial_weights: &Weights,
        unknown_documents: &[Document],
    ) -> Self {
        let TrainingContext { config, recipe, train, partial, dev, checkpoint_directory, .. } = context;
        let mut hasher = Xxh3::new();
        let settings = format!("{:?} {config:?}", recipe.to_checkpoint_key());
        (env!("CARGO_PKG_VERSION"), settings, phase, context.seed, context.tokenizer_json).hash(&mut hasher);
        [&train.documents[..], &partial.documents, &dev.documents, unknown_documents].hash(&mut hasher);
        for (_, tensor) in initial_weights.iter() {
            hasher.update(bytemuck::cast_slice(tensor.to_matrix().values()));
        }
        let fingerprint = format!("{:016x}", hasher.finish());
        Self {
            progress_path: checkpoint_directory.join("progress"),
            result_path: checkpoint_directory.join(format!("{fingerprint}.weights")),
            fingerprint,
        }
    }

    /// Saves the finished phase's weights, and deletes its progress.
    pub(crate) fn save_result(&self, model: &Model) -> Result<()> {
        write_file(&self.result_path, &model.to_bytes())?;
        // A phase shorter than checkpoint_seconds has no progress file.
        let _ = fs::remove_file(&self.progress_path);
        Ok(())
    }

    /// The phase's weights, if an earlier run finished it.
    pub(crate) fn load_result(&self, on_event: &mut dyn FnMut(Event)) -> Option<Weights<'static>> {
        let weights = Model::from_bytes(&fs::read(&self.result_path).ok()?).ok()?.weights.into_owned();
        on_event(Event::Message(format!(
            "resuming from {}, which holds the result of these epochs",
            self.result_path.display()
        )));
        Some(weights)
    }

    pub(super) fn save_progress(&self, state: &TrainingState) -> Result<()> {
        let mut arrays = Vec::new();
        for (name, ParameterState { adamw, best_weights, .. }) in &state.parameters {
            let tensors = [
                ("weights", &adamw.weights),
                ("first_moment", &adamw.first_moment),
                ("second_moment", &adamw.second_moment),
                ("best_weights", best_weights),
            ];
            for (field, tensor) in tensors {
                arrays.push((format!("{name}/{field}"), tensor.dims(), download_values(tensor.clone())?));
            }
        }
        let bank = &state.memory_bank;
        arrays.push((MEMORY_BANK_KEY.into(), [1, bank.vectors.len()], bank.vectors.clone()));
        let views = arrays.iter().map(|(name, shape, values)| {
            let view = TensorView::new(Dtype::F32, shape.to_vec(), bytemuck::cast_slice(values));
            (name, view.expect("the values match their shape"))
        });
        let metadata = [
            (FINGERPRINT_KEY, self.fingerprint.clone()),
            (STEP_KEY, state.completed_steps.to_string()),
            (BEST_SCORE_KEY, state.best_score.to_string()),
            (MEMORY_BANK_KEY, serde_json::json!(bank.classes).to_string()),
        ];
        let metadata = HashMap::from(metadata.map(|(key, value)| (key.to_string(), value)));
        let bytes =
            safetensors::serialize(views, Some(metadata)).map_err(TrainingError::CheckpointSerialization)?;
        write_file(&self.progress_path, &bytes)
    }

    /// Restores `trainer` from the progress file, if there is one from this phase.
    pub(crate) fn restore_progress(&self, trainer: &mut Trainer, on_event: &mut dyn FnMut(Event)) {
        let Ok(bytes) = fs::read(&self.progress_path) else { return };
        let path = self.progress_path.display();
        on_event(Event::Message(match self.deserialize_into(&bytes, &mut trainer.state) {
            Some(()) => format!("resuming from {path} after step {}", trainer.state.completed_steps),
            None => format!("starting afresh: {path} is not from this data, recipe, seed and starting model"),
        }));
    }

    /// Returns `None`, with `state` unchanged, unless `bytes` are complete and have this fingerprint.
    fn deserialize_into(&self, bytes: &[u8], state: &mut TrainingState) -> Option<()> {
        let (_, header) = SafeTensors::read_metadata(bytes).ok()?;
        let metadata = header
            .metadata()
            .as_ref()
            .filter(|metadata| metadata.get(FINGERPRINT_KEY) == Some(&self.fingerprint))?;
        let tensors = SafeTensors::deserialize(bytes).ok()?;
        let mut parameters = BTreeMap::new();
        for (name, parameter) in &state.parameters {
            let (shape, device) = (parameter.adamw.weights.dims(), parameter.adamw.weights.device());
            let load_tensor = |field| {
                let view = tensors.tensor(&format!("{name}/{field}")).ok()?;
                let is_valid = view.shape() == shape && view.dtype() == Dtype::F32;
                is_valid.then(|| create_tensor(bytemuck::pod_collect_to_vec(view.data()), shape[1], &device))
            };
            let adamw = AdamWState {
                weights: load_tensor("weights")?,
                first_moment: load_tensor("first_moment")?,
                second_moment: load_tensor("second_moment")?,
            };
            let best_weights = load_tensor("best_weights")?;
            parameters.insert(name.clone(), ParameterState { group: parameter.group, adamw, best_weights });
        }
        let bank_classes = serde_json::from_str(metadata.get(MEMORY_BANK_KEY)?).ok()?;
        let bank_vectors = bytemuck::pod_collect_to_vec(tensors.tensor(MEMORY_BANK_KEY).ok()?.data());
        let completed_steps = metadata.get(STEP_KEY)?.parse().ok()?;
        let best_score = metadata.get(BEST_SCORE_KEY)?.parse().ok()?;

        (state.parameters, state.completed_steps, state.best_score) =
            (parameters, completed_steps, best_score);
        (state.memory_bank.classes, state.memory_bank.vectors) = (bank_classes, bank_vectors);
        Some(())
    }
}

/// The directory is created only here, so that a run that fails at startup leaves no files.
fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    path.parent().map_or(Ok(()), files::create_directory)?;
    Ok(files::write_atomically(path, bytes)?)
}
