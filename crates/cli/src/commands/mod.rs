//! One module per subcommand.

pub mod completions;
pub mod discover;
pub mod eval;
pub mod generate;
pub mod inspect;
pub mod label;
pub mod teach;
pub mod train;
pub mod type_text;
