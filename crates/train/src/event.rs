//! Progress events of long-running operations.

/// Progress of training, generation or labeling, passed to the caller's `on_event` callback.
#[derive(Clone, Debug)]
pub enum Event {
    /// A message for the user.
    Message(String),
    /// An optimizer step has finished.
    Step {
        /// The number of steps completed in this phase.
        completed: usize,
        /// The number of steps in this phase.
        total: usize,
        /// The batch's loss before the update.
        loss: f32,
        /// The number of tokens in the batch, special tokens included.
        token_count: usize,
    },
    /// An epoch has finished and has been evaluated.
    Epoch {
        /// The number of epochs completed in this phase.
        completed: usize,
        /// The number of epochs in this phase.
        total: usize,
        /// Named metrics on dev, with unknown detection disabled.
        scores: Vec<(&'static str, f64)>,
        /// Whether the sum of `scores` is the highest of this phase so far.
        is_best: bool,
    },
    /// A stage of generation or labeling has processed more items.
    Generating {
        /// The stage's display name.
        stage: &'static str,
        /// The number of mentions, requests or documents processed.
        completed: usize,
        /// The number of items to process.
        total: usize,
        /// The number of mentions output so far.
        kept_count: usize,
    },
}
