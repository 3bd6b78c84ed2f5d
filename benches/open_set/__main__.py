"""The tables of docs/results/open-set-paper.md. Arguments: the parts to run, and perhaps --llm URL."""

import argparse
from statistics import mean

import left_out
import paper
from runs import row, run_parts, table
from scores import METRICS, Benchmark


def defaults() -> None:
    for name, seeds in (("bbn-open", (0, 1, 2)), ("few-nerd-open", (0,))):
        benchmark, rows = Benchmark(name), []
        table(f"The defaults on {name}", "run", *METRICS, "seconds")
        runs = [benchmark.default_run(seed) for seed in seeds]
        for seed, (model, seconds) in zip(seeds, runs):
            rows.append(benchmark.of_model(model))
            row(f"seed {seed}", *rows[-1], round(seconds))
        row("mean", *map(mean, zip(*rows)), None)
        row("Look-up", *benchmark.of_look_up(), None)
        row("No capital means unknown", *benchmark.of_capitals(), None)
        table("Seed 0", "familiar unknowns", "recall", "other unknowns", "recall", "calibration error")
        row(*benchmark.recall_by_familiarity(runs[0][0]), benchmark.calibration_error(runs[0][0]))


parser = argparse.ArgumentParser()
parser.add_argument("parts", nargs="*")
parser.add_argument("--llm")
arguments = parser.parse_args()
parts = {
    "defaults": defaults,
    "paper": lambda: paper.variants(arguments.llm),
    "additions": paper.additions,
    "left-out": left_out.compare,
}
run_parts(parts, arguments.parts)
