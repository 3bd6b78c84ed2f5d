"""People, organizations and places in news, web text and tweets, beside bert-base-NER."""

import importlib
import json
from itertools import chain
from statistics import fmean

from annotated import (
    Entity,
    LabeledText,
    Scores,
    Span,
    find_entities,
    find_exact_entity,
    lowercase_text,
    read_labeled_texts,
    score_spans,
)
from runs import FOLDER, row, table

DATA_SETS = {
    "test": {
        # The corpus has no other split of it, so no setting is chosen on this one.
        "Worldwide": "corpus/worldwide/dev.jsonl.gz",
        "EWT": "corpus/uner-ewt/test.jsonl.gz",
        "WNUT-17": "wnut17/emerging.test.annotated",
    },
    "dev": {"EWT": "corpus/uner-ewt/dev.jsonl.gz", "WNUT-17": "wnut17/emerging.dev.conll"},
}
KINDS = {
    label: kind
    for kind, labels in {
        "PER": "PER Person person",
        "ORG": "ORG Organization organization corporation group",
        "LOC": "LOC Location Facility location building",
    }.items()
    for label in labels.split()
}
PEER = "dslim/bert-base-NER"


def get_kind(entity: Entity) -> str | None:
    return KINDS.get((entity["type"] or "/").split("/")[1])


def is_scored(start: int, end: int, gold: LabeledText) -> bool:
    """A prediction that overlaps a gold span of another kind, such as a product, is not scored."""
    return not any(span.label not in KINDS and span.start < end and start < span.end for span in gold.spans)


def select_scored_entities(gold: LabeledText, entities: list[Entity]) -> list[tuple[Span, Entity]]:
    return [
        (Span(each["start"], each["end"], kind), each)
        for each in entities
        if (kind := get_kind(each)) and is_scored(each["start"], each["end"], gold)
    ]


def list_gold_spans(gold: LabeledText) -> list[Span]:
    return [span._replace(label=KINDS[span.label]) for span in gold.spans if span.label in KINDS]


def score_entities(texts: list[LabeledText], entities: list[list[Entity]]) -> Scores:
    predicted = [
        [span for span, _ in select_scored_entities(*pair)] for pair in zip(texts, entities, strict=True)
    ]
    return score_spans(list(map(list_gold_spans, texts)), predicted)


def score_peer(name: str, texts: list[LabeledText]) -> Scores:
    """The peer's predictions are saved, because they take minutes."""
    path = FOLDER / f"peer-{name.replace('/', '-')}.json"
    if not path.exists():
        pipeline = importlib.import_module("transformers").pipeline("ner", PEER, aggregation_strategy="first")
        # Sorting by length minimizes padding.
        distinct_texts = sorted({each.text for each in texts}, key=len)
        results = [
            [[each["start"], each["end"], each["entity_group"]] for each in result]
            for result in pipeline(distinct_texts, batch_size=16)
        ]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(dict(zip(distinct_texts, results, strict=True))))
    spans_by_text = json.loads(path.read_text())
    predicted = [
        [
            Span(*span)
            for span in spans_by_text[each.text]
            if span[2] in KINDS and is_scored(span[0], span[1], each)
        ]
        for each in texts
    ]
    return score_spans(list(map(list_gold_spans, texts)), predicted)


def compute_calibration_error(outcomes: list[tuple[float, bool]]) -> float:
    """The expected calibration error, with ten bins of equal width."""
    gaps = [0.0] * 10
    for confidence, is_right in outcomes:
        gaps[min(int(confidence * 10), 9)] += confidence - is_right
    return sum(map(abs, gaps)) / len(outcomes)


def measure_model(model: str, data_sets: dict[str, list[LabeledText]]) -> dict[str, object]:
    figures: dict[str, object] = {}
    f1_scores, lowercase_f1_scores = [], []
    outcomes: dict[str, list[tuple[float, bool]]] = {}
    organizations: list[Entity | None] = []
    for name, texts in data_sets.items():
        entities = find_entities(model, [each.text for each in texts])
        scores = score_entities(texts, entities)
        figures[f"{name}: precision, recall, F1"] = list(scores)
        f1_scores.append(scores.f1)
        lowercase_entities = find_entities(model, [lowercase_text(each.text) for each in texts])
        lowercase_f1_scores.append(score_entities(texts, lowercase_entities).f1)
        outcomes[name] = []
        for gold, found in zip(texts, entities, strict=True):
            gold_spans = list_gold_spans(gold)
            scored_entities = select_scored_entities(gold, found)
            outcomes[name] += [(each["confidence"], span in gold_spans) for span, each in scored_entities]
            organizations += [find_exact_entity(span, found) for span in gold_spans if span.label == "ORG"]
    return figures | {
        "Mean F1": fmean(f1_scores),
        "Mean F1, in lower case": fmean(lowercase_f1_scores),
        "Organizations: found exactly": fmean(map(bool, organizations)),
        "Of those, not called unknown": fmean(each["type"] is not None for each in organizations if each),
        "Calibration error of `confidence`": compute_calibration_error(list(chain(*outcomes.values()))),
        "The same for each set": list(map(compute_calibration_error, outcomes.values())),
    }


def print_results(split: str, models: list[str], includes_peer: bool = True) -> None:
    data_sets = {name: read_labeled_texts(path) for name, path in DATA_SETS[split].items()}
    columns = [measure_model(model, data_sets) for model in models]
    if includes_peer:
        scores = {name: score_peer(DATA_SETS[split][name], texts) for name, texts in data_sets.items()}
        peer_figures: dict[str, object] = {"Mean F1": fmean(each.f1 for each in scores.values())}
        columns.append(
            peer_figures | {f"{name}: precision, recall, F1": list(each) for name, each in scores.items()}
        )
    table(f"Ordinary text, {split}", "", *models, *[PEER] * includes_peer)
    for name in columns[0]:
        row(name, *(column.get(name) for column in columns))
