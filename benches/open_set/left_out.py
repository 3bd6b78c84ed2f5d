"""Compares settings on types that are left out of training. No test set is read, and none of its unknown types."""

import random
from itertools import groupby
from pathlib import Path

from runs import DATA, FOLDER, SHARED, Recipe, read, row, sortal, table, train, write

WORDS: Recipe = {"epochs": 2, "stage_one.mentions": 0, "unlabelled.names": 0}
NAMES = WORDS | {"unlabelled.names": 1}
ROWS = {
    "Unlabelled words": WORDS | {"contrastive.weight": 0},
    "A. With the contrastive loss": WORDS,
    "A, one-vs-all at 4": WORDS | {"signals.one_vs_all": 4, "signals.energy": 1, "signals.distance": 1},
    "A with stage one": WORDS | {"stage_one.mentions": 400},
    "B. A with unlabelled names": NAMES,
    "B, one-vs-all at 4": NAMES | {"signals.one_vs_all": 4, "signals.energy": 1, "signals.distance": 1},
    "B, names at 3": WORDS | {"unlabelled.names": 3},
    "B with stage one, δ = 1e-4": NAMES | {"stage_one.mentions": 500, "stage_one.keyword_threshold": 1e-4},
}

# Training records, and dev records with more mentions of the left-out types than dev itself has.
Fold = tuple[list[dict], list[dict]]


def only(record: dict, types: set[str], inside: bool) -> dict:
    return {**record, "mentions": [each for each in record["mentions"] if types.isdisjoint(each["labels"]) != inside]}


def absent(records: list[dict], name: str, types: set[str], overlooked: float = 0) -> Fold:
    """No training sentence mentions the types. A share of the other mentions loses its label."""
    source = random.Random(0)
    source.shuffle(records)
    kept = [
        {**record, "mentions": [mention for mention in record["mentions"] if source.random() >= overlooked]}
        for record in records
        if not only(record, types, True)["mentions"]
    ]
    unseen = [each for record in records if (each := only(record, types, True))["mentions"]]
    return kept[:2000], read(DATA / name / "dev.jsonl")[:500] + unseen[:250]


def unlabelled(name: str, types: set[str]) -> Fold:
    """Half of the sentences that mention the types stay in training, with those mentions unlabelled."""
    records = read(DATA / name / "train.jsonl")
    random.Random(0).shuffle(records)
    kept, unseen = [], []
    for index, record in enumerate(records):
        if len(kept) < 2500 and (index % 2 or not only(record, types, True)["mentions"]):
            kept.append(only(record, types, False))
        elif only(record, types, True)["mentions"]:
            unseen.append(only(record, types, True))
    return kept, read(DATA / name / "dev.jsonl")[:800] + unseen[:400]


def fully_labelled_few_nerd() -> list[dict]:
    """The sentences with few-nerd-open's known types alone. Its own leave too much unlabelled for a type to be absent."""
    paths = dict(line.split("\t") for line in (DATA / "few-nerd/types.tsv").read_text().splitlines())
    records = []
    for block in (DATA / "few-nerd/train.txt").read_text().strip().split("\n\n"):
        tokens, tags = zip(*(line.split("\t") for line in block.split("\n")))
        mentions, end = [], 0
        for tag, run in groupby(tags):
            start, end = end, end + len(list(run))
            if tag != "O":
                mentions.append({"start": start, "end": end, "labels": [paths[tag].rsplit("/", 1)[0], paths[tag]]})
        if mentions and all(each["labels"][0] in {"/person", "/organization", "/location", "/building"} for each in mentions):
            records.append({"tokens": tokens, "mentions": mentions})
    return records


def folds() -> dict[str, list[Path]]:
    bbn = {"/ANIMAL", "/LOCATION", "/PRODUCT", "/WORK_OF_ART"}
    few_nerd = {"/building", "/organization/media_newspaper", "/organization/sports_league"}
    named = {
        "BBN, absent": absent(read(DATA / "bbn-open/train.jsonl"), "bbn-open", bbn),
        "organisations absent": absent(fully_labelled_few_nerd(), "few-nerd-open", {"/organization"}, 0.25),
        "people absent": absent(fully_labelled_few_nerd(), "few-nerd-open", {"/person"}, 0.25),
        "BBN, unlabelled": unlabelled("bbn-open", bbn),
        "buildings unlabelled": unlabelled("few-nerd-open", few_nerd),
    }
    return {
        name: [write(FOLDER / f"fold-{number}-{part}.jsonl", records) for part, records in zip(("train", "dev"), fold)]
        for number, (name, fold) in enumerate(named.items())
    }


def balanced_accuracy(model: Path, dev: Path) -> float:
    """Acc-all as it would be with half of the mentions unknown."""
    [result] = sortal("eval", dev, "--model", model)
    mentions, unknown = result["mentions"], result["unknown_mentions"]
    recall = next(each["recall"] for each in result["types"] if each["type"] is None)
    return ((result["acc_all"] * mentions - recall * unknown) / (mentions - unknown) + recall) / 2


def compare() -> None:
    files = folds()
    table("Types left out of dev", "setting", *files)
    for label, recipe in ROWS.items():
        row(label, *(balanced_accuracy(train([data], dev, recipe, *SHARED)[0], dev) for data, dev in files.values()))
