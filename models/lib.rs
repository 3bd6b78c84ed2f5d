//! The shipped models, for `sortal::Typer::from_bytes`. A program holds only those that it names.

/// The default, and the more accurate.
pub const BASE: &[u8] = include_bytes!("base.sortal");
/// For edge workers and phones.
pub const SMALL: &[u8] = include_bytes!("small.sortal");
