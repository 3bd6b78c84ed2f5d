//! Labeled data, loaded into memory.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::diagnostics::{Diagnostics, WarningKind};
use crate::document::Document;
use crate::document_checks::{check_empty_documents, check_exhaustive_branches, check_spans, check_types};
use crate::error::{Error, ErrorKind, Result};
use crate::formats::{Format, RecordReader};
use crate::labels::GoldLabels;
use crate::location::SourceLocation;
use crate::record::{Mention, Record};
use crate::tag_map::TagMap;

const MAX_DEV_DOCUMENTS: usize = 1000;

/// The documents of one or more labeled files.
#[derive(Clone, Debug, Default)]
pub struct Dataset {
    /// The documents, in file order.
    pub documents: Vec<Document>,
    /// The number of mentions with several unrelated labels. The type of each is its first label.
    pub multi_label_count: usize,
    /// The paths of the taxonomy file, including those that no mention has.
    pub taxonomy_paths: Vec<String>,
    /// Whether stage one of `sortal generate` wrote some of the records.
    pub has_stage_one_records: bool,
    /// The warnings from reading and checking the files.
    pub diagnostics: Diagnostics,
}

impl Dataset {
    /// Reads the files or brat directories at `paths`, and resolves their labels through `tag_map`.
    pub fn read(paths: &[PathBuf], tag_map: &TagMap) -> Result<Self> {
        Self::from_readers(paths.iter().map(|path| (path.as_path(), RecordReader::open(path))), tag_map)
    }

    /// Like [`read`](Self::read), for files that the caller opens.
    pub fn from_readers<'a>(
        readers: impl IntoIterator<Item = (&'a Path, Result<RecordReader>)>,
        tag_map: &TagMap,
    ) -> Result<Self> {
        let mut dataset = Self { taxonomy_paths: tag_map.list_paths(), ..Self::default() };
        for (path, reader) in readers {
            dataset.add_file(path, reader?.with_tag_map(tag_map), tag_map)?;
        }
        dataset.diagnostics.merge(dataset.check_documents());
        Ok(dataset)
    }

    fn add_file(&mut self, path: &Path, mut reader: RecordReader, tag_map: &TagMap) -> Result<()> {
        let create_file_error = |kind| Error::from(kind).with_location(&SourceLocation::from_path(path));
        let (first_index, is_plain_text) = (self.documents.len(), reader.format() == Format::PlainText);
        for record in reader.by_ref() {
            let record = record?;
            if !is_plain_text {
                self.add_record(record, tag_map)?;
            } else if !record.text.trim().is_empty() {
                return Err(create_file_error(ErrorKind::UnlabeledFile));
            }
        }
        self.diagnostics.merge(reader.into_diagnostics());
        if self.documents.len() == first_index {
            return Err(create_file_error(ErrorKind::NoRecords));
        }
        mark_partial_if_only_unknown(&mut self.documents[first_index..]);
        Ok(())
    }

    fn add_record(&mut self, record: Record, tag_map: &TagMap) -> Result<()> {
        let Record { text, mentions, exhaustive_labels, flags, location } = record;
        if flags.is_unannotated {
            self.diagnostics.add_warning(WarningKind::UnannotatedTask, &location);
            return Ok(());
        }
        let mentions =
            mentions.ok_or_else(|| Error::from(ErrorKind::MissingMentions).with_location(&location))?;
        let mut document =
            Document { is_partial: flags.is_partial, ..Document::new_unlabeled(text, location) };
        self.multi_label_count += add_labeled_mentions(&mut document, &mentions, tag_map)
            .map_err(|error| error.with_location(&document.location))?;
        let resolve_path = |label: &String| Ok(tag_map.resolve_path(label.trim())?.to_string());
        document.exhaustive_branches = exhaustive_labels
            .map(|labels| labels.iter().map(resolve_path).collect::<Result<_>>())
            .transpose()
            .map_err(|error| error.with_location(&document.location))?;
        self.has_stage_one_records |= flags.is_from_stage_one;
        self.documents.push(document);
        Ok(())
    }

    fn check_documents(&self) -> Diagnostics {
        let mut diagnostics = Diagnostics::default();
        check_spans(&self.documents, &mut diagnostics);
        check_types(&self.documents, &self.count_types(), Self::are_multi_label(&[self]), &mut diagnostics);
        check_exhaustive_branches(&self.documents, &mut diagnostics);
        check_empty_documents(&self.documents, &mut diagnostics);
        diagnostics
    }

    /// The type of every mention, or `None` for one that is labeled unknown.
    pub fn iter_mention_types(&self) -> impl Iterator<Item = Option<&str>> {
        self.documents.iter().flat_map(|document| document.types.iter().map(Option::as_deref))
    }

    /// Counts the mentions of each type.
    pub fn count_types(&self) -> BTreeMap<&str, usize> {
        count_occurrences(self.iter_mention_types().flatten())
    }

    /// Counts the mentions of each label, ancestors included.
    pub fn count_labels(&self) -> BTreeMap<&str, usize> {
        let labels = self.documents.iter().flat_map(|document| &document.labels).flatten();
        count_occurrences(labels.map(|(label, _)| label.as_str()))
    }

    /// Whether over 10% of the mentions of `datasets` have several unrelated labels.
    pub fn are_multi_label(datasets: &[&Self]) -> bool {
        let multi_label_count: usize = datasets.iter().map(|dataset| dataset.multi_label_count).sum();
        let mention_count: usize = datasets.iter().map(|dataset| dataset.iter_mention_types().count()).sum();
        10 * multi_label_count > mention_count
    }

    /// Formats the numbers of records, mentions and types on one line.
    pub fn format_summary(&self) -> String {
        let (record_count, mention_count) = (self.documents.len(), self.iter_mention_types().count());
        let mut summary = format!("{record_count} records, {mention_count} mentions, ");
        summary += &match Self::are_multi_label(&[self]) {
            true => format!("{} labels", self.count_labels().len()),
            false => format!("{} types", self.count_types().len()),
        };
        let unknown_count = self.iter_mention_types().filter(Option::is_none).count();
        if unknown_count > 0 {
            summary += &format!("; {unknown_count} mentions read as examples of unknown");
        }
        if self.multi_label_count > 0 {
            summary += &format!("; {} mentions have several unrelated labels", self.multi_label_count);
        }
        summary
    }

    /// Moves a random 10% of the documents, at most 1,000, into a dev set. At least half of each type's
    /// mentions remain, so the dev set may be smaller.
    pub fn split_off_dev(&mut self, seed: u64) -> Self {
        let document_count = self.documents.len();
        let mut quotas: BTreeMap<&str, usize> =
            self.count_types().into_iter().map(|(path, count)| (path, count / 2)).collect();
        let mut indices = Vec::from_iter(0..document_count);
        fastrand::Rng::with_seed(seed).shuffle(&mut indices);
        let try_reserve_quota = |&index: &usize| {
            let type_counts =
                count_occurrences(self.documents[index].types.iter().flatten().map(String::as_str));
            let is_within_quota = type_counts.iter().all(|(path, &count)| quotas[path] >= count);
            if is_within_quota {
                type_counts.into_iter().for_each(|(path, count)| *quotas.entry(path).or_default() -= count);
            }
            is_within_quota
        };
        let mut is_dev = vec![false; document_count];
        for index in
            indices.into_iter().filter(try_reserve_quota).take((document_count / 10).min(MAX_DEV_DOCUMENTS))
        {
            is_dev[index] = true;
        }
        let mut is_dev = is_dev.into_iter();
        let documents = self.documents.extract_if(.., |_| is_dev.next() == Some(true)).collect();
        Self { documents, ..Self::default() }
    }
}

/// Adds `mentions` to `document`, and returns how many of them are multi-label.
fn add_labeled_mentions(document: &mut Document, mentions: &[Mention], tag_map: &TagMap) -> Result<usize> {
    let mut multi_label_count = 0;
    for mention in mentions {
        let gold = GoldLabels::from_mention(mention, tag_map)?
            .ok_or_else(|| ErrorKind::UnlabeledMention(document.text[mention.bytes.clone()].into()))?;
        if !gold.type_set.is_empty() {
            document.type_sets.insert(document.spans.len(), gold.type_set);
        }
        document.add_mention(&mention.bytes, gold.r#type, gold.labels)?;
        multi_label_count += usize::from(gold.is_multi_label);
    }
    Ok(multi_label_count)
}

/// A file whose mentions are all unknown is a collection of such examples, and does not label the mentions of
/// known types around them.
fn mark_partial_if_only_unknown(documents: &mut [Document]) {
    if documents.iter().all(|document| document.types.iter().all(Option::is_none)) {
        documents.iter_mut().for_each(|document| document.is_partial |= document.is_all_unknown());
    }
}

fn count_occurrences<'a>(names: impl Iterator<Item = &'a str>) -> BTreeMap<&'a str, usize> {
    let mut counts = BTreeMap::new();
    names.for_each(|name| *counts.entry(name).or_default() += 1);
    counts
}
