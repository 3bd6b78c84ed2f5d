//! A model as data, and the `.sortal` file that stores it. docs/reference/model-file.md defines the format.

mod confidence_calibration;
mod config;
mod container;
mod header_v1;
mod model;
mod product_quantized;
mod quantized;
mod reader;
mod stored_tensor;
mod unknown_calibration;
mod writer;

pub use confidence_calibration::ConfidenceCalibration;
pub use config::{BoxConfig, EncoderConfig, LabelConfig, ModelConfig, ModelKind, Provenance, TaughtType};
pub use container::FORMAT_VERSION;
pub use model::Model;
pub use product_quantized::ProductQuantizedMatrix;
pub use quantized::QuantizedMatrix;
pub use stored_tensor::{StoredTensor, Weights};
pub use unknown_calibration::{OodScores, UnknownCalibration};
