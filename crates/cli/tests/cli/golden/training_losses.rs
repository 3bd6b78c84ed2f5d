//! Seeded training runs reproduce the recorded loss of every step.

use serde_json::json;
use sortal::Device;
use sortal_data::{Dataset, TagMap};
use sortal_train::pretrained::PretrainedModel;
use sortal_train::{Event, Recipe, TrainingRun, train};

use super::fixtures::get_fixture_path;
use super::snapshot::check_golden_file;
use crate::harness::{Workspace, get_repository_root};

/// The maximum absolute difference in a loss. Rounding differences between CPUs accumulate over the steps,
/// to about 2e-3 on a CPU without AVX2.
const LOSS_TOLERANCE: f64 = 5e-3;

fn check_losses(recipe_name: &str, sample_name: &str) {
    let workspace = Workspace::new();
    let sample_path = get_repository_root().join(format!("samples/{sample_name}.jsonl"));
    let training_run = TrainingRun {
        pretrained: PretrainedModel::load(get_fixture_path("bert").to_str().unwrap(), &mut |_| {}).unwrap(),
        train: Dataset::read(&[sample_path], &TagMap::default()).unwrap(),
        partial: Dataset::default(),
        dev: None,
        llm: None,
        recipe: Recipe::read(&get_fixture_path(&format!("golden/recipes/{recipe_name}.toml"))).unwrap(),
        seed: 1,
        device: Device::flex(),
        checkpoint_directory: workspace.get_path("checkpoints"),
    };
    let mut losses = Vec::new();
    let mut record_loss = |event| {
        if let Event::Step { loss, .. } = event {
            losses.push(json!(loss));
        }
    };
    train(training_run, &mut record_loss).unwrap();
    check_golden_file(&format!("{recipe_name}.losses"), &losses, LOSS_TOLERANCE);
}

#[test]
fn open_set_losses_match_snapshot() {
    check_losses("open-set", "kitchen");
}

#[test]
fn multi_label_losses_match_snapshot() {
    check_losses("multi-label", "labels");
}
