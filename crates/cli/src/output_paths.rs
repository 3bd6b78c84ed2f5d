//! Validates output paths before a command starts its work.

use std::path::PathBuf;

use anyhow::{Result, bail};
use sortal_data::files;

/// Fails if one of `output_paths` is not writable or is the same file as one of `input_paths`.
pub fn validate_output_paths<'a>(
    input_paths: impl Iterator<Item = &'a PathBuf>,
    output_paths: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<()> {
    let input_paths: Vec<_> = input_paths.filter_map(|path| path.canonicalize().ok()).collect();
    for output_path in output_paths {
        if output_path.canonicalize().is_ok_and(|path| input_paths.contains(&path)) {
            bail!("{} is one of the input files, and the output would overwrite it", output_path.display());
        }
        files::check_writable(output_path)?;
    }
    Ok(())
}
