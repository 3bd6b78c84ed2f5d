"""UFET: a base-size teacher and the one-pass models that it teaches."""

import shutil
from pathlib import Path

from corpus import unlabelled
from runs import DATA, FOLDER, Recipe, committed, remembered, row, sortal, table, train

UFET = DATA / "ufet"
BASE_SIZE = "FacebookAI/roberta-base"
LISTED = ["--taxonomy", UFET / "types.txt"]
WEAK_MENTIONS = 36_000


def on_crowd(recipe: Recipe, *more: object, **start: object) -> tuple[Path, float]:
    return train([UFET / "train.json"], UFET / "dev.json", recipe, *LISTED, *more, **start)


def scores(model: Path, split: str = "test") -> dict:
    return sortal("eval", UFET / f"{split}.json", "--model", model, "--labels")[0]


def teacher() -> tuple[Path, float]:
    return on_crowd(committed("ufet-teacher"), start=BASE_SIZE)


def deeper() -> tuple[Path, float]:
    recipe = committed("ufet-teacher") | {"epochs": 2, "frozen_layers": 3, "checkpoint_seconds": 3000}
    return on_crowd(recipe, start=BASE_SIZE)


def taught() -> tuple[Path, float]:
    labels, record = remembered(".jsonl", ["label", unlabelled(WEAK_MENTIONS), "--teacher", teacher()[0]])
    return labels, record["seconds"]


def student() -> tuple[Path, float]:
    return on_crowd(committed("ufet-student"), "--partial", taught()[0])


def added() -> tuple[Path, float]:
    """`base` with the teacher's labels, which `bench labels` times."""
    recipe = {"epochs": 2, "batch_pieces": 512}
    model, seconds = train([taught()[0]], UFET / "dev.json", recipe, *LISTED, "--add-labels", start="base")
    shutil.copy(model, FOLDER / "base-with-labels.sortal")
    return model, seconds


def results() -> None:
    table("UFET test, macro", "model", "precision", "recall", "F1", "general", "fine", "ultra-fine", "seconds")
    runs = {"The teacher": teacher, "With nine layers": deeper, "The student": student, "base with labels": added}
    for name, run in runs.items():
        model, seconds = run()
        found = scores(model)
        row(name, *found["macro"].values(), *(tier["macro"]["f1"] for tier in found["tiers"]), round(seconds))
    print(f"\nThe teacher labelled {WEAK_MENTIONS} mentions in {taught()[1]:.0f} s.")
