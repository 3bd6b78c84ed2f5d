//! The stages of a run that precede training.

mod datasets;
mod model_config;
mod pretrained_model;

pub(crate) use datasets::{detect_multi_label, split_dev, take_unknown_documents};
pub(crate) use model_config::{
    build_add_labels_config, build_encoder_config, build_multi_label_config, build_open_set_config,
    needs_mention_head,
};
pub(crate) use pretrained_model::{pseudo_label_spans, shrink_encoder};
