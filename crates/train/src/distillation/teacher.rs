//! The teacher model, which labels documents in resumable chunks.

use std::path::Path;

use sortal::text::InputFormat;
use sortal::{Device, Model, Typer};
use sortal_data::Document;

use super::masked_lm::build_cloze_model;
use super::multi_label::predict_labels;
use super::record::WeakRecord;
use super::single_label::predict_types;
use crate::Result;
use crate::event::Event;
use crate::pretrained::PretrainedModel;
use crate::result_cache::{ResultCache, compute_hash};

/// The number of documents that share a cache entry.
const CHUNK_SIZE: usize = 512;

/// A model that predicts types or free-form labels for use as training data.
pub struct Teacher {
    typer: Typer,
    /// The hash of the serialized model, which is part of each cache key.
    model_hash: u64,
    /// False for a masked LM, whose scores only rank the labels of one mention.
    is_calibrated: bool,
}

impl Teacher {
    /// Creates a teacher from a trained Sortal model.
    pub fn from_model(model: &Model, device: &Device) -> Result<Self> {
        let typer = Typer::new(model, device)?;
        Ok(Self { typer, model_hash: compute_hash(model.to_bytes()), is_calibrated: true })
    }

    /// Creates a teacher that scores each of `labels` as the masked word of a cloze.
    ///
    /// The cloze is `input_format` if that is one, and otherwise a default template. `documents` provide the
    /// calibration data for quantization.
    pub fn from_masked_lm(
        masked_lm: &PretrainedModel,
        labels: Vec<String>,
        input_format: &InputFormat,
        documents: &[Document],
        device: &Device,
    ) -> Result<Self> {
        let model = build_cloze_model(masked_lm, labels, input_format, documents)?;
        Ok(Self { is_calibrated: false, ..Self::from_model(&model, device)? })
    }

    /// Returns whether the teacher predicts one type per mention. Such a teacher also detects mentions itself.
    pub fn is_single_label(&self) -> bool {
        !self.typer.config().is_multi_label()
    }

    /// Returns one record per document. Chunks that a previous call saved in `checkpoint_directory` are reused.
    pub fn label_documents(
        &self,
        documents: &[Document],
        checkpoint_directory: &Path,
        on_event: &mut dyn FnMut(Event),
    ) -> Result<Vec<WeakRecord>> {
        let cache = ResultCache::open(checkpoint_directory)?;
        let mut records = Vec::new();
        let mut mention_count = 0;
        for chunk in documents.chunks(CHUNK_SIZE) {
            let chunk_records = self.label_chunk(chunk, &cache)?;
            mention_count += chunk_records.iter().map(WeakRecord::mention_count).sum::<usize>();
            records.extend(chunk_records);
            on_event(Event::Generating {
                stage: "labelling",
                completed: records.len(),
                total: documents.len(),
                kept_count: mention_count,
            });
        }
        Ok(records)
    }

    fn label_chunk(&self, chunk: &[Document], cache: &ResultCache) -> Result<Vec<WeakRecord>> {
        let cache_key = compute_hash((self.model_hash, chunk));
        if let Some(records) = cache.get(cache_key) {
            return Ok(records);
        }
        let records = if self.is_single_label() {
            predict_types(&self.typer, chunk)?
        } else {
            predict_labels(&self.typer, chunk, self.is_calibrated)?
        };
        cache.insert(cache_key, &records)?;
        Ok(records)
    }
}
