"""What the Python benchmarks share."""

import json
import os
import statistics
import subprocess
import time
from pathlib import Path
from typing import Callable

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
FOLDER = Path("target/bench")
SORTAL = "target/release/sortal"
BENCH_TOOLS = "target/release/sortal-bench-tools"

Ids = list[int]


def blocks(name: str) -> list[str]:
    """The sentences of a CoNLL file of the data folder, still as columns."""
    text = (Path(os.environ["SORTAL_DATA"]) / name).read_text()
    return [block for block in text.replace("\n\t\n", "\n\n").strip().split("\n\n") if block.strip()]


def sentences(name: str) -> list[str]:
    return [" ".join(line.split("\t")[0] for line in block.splitlines()) for block in blocks(name)]


def workloads() -> list[dict]:
    return json.loads((FOLDER / "workloads.json").read_text())


def padded_batches(rows: list[Ids], budget: int) -> list[list[Ids]]:
    """Sorted by length and padded with zeros, up to `budget` ids in a batch of several."""
    batches: list[list[Ids]] = []
    for row in sorted(rows, key=len):
        if not batches or (len(batches[-1]) + 1) * len(row) > budget:
            batches.append([])
        batches[-1].append(row)
    return [[row + [0] * (len(batch[-1]) - len(row)) for row in batch] for batch in batches]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def compare_typing(machine: str, peer_name: str, peer: Callable[[list[Ids]], object]) -> None:
    """Prints Sortal's public call on `machine` beside a peer that is handed padded batches of ids."""
    command = [BENCH_TOOLS, "timer", "models/base.sortal", machine]
    timer = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def ours(workload: dict) -> float:
        # Lets the peer's threads stop spinning.
        time.sleep(0.2)
        print(json.dumps([call["texts"] for call in workload["calls"]]), file=timer.stdin, flush=True)
        return float(timer.stdout.readline())

    def theirs(workload: dict, budget: int) -> float:
        batches = [batch for call in workload["calls"] for batch in padded_batches(call["ids"], budget)]
        return seconds(lambda: [peer(batch) for batch in batches])

    print(f"\n| a call with | Sortal, ms | {peer_name}, ms | ratio |\n|---|---|---|---|")
    budget = 1
    for workload in workloads():
        if workload["rounds"] > 1:
            ours(workload)
            budget = min([1, 128, 512, 2048, 8192], key=lambda budget: min(theirs(workload, budget) for _ in range(2)))
        rounds = [(ours(workload), theirs(workload, budget)) for _ in range(2 * workload["rounds"] + 1)]
        us, them = (statistics.median(side) * 1000 / len(workload["calls"]) for side in zip(*rounds))
        print(f"| {workload['name']} | {us:.2f} | {them:.2f} | {them / us:.2f}× |", flush=True)
    timer.stdin.close()
    timer.wait()
