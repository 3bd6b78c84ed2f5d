"""A taxonomy of the user's own, taught and trained, on CrossNER's ai domain."""

import random
import subprocess
from pathlib import Path
from statistics import fmean

from corpora import OUTSIDE, given, in_raw_text, is_exact, records, with_only
from fine_types import score_few_nerd
from runs import DATA, ENCODER, FOLDER, SORTAL, row, sortal, table, train, write

DRAWS = 3
TRAIN, TEST = "crossner/ai/train.txt", "crossner/ai/test.txt"


def taught(model: str, count: int, seed: int) -> Path:
    examples, path = [], FOLDER / "taught.sortal"
    for label in OUTSIDE:
        marked = [each | {"spans": [span]} for each in with_only([label], records(TRAIN)) for span in each["spans"]]
        examples += random.Random(seed).sample(marked, count)
    file = write(FOLDER / "examples.jsonl", examples)
    subprocess.run([SORTAL, "teach", file, "--model", model, "--output", path], check=True, capture_output=True)
    return path


def of_taught(model: Path, split: str) -> list[float]:
    sentences = with_only(OUTSIDE, records(f"crossner/ai/{split}.txt"))
    return [
        fmean(entity["type"] == span["label"] for span, entity in given(model, sentences)),
        fmean(is_exact(span, found) and found[0]["type"] == span["label"] for span, found in in_raw_text(model, sentences)),
        score_few_nerd(model, f"few-nerd/{split}.txt").f1,
    ]


def teaching(split: str = "test") -> None:
    columns = ["given spans typed right", "found and typed right in raw text", "Few-NERD's fine F1 lost"]
    table(f"Four taught types, mean of {DRAWS} draws", "model", "examples a type", *columns)
    for model, counts in {"base": [1, 3, 10, 20], "small": [10]}.items():
        before = score_few_nerd(model, f"few-nerd/{split}.txt").f1
        for count in counts:
            typed, found, after = map(fmean, zip(*(of_taught(taught(model, count, seed), split) for seed in range(DRAWS))))
            row(model, count, typed, found, before - after)


def training() -> None:
    """Span F1 leaves out what is called unknown, which the data does not mark."""
    table("Trained on CrossNER ai", "sentences", "from", "given spans typed right", "span F1", "seconds")
    sentences = records(TRAIN)
    random.Random(0).shuffle(sentences)
    for count in 100, 50, 25:
        for start in "base", ENCODER:
            model, seconds = train([write(FOLDER / f"ai-{count}.jsonl", sentences[:count])], None, {}, start=start)
            typed = fmean(entity["type"] == span["label"] for span, entity in given(model, records(TEST)))
            [found] = sortal("eval", DATA / TEST, "--model", model, "--spans", "find")
            row(count, start, typed, found["typed"]["f1"], round(seconds))
