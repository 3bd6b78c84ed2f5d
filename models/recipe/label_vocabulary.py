"""Selects the labels of a shipped model."""

from functools import cache

from label_hierarchy import Parents, find_held_out_nouns, find_wordnet_parents, read_written_parents
from noun_mentions import read_noun_occurrences

# A noun that only WordNet has must occur this often in the raw corpus.
MIN_NOUN_FREQUENCY = 2


@cache
def build_full_hierarchy() -> Parents:
    """Every candidate label and every type, including the held-out nouns."""
    occurrences = read_noun_occurrences()
    nouns = [noun for noun in occurrences if occurrences[noun].frequency >= MIN_NOUN_FREQUENCY]
    return read_written_parents() | find_wordnet_parents(nouns)


def select_hierarchy(max_size: int) -> Parents:
    """At most `max_size` labels and types, without the held-out nouns.

    Types and parents come first, then the other written nouns, then WordNet's, each by descending frequency.
    """
    parents, occurrences = build_full_hierarchy(), read_noun_occurrences()
    inner_labels = set().union(*parents.values())

    def get_priority(label: str) -> tuple[bool, bool, int, str]:
        frequency = occurrences[label].frequency if label in occurrences else 0
        return label[0] == "/" or label in inner_labels, label in read_written_parents(), frequency, label

    labels = sorted(parents.keys() - find_held_out_nouns(parents), key=get_priority, reverse=True)
    return {label: parents[label] for label in labels[:max_size]}
