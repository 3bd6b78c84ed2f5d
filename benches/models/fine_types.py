"""Fine types in raw text: Few-NERD, and model-written sentences with well-known or unknown names."""

import json
import random
import tomllib
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from annotated import (
    Entity,
    LabeledText,
    Scores,
    Span,
    find_entities,
    find_exact_entity,
    lowercase_text,
    parse_marked_line,
    read_labeled_texts,
    read_marked_file,
    score_spans,
)
from runs import DATA, row, table

FEW_NERD_TYPES = dict(line.split("\t") for line in Path("models/data/taxonomy.tsv").read_text().splitlines())


def score_few_nerd(model: str, name: str, is_lowercase: bool = False) -> Scores:
    """An entity counts as the Few-NERD type of its `nearest`."""
    texts = read_labeled_texts(name)
    paths = dict(line.split("\t") for line in (DATA / "few-nerd/types.tsv").read_text().splitlines())
    entities = find_entities(model, [lowercase_text(text) if is_lowercase else text for text, _ in texts])
    return score_spans(
        [[span._replace(label=paths[span.label]) for span in spans] for _, spans in texts],
        [
            [
                Span(each["start"], each["end"], FEW_NERD_TYPES.get(each["nearest"], "taught"))
                for each in found
            ]
            for found in entities
        ],
    )


def read_unknown_names(split: str) -> list[LabeledText]:
    """Each name of the kinds that training leaves out, in one of its kind's sentences."""
    rng, kinds = random.Random(0), tomllib.loads(Path(f"models/data/unknown/{split}.toml").read_text())
    texts = [
        parse_marked_line(rng.choice(kind["sentences"]).replace("{}", f"[[{name}|unknown]]"))
        for kind in kinds.values()
        for name in kind["names"]
    ]
    return [LabeledText(text, [span for span in spans if span.label == "unknown"]) for text, spans in texts]


def score_marked_names(model: str, split: str) -> dict[str, float]:
    """For each label, the fraction of its mentions that are found exactly and get that type."""
    texts = read_unknown_names(split)
    for name in "companies", "places":
        texts += read_marked_file(Path(__file__).parent / f"data/{name}-{split}.txt")
    outcomes = defaultdict(list)
    for (_, spans), entities in zip(texts, find_entities(model, [text for text, _ in texts]), strict=True):
        for span in spans:
            entity = find_exact_entity(span, entities)
            outcomes[span.label].append(
                bool(entity and (entity["type"] or "/unknown").endswith(f"/{span.label}"))
            )
    return {f"Found and typed {label}, of {len(each)}": fmean(each) for label, each in outcomes.items()}


def passes_case(expected: list[dict[str, str]], forbidden: list[str], entities: list[Entity]) -> bool:
    """Whether each `expected` mention is found in order with a type in its branch, and none is `forbidden`."""
    remaining_entities = iter(entities)
    return all(each["text"] not in forbidden for each in entities) and all(
        any(
            each["text"] == mention["text"] and f"{each['type']}/".startswith(f"{mention['branch']}/")
            for each in remaining_entities
        )
        for mention in expected
    )


def score_cases(model: str) -> float:
    lines = Path("tests/fixtures/cases/texts.jsonl").read_text().rstrip("\n").split("\n")
    cases = list(map(json.loads, lines))
    entities = find_entities(model, [case["text"] for case in cases])
    pairs = zip(cases, entities, strict=True)
    return fmean(passes_case(case["expected"], case["forbidden"], found) for case, found in pairs)


def measure_model(model: str, split: str) -> dict[str, object]:
    figures: dict[str, object] = {
        "Few-NERD: precision, recall, F1": list(score_few_nerd(model, f"few-nerd/{split}.txt")),
        "The same in lower case": list(score_few_nerd(model, f"few-nerd/{split}.txt", is_lowercase=True)),
        **score_marked_names(model, split),
    }
    return figures | {"Hard cases passed": score_cases(model)} if split == "test" else figures


def print_results(split: str, models: list[str]) -> None:
    columns = [measure_model(model, split) for model in models]
    table(f"Fine types, {split}", "", *models)
    for name in columns[0]:
        row(name, *(column[name] for column in columns))


def print_official_results(models: list[str]) -> None:
    table("Few-NERD, the official test set", "model", "precision", "recall", "F1")
    for model in models:
        row(model, *score_few_nerd(model, "corpus/few-nerd/test.jsonl.gz"))
