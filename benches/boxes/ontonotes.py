"""OntoNotes, trained on the 2,876 mentions that are to be had, and the hierarchy that its boxes imply."""

import json
import subprocess
from pathlib import Path
from statistics import mean

import ufet
from common import BENCH_TOOLS
from runs import DATA, FOLDER, Recipe, read, row, sortal, table, train, write

ONTONOTES = DATA / "ontonotes"
RECIPE = {"multi_label": True, "epochs": 8, "batch_pieces": 512}


def fit(recipe: Recipe, *more: object, **start: object) -> tuple[Path, float]:
    """Dev is the last sixth of the training file, so that it shares hardly a document with the rest."""
    records = read(ONTONOTES / "train.jsonl")
    cut = len(records) * 5 // 6
    files = [write(FOLDER / "ontonotes-train.jsonl", records[:cut]), ONTONOTES / "train-extra.jsonl"]
    dev = write(FOLDER / "ontonotes-dev.jsonl", records[cut:])
    return train(files, dev, RECIPE | recipe, "--taxonomy", ONTONOTES / "types.txt", *more, **start)


def scores(model: Path) -> list[float]:
    found = sortal("eval", ONTONOTES / "test.jsonl", "--model", model)[0]
    return [found["accuracy"], found["macro"]["f1"], found["micro"]["f1"]]


def results() -> None:
    table("OntoNotes test", "starting from", "accuracy", "macro-F1", "micro-F1", "seconds")
    for name, (model, seconds) in ("MiniLM-L6", fit({})), ("UFET's student", fit({}, start=ufet.student()[0])):
        row(name, *scores(model), round(seconds))


def nesting(model: Path) -> list[object]:
    """Of a child's box: the share in its parent's, the share in other top-level ones, and if its parent is found."""
    printed = subprocess.run([BENCH_TOOLS, "hierarchy", model], stdout=subprocess.PIPE, check=True).stdout
    types = [json.loads(line) for line in printed.splitlines()]
    roots = [one["type"] for one in types if one["type"].count("/") == 1]
    children = [one | {"true": one["type"].rsplit("/", 1)[0]} for one in types if one["type"] not in roots]
    return [
        mean(child["inside"][child["true"]] for child in children),
        mean(child["inside"][root] for child in children for root in roots if not child["type"].startswith(root)),
        mean(float(child["parent"] == child["true"]) for child in children),
    ]
