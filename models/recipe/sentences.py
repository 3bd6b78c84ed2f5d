"""A labeled sentence as a list of parts, which can be edited without counting offsets."""

import gzip
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from steps import DATA_DIRECTORY
from taxonomy import ClassSet, expand_classes


class Part(NamedTuple):
    text: str
    # Empty outside mentions.
    classes: ClassSet = ()


@dataclass(frozen=True)
class Sentence:
    parts: tuple[Part, ...]
    # The classes of which every mention is labeled. None stands for all of them, unknown included.
    exhaustive: ClassSet | None = None

    @property
    def text(self) -> str:
        return "".join(part.text for part in self.parts)

    @property
    def mentions(self) -> list[Part]:
        return [part for part in self.parts if part.classes]

    def map_parts(self, convert: Callable[[Part], Part]) -> "Sentence":
        return replace(self, parts=tuple(map(convert, self.parts)))

    def estimate_token_count(self) -> int:
        """Approximates the WordPiece count, including the two special tokens."""
        return 2 + round(1.13 * len(re.findall(r"\w+|\S", self.text)))

    def to_record(self) -> dict[str, object]:
        spans: list[dict[str, object]] = []
        start = 0
        for text, classes in self.parts:
            if classes:
                label = {"label": classes[0]} if len(classes) == 1 else {"any_of": classes}
                spans.append({"start": start, "end": start + len(text), **label})
            start += len(text)
        record: dict[str, object] = {"text": self.text, "spans": spans}
        return record if self.exhaustive is None else record | {"exhaustive": self.exhaustive}


# Maps a mention's text and its source label to its classes. An empty result leaves the text unlabeled.
LabelMapper = Callable[[str, str], ClassSet]


def read_corpus(name: str, map_label: LabelMapper) -> Iterator[Sentence]:
    """Reads `corpus/{name}.jsonl.gz`. Of overlapping spans, the first is kept."""
    with gzip.open(DATA_DIRECTORY / f"corpus/{name}.jsonl.gz", "rt") as lines:
        for record in map(json.loads, lines):
            text, end = record["text"], 0
            parts: list[Part] = []
            for span in sorted(record["spans"], key=lambda span: span["start"]):
                mention = text[span["start"] : span["end"]]
                if span["start"] >= end and (classes := map_label(mention, span["label"])):
                    parts += [Part(text[end : span["start"]]), Part(mention, classes)]
                    end = span["end"]
            yield Sentence((*parts, Part(text[end:])))


def read_conll(name: str, map_label: LabelMapper) -> Iterator[Sentence]:
    """Reads a file with a token in the first column, and a BIO or IO tag in the last."""
    for block in re.split(r"\n\s*\n", (DATA_DIRECTORY / name).read_text().strip()):
        phrases: list[tuple[str, str]] = []
        for line in block.splitlines():
            if not line.startswith("# id") and len(columns := line.split()) > 1:
                word, tag = columns[0], columns[-1]
                label = re.sub("^[BI]-", "", tag)
                if phrases and phrases[-1][1] == label and not tag.startswith("B-"):
                    word = f"{phrases.pop()[0]} {word}"
                phrases.append((word, label))
        parts = [Part(text, () if label == "O" else map_label(text, label)) for text, label in phrases]
        yield Sentence(tuple(part for phrase in parts for part in (Part(" "), phrase))[1:])


def parse_markup(line: str) -> Sentence:
    """Parses a line of `models/data`, in which a mention is `[[text|type]]`."""
    fields = re.split(r"\[\[((?:(?!\[\[|\]\]).)+?)\|(\w+)\]\]", line)
    parts = [Part(fields[0])]
    for text, name, following_text in zip(fields[1::3], fields[2::3], fields[3::3], strict=True):
        parts += [Part(text, expand_classes(name)), Part(following_text)]
    return Sentence(tuple(parts))


def detokenize(sentence: Sentence) -> Sentence:
    """Undoes the parts of tokenization that change the word pieces or the sentence boundaries."""

    def convert(part: Part) -> Part:
        text = part.text.replace("``", '"').replace("''", '"')
        return Part(re.sub(r" (?=[.,!?](?: |$)|n't\b|'s\b)", "", text), part.classes)

    merged_parts: list[Part] = []
    for part in sentence.parts:
        if merged_parts and not part.classes and not merged_parts[-1].classes:
            part = Part(merged_parts.pop().text + part.text)
        merged_parts.append(part)
    return replace(sentence, parts=tuple(map(convert, merged_parts)))
