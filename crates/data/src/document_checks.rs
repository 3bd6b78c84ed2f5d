//! Checks that warn about likely annotation errors.

use std::collections::{BTreeMap, HashSet};

use sortal_text::Taxonomy;

use crate::diagnostics::{Diagnostics, WarningKind};
use crate::document::Document;
use crate::excerpt::quote_excerpt;
use crate::offset_detection::splits_word;

/// Warns about mentions that overlap, or that start or end inside a word.
pub(crate) fn check_spans(documents: &[Document], diagnostics: &mut Diagnostics) {
    for Document { text, spans, location, .. } in documents {
        let (mut spans, mut max_end) = (spans.clone(), 0);
        spans.sort_by_key(|span| span.start);
        for span in spans {
            let quote_mention = || quote_excerpt(&text[span.clone()]);
            if span.start < max_end {
                diagnostics.add_warning_with_detail(
                    WarningKind::OverlappingMentions,
                    location,
                    quote_mention,
                );
            }
            if splits_word(text, &span) {
                diagnostics.add_warning_with_detail(WarningKind::SplitWord, location, quote_mention);
            }
            max_end = max_end.max(span.end);
        }
    }
}

/// Warns about numeric types and, unless the data is multi-label, about types with a single mention.
pub(crate) fn check_types(
    documents: &[Document],
    type_counts: &BTreeMap<&str, usize>,
    is_multi_label: bool,
    diagnostics: &mut Diagnostics,
) {
    for Document { types, location, .. } in documents {
        for path in types.iter().flatten() {
            let quote_path = || quote_excerpt(path);
            if path.parse::<u64>().is_ok() {
                diagnostics.add_warning_with_detail(WarningKind::NumericLabel, location, quote_path);
            }
            if type_counts[path.as_str()] == 1 && !is_multi_label {
                diagnostics.add_warning_with_detail(WarningKind::SingleExample, location, quote_path);
            }
        }
    }
}

/// Warns about an exhaustive branch that contains no mention's type, which is probably misspelled.
pub(crate) fn check_exhaustive_branches(documents: &[Document], diagnostics: &mut Diagnostics) {
    let types = (documents.iter())
        .flat_map(|document| (0..document.spans.len()).flat_map(|index| document.get_allowed_types(index)));
    let nodes: HashSet<&str> = types.flat_map(|path| Taxonomy::ancestors(path)).collect();
    for Document { exhaustive_branches, location, .. } in documents {
        for branch in exhaustive_branches.iter().flatten().filter(|branch| !nodes.contains(branch.as_str())) {
            diagnostics.add_warning_with_detail(WarningKind::UnusedExhaustiveBranch, location, || {
                quote_excerpt(branch)
            });
        }
    }
}

/// Warns if over half of the documents state that they have no mentions.
pub(crate) fn check_empty_documents(documents: &[Document], diagnostics: &mut Diagnostics) {
    let empty_documents =
        Vec::from_iter(documents.iter().filter(|document| document.spans.is_empty() && !document.is_partial));
    if 2 * empty_documents.len() > documents.len() {
        for document in empty_documents {
            diagnostics.add_warning(WarningKind::MostlyEmptyRecords, &document.location);
        }
    }
}
