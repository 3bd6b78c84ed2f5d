//! The arguments of the long-running, resumable commands: `train`, `generate` and `label`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use sortal_data::terminal::write_json_line;
use sortal_data::{Dataset, TagMap, files};
use sortal_train::Recipe;

use super::taxonomy::TaxonomyArgs;
use crate::log::log_message;
use crate::output_paths::validate_output_paths;

#[derive(Args)]
pub struct JobArgs {
    #[command(flatten)]
    taxonomy_args: TaxonomyArgs,
    /// TOML file of settings
    #[arg(long, value_name = "FILE")]
    recipe: Option<PathBuf>,
    /// Save checkpoints in this directory and keep them for later runs [default: OUTPUT.checkpoint, deleted on
    /// success]
    #[arg(long = "checkpoints", value_name = "DIRECTORY")]
    checkpoint_directory: Option<PathBuf>,
}

/// What a command uses a dataset for.
#[derive(Clone, Copy)]
pub enum DatasetRole {
    Train,
    Partial,
    Dev,
    Generation,
}

impl DatasetRole {
    fn as_str(self) -> &'static str {
        match self {
            Self::Train => "train",
            Self::Partial => "partial",
            Self::Dev => "dev",
            Self::Generation => "data",
        }
    }
}

impl JobArgs {
    /// Calls [`validate_output_paths`] with the recipe and taxonomy files as additional inputs.
    pub fn validate_output_paths<'a>(
        &'a self,
        input_paths: impl Iterator<Item = &'a PathBuf>,
        output_paths: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<()> {
        validate_output_paths(
            input_paths.chain(&self.recipe).chain(&self.taxonomy_args.taxonomy_path),
            output_paths,
        )
    }

    pub fn read_recipe(&self) -> Result<Recipe> {
        Ok(self.recipe.as_deref().map(Recipe::read).transpose()?.unwrap_or_default())
    }

    pub fn read_tag_map(&self) -> Result<TagMap> {
        self.taxonomy_args.read_tag_map()
    }

    /// Reads `paths` as one dataset, and logs its summary and warnings.
    pub fn read_dataset(&self, role: DatasetRole, paths: &[PathBuf]) -> Result<Dataset> {
        let dataset = Dataset::read(paths, &self.read_tag_map()?)?;
        if !paths.is_empty() {
            log_message(format!("{}: {}", role.as_str(), dataset.format_summary()));
            match role {
                DatasetRole::Dev => dataset.diagnostics.format_reader_warnings().for_each(log_message),
                _ => dataset.diagnostics.format_warnings().for_each(log_message),
            }
        }
        Ok(dataset)
    }

    pub fn get_checkpoint_directory(&self, output_path: &Path) -> PathBuf {
        self.checkpoint_directory.clone().unwrap_or_else(|| output_path.with_added_extension("checkpoint"))
    }

    /// Writes `records` as JSON Lines, then removes the temporary checkpoints.
    pub fn write_records(
        &self,
        output_path: &Path,
        records: impl IntoIterator<Item = impl Serialize>,
    ) -> Result<()> {
        let mut buffer = Vec::new();
        records.into_iter().try_for_each(|record| write_json_line(&mut buffer, &record))?;
        files::write_atomically(output_path, &buffer[..])?;
        self.remove_temporary_checkpoints(output_path);
        Ok(())
    }

    /// Deletes the checkpoint directory unless `--checkpoints` named it. Call this after writing `output_path`.
    pub fn remove_temporary_checkpoints(&self, output_path: &Path) {
        if self.checkpoint_directory.is_none() {
            // The output is valid even if the cleanup fails.
            let _ = std::fs::remove_dir_all(self.get_checkpoint_directory(output_path));
        }
    }
}
