//! Errors from labeling text with a teacher model.

/// Why a teacher could not label the documents.
#[derive(Debug, thiserror::Error)]
pub enum DistillationError {
    /// No document has a span, even after mention detection.
    #[error("the files contain no mention to label")]
    NoMentions,
    /// A masked-LM teacher was given an empty label list.
    #[error(
        "a masked LM needs a list of candidate labels\n  help: list them, one per line, in a --taxonomy file"
    )]
    NoCandidateLabels,
}
