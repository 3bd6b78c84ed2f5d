"""The paper's two losses, Sortal's nesting and a vector head, on MiniLM-L6 with three seeds."""

from statistics import mean, stdev

import ontonotes
import ufet
from runs import Recipe, committed, row, table

SEEDS = 0, 1, 2


def variants(data: str) -> dict[str, Recipe]:
    paper = committed(f"box-paper-{data}")
    neither = {key: paper[key] for key in ("labels.iou_alpha", "labels.distance_margin", "labels.nest")}
    iou, distance = ({key: paper[key]} for key in ("labels.iou_weight", "labels.distance_weight"))
    return {
        "Vectors": {"labels.vectors": True},
        "Boxes, neither loss": neither,
        "With the IoU loss": neither | iou,
        "With the distance loss": neither | distance,
        "With both": neither | iou | distance,
        "Neither loss, nested (the default)": {},
    }


def spread(values: tuple[float, ...]) -> str:
    return f"{100 * mean(values):.1f} ± {100 * stdev(values):.1f}"


def on_ufet() -> None:
    table("UFET test, from crowd labels alone", "head", "precision", "recall", "macro-F1")
    for name, recipe in variants("ufet").items():
        models = [ufet.on_crowd(recipe | {"epochs": 2}, "--seed", seed)[0] for seed in SEEDS]
        row(name, *map(spread, zip(*(ufet.scores(model)["macro"].values() for model in models))))


def on_ontonotes() -> None:
    nesting = "in its parent", "in other roots", "parent found"
    table("OntoNotes test", "head", "accuracy", "macro-F1", "micro-F1", *nesting)
    for name, recipe in variants("ontonotes").items():
        models = [ontonotes.fit(recipe | {"epochs": 4}, "--seed", seed)[0] for seed in SEEDS]
        has_boxes = "labels.vectors" not in recipe
        figures = [ontonotes.scores(model) + (ontonotes.nesting(model) if has_boxes else []) for model in models]
        row(name, *map(spread, zip(*figures)), *[None] * (0 if has_boxes else len(nesting)))
