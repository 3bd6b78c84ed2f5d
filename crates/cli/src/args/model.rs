//! `--model`, for the commands that run inference.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use sortal::Typer;

use super::device::DeviceArgs;
use crate::models;

#[derive(Args)]
pub struct ModelArgs {
    /// Model to use: base, small or a .sortal file
    #[arg(long, short, default_value = models::BASE_MODEL_NAME)]
    model: PathBuf,
}

impl ModelArgs {
    pub fn load_typer(&self, device_args: &DeviceArgs) -> Result<Typer> {
        models::load_typer(&self.model, &device_args.open_inference_device()?)
    }
}
