"""The label vocabulary and its is-a relations: the model-written hierarchy, extended from WordNet."""

import zlib
from collections import Counter
from functools import cache

from steps import WRITTEN_DATA_DIRECTORY
from wordnet import find_dominant_sense, find_hypernym_closure, read_senses, read_synsets

# The direct parents of each label and type. Synonyms are parents of each other.
Parents = dict[str, set[str]]

# WordNet adds nouns below these labels only. Among abstract nouns it often disagrees with everyday usage.
EXTENDED_BRANCHES = {
    *("person", "organization", "place", "structure", "organism", "body_part"),
    *("food", "object", "substance", "disease", "sport", "science"),
}
# WordNet puts too many unrelated nouns directly below these.
VAGUE_LABELS = {
    *("person", "adult", "male", "female", "man", "woman", "living_thing"),
    *("object", "place", "location", "area", "structure", "substance", "material"),
}
# This percentage of the nouns without children is left out of training, to measure generalization.
HELD_OUT_PERCENT = 3


def read_data_lines(name: str) -> list[str]:
    lines = (WRITTEN_DATA_DIRECTORY / "labels" / name).read_text().splitlines()
    return [line for line in lines if line and not line.startswith("#")]


@cache
def read_written_parents() -> Parents:
    parents: Parents = {}
    for line in read_data_lines("hierarchy.txt"):
        head, *children = line.replace(":", " ").replace(" = ", " ").split()
        parents.setdefault(head, set()).update(children if " = " in line else ())
        for child in children:
            parents.setdefault(child, set()).add(head)
    if blocked_labels := parents.keys() & {word.rstrip("*") for word in read_blocked_words()}:
        raise ValueError(f"hierarchy.txt has words that blocked.txt lists: {sorted(blocked_labels)}")
    return parents


@cache
def read_blocked_words() -> list[str]:
    return " ".join(read_data_lines("blocked.txt")).split()


def find_ancestors(label: str, parents: Parents) -> set[str]:
    """`label` and every label and type that it implies. A type implies the prefixes of its path."""
    ancestors, stack = set(), [label]
    while stack:
        if (name := stack.pop()) not in ancestors:
            ancestors.add(name)
            stack += parents.get(name, ())
            if prefix := name.rpartition("/")[0]:
                stack.append(prefix)
    return ancestors


def map_synsets_to_labels(parents: Parents) -> dict[str, str]:
    """Maps a synset to the most general written label that has this sense.

    A label has the sense that WordNet relates to the most of its written descendants and ancestors.
    """
    senses = read_senses()
    ancestors = {label: find_ancestors(label, parents) - {label} for label in parents if label in senses}
    votes: Counter[tuple[str, str]] = Counter()
    for child, names in ancestors.items():
        for ancestor in names & ancestors.keys():
            for child_sense in senses[child]:
                if matches := find_hypernym_closure(child_sense).intersection(senses[ancestor]):
                    votes.update([(child, child_sense), *((ancestor, sense) for sense in matches)])
    labels: dict[str, str] = {}
    for label in sorted(ancestors, key=lambda label: (len(ancestors[label]), label)):
        sense = max(senses[label], key=lambda sense: votes[label, sense])
        if votes[label, sense] and EXTENDED_BRANCHES & (ancestors[label] | {label}):
            labels.setdefault(sense, label)
    return labels


def find_wordnet_parents(nouns: list[str]) -> Parents:
    """The nearest written labels above the dominant sense of each of `nouns`, except blocked ones."""
    written_parents, synsets = read_written_parents(), read_synsets()
    labels = map_synsets_to_labels(written_parents)
    excluded_words = {word.rstrip("*") for word in read_blocked_words()} | written_parents.keys()
    excluded_words |= set(" ".join(read_data_lines("misleading.txt")).split())
    blocked_roots = (word[:-1] for word in read_blocked_words() if word.endswith("*"))
    blocked_senses = {sense for word in blocked_roots for sense in read_senses()[word]}

    def find_nearest_labels(offset: str) -> set[str]:
        if offset in labels:
            return {labels[offset]}
        return {label for hypernym in synsets[offset].hypernyms for label in find_nearest_labels(hypernym)}

    parents: Parents = {}
    for noun in nouns:
        sense = None if noun in excluded_words else find_dominant_sense(noun)
        if not sense or synsets[sense].has_usage_note or find_hypernym_closure(sense) & blocked_senses:
            continue
        if nearest_labels := find_nearest_labels(sense) - VAGUE_LABELS:
            parents[noun] = nearest_labels
    return parents


def find_held_out_nouns(parents: Parents) -> set[str]:
    """A fixed pseudo-random sample of the nouns that have parents and no children."""
    inner_labels = set().union(*parents.values())
    leaves = (label for label in parents if parents[label] and label not in inner_labels and label[0] != "/")
    return {label for label in leaves if zlib.crc32(label.encode()) % 100 < HELD_OUT_PERCENT}
