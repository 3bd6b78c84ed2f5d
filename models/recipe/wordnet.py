"""Reads WordNet 3.0's nouns, from the files that Debian's `wordnet-base` installs."""

import os
from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple

# WNSEARCHDIR is WordNet's own variable for the database directory.
WORDNET_DIRECTORY = Path(os.environ.get("WNSEARCHDIR", "/usr/share/wordnet"))
# The digit that stands for each part of speech in a sense key.
NOUN, VERB = "1", "2"


class Synset(NamedTuple):
    # In their original letter case.
    lemmas: list[str]
    # Offsets. An instance, such as a particular city, has none.
    hypernyms: list[str]
    # Whether it is marked as slang, a slur, a trade name or another special usage.
    has_usage_note: bool


def read_rows(name: str) -> list[list[str]]:
    """The fields of each line of a database file, without the license header and the glosses."""
    path = WORDNET_DIRECTORY / name
    if not path.exists():
        raise FileNotFoundError(f"{path} does not exist: install wordnet-base, or set WNSEARCHDIR")
    return [line.partition(" | ")[0].split() for line in path.read_text().splitlines() if line[0] != " "]


@cache
def read_synsets() -> dict[str, Synset]:
    """The noun synsets, by offset."""
    synsets = {}
    for fields in read_rows("data.noun"):
        lemma_end = 4 + 2 * int(fields[3], 16)
        symbols, targets = fields[lemma_end + 1 :: 4], fields[lemma_end + 2 :: 4]
        hypernyms = [target for symbol, target in zip(symbols, targets, strict=True) if symbol == "@"]
        synsets[fields[0]] = Synset(fields[4:lemma_end:2], hypernyms, ";u" in symbols)
    return synsets


@cache
def read_senses(part_of_speech: str = "noun") -> dict[str, list[str]]:
    """The synset offsets of each lower-case lemma, the most frequent first."""
    return {fields[0]: fields[-int(fields[2]) :] for fields in read_rows(f"index.{part_of_speech}")}


@cache
def read_irregular_plurals() -> dict[str, str]:
    return {plural: singular for plural, singular, *_ in read_rows("noun.exc")} | {"women": "woman"}


@cache
def read_sense_counts() -> dict[tuple[str, str], Counter[int]]:
    """For a lemma and a part of speech, how often each sense number occurs in WordNet's tagged corpus."""
    counts: dict[tuple[str, str], Counter[int]] = {}
    for sense_key, sense_number, count in read_rows("cntlist.rev"):
        lemma, _, suffix = sense_key.partition("%")
        counts.setdefault((lemma, suffix[0]), Counter())[int(sense_number)] += int(count)
    return counts


@cache
def find_hypernym_closure(offset: str) -> frozenset[str]:
    """The synset at `offset`, and all of its direct and indirect hypernyms."""
    return frozenset([offset]).union(*map(find_hypernym_closure, read_synsets()[offset].hypernyms))


def find_dominant_sense(lemma: str) -> str | None:
    """The offset of the first sense of `lemma`, if it is a common noun that mostly has this sense."""
    senses = read_senses().get(lemma)
    if not senses or lemma in read_senses("adj") or lemma not in read_synsets()[senses[0]].lemmas:
        return None
    noun_counts, verb_counts = (read_sense_counts().get((lemma, tag), Counter()) for tag in (NOUN, VERB))
    if lemma in read_senses("verb") and noun_counts.total() <= 2 * verb_counts.total():
        return None
    is_dominant = len(senses) == 1 or noun_counts[1] >= max(2, 0.8 * noun_counts.total())
    return senses[0] if is_dominant else None
