//! Feeds input records to a model.

use std::sync::mpsc::sync_channel;

use anyhow::{Context, Result};
use sortal::{Input, Unit};
use sortal_data::{Record, RecordReader};

use crate::log::log_message;

/// The maximum number of records that wait to be typed.
const MAX_QUEUED_RECORDS: usize = 1024;
/// The maximum total size of the queued texts, unless a single record is larger.
const MAX_QUEUED_BYTES: usize = 1 << 20;

/// Calls `process_inputs` with `records`, their spans converted to `unit`.
///
/// An error that concerns one input is prefixed with that record's file and line.
pub fn process_records<T>(
    records: &[Record],
    unit: Unit,
    process_inputs: impl FnOnce(&[Input]) -> sortal::Result<T>,
) -> Result<T> {
    let convert_spans = |record: &Record| {
        let byte_spans: Vec<_> =
            record.mentions.as_ref()?.iter().map(|mention| mention.bytes.clone()).collect();
        Some(unit.from_byte_spans(&record.text, &byte_spans))
    };
    let spans: Vec<_> = records.iter().map(convert_spans).collect();
    let inputs: Vec<_> = records
        .iter()
        .zip(&spans)
        .map(|(record, spans)| Input { text: &record.text, spans: spans.as_deref() })
        .collect();
    process_inputs(&inputs).or_else(|error| match error.input_index() {
        Some(index) => Err(error).context(records[index].location.to_string()),
        None => Err(error.into()),
    })
}

/// The records that were available at one time.
#[derive(Default)]
pub struct RecordBatch {
    pub records: Vec<Record>,
    /// The error that followed `records`. It ends the stream.
    pub read_error: Option<sortal_data::Error>,
}

/// Reads on a background thread and yields whatever is queued, so that a file gives full batches and a line from
/// a slow pipe is processed immediately.
pub fn read_batches(mut reader: RecordReader) -> impl Iterator<Item = RecordBatch> {
    let (sender, receiver) = sync_channel(MAX_QUEUED_RECORDS);
    std::thread::spawn(move || {
        for result in reader.by_ref() {
            // A long record is followed by `None` padding, so the channel's capacity also bounds the queued bytes.
            let text_length = result.as_ref().map_or(0, |record| record.text.len());
            let padding_count =
                (text_length / (MAX_QUEUED_BYTES / MAX_QUEUED_RECORDS)).min(MAX_QUEUED_RECORDS);
            let is_error = result.is_err();
            let padding = std::iter::repeat_with(|| None).take(padding_count);
            let is_disconnected =
                std::iter::once(Some(result)).chain(padding).any(|item| sender.send(item).is_err());
            if is_disconnected || is_error {
                return;
            }
        }
        reader.diagnostics().format_warnings().for_each(log_message);
    });
    std::iter::from_fn(move || {
        let first_item = receiver.recv().ok()?;
        let mut batch = RecordBatch::default();
        for result in
            std::iter::once(first_item).chain(receiver.try_iter().take(MAX_QUEUED_RECORDS)).flatten()
        {
            match result {
                Ok(record) => batch.records.push(record),
                Err(error) => batch.read_error = Some(error),
            }
        }
        Some(batch)
    })
}
