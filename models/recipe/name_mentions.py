"""Labels names with a model's types, the nouns that describe them in context, and CoDEx's occupations."""

import json
import random
import re
import subprocess
import tomllib
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from few_nerd import read_ranked_sentences
from label_hierarchy import Parents, find_ancestors, read_written_parents
from mixture import sample_source, take_tokens
from noun_mentions import FUNCTION_WORDS, Example, crop_context, read_raw_sentences
from places import read_gazetteer
from sentences import parse_markup
from steps import SORTAL, WRITTEN_DATA_DIRECTORY, write_lines, write_records
from written_data import read_written_sentences

# For each root of the taxonomy, a noun can describe a name only if it is one of these, or below one.
ROOT_LABELS = {
    "person": {"person"},
    "location": {"place"},
    "building": {"place", "structure"},
    "organization": {"organization", "ensemble"},
    "event": {"event"},
    "art": {"art", "writing", "show"},
    "product": {"object", "food", "game"},
    "science": {"organism", "substance", "celestial_body"},
    "medicine": {"condition", "treatment"},
    "award": {"award"},
    "law": {"law", "agreement"},
}
PHYSICAL_LABELS = {
    "object",
    "place",
    "structure",
    "person",
    "group",
    "organism",
    "body_part",
    "substance",
    "food",
}
TITLED_NAME = re.compile(r"\b([A-Za-z]+) ([A-Z][a-z]+ [A-Z][a-z]+)\b(?! [A-Z])")
APPOSITION = re.compile(rf"(?:,| is| was) (?:an?|the) ([\w -]+?)(?=[,.;]| (?:{FUNCTION_WORDS})\b)")
# Marks a label that trains the box of one of the model's types.
TYPE_PREFIX = "type:"
MIN_CANDIDATE_SCORE = 0.1
MAX_EXAMPLES_PER_TITLE = 12
EXAMPLES_PER_UNKNOWN_KIND = 5
# CoDEx lists minor occupations too, and some names belong to several people.
OCCUPATION_SCORE = 0.7


def find_titled_names(rng: random.Random) -> Iterator[str]:
    """Fragments such as "by singer Joan Baez on", which teach the labels that only the context gives."""
    parents = read_written_parents()
    titles = {label for label in parents if "person" in find_ancestors(label, parents)}
    counts: Counter[str] = Counter()
    for text in read_raw_sentences():
        for match in TITLED_NAME.finditer(text):
            if (title := match[1].lower()) in titles and counts[title] < MAX_EXAMPLES_PER_TITLE:
                counts[title] += 1
                yield "".join(crop_context(text, match.start(), match.end(), rng))


def write_name_texts() -> Path:
    def build_records() -> list[dict[str, str]]:
        rng = random.Random(0)
        sentences = [
            *take_tokens(read_ranked_sentences(), 45_000),
            *sample_source(read_written_sentences("train"), 40_000, 0, rng),
        ]
        return [{"text": text} for text in [*(each.text for each in sentences), *find_titled_names(rng)]]

    return write_records("label-names.jsonl", build_records)


@cache
def read_occupations() -> dict[str, list[str]]:
    occupations: dict[str, list[str]] = {}
    for name, kind in read_gazetteer("codex"):
        if kind.startswith("human/") and " " in name:
            occupations.setdefault(name, []).append(kind.removeprefix("human/"))
    return occupations


def find_describing_labels(example: Example, root: str, parents: Parents) -> dict[str, float]:
    """The labels that the context, the name's head noun and CoDEx give to a name in the branch `root`."""
    phrases = {example.left if example.left.endswith(" ") else "": 1.0}
    if apposition := APPOSITION.match(example.right):
        phrases[apposition[1]] = 1.0
    if root == "person":
        phrases |= dict.fromkeys(read_occupations().get(example.mention, ()), OCCUPATION_SCORE)
    elif root in ("location", "building", "organization", "event", "award", "law"):
        phrases[re.split(" (?:of|for) ", example.mention)[0]] = 1.0
        if root == "location":
            phrases[example.mention.split()[0]] = 1.0
    labels = {}
    for phrase, score in phrases.items():
        words = phrase.lower().split()
        label = next((name for name in ("_".join(words[-2:]), *words[-1:]) if name in parents), None)
        if label and find_ancestors(label, parents) & ROOT_LABELS.get(root, set()):
            labels[label] = score
    return labels


def label_names(typer: Path, parents: Parents) -> Iterator[dict[str, object]]:
    """Sentences with the names that `typer` finds and types."""
    command = [SORTAL, "type", "--input", str(write_name_texts()), "--model", str(typer), "--top=3", "--json"]
    path = write_lines(
        f"{typer.stem}-typed-names.jsonl",
        lambda: subprocess.check_output(command, text=True).removesuffix("\n").split("\n"),
    )
    for record in map(json.loads, path.read_text().removesuffix("\n").split("\n")):
        text, spans = record["text"], []
        for entity in record["entities"]:
            if type_path := entity["type"]:
                start, end = entity["start"], entity["end"]
                example = Example(text[:start], text[start:end], text[end:])
                # Doubled probabilities widen a type's box, so that it also contains its borderline mentions.
                labels = {
                    TYPE_PREFIX + candidate["type"]: round(min(2 * candidate["score"], 1.0), 3)
                    for candidate in entity["candidates"]
                    if candidate["score"] >= MIN_CANDIDATE_SCORE
                }
                labels[TYPE_PREFIX + type_path] = 1.0
                labels |= find_describing_labels(example, type_path.split("/")[1], parents)
                spans.append({"start": start, "end": end, "labels": [*labels], "scores": [*labels.values()]})
        if spans:
            yield {"text": text, "spans": spans}


def label_unknown_names(parents: Parents, rng: random.Random) -> Iterator[dict[str, object]]:
    """Names of kinds outside the taxonomy, labeled with their kind's head noun, or else as a concept."""
    kinds = tomllib.loads((WRITTEN_DATA_DIRECTORY / "unknown/train.toml").read_text())
    for name, kind in kinds.items():
        label = name if name in parents else name.rpartition("_")[2]
        if label not in parents or find_ancestors(label, parents) & PHYSICAL_LABELS:
            label = "concept"
        for mention in rng.sample(kind["names"], EXAMPLES_PER_UNKNOWN_KIND):
            left, _, right = parse_markup(rng.choice(kind["sentences"])).text.partition("{}")
            yield Example(left, mention, right).to_record({label: 1.0})
