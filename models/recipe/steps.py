"""Resumable steps. Each produces one file in OUTPUT_DIRECTORY, and is skipped if that file exists."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

DATA_DIRECTORY = Path(os.environ["SORTAL_DATA"])
RECIPE_DIRECTORY = Path(__file__).parent
WRITTEN_DATA_DIRECTORY = RECIPE_DIRECTORY.parent / "data"
OUTPUT_DIRECTORY = Path("target/models")
SORTAL = os.environ.get("SORTAL_BINARY", "target/release/sortal")


def run_sortal(name: str, build_arguments: Callable[[], list[object]]) -> Path:
    """`build_arguments` is a function, so that earlier steps run only if this one has to."""
    path = OUTPUT_DIRECTORY / name
    if not path.exists():
        command = [SORTAL, *map(str, build_arguments()), "--output", str(path)]
        print(*command, file=sys.stderr, flush=True)
        OUTPUT_DIRECTORY.mkdir(parents=True, exist_ok=True)
        subprocess.run(command, check=True)
    return path


def write_lines(name: str, build_lines: Callable[[], Iterable[str]]) -> Path:
    path = OUTPUT_DIRECTORY / name
    if not path.exists():
        text = "".join(line + "\n" for line in build_lines())
        OUTPUT_DIRECTORY.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".part").write_text(text)
        path.with_suffix(".part").rename(path)
    return path


def write_records(name: str, build_records: Callable[[], Iterable[object]]) -> Path:
    return write_lines(name, lambda: map(json.dumps, build_records()))
