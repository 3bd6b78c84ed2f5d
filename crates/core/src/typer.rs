//! The public facade over a loaded model.

use burn::tensor::Device;
use sortal_kernels::parallel;
use sortal_text::{Taxonomy, Tokenizer, Unit};

use crate::box_queries::{self, Parent};
use crate::boxes::Bounds;
use crate::discovery::{Group, discover_groups};
use crate::entity::Entity;
use crate::error::Result;
use crate::few_shot::{Example, add_taught_types, group_spans_by_type};
use crate::format::{Model, ModelConfig};
use crate::input::{Input, Options};
use crate::loaded_model::LoadedModel;
use crate::math::Matrix;
use crate::nn::{NegativePrototypes, OpenSetLogits, SpanFeatures, StoredParameters};
use crate::pipeline::{
    EntityDecoder, FeatureStream, NameMemory, PendingEntity, build_pending_entities, resolve_entity,
};

/// A loaded model. It can be shared between threads.
///
/// Each method that runs the encoder has an `_async` form for WebGPU, where a thread cannot block on a read-back.
pub struct Typer(LoadedModel);

impl Typer {
    /// Loads the bytes of a `.sortal` file to run on the CPU.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_model(Model::from_bytes(bytes)?.into_owned(), &Device::flex())
    }

    /// Loads a copy of `model` to run on `device`.
    pub fn new(model: &Model, device: &Device) -> Result<Self> {
        Self::from_model(model.clone().into_owned(), device)
    }

    /// Loads `model` to run on `device`, without a copy.
    pub fn from_model(model: Model<'static>, device: &Device) -> Result<Self> {
        LoadedModel::new(model, device).map(Self)
    }

    /// The model as a `.sortal` file.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.model.to_bytes()
    }

    /// The trained types and the taught types.
    pub fn taxonomy(&self) -> &Taxonomy {
        &self.0.taxonomy
    }

    /// The model's architecture and settings.
    pub fn config(&self) -> &ModelConfig {
        self.0.config()
    }

    /// The model's tokenizer.
    pub fn tokenizer(&self) -> &Tokenizer {
        &self.0.tokenizer
    }

    /// The entities of one text, in order, with offsets in bytes.
    pub fn type_text(&self, text: &str) -> Result<Vec<Entity>> {
        Ok(self.type_batch(&[text.into()], &Options::default())?.remove(0))
    }

    /// The entities of each input. A text gets the same entities in any batch.
    pub fn type_batch(&self, inputs: &[Input], options: &Options) -> Result<Vec<Vec<Entity>>> {
        block_in_pool(self.type_batch_async(inputs, options))
    }

    /// [`Self::type_batch`] for WebGPU.
    pub async fn type_batch_async(
        &self,
        inputs: &[Input<'_>],
        options: &Options,
    ) -> Result<Vec<Vec<Entity>>> {
        let decoder = EntityDecoder::new(&self.0, options)?;
        let resolve_input = |entities: Vec<PendingEntity>| {
            let mut memory = NameMemory::new();
            entities.into_iter().map(|entity| resolve_entity(&decoder, entity, &mut memory)).collect()
        };
        Ok(self.predict_async(inputs, options).await?.into_iter().map(resolve_input).collect())
    }

    /// The first half of [`Self::type_batch_async`], which can run on the chunks of a text in parallel.
    #[doc(hidden)]
    pub async fn predict_async(
        &self,
        inputs: &[Input<'_>],
        options: &Options,
    ) -> Result<Vec<Vec<PendingEntity>>> {
        let decoder = EntityDecoder::new(&self.0, options)?;
        let mut stream = FeatureStream::new(&self.0, inputs, options.unit)?;
        let mut predictions = Vec::new();
        while let Some(batches) = stream.next_chunk().await? {
            let batch_predictions = parallel::map(&batches, |batch| decoder.predict(&batch.features));
            predictions.extend(
                batches
                    .into_iter()
                    .zip(batch_predictions)
                    .flat_map(|(batch, predictions)| batch.locations.into_iter().zip(predictions)),
            );
        }
        Ok(build_pending_entities(&decoder, inputs, predictions))
    }

    /// The second half, which takes a text's chunks in order, with one `memory` and the same `options`.
    #[doc(hidden)]
    pub fn resolve_entities(
        &self,
        entities: Vec<PendingEntity>,
        memory: &mut NameMemory,
        options: &Options,
    ) -> Result<Vec<Entity>> {
        let decoder = EntityDecoder::new(&self.0, options)?;
        Ok(entities.into_iter().map(|entity| resolve_entity(&decoder, entity, memory)).collect())
    }

    /// A model that also has the types of `examples`. More examples of a taught type add to its earlier ones.
    pub fn teach(&self, examples: &[Example], unit: Unit) -> Result<Self> {
        block_in_pool(self.teach_async(examples, unit))
    }

    /// [`Self::teach`] for WebGPU.
    pub async fn teach_async(&self, examples: &[Example], unit: Unit) -> Result<Self> {
        Self::from_model(self.build_taught_model_async(examples, unit).await?, &self.0.device)
    }

    /// The model of [`Self::teach`], without loading it. This is faster when the result is only saved.
    pub fn build_taught_model(&self, examples: &[Example], unit: Unit) -> Result<Model<'static>> {
        block_in_pool(self.build_taught_model_async(examples, unit))
    }

    /// [`Self::build_taught_model`] for WebGPU.
    pub async fn build_taught_model_async(&self, examples: &[Example], unit: Unit) -> Result<Model<'static>> {
        let negative_prototypes =
            NegativePrototypes::load(self.config(), &StoredParameters::on_cpu(&self.0.model.weights))?;
        let spans = Vec::from_iter(examples.iter().map(Example::list_span_offsets));
        let inputs = Vec::from_iter(
            examples
                .iter()
                .zip(&spans)
                .map(|(example, spans)| Input { text: &example.text, spans: Some(spans) }),
        );
        let features = FeatureStream::new(&self.0, &inputs, unit)?.collect_spans().await?.features;
        add_taught_types(
            &self.0,
            &negative_prototypes,
            group_spans_by_type(&self.0, examples, unit)?,
            &features,
        )
    }

    /// Groups the mentions in `inputs` that no type fits, the largest group first.
    ///
    /// Only the options `types`, `threshold` and `unit` apply.
    pub fn discover(&self, inputs: &[Input], options: &Options) -> Result<Vec<Group>> {
        block_in_pool(self.discover_async(inputs, options))
    }

    /// [`Self::discover`] for WebGPU.
    pub async fn discover_async(&self, inputs: &[Input<'_>], options: &Options) -> Result<Vec<Group>> {
        discover_groups(&self.0, inputs, options).await
    }

    /// The box of a type or a label. A name that the model has not learned gets a box from its token embeddings.
    pub fn box_of(&self, name: &str) -> Result<Bounds> {
        box_queries::find_box(&self.0, name)
    }

    /// The fraction of `inner` that lies inside `outer`. For a mention and a label, that is the label's score.
    pub fn containment(&self, inner: &Bounds, outer: &Bounds) -> Result<f32> {
        box_queries::compute_containment(&self.0, inner, outer)
    }

    /// The parent of each name among the others: the smallest larger box that contains over half of its box.
    pub fn hierarchy(&self, names: &[&str]) -> Result<Vec<Option<Parent>>> {
        box_queries::find_parents(&self.0, names)
    }

    /// The features of every mention of every input, in order. The offsets of given spans are in bytes.
    pub fn extract_features(&self, inputs: &[Input]) -> Result<SpanFeatures> {
        Ok(block_in_pool(FeatureStream::new(&self.0, inputs, Unit::Bytes)?.collect_spans())?.features)
    }

    /// The open-set head's outputs for contextual vectors, `[spans, hidden_size]`.
    ///
    /// Panics for a multi-label model, which has no open-set head.
    pub fn compute_open_set_logits(&self, vectors: &Matrix) -> Vec<OpenSetLogits> {
        let network = &self.0.network;
        let head = network.open_set_head.as_ref().expect("the model has an open-set head");
        head.compute_logits(vectors, network.mahalanobis_scorer.as_ref())
    }
}

/// Runs `future` inside the thread pool, where the kernels parallelize even a single sentence.
fn block_in_pool<T: Send>(future: impl Future<Output = T> + Send) -> T {
    parallel::run_in_pool(|| pollster::block_on(future))
}
