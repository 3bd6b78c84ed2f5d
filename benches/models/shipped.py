"""What the shipped models score."""

import re
from statistics import fmean

from corpora import OUTSIDE, given, in_raw_text, is_exact, records, with_only
from runs import DATA, read, row, sortal, table

MODELS = ["base", "small"]


def unknowns(model: str, split: str) -> dict[str, float]:
    sentences = with_only(OUTSIDE, records(f"crossner/ai/{split}.txt"))
    typed, raw = [entity for _, entity in given(model, sentences)], in_raw_text(model, sentences)
    return {
        "CrossNER ai, given spans: called unknown": fmean(each["type"] is None for each in typed),
        "Of those with a capital": fmean(each["type"] is None for each in typed if not each["text"].islower()),
        "In raw text: found exactly": fmean(is_exact(*pair) for pair in raw),
        "In raw text: found at least in part": fmean(bool(found) for _, found in raw),
    }


def labels(model: str, split: str) -> dict[str, float]:
    file = DATA / f"ufet/{split}.json"
    nouns, gold = set((DATA / "ufet/types.txt").read_text().split()), [set(each["y_str"]) for each in read(file)]
    paths = [record["entities"][0]["nearest"] for record in sortal("type", "--input", file, "--model", model)]
    # The echo gets every advantage: the nearest type of an unknown, and only words that UFET has.
    echoes = [{*path.split("/"), *re.split("[/_]", path)} & nouns - {"other"} for path in paths]
    precision = fmean(len(echo & right) / len(echo) for echo, right in zip(echoes, gold) if echo)
    recall = fmean(len(echo & right) / len(right) for echo, right in zip(echoes, gold))
    return {
        "UFET, macro-F1: labels": sortal("eval", file, "--model", model, "--labels")[0]["macro"]["f1"],
        "UFET, macro-F1: the type's name echoed": 2 * precision * recall / (precision + recall),
    }


def results(split: str = "test", models: list[str] = MODELS) -> None:
    table(f"The {split} sets", "", *models)
    for measure in unknowns, labels:
        columns = [measure(model, split) for model in models]
        for name in columns[0]:
            row(name, *(column[name] for column in columns))
