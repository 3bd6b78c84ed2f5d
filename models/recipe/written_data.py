"""The model-written sentences and names in `models/data`."""

import random
import tomllib
from functools import cache

from sentences import Sentence, parse_markup
from steps import WRITTEN_DATA_DIRECTORY

# One written sentence in this many is held out for dev.
DEV_INTERVAL = 16


@cache
def read_written_sentences(split: str) -> list[Sentence]:
    """`split` is "train" or "dev"."""
    paths = sorted((WRITTEN_DATA_DIRECTORY / "sentences").glob("*.txt"))
    lines = (line for path in paths for line in path.read_text().splitlines())
    return [
        parse_markup(line)
        for index, line in enumerate(lines)
        if (index % DEV_INTERVAL == 0) == (split == "dev")
    ]


def build_unknown_sentences(split: str, rng: random.Random) -> list[Sentence]:
    """A sentence for each name of a kind outside the taxonomy. No two splits share a kind."""
    kinds = tomllib.loads((WRITTEN_DATA_DIRECTORY / f"unknown/{split}.toml").read_text())
    return [
        parse_markup(rng.choice(kind["sentences"]).replace("{}", f"[[{name}|unknown]]"))
        for kind in kinds.values()
        for name in kind["names"]
    ]
