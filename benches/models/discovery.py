"""How well `discover` sorts the unknown mentions of the open-set benchmark."""

import json
import subprocess
from pathlib import Path

from open_set.scores import Benchmark
from common import BENCH_TOOLS
from runs import FOLDER, read, row, sortal, table, write


def unknown_mentions(benchmark: Benchmark) -> list[dict]:
    """A record for each."""
    known = {label for record in read(benchmark.train) for mention in record["mentions"] for label in mention["labels"]}
    each = [record | {"mentions": [mention]} for record in read(benchmark.test) for mention in record["mentions"]]
    return [record for record in each if max(record["mentions"][0]["labels"], key=len) not in known]


def compare(model: Path, records: list[dict]) -> None:
    from sklearn.cluster import KMeans
    from sklearn.metrics import adjusted_mutual_info_score, normalized_mutual_info_score

    file = write(FOLDER / "unknown.jsonl", records)
    gold = [max(record["mentions"][0]["labels"], key=len) for record in records]
    groups = sortal("discover", file, "--model", model, "--threshold", 0)
    # What it leaves out counts as one more group.
    found = {member["input"]: index for index, group in enumerate(groups) for member in group["mentions"]}
    answers = {"discover": [found.get(index, -1) for index in range(len(gold))]}
    spaces = json.loads(subprocess.check_output([BENCH_TOOLS, "points", model, file]))
    for name, points in spaces.items():
        answers[f"k-means on {name}"] = list(KMeans(len(set(gold)), n_init=10, random_state=0).fit_predict(points))
    table(f"{len(gold)} mentions of {len(set(gold))} types; discover groups {len(found)}", "", "groups", "NMI", "AMI")
    for name, answer in answers.items():
        row(name, len(set(answer)), normalized_mutual_info_score(gold, answer), adjusted_mutual_info_score(gold, answer))


def results() -> None:
    benchmark = Benchmark("few-nerd-open")
    compare(benchmark.default_run(0)[0], unknown_mentions(benchmark))
