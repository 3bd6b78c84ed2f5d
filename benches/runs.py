"""Trains and scores through the command line. Finished runs are remembered, so a benchmark can be cut off."""

import hashlib
import json
import os
import subprocess
import sys
import time
import tomllib
from pathlib import Path
from typing import Callable, Iterable

from common import ENCODER, SORTAL

DATA = Path(os.environ["SORTAL_DATA"]).resolve()
FOLDER = Path("target/bench") / Path(sys.argv[0]).name.replace("_", "-")
# Rows with the same first epochs, stage one or requests share them through this folder.
SHARED = ["--checkpoints", FOLDER / "checkpoints"]

Recipe = dict[str, object]


def read(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def write(path: Path, records: Iterable[dict]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def sortal(*arguments: object) -> list[dict]:
    done = subprocess.run([SORTAL, *map(str, arguments), "--json"], stdout=subprocess.PIPE, text=True, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def committed(name: str) -> Recipe:
    """A file of recipes/, with dotted keys."""

    def flat(table: dict, prefix: str) -> Iterable[tuple[str, object]]:
        for key, value in table.items():
            yield from flat(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]

    return dict(flat(tomllib.loads(Path(f"recipes/{name}.toml").read_text()), ""))


def recipe_file(recipe: Recipe) -> Path:
    """Keys may be dotted, and JSON's strings, numbers and booleans are also TOML's."""
    text = "".join(f"{key} = {json.dumps(value)}\n" for key, value in sorted(recipe.items()))
    path = FOLDER / f"{hashlib.sha256(text.encode()).hexdigest()[:12]}.toml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def remembered(suffix: str, arguments: list[object]) -> tuple[Path, dict]:
    """The output of a long command, with its seconds and the figures that it printed."""
    name = FOLDER / hashlib.sha256(" ".join(map(str, arguments)).encode()).hexdigest()[:12]
    output, record = name.with_suffix(suffix), name.with_suffix(".json")
    if not record.exists():
        command = [SORTAL, *map(str, arguments), "--output", str(output)]
        print(*command, file=sys.stderr, flush=True)
        start = time.perf_counter()
        printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
        record.write_text(json.dumps({**json.loads(printed or "{}"), "seconds": time.perf_counter() - start}))
    return output, json.loads(record.read_text())


def train(files: list[Path], dev: Path | None, recipe: Recipe, *more: object, start: object = ENCODER) -> tuple[Path, float]:
    """A model, and the seconds that it took."""
    arguments = ["train", *files, *(["--dev", dev] if dev else []), "--from", start, "--recipe", recipe_file(recipe), *more]
    model, record = remembered(".sortal", arguments)
    return model, record["seconds"]


def run_parts(parts: dict[str, Callable[[], None]], chosen: list[str]) -> None:
    if not set(chosen) <= set(parts):
        sys.exit(f"the parts are {', '.join(parts)}")
    for part in chosen or parts:
        parts[part]()


def table(title: str, *columns: str) -> None:
    print(f"\n{title}\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|", flush=True)


def row(*cells: object) -> None:
    def spell(cell: object) -> str:
        if isinstance(cell, list):
            return ", ".join(map(spell, cell))
        return f"{cell:.3f}".removeprefix("0") if isinstance(cell, float) else "" if cell is None else str(cell)

    print(f"| {' | '.join(map(spell, cells))} |", flush=True)
