//! Error messages and exit codes.

use crate::harness::{Workspace, read_repository_file};

#[test]
fn errors_report_cause_and_preserve_existing_output() {
    let workspace = Workspace::new();
    workspace.write_file("partial.sortal", &read_repository_file("models/base.sortal")[..100_000]);
    workspace.write_file("old.sortal", "the old model");
    workspace.write_file("binary.bin", [0xff, 0x00, 0x93, 0x01]);
    workspace.write_file("empty.jsonl", "");
    workspace.write_file(
        "bad-span.jsonl",
        r#"{"text": "Lagos", "spans": [{"start": 2, "end": 9, "label": "place"}]}"#,
    );
    workspace.write_file("typo.toml", "epoch = 3");
    workspace.write_file("divergent.toml", "learning_rate = 1e30");
    let cases = [
        ("type Lagos --model missing.sortal", "cannot read missing.sortal"),
        ("type Lagos --model partial.sortal", "partial.sortal: the model file is truncated"),
        ("type Lagos --model kitchen.jsonl", "not a Sortal model"),
        ("type Lagos --model tiny/model.safetensors", "safetensors file but not a Sortal model"),
        ("type Lagos --types /planet", "no type \"/planet\""),
        ("type Lagos --types /other/disease", "no type \"/other/disease\"; it is now /medicine/disease"),
        ("type Lagos --threshold 2", "from 0 to 1"),
        ("type --input bad-span.jsonl", "bad-span.jsonl:1: the span 2..9 ends past its text"),
        ("eval missing.jsonl", "cannot read missing.jsonl"),
        ("inspect tiny", "cannot read tiny"),
        ("train binary.bin -o old.sortal", "binary.bin:1: this is not UTF-8"),
        ("train empty.jsonl -o old.sortal", "holds no records"),
        ("train bad-span.jsonl -o old.sortal", "bad-span.jsonl:1: the span 2..9 ends past its text"),
        ("train kitchen.jsonl -o old.sortal --from partial.sortal", "truncated"),
        ("train kitchen.jsonl -o old.sortal --recipe typo.toml", "unknown field `epoch`"),
        ("train kitchen.jsonl -o old.sortal --from tiny --recipe divergent.toml", "training diverged"),
        ("train kitchen.jsonl -o missing/new.sortal", "cannot write missing/new.sortal"),
        ("train kitchen.jsonl -o kitchen.jsonl", "would overwrite it"),
    ];
    for (command_line, expected_message) in cases {
        workspace.assert_error(command_line, expected_message);
    }
    assert_eq!(workspace.read_file("old.sortal"), b"the old model");
}

#[cfg(not(feature = "gpu"))]
#[test]
fn build_without_gpu_feature_rejects_device_gpu_and_defaults_to_cpu() {
    let workspace = Workspace::new();
    workspace.write_file("recipe.toml", "epochs = 1\nstage_one.mentions = 0");
    let command_line = "train kitchen.jsonl --from tiny --recipe recipe.toml -o model.sortal";
    workspace.assert_error("type Lagos --device gpu", "built without the `gpu` feature");
    workspace.assert_error(&format!("{command_line} --device gpu"), "built without the `gpu` feature");
    crate::harness::assert_contains(&workspace.run_expecting_success(command_line).stderr, "device: CPU");
}
