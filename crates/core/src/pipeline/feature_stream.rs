//! Streams inputs through the stages that end in span features.

use sortal_kernels::parallel;
use sortal_text::Unit;

use super::batcher::{Batcher, InputWindow, chunk_by_size};
use super::executor::encode_batch;
use super::span_merger::{SpanBatch, SpanMerger};
use super::span_pooling::{PooledSpans, pool_spans};
use crate::backend::BatchPolicy;
use crate::error::Result;
use crate::input::Input;
use crate::loaded_model::LoadedModel;

/// Yields the features of every span of some inputs, one chunk of text at a time.
pub(crate) struct FeatureStream<'a> {
    model: &'a LoadedModel,
    batcher: Batcher<'a>,
    merger: SpanMerger,
}

impl<'a> FeatureStream<'a> {
    /// `unit` is the unit of the given spans' offsets.
    pub(crate) fn new(model: &'a LoadedModel, inputs: &'a [Input<'a>], unit: Unit) -> Result<Self> {
        Ok(Self { model, batcher: Batcher::new(model, inputs, unit)?, merger: SpanMerger::default() })
    }

    /// The non-empty batches of the next chunk, or `None` after the last chunk.
    pub(crate) async fn next_chunk(&mut self) -> Result<Option<Vec<SpanBatch>>> {
        let Some(windows) = self.batcher.tokenize_next_chunk()? else { return Ok(None) };
        let pooled_batches = encode_and_pool(self.model, &windows).await?;
        let batches = pooled_batches
            .into_iter()
            .map(|pooled_spans| self.merger.merge_batch(pooled_spans, self.batcher.given_spans()));
        Ok(Some(batches.filter(|batch| !batch.locations.is_empty()).collect()))
    }

    /// All the spans in one batch, sorted by location.
    pub(crate) async fn collect_spans(mut self) -> Result<SpanBatch> {
        let [mut unsorted_batch, mut sorted_batch] =
            [(); 2].map(|()| SpanBatch::empty(self.model.config().encoder.hidden_size));
        while let Some(batches) = self.next_chunk().await? {
            for batch in batches {
                (0..batch.locations.len()).for_each(|index| unsorted_batch.push_from(&batch, index));
            }
        }
        unsorted_batch.argsort().into_iter().for_each(|index| sorted_batch.push_from(&unsorted_batch, index));
        Ok(sorted_batch)
    }
}

/// Pools each batch as soon as it is encoded, so that its hidden states are freed at once.
async fn encode_and_pool(model: &LoadedModel, windows: &[InputWindow<'_>]) -> Result<Vec<PooledSpans>> {
    let policy = BatchPolicy::for_device(&model.device);
    let count_rows = |input_window: &InputWindow| input_window.window.tokens.len() + 2;
    let batches = Vec::from_iter(chunk_by_size(windows, policy.max_row_count, count_rows));
    if policy.is_parallel {
        return Ok(parallel::map(&batches, |windows| pool_spans(model, &encode_batch(model, windows))));
    }
    let mut pooled_batches = Vec::new();
    for windows in batches {
        pooled_batches.push(pool_spans(model, &encode_batch(model, windows).copy_to_cpu().await?));
    }
    Ok(pooled_batches)
}
