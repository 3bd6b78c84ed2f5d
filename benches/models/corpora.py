"""CoNLL files as records, and what a model makes of them."""

from common import blocks
from runs import FOLDER, sortal, write

# CrossNER's types that lie outside Few-NERD's taxonomy.
OUTSIDE = ["algorithm", "field", "task", "metrics"]


def records(name: str) -> list[dict]:
    def record(block: str) -> dict:
        text, spans, last = "", [], "O"
        for word, tag in (line.split("\t") for line in block.splitlines()):
            start, label = len(text) + bool(text), tag.removeprefix("B-").removeprefix("I-")
            text += " " * bool(text) + word
            if label == last != "O" and not tag.startswith("B-"):
                spans[-1]["end"] = len(text)
            elif label != "O":
                spans.append({"start": start, "end": len(text), "label": label})
            last = label
        return {"text": text, "spans": spans}

    return list(map(record, blocks(name)))


def with_only(labels: list[str], sentences: list[dict]) -> list[dict]:
    return [each | {"spans": [span for span in each["spans"] if span["label"] in labels]} for each in sentences]


def entities(model: object, sentences: list[dict]) -> list[list[dict]]:
    path = write(FOLDER / "typed.jsonl", sentences)
    return [record["entities"] for record in sortal("type", "--input", path, "--model", model)]


def given(model: object, sentences: list[dict]) -> list[tuple[dict, dict]]:
    """Each span, and its entity."""
    typed = zip(sentences, entities(model, sentences))
    return [pair for sentence, found in typed for pair in zip(sentence["spans"], found, strict=True)]


def in_raw_text(model: object, sentences: list[dict]) -> list[tuple[dict, list[dict]]]:
    """Each span, and the entities that touch it."""
    typed = zip(sentences, entities(model, [{"text": each["text"]} for each in sentences]))
    touching = lambda span, found: [each for each in found if each["start"] < span["end"] and span["start"] < each["end"]]
    return [(span, touching(span, found)) for sentence, found in typed for span in sentence["spans"]]


def is_exact(span: dict, found: list[dict]) -> bool:
    return [(each["start"], each["end"]) for each in found] == [(span["start"], span["end"])]
