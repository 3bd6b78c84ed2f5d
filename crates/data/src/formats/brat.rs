//! brat's standoff format: the annotations of `NAME.txt` are in `NAME.ann`.

use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{fs, io};

use sortal_text::ByteSpan;

use super::line_reader::LineReader;
use crate::diagnostics::{Diagnostics, WarningKind};
use crate::error::{Error, ErrorKind, FileOperation, Result};
use crate::excerpt::quote_excerpt;
use crate::files::{open_file, read_text};
use crate::location::SourceLocation;
use crate::offset_detection::{OffsetUnitDetector, RawSpan};
use crate::record::{Mention, Record};

pub(super) struct BratReader {
    /// The unread `.ann` files, in reverse order.
    pending_paths: Vec<PathBuf>,
}

impl BratReader {
    /// Opens one `.ann` file, or all that are in a directory tree.
    pub(super) fn open(path: &Path) -> Result<Self> {
        let mut pending_paths = find_annotation_files(path)?;
        if pending_paths.is_empty() {
            return Err(ErrorKind::NoBratFiles(path.into()).into());
        }
        pending_paths.sort_by(|left, right| right.cmp(left));
        Ok(Self { pending_paths })
    }

    /// Reads the next pair of files.
    pub(super) fn read_record(&mut self, diagnostics: &mut Diagnostics) -> Result<Option<Record>> {
        let Some(path) = self.pending_paths.pop() else { return Ok(None) };
        let text = read_text(&path.with_extension("txt"))?;
        let annotations = read_annotations(&path)?;
        let location = SourceLocation::from_path(&path).with_line(1);
        let mut byte_spans = convert_fragments(&text, &annotations, &location, diagnostics)
            .map_err(|error| find_first_error(&text, &annotations, diagnostics).unwrap_or(error))?
            .into_iter();

        let (mut mentions, mut is_partial) = (Vec::new(), false);
        for annotation in annotations {
            let fragments = Vec::from_iter(byte_spans.by_ref().take(annotation.fragments.len()));
            if let Some(bytes) = merge_fragments(&text, &fragments) {
                mentions.push(Mention::new(bytes, vec![annotation.label]));
            } else {
                let quote_mention = || quote_excerpt(&annotation.text);
                diagnostics.add_warning_with_detail(
                    WarningKind::DiscontinuousMention,
                    &annotation.location,
                    quote_mention,
                );
                is_partial = true;
            }
        }
        let mut record = Record::new(text, Some(mentions), location);
        record.flags.is_partial = is_partial;
        Ok(Some(record))
    }
}

/// A text-bound annotation: `T1<TAB>Person 0 3;4 12<TAB>Ada Lovelace`.
struct Annotation {
    label: String,
    fragments: Vec<Range<usize>>,
    text: String,
    location: SourceLocation,
}

impl Annotation {
    fn parse(line: &str, location: SourceLocation) -> Option<Self> {
        let mut fields = line.splitn(3, '\t').skip(1);
        let (label, offsets) = fields.next()?.split_once(' ')?;
        let parse_fragment = |offsets: &str| {
            let (start, end) = offsets.trim().split_once(' ')?;
            Some(start.parse().ok()?..end.parse().ok()?)
        };
        let fragments = offsets.split(';').map(parse_fragment).collect::<Option<_>>()?;
        Some(Self {
            label: label.into(),
            fragments,
            text: fields.next().unwrap_or_default().into(),
            location,
        })
    }

    fn to_raw_spans(&self) -> impl Iterator<Item = RawSpan<'_>> {
        let text = Some(self.text.as_str()).filter(|text| self.fragments.len() == 1 && !text.is_empty());
        self.fragments.iter().map(move |range| RawSpan { range: range.clone(), text })
    }
}

/// Returns the `.ann` files at or under `root`, except for hidden entries.
fn find_annotation_files(root: &Path) -> Result<Vec<PathBuf>> {
    let (mut annotation_paths, mut stack) = (Vec::new(), vec![root.to_path_buf()]);
    // Symbolic links can form a cycle.
    let mut visited_directories = HashSet::new();
    while let Some(path) = stack.pop() {
        if path.is_dir() && visited_directories.insert(path.canonicalize().unwrap_or(path.clone())) {
            let entries = fs::read_dir(&path)
                .and_then(|entries| entries.collect::<io::Result<Vec<_>>>())
                .map_err(|error| Error::io(FileOperation::Read, &path, error))?;
            let visible_entries =
                entries.iter().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
            stack.extend(visible_entries.map(|entry| entry.path()));
        } else if path.extension().is_some_and(|extension| extension == "ann") {
            annotation_paths.push(path);
        }
    }
    Ok(annotation_paths)
}

fn read_annotations(path: &Path) -> Result<Vec<Annotation>> {
    let (mut lines, mut annotations) =
        (LineReader::new(&path.display().to_string(), open_file(path)?), Vec::new());
    while let Some(line) = lines.read_line()? {
        // The other lines are relations, events, attributes and notes.
        if line.trim_start().starts_with('T') {
            let annotation = Annotation::parse(&line, lines.location());
            annotations.push(annotation.ok_or_else(|| lines.create_error(ErrorKind::InvalidBratMention))?);
        }
    }
    Ok(annotations)
}

/// Converts every fragment of `annotations` to bytes, in one offset unit. Errors and warnings get `location`.
fn convert_fragments(
    text: &str,
    annotations: &[Annotation],
    location: &SourceLocation,
    diagnostics: &mut Diagnostics,
) -> Result<Vec<ByteSpan>> {
    let spans = Vec::from_iter(annotations.iter().flat_map(Annotation::to_raw_spans));
    OffsetUnitDetector::default()
        .convert_spans(text, &spans, location, diagnostics)
        .map_err(|error| error.with_location(location))
}

/// Finds by binary search the first annotation at which the conversion fails, and returns the error at its
/// line.
fn find_first_error(text: &str, annotations: &[Annotation], diagnostics: &mut Diagnostics) -> Option<Error> {
    let convert_prefix = |index: usize, diagnostics: &mut Diagnostics| {
        convert_fragments(text, &annotations[..=index], &annotations[index].location, diagnostics)
    };
    let indices = Vec::from_iter(0..annotations.len());
    let valid_count =
        indices.partition_point(|&index| convert_prefix(index, &mut Diagnostics::default()).is_ok());
    convert_prefix(valid_count.min(annotations.len() - 1), diagnostics).err()
}

/// Merges `fragments` into one span if only whitespace separates them: brat splits a mention at each line
/// break.
fn merge_fragments(text: &str, fragments: &[ByteSpan]) -> Option<ByteSpan> {
    let is_whitespace = |gap: ByteSpan| text.get(gap).is_some_and(|gap| gap.trim().is_empty());
    let is_contiguous = fragments.windows(2).all(|pair| is_whitespace(pair[0].end..pair[1].start));
    is_contiguous.then(|| fragments[0].start..fragments[fragments.len() - 1].end)
}
