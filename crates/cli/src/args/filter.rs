//! `--types` and `--threshold`, which decide when a mention gets no type.

use clap::Args;
use sortal::Options;

#[derive(Args)]
pub struct FilterArgs {
    /// Give a mention no type unless its type is in one of these branches of the taxonomy
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    types: Option<Vec<String>>,
    /// Give a mention no type when its unknown probability exceeds P
    #[arg(long, value_name = "P")]
    pub threshold: Option<f32>,
}

impl From<FilterArgs> for Options {
    fn from(FilterArgs { types, threshold }: FilterArgs) -> Self {
        Self { types, threshold, ..Self::default() }
    }
}
