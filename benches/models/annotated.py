"""Labeled texts from the data directory, and the entities that a model finds in them."""

import gzip
import json
import re
from pathlib import Path
from typing import NamedTuple, TypedDict, cast

from corpora import entities as type_records
from corpora import records
from runs import DATA


class Span(NamedTuple):
    start: int
    end: int
    label: str


class LabeledText(NamedTuple):
    text: str
    spans: list[Span]


class Entity(TypedDict):
    text: str
    start: int
    end: int
    type: str | None
    nearest: str
    confidence: float


class Scores(NamedTuple):
    precision: float
    recall: float
    f1: float


def read_labeled_texts(name: str) -> list[LabeledText]:
    """`name` is a CoNLL file or a gzipped JSON Lines file."""
    if name.endswith(".gz"):
        rows = list(map(json.loads, gzip.decompress((DATA / name).read_bytes()).splitlines()))
    else:
        rows = records(name)
    return [
        LabeledText(row["text"], [Span(span["start"], span["end"], span["label"]) for span in row["spans"]])
        for row in rows
    ]


def parse_marked_line(line: str) -> LabeledText:
    """A mention is written `[[text|type]]`."""
    text, spans = "", []
    for prefix, mention, label in re.findall(r"(.*?)(?:\[\[(.+?)\|(\w+)\]\]|$)", line):
        text += prefix + mention
        if mention:
            spans.append(Span(len(text) - len(mention), len(text), label))
    return LabeledText(text, spans)


def read_marked_file(path: Path) -> list[LabeledText]:
    return list(map(parse_marked_line, path.read_text().splitlines()))


def find_entities(model: str, texts: list[str]) -> list[list[Entity]]:
    return cast(list[list[Entity]], type_records(model, [{"text": text} for text in texts]))


def find_exact_entity(span: Span, entities: list[Entity]) -> Entity | None:
    return next((each for each in entities if (each["start"], each["end"]) == span[:2]), None)


def score_spans(gold: list[list[Span]], predicted: list[list[Span]]) -> Scores:
    """Exact-match scores, from the spans of each text."""
    match_count = sum(len(set(left) & set(right)) for left, right in zip(gold, predicted, strict=True))
    gold_count, predicted_count = (sum(map(len, spans)) for spans in (gold, predicted))
    f1 = 2 * match_count / (gold_count + predicted_count)
    return Scores(match_count / predicted_count, match_count / gold_count, f1)


def lowercase_text(text: str) -> str:
    """Keeps the offsets, unlike `str.lower`."""
    return "".join(character.lower()[0] for character in text)
