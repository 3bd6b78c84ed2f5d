//! Prepares the documents that a teacher labels.

use std::path::PathBuf;

use sortal::{Input, Options, Typer};
use sortal_data::{Diagnostics, Document, GoldLabels, Mention, Record, RecordReader, ScoredLabels, TagMap};

use crate::Result;
use crate::error::DistillationError;

/// Reads the records of `files`, and their spans' types if `read_types` is true.
///
/// A record without span annotations becomes a partial document. A span without a label gets the empty path as
/// its type, and only a span with several labels has an entry in `labels`.
pub fn read_documents(
    files: &[PathBuf],
    tag_map: &TagMap,
    read_types: bool,
) -> Result<(Vec<Document>, Diagnostics)> {
    let (mut documents, mut diagnostics) = (Vec::new(), Diagnostics::default());
    for file in files {
        let mut reader = RecordReader::open(file)?.with_tag_map(tag_map);
        for record in reader.by_ref() {
            let Record { text, mentions, exhaustive_labels, flags, location } = record?;
            let is_partial = mentions.is_none() || flags.is_partial || exhaustive_labels.is_some();
            let mut document = Document { is_partial, ..Document::new_unlabeled(text, location.clone()) };
            for mention in mentions.iter().flatten() {
                add_mention(&mut document, mention, tag_map, read_types)
                    .map_err(|error| error.with_location(&location))?;
            }
            documents.push(document);
        }
        diagnostics.merge(reader.into_diagnostics());
    }
    Ok((documents, diagnostics))
}

fn add_mention(
    document: &mut Document,
    mention: &Mention,
    tag_map: &TagMap,
    read_types: bool,
) -> sortal_data::Result<()> {
    let gold_labels = if read_types { GoldLabels::from_mention(mention, tag_map)? } else { None };
    let (r#type, labels) = match gold_labels {
        Some(GoldLabels { r#type, labels, is_multi_label: true, .. }) => (r#type, labels),
        Some(GoldLabels { r#type, type_set, .. }) if !type_set.is_empty() => {
            document.type_sets.insert(document.spans.len(), type_set);
            (r#type, ScoredLabels::new())
        }
        Some(GoldLabels { r#type, .. }) => (r#type, ScoredLabels::new()),
        None => (Some(String::new()), ScoredLabels::new()),
    };
    document.add_mention(&mention.bytes, r#type, labels)
}

/// Sets the spans of each partial document without spans to those that `detector` finds.
///
/// Documents that then have no spans are removed. It is an error if no document remains.
pub fn detect_mentions(documents: &mut Vec<Document>, detector: &Typer) -> Result<()> {
    let unannotated_documents: Vec<_> =
        documents.iter_mut().filter(|document| document.is_partial && document.spans.is_empty()).collect();
    let inputs: Vec<Input> =
        unannotated_documents.iter().map(|document| document.text.as_str().into()).collect();
    let predictions = detector.type_batch(&inputs, &Options::default())?;
    for (document, entities) in unannotated_documents.into_iter().zip(predictions) {
        document.spans = entities.iter().map(|entity| entity.start..entity.end).collect();
    }
    documents.retain(|document| !document.spans.is_empty());
    if documents.is_empty() {
        return Err(DistillationError::NoMentions.into());
    }
    Ok(())
}
