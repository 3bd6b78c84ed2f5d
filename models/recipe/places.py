"""Separates countries, regions, cities and nationalities, which most sources label as one type."""

import gzip
import re
from functools import cache

from steps import DATA_DIRECTORY, WRITTEN_DATA_DIRECTORY
from taxonomy import ClassSet, expand_classes

SUFFIX_TYPES = {
    "region": "County|Province|District|Region|State|Territory|Prefecture|Oblast|Governorate|Voivodeship",
    "country": "Empire|Republic|Kingdom",
    "city": "City|Town|Township|Village",
}


def read_names(name: str) -> list[str]:
    """The model-written names of one type, best known first."""
    return (WRITTEN_DATA_DIRECTORY / f"names/{name}.txt").read_text().splitlines()


@cache
def read_gazetteer(name: str) -> list[tuple[str, str]]:
    with gzip.open(DATA_DIRECTORY / f"corpus/gazetteers/{name}.tsv.gz", "rt") as lines:
        return [(entry, kind) for entry, kind, *_ in (line.rstrip("\n").split("\t") for line in lines)]


def normalize_name(name: str) -> str:
    return re.sub(r"^the |[. ]", "", name.lower())


@cache
def build_place_index() -> dict[str, str]:
    """Maps a normalized name to its possible types. A well-known name has one."""
    kinds_by_name: dict[str, set[str]] = {}
    for name, kind in read_gazetteer("world-cities"):
        kinds_by_name.setdefault(normalize_name(name), set()).add(kind)
    index = {name: " ".join(sorted(kinds)) for name, kinds in kinds_by_name.items()}
    for kind in ("region", "city", "nationality", "country"):
        index |= dict.fromkeys(map(normalize_name, read_names(kind)), kind)
    return index | dict.fromkeys(["newyork", "washington"], "city region") | {"georgia": "region country"}


def find_place_classes(name: str) -> ClassSet:
    """The classes of a geopolitical name, or none if neither a gazetteer nor its form identifies it."""
    if kinds := build_place_index().get(normalize_name(name)):
        return expand_classes(kinds)
    for kind, nouns in SUFFIX_TYPES.items():
        if re.search(f"( ({nouns})$|^({nouns}) of )", name):
            return expand_classes(kind)
    return ()
