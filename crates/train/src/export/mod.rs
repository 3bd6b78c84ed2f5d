//! Converts trained weights to a quantized, calibrated model.

mod calibration;
mod confidence_calibration;
mod label_boxes;
mod label_threshold;
mod mahalanobis;
mod model;
mod negative_prototypes;
mod quantization;
mod unknown_calibration;

pub(crate) use calibration::calibrate_model;
pub(crate) use label_boxes::embed_label_names;
pub(crate) use label_threshold::select_label_threshold;
pub use model::TrainedModel;
pub(crate) use model::export_model;
pub(crate) use quantization::quantize_weights;
