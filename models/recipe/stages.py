"""Trains a model's mention head and types, in stages that each continue from the one before."""

from pathlib import Path

from mixture import MIXED_STAGE_COUNT, build_dev, build_first_stage, build_mixed_stage
from sentences import Sentence
from steps import OUTPUT_DIRECTORY, RECIPE_DIRECTORY, run_sortal, write_records

ENCODERS = {
    "base": "sentence-transformers/all-MiniLM-L6-v2",
    "small": "sentence-transformers/paraphrase-MiniLM-L3-v2",
}
STAGE_COUNT = 1 + MIXED_STAGE_COUNT


def write_stage_data(name: str, stage: int) -> Path:
    """The models share the data of every stage but the first."""
    if stage == 1:
        return write_records(
            f"{name}-stage-1.jsonl", lambda: map(Sentence.to_record, build_first_stage(name))
        )
    return write_records(
        f"stage-{stage}.jsonl", lambda: map(Sentence.to_record, build_mixed_stage(stage - 2))
    )


def write_dev_data() -> Path:
    return write_records("dev.jsonl", lambda: map(Sentence.to_record, build_dev()))


def get_float_path(name: str, stage: int) -> Path:
    return OUTPUT_DIRECTORY / f"{name}-{stage}-float.sortal"


def train_stage(name: str, stage: int = STAGE_COUNT) -> Path:
    """The quantized model after `stage`, counted from 1. The next stage starts from the unquantized one."""

    def build_arguments() -> list[object]:
        if stage > 1:
            train_stage(name, stage - 1)
        return [
            *("train", write_stage_data(name, stage), "--dev", write_dev_data()),
            *("--from", get_float_path(name, stage - 1) if stage > 1 else ENCODERS[name]),
            *("--recipe", RECIPE_DIRECTORY / f"{name}-{stage}.toml", "--seed", stage - 1),
            *("--checkpoints", OUTPUT_DIRECTORY / f"{name}-{stage}.checkpoint"),
            *("--float-output", get_float_path(name, stage)),
        ]

    return run_sortal(f"{name}-{stage}.sortal", build_arguments)
