"""Adds the label head to a trained model."""

import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from label_hierarchy import Parents, find_ancestors
from label_vocabulary import select_hierarchy
from name_mentions import TYPE_PREFIX, label_names, label_unknown_names
from noun_mentions import label_nouns, label_pronouns
from steps import RECIPE_DIRECTORY, run_sortal, write_lines, write_records

Record = dict[str, Any]

# The number of dev records with typed names, and of other dev records.
DEV_SIZE = 150
# Users mostly ask for the labels and boxes of names, so the one epoch has these records several times.
NAME_REPETITIONS = 3


class SizeBudget(NamedTuple):
    """In bytes. The last two depend on `labels.boxes.dimensions` and `labels.highway_layers`."""

    model: int
    projections: int
    per_label: int


SIZE_BUDGETS = {"base": SizeBudget(16_000_000, 490_000, 242), "small": SizeBudget(6_000_000, 110_000, 146)}


def add_implied_labels(record: Record, parents: Parents) -> Record:
    """Gives each span the words that its labels imply. Only dev needs them: training infers them."""
    for span in record["spans"]:
        scores: dict[str, float] = {}
        for label, score in zip(span["labels"], span["scores"], strict=True):
            for ancestor in sorted(find_ancestors(label.removeprefix(TYPE_PREFIX), parents)):
                if ancestor[0] != "/":
                    scores[ancestor] = max(score, scores.get(ancestor, 0))
        span |= {"labels": [*scores], "scores": [*scores.values()]}
    return record


def build_records(typer: Path, parents: Parents) -> tuple[list[Record], list[Record]]:
    """The training records and the dev records."""
    rng = random.Random(0)
    pronoun_lines = write_records("label-pronouns.jsonl", label_pronouns).read_text().splitlines()
    names = list(label_names(typer, parents))
    others = [*label_unknown_names(parents, rng), *label_nouns(parents, rng), *map(json.loads, pronoun_lines)]
    rng.shuffle(names)
    rng.shuffle(others)
    train_records = names[DEV_SIZE:] * NAME_REPETITIONS + others[DEV_SIZE:]
    dev_records = [add_implied_labels(record, parents) for record in names[:DEV_SIZE] + others[:DEV_SIZE]]
    return train_records, dev_records


def build_recipe_lines(name: str, parents: Parents) -> Iterator[str]:
    """The committed recipe, followed by the table `labels.parents`."""
    yield (RECIPE_DIRECTORY / f"{name}-labels.toml").read_text()
    for label in sorted(parents):
        yield f"labels.parents.{json.dumps(label)} = {json.dumps(sorted(parents[label]))}"


def add_labels(name: str, typer: Path) -> Path:
    """Writes `{name}.sortal`: `typer` with as many labels as the size limit of `name` allows."""

    def build_arguments() -> list[object]:
        budget = SIZE_BUDGETS[name]
        parents = select_hierarchy(
            (budget.model - budget.projections - typer.stat().st_size) // budget.per_label
        )
        train_records, dev_records = build_records(typer, parents)
        # The number of labels is in each file name, because it changes with the size of `typer`.
        prefix = f"{typer.stem}-{len(parents)}-labels"
        names = [TYPE_PREFIX + label if label[0] == "/" else label for label in parents]
        return [
            *("train", write_records(f"{prefix}-train.jsonl", lambda: train_records)),
            *("--dev", write_records(f"{prefix}-dev.jsonl", lambda: dev_records)),
            *("--taxonomy", write_lines(f"{prefix}.txt", lambda: sorted(names))),
            *("--recipe", write_lines(f"{prefix}.toml", lambda: build_recipe_lines(name, parents))),
            *("--from", typer, "--add-labels"),
        ]

    path = run_sortal(f"{name}.sortal", build_arguments)
    if (size := path.stat().st_size) > SIZE_BUDGETS[name].model:
        raise ValueError(f"{path} has {size} bytes, and must have at most {SIZE_BUDGETS[name].model}")
    return path
