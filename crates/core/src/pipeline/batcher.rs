//! Validates the inputs, and tokenizes them into windows one chunk at a time.

use sortal_kernels::parallel;
use sortal_text::{ByteSpan, Segment, Unit, Window, split_sentences};

use crate::error::{Error, ErrorKind, Result};
use crate::input::Input;
use crate::loaded_model::LoadedModel;

/// The size of a chunk, for each thread.
const CHUNK_BYTES_PER_THREAD: usize = 64 << 10;
/// A sentence is tokenized whole, which takes about twenty times its size in memory.
const MAX_SENTENCE_BYTES: usize = 10_000_000;

/// A window, and the input that it is from.
pub(super) struct InputWindow<'a> {
    pub input_index: usize,
    pub input: Input<'a>,
    pub window: Window,
}

pub(super) struct Batcher<'a> {
    model: &'a LoadedModel,
    inputs: &'a [Input<'a>],
    /// The given spans of each input.
    given_spans: Vec<Vec<ByteSpan>>,
    /// The segments to encode, each with the index of its input.
    segments: Vec<(usize, Segment)>,
    next_segment_index: usize,
}

impl<'a> Batcher<'a> {
    /// Rejects invalid spans and oversized sentences before any input is encoded.
    pub(super) fn new(model: &'a LoadedModel, inputs: &'a [Input<'a>], unit: Unit) -> Result<Self> {
        if model.network.mention_head.is_none()
            && let Some(input_index) = inputs.iter().position(|input| input.spans.is_none())
        {
            let message = "this model cannot find mentions, as it was trained on given spans alone; give it the spans to type";
            return Err(Error::new(ErrorKind::Span, message).with_input_index(input_index));
        }
        let convert_spans = |(input_index, input): (usize, &Input)| {
            unit.to_byte_spans(input.text, input.spans.unwrap_or_default())
                .map_err(|error| Error::from(error).with_input_index(input_index))
        };
        let given_spans: Vec<_> = inputs.iter().enumerate().map(convert_spans).collect::<Result<_>>()?;
        let mut segments = Vec::new();
        for (input_index, (input, spans)) in inputs.iter().zip(&given_spans).enumerate() {
            for segment in split_sentences(input.text, spans) {
                if input.spans.is_none() || !segment.span_indices.is_empty() {
                    check_segment_size(&segment).map_err(|error| error.with_input_index(input_index))?;
                    segments.push((input_index, segment));
                }
            }
        }
        Ok(Self { model, inputs, given_spans, segments, next_segment_index: 0 })
    }

    pub(super) fn given_spans(&self) -> &[Vec<ByteSpan>] {
        &self.given_spans
    }

    /// The windows of the next chunk, in the order of the text, or `None` after the last chunk.
    pub(super) fn tokenize_next_chunk(&mut self) -> Result<Option<Vec<InputWindow<'a>>>> {
        let max_bytes = CHUNK_BYTES_PER_THREAD * parallel::get_thread_count();
        let remaining_segments = &self.segments[self.next_segment_index..];
        let Some(chunk) =
            chunk_by_size(remaining_segments, max_bytes, |(_, segment)| segment.bytes.len()).next()
        else {
            return Ok(None);
        };
        self.next_segment_index += chunk.len();
        let results = parallel::map(chunk, |(input_index, segment)| {
            let (text, spans) = (self.inputs[*input_index].text, &self.given_spans[*input_index]);
            self.model.input_builder.build_windows(&self.model.tokenizer, text, segment, spans)
        });
        let mut windows = Vec::new();
        for (&(input_index, _), result) in chunk.iter().zip(results) {
            let input = self.inputs[input_index];
            for window in result.map_err(|error| Error::from(error).with_input_index(input_index))? {
                if input.spans.is_none() || !window.span_parts.is_empty() {
                    windows.push(InputWindow { input_index, input, window });
                }
            }
        }
        Ok(Some(windows))
    }
}

fn check_segment_size(segment: &Segment) -> Result<()> {
    if segment.bytes.len() <= MAX_SENTENCE_BYTES {
        return Ok(());
    }
    let message = format!(
        "the text runs for {} bytes without a sentence's end, and the limit is {MAX_SENTENCE_BYTES}; break it with blank lines",
        segment.bytes.len()
    );
    Err(Error::new(ErrorKind::Input, message))
}

/// Splits `items` into consecutive chunks whose sizes sum to at most `max_size`, or that hold a single item.
pub(super) fn chunk_by_size<T>(
    items: &[T],
    max_size: usize,
    get_size: impl Fn(&T) -> usize,
) -> impl Iterator<Item = &[T]> {
    let mut chunk_size = items.first().map_or(0, &get_size);
    items.chunk_by(move |_, next| {
        let fits_in_chunk = chunk_size + get_size(next) <= max_size;
        chunk_size = get_size(next) + if fits_in_chunk { chunk_size } else { 0 };
        fits_in_chunk
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chunk_exceeds_max_size_only_with_a_single_item() {
        let chunks = Vec::from_iter(chunk_by_size(&[4, 6, 1, 25, 3, 3, 5], 10, |&size| size));
        assert_eq!(chunks, [&[4, 6][..], &[1], &[25], &[3, 3], &[5]]);
    }
}
