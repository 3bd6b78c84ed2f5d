//! Inspects and partitions a run's data.

use sortal_data::{Dataset, Document};

use crate::event::Event;
use crate::run::TrainingRun;

/// Whether to train a multi-label model: as the recipe says, or else as the data suggests.
pub(crate) fn detect_multi_label(run: &TrainingRun, on_event: &mut dyn FnMut(Event)) -> bool {
    let is_multi_label =
        run.recipe.multi_label.unwrap_or_else(|| Dataset::are_multi_label(&[&run.train, &run.partial]));
    let description = if is_multi_label {
        "multi-label: the label head learns all of a mention's labels"
    } else if run.train.multi_label_count + run.partial.multi_label_count > 0 {
        "single-label: a mention with several labels trains as its first"
    } else {
        "single-label"
    };
    on_event(Event::Message(format!("training as {description}")));
    if is_multi_label && run.llm.is_some() {
        on_event(Event::Message(
            "nothing is sent to the LLM: a multi-label model learns no pseudo-unknowns".into(),
        ));
    }
    is_multi_label
}

/// Removes and returns the partial documents that have only examples of unknown, which dev could not score.
pub(crate) fn take_unknown_documents(run: &mut TrainingRun) -> Vec<Document> {
    let from_train =
        run.train.documents.extract_if(.., |document| document.is_partial && document.is_all_unknown());
    let from_partial = run.partial.documents.extract_if(.., |document| document.is_all_unknown());
    from_train.chain(from_partial).collect()
}

/// Takes the run's dev data, or else splits it off the training data. If that is too small, dev is a copy of it.
pub(crate) fn split_dev(run: &mut TrainingRun, on_event: &mut dyn FnMut(Event)) -> Dataset {
    if let Some(dev) = run.dev.take() {
        return dev;
    }
    let source = if run.train.documents.is_empty() { &mut run.partial } else { &mut run.train };
    let dev = source.split_off_dev(run.seed);
    if dev.iter_mention_types().flatten().next().is_some() {
        on_event(Event::Message(format!("dev, split off: {}", dev.format_summary())));
        return dev;
    }
    source.documents.extend(dev.documents);
    on_event(Event::Message(
        "too little data to split off a dev set: the scores below are on the training data".into(),
    ));
    source.clone()
}
