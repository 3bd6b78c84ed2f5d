//! The arguments of a typing call.

use std::ops::Range;

use sortal_text::Unit;

/// A text, and optionally the spans to type in it.
#[derive(Clone, Copy, Debug)]
pub struct Input<'a> {
    /// The text, of any length.
    pub text: &'a str,
    /// With `Some`, exactly these spans are typed, in this order. With `None`, Sortal finds the mentions.
    pub spans: Option<&'a [Range<usize>]>,
}

impl<'a> From<&'a str> for Input<'a> {
    fn from(text: &'a str) -> Self {
        Self { text, spans: None }
    }
}

/// Selects the types that count as known, and the fields of each entity.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The branches of the taxonomy to keep. An entity whose type lies outside them gets no type.
    pub types: Option<Vec<String>>,
    /// The probability of unknown above which a mention gets no type. The default is the model's.
    pub threshold: Option<f32>,
    /// The number of candidate types to list.
    pub top: Option<usize>,
    /// Whether to predict each mention's labels: the best one, and every other above the model's threshold.
    pub labels: bool,
    /// Whether to return each mention's box.
    pub boxes: bool,
    /// The unit of the offsets of spans and entities.
    pub unit: Unit,
}
