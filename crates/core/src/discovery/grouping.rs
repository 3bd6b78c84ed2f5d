//! Collects the unknown mentions of a corpus, and clusters them.

use serde::{Deserialize, Serialize};
use sortal_kernels::parallel;
use sortal_text::{ByteSpan, Unit, split_sentences};

use super::linkage::cluster_by_average_linkage;
use super::naming::GroupNamer;
use crate::error::Result;
use crate::few_shot::{Example, Marked};
use crate::input::{Input, Options};
use crate::loaded_model::LoadedModel;
use crate::math::{Matrix, compute_group_means, dot};
use crate::nn::{NegativePrototypes, SpanFeatures, StoredParameters};
use crate::pipeline::{EntityDecoder, FeatureStream, SpanBatch};

/// Fewer mentions are as likely to be similar by chance.
const MIN_GROUP_SIZE: usize = 3;
/// The maximum length of an example's sentence on each side of its mention.
const MAX_CONTEXT_BYTES: usize = 300;

/// Unknown mentions that seem to be of one kind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Group {
    /// A proposed name for the type.
    pub name: String,
    /// The branch of the taxonomy that the group fits best, if the taxonomy has branches.
    pub parent: Option<String>,
    /// The mentions, the most typical first.
    pub mentions: Vec<Member>,
    /// Each mention in its sentence, labeled with the path of `parent` and `name`.
    pub examples: Vec<Example>,
}

/// The position of a group's mention in the corpus.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Member {
    /// The mention, as the text spells it.
    pub text: String,
    /// The index of its text in the corpus.
    pub input: usize,
    /// The offset of the mention in that text.
    pub start: usize,
    /// The offset after the mention's last character.
    pub end: usize,
}

struct UnknownMention {
    member: Member,
    bytes: ByteSpan,
    nearest_type: String,
}

/// The groups of unknown mentions in `inputs`, the largest first.
pub(crate) async fn discover_groups(
    model: &LoadedModel,
    inputs: &[Input<'_>],
    options: &Options,
) -> Result<Vec<Group>> {
    let negative_prototypes =
        NegativePrototypes::load(model.config(), &StoredParameters::on_cpu(&model.model.weights))?;
    let (mentions, features) = collect_unknown_mentions(model, inputs, options).await?;
    if mentions.is_empty() {
        return Ok(Vec::new());
    }
    let points = negative_prototypes.space.embed(&features);
    let mut clusters = cluster_by_average_linkage(&points, compute_min_similarity(&points));
    clusters.retain(|cluster| cluster.len() >= MIN_GROUP_SIZE);

    let mut namer = GroupNamer::new(model);
    let build_group = |cluster: Vec<usize>| {
        let members = Vec::from_iter(cluster.iter().map(|&index| &mentions[index]));
        let sample_size = cluster.len().min(GroupNamer::MAX_MENTIONS);
        let sample = Vec::from_iter(
            members[..sample_size]
                .iter()
                .map(|mention| (&mention.member.text[..], &mention.nearest_type[..])),
        );
        let proposal = namer
            .propose_name(&sample, &features.contextual.select_rows(cluster[..sample_size].iter().copied()));
        let to_example = |mention: &&UnknownMention| {
            build_example(
                inputs[mention.member.input].text,
                mention.bytes.clone(),
                proposal.to_path(),
                options.unit,
            )
        };
        Group {
            mentions: members.iter().map(|mention| mention.member.clone()).collect(),
            examples: members.iter().map(to_example).collect(),
            name: proposal.name,
            parent: proposal.parent,
        }
    };
    Ok(clusters.into_iter().map(build_group).collect())
}

/// The unknown mentions in the order of the inputs, with a row of features for each.
async fn collect_unknown_mentions(
    model: &LoadedModel,
    inputs: &[Input<'_>],
    options: &Options,
) -> Result<(Vec<UnknownMention>, SpanFeatures)> {
    let options = Options { top: None, labels: false, boxes: false, ..options.clone() };
    let decoder = EntityDecoder::new(model, &options)?;
    let mut stream = FeatureStream::new(model, inputs, options.unit)?;
    let (mut unknown_spans, mut nearest_types) =
        (SpanBatch::empty(model.config().encoder.hidden_size), Vec::new());
    while let Some(batches) = stream.next_chunk().await? {
        for (batch, predictions) in
            batches.iter().zip(parallel::map(&batches, |batch| decoder.predict(&batch.features)))
        {
            for (index, (location, prediction)) in batch.locations.iter().zip(predictions).enumerate() {
                if decoder.select_type(&prediction.distribution).0.is_none()
                    && model.supports_script_of(&inputs[location.input_index].text[location.bytes.clone()])
                {
                    unknown_spans.push_from(batch, index);
                    nearest_types.push(&decoder.type_names[prediction.distribution.ranked_types[0].0]);
                }
            }
        }
    }
    let (order, locations) = (unknown_spans.argsort(), &unknown_spans.locations);
    let mut mentions = Vec::new();
    for indices in order.chunk_by(|&a, &b| locations[a].input_index == locations[b].input_index) {
        let input_index = locations[indices[0]].input_index;
        let text = inputs[input_index].text;
        let spans = Vec::from_iter(indices.iter().map(|&index| locations[index].bytes.clone()));
        let offsets = options.unit.from_byte_spans(text, &spans);
        for ((&index, bytes), offsets) in indices.iter().zip(spans).zip(offsets) {
            let member = Member {
                text: text[bytes.clone()].into(),
                input: input_index,
                start: offsets.start,
                end: offsets.end,
            };
            mentions.push(UnknownMention { member, bytes, nearest_type: nearest_types[index].clone() });
        }
    }
    Ok((mentions, unknown_spans.features.select_spans(order)))
}

/// The average similarity that a group needs.
///
/// The mentions of one domain are all somewhat similar, so a group must exceed the corpus's average. The result is
/// capped because all of the mentions may be of one kind.
fn compute_min_similarity(points: &Matrix) -> f32 {
    let mean = compute_group_means(points, points.column_count(), &vec![0; points.row_count()], 1);
    (dot(&mean, &mean) + 0.1).min(0.3)
}

/// The sentence of `text` that holds `mention`, with the mention labeled.
fn build_example(text: &str, mention: ByteSpan, label: String, unit: Unit) -> Example {
    let context_start = text.floor_char_boundary(mention.start.saturating_sub(MAX_CONTEXT_BYTES));
    let context = &text[context_start..text.ceil_char_boundary(mention.end + MAX_CONTEXT_BYTES)];
    let shift_mention =
        |origin: usize| [ByteSpan { start: mention.start - origin, end: mention.end - origin }];
    let mut segments = split_sentences(context, &shift_mention(context_start)).into_iter();
    let sentence =
        segments.find(|segment| !segment.span_indices.is_empty()).expect("every span is in a segment").bytes;
    let offsets = unit
        .from_byte_spans(&context[sentence.clone()], &shift_mention(context_start + sentence.start))
        .remove(0);
    Example {
        text: context[sentence].into(),
        spans: vec![Marked { start: offsets.start, end: offsets.end, label }],
    }
}
