"""Scores models and trivial rules on a test set."""

import json
import subprocess
from collections import Counter, defaultdict
from pathlib import Path
from typing import Callable, Optional

from common import BENCH_TOOLS
from runs import DATA, FOLDER, read, sortal, train

METRICS = ["Acc-all", "F1-all", "F1-known", "F1-binary", "F1-unknown", "AUROC", "known kept"]
KEYS = ["acc_all", "f1_all", "f1_known", "f1_binary", "f1_unknown", "auroc", "known_kept"]

# A type or None, and the probability of unknown.
Answer = tuple[Optional[str], float]


def mentions(path: Path) -> list[tuple[str, str]]:
    """Each mention's words and its deepest label."""
    return [
        (" ".join(record["tokens"][mention["start"] : mention["end"]]), max(mention["labels"], key=len))
        for record in read(path)
        for mention in record["mentions"]
    ]


class Benchmark:
    def __init__(self, name: str) -> None:
        self.name = name
        self.train, self.dev, self.test = (DATA / name / f"{part}.jsonl" for part in ("train", "dev", "test"))
        known = {label for record in read(self.train) for mention in record["mentions"] for label in mention["labels"]}
        self.gold = [(words, label if label in known else None) for words, label in mentions(self.test)]

    def checkpoints(self, seed: int) -> Path:
        """A folder for each default run, so that its time is that of a whole one."""
        return FOLDER / f"checkpoints-{self.name}-{seed}"

    def default_run(self, seed: int) -> tuple[Path, float]:
        return train([self.train], self.dev, {}, "--seed", seed, "--checkpoints", self.checkpoints(seed))

    def of_model(self, model: Path) -> list[float]:
        [result] = sortal("eval", self.test, "--model", model)
        return [result[key] for key in KEYS]

    def entities(self, model: Path) -> list[dict]:
        return [entity for record in sortal("type", "--input", self.test, "--model", model) for entity in record["entities"]]

    def of_answers(self, answers: list[Answer]) -> list[float]:
        outcomes = [
            {"gold": gold, "predicted": predicted, "unknown": unknown}
            for (_, gold), (predicted, unknown) in zip(self.gold, answers, strict=True)
        ]
        result = json.loads(subprocess.check_output([BENCH_TOOLS, "score"], input=json.dumps(outcomes), text=True))
        return [result[key] for key in KEYS]

    def of_rule(self, rule: Callable[[str], Optional[str]]) -> list[float]:
        return self.of_answers([(rule(words), float(rule(words) is None)) for words, _ in self.gold])

    def of_look_up(self) -> list[float]:
        seen: dict[str, Counter] = defaultdict(Counter)
        for words, label in mentions(self.train):
            seen[words.lower()][label] += 1
        return self.of_rule(lambda words: seen[words.lower()].most_common(1)[0][0] if words.lower() in seen else None)

    def of_capitals(self) -> list[Optional[float]]:
        """The rule names no type, so only the binary scores mean anything."""
        return [None] * 3 + self.of_rule(lambda words: None if words == words.lower() else "some type")[3:]

    def of_softmax(self, model: Path) -> list[float]:
        """Hendrycks and Gimpel's baseline, at the paper's threshold."""
        entities = self.entities(model)
        return self.of_answers([(each["nearest"] if each["score"] >= 0.5 else None, 1 - each["score"]) for each in entities])

    def recall_by_familiarity(self, model: Path) -> list[object]:
        """The count and recall of the unknowns whose words all stand unlabelled in training, and of the rest."""
        unlabelled = {
            token.lower()
            for record in read(self.train)
            for index, token in enumerate(record["tokens"])
            if not any(mention["start"] <= index < mention["end"] for mention in record["mentions"])
        }
        caught: list[list[bool]] = [[], []]
        for (words, gold), entity in zip(self.gold, self.entities(model), strict=True):
            if gold is None:
                caught[not unlabelled.issuperset(words.lower().split())].append(entity["type"] is None)
        return [figure for group in caught for figure in (len(group), sum(group) / len(group))]

    def calibration_error(self, model: Path) -> float:
        """How far `unknown` lies from the share of unknowns, over ten bins of equal width."""
        gaps = [0.0] * 10
        for (_, gold), entity in zip(self.gold, self.entities(model), strict=True):
            gaps[min(int(entity["unknown"] * 10), 9)] += entity["unknown"] - (gold is None)
        return sum(map(abs, gaps)) / len(self.gold)
