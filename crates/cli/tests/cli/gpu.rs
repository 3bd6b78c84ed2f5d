//! Compares wgpu with the CPU. These tests require an adapter; a software adapter is sufficient.

use serde_json::Value;
use sortal::Device;
use sortal_data::{Dataset, TagMap};
use sortal_train::config::{KeywordSubstitutionConfig, LabelHeadConfig};
use sortal_train::pretrained::PretrainedModel;
use sortal_train::{Event, Recipe, TrainingRun, train};

use crate::harness::{Workspace, read_repository_file};

#[test]
fn gpu_entities_match_cpu() {
    let workspace = Workspace::new();
    workspace.write_file("texts.txt", read_repository_file("tests/fixtures/texts.txt"));
    let [cpu_entities, gpu_entities] = ["cpu", "gpu"].map(|device| {
        let records = workspace.run_with_json_output(&format!("type --input texts.txt --device {device}"));
        records.iter().flat_map(|record| record["entities"].as_array().unwrap().clone()).collect::<Vec<_>>()
    });
    assert!(cpu_entities.len() >= 20);
    assert_eq!(cpu_entities.len(), gpu_entities.len());
    let get_score = |entity: &Value| entity["score"].as_f64().unwrap();
    let mut total_error = 0.0;
    for (expected, actual) in cpu_entities.iter().zip(&gpu_entities) {
        assert!(
            ["start", "end", "type"].iter().all(|key| expected[key] == actual[key]),
            "{expected} and {actual}"
        );
        total_error += (get_score(expected) - get_score(actual)).abs();
    }
    assert!(total_error / (cpu_entities.len() as f64) < 0.02);
}

/// Trains the tiny encoder on `file_name` and returns the loss of each step.
fn record_training_losses(device: Device, file_name: &str) -> Vec<f32> {
    let workspace = Workspace::new();
    let training_run = TrainingRun {
        pretrained: PretrainedModel::load(workspace.get_path("tiny").to_str().unwrap(), &mut |_| {}).unwrap(),
        train: Dataset::read(&[workspace.get_path(file_name)], &TagMap::default()).unwrap(),
        partial: Dataset::default(),
        dev: None,
        llm: None,
        recipe: Recipe {
            epochs: Some(2),
            // The two devices generate different dropout masks.
            dropout: 0.0,
            learning_rate: 3e-3,
            letter_case: true,
            labels: LabelHeadConfig { iou_weight: 0.1, distance_weight: 0.1, ..Default::default() },
            keyword_substitution: KeywordSubstitutionConfig { max_mentions: 0, ..Default::default() },
            ..Recipe::default()
        },
        seed: 0,
        device,
        checkpoint_directory: workspace.get_path("checkpoints"),
    };
    let mut losses = Vec::new();
    let mut record_loss = |event| {
        if let Event::Step { loss, .. } = event {
            losses.push(loss);
        }
    };
    train(training_run, &mut record_loss).unwrap();
    losses
}

#[test]
fn gpu_training_losses_match_cpu() {
    let gpu_device = pollster::block_on(sortal::Gpu::open()).unwrap().device;
    for file_name in ["kitchen.jsonl", "labels.jsonl"] {
        let cpu_losses = record_training_losses(Device::flex(), file_name);
        let gpu_losses = record_training_losses(gpu_device.clone(), file_name);
        println!("CPU  {cpu_losses:?}\nwgpu {gpu_losses:?}");
        assert!(cpu_losses.len() >= 6 && cpu_losses[cpu_losses.len() - 1] < 0.9 * cpu_losses[0]);
        assert_eq!(cpu_losses.len(), gpu_losses.len());
        assert!(
            cpu_losses
                .iter()
                .zip(gpu_losses)
                .all(|(expected, actual)| (expected - actual).abs() < 0.005 * expected)
        );
    }
}
