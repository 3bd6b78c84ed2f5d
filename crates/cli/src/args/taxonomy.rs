//! `--taxonomy`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use sortal_data::TagMap;

#[derive(Args)]
pub struct TaxonomyArgs {
    /// File that maps the data's tags to types (`tag<TAB>/path` per line), or lists labels (one per line)
    #[arg(long = "taxonomy", value_name = "FILE")]
    pub taxonomy_path: Option<PathBuf>,
}

impl TaxonomyArgs {
    pub fn read_tag_map(&self) -> Result<TagMap> {
        Ok(self.taxonomy_path.as_deref().map(TagMap::read).transpose()?.unwrap_or_default())
    }
}
