"""Measures how a model's boxes nest.

From the repository root, with the npm package built and SORTAL_DATA set:

    PYTHONPATH=models/recipe python3 benches/models/nesting.py models/base.sortal
"""

import json
import random
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from label_hierarchy import Parents, find_ancestors, find_held_out_nouns
from label_vocabulary import build_full_hierarchy
from steps import SORTAL
from written_data import read_written_sentences

SAMPLE_SIZE = 1000
Pair = tuple[str, str]


def compute_contained_fraction(model: Path, pairs: Sequence[tuple[object, str]]) -> float:
    """The fraction of `pairs` whose first box lies more than half inside the second."""
    command = ["node", str(Path(__file__).with_name("containments.js")), str(model)]
    containments = json.loads(subprocess.check_output(command, input=json.dumps(pairs), text=True))
    return fmean(containment > 0.5 for containment in containments)


def read_label_names(model: Path) -> set[str]:
    with model.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
    return set(json.loads(header["__metadata__"]["sortal"])["header"]["labels"]["free"])


def read_plain_pairs() -> list[Pair]:
    lines = Path(__file__).with_name("is-a-pairs.txt").read_text().splitlines()
    return [(child, parent) for child, parent in (line.split() for line in lines if line[0] != "#")]


def build_pair_sets(
    labels: set[str], parents: Parents
) -> tuple[dict[str, list[Pair]], dict[str, list[Pair]]]:
    """The sets of is-a pairs, and the sets of pairs in which neither word implies the other."""
    rng = random.Random(0)
    ancestors = {word: find_ancestors(word, parents) for word in parents if word[0] != "/"}
    words, held_out_nouns = sorted(labels & ancestors.keys()), sorted(find_held_out_nouns(parents))

    def list_is_a_pairs(children: list[str]) -> list[Pair]:
        """Without synonyms."""
        pairs = ((child, parent) for child in children for parent in sorted(ancestors[child] & labels))
        return [(child, parent) for child, parent in pairs if child not in ancestors[parent]]

    def sample_unrelated(pairs: list[Pair]) -> list[Pair]:
        pairs = [(inner, outer) for inner, outer in pairs if outer not in ancestors[inner]]
        pairs = [(inner, outer) for inner, outer in pairs if inner not in ancestors[outer]]
        return rng.sample(pairs, min(SAMPLE_SIZE, len(pairs)))

    trained_pairs, held_out_pairs = list_is_a_pairs(words), list_is_a_pairs(held_out_nouns)
    # With repetitions, so that the outer words of unrelated pairs are as general as those of is-a pairs.
    outer_words = [parent for _, parent in trained_pairs]
    is_a_sets = {
        "Stated in training": [pair for pair in trained_pairs if pair[1] in parents[pair[0]]],
        "Not stated, but implied by stated pairs": [
            pair for pair in trained_pairs if pair[1] not in parents[pair[0]]
        ],
        "Held-out nouns: no label, pair or mention": held_out_pairs,
        "Plain list": read_plain_pairs(),
    }
    unrelated_sets = {
        "Siblings": sample_unrelated([(a, b) for a in words[::5] for b in words if parents[a] & parents[b]]),
        "Unrelated labels": sample_unrelated([(word, rng.choice(outer_words)) for word in words]),
        "Held-out nouns in unrelated labels": sample_unrelated(
            [(noun, rng.choice(outer_words)) for noun in held_out_nouns * 20]
        ),
    }
    return is_a_sets, unrelated_sets


def list_mention_boxes(model: Path) -> list[tuple[object, str]]:
    """The box and the type of each typed mention in the model-written dev sentences."""
    text = "".join(json.dumps({"text": each.text}) + "\n" for each in read_written_sentences("dev"))
    command = [SORTAL, "type", "--input", "-", "--model", str(model), "--boxes", "--json"]
    records = map(json.loads, subprocess.check_output(command, input=text, text=True).splitlines())
    return [(each["box"], each["type"]) for record in records for each in record["entities"] if each["type"]]


def print_nesting_table(model: Path) -> None:
    is_a_sets, unrelated_sets = build_pair_sets(read_label_names(model), build_full_hierarchy())
    print("| pairs | count | containment over .5 | reversed |\n|---|---|---|---|")

    def print_row(name: str, pairs: Sequence[tuple[object, str]], reversed_cell: str = "") -> None:
        print(f"| {name} | {len(pairs)} | {compute_contained_fraction(model, pairs):.3f} | {reversed_cell} |")

    for name, pairs in is_a_sets.items():
        reversed_pairs = [(outer, inner) for inner, outer in pairs]
        print_row(name, pairs, f"{compute_contained_fraction(model, reversed_pairs):.3f}")
    for name, pairs in unrelated_sets.items():
        print_row(name, pairs)
    print_row("A typed mention and its type", list_mention_boxes(model))


if __name__ == "__main__":
    print_nesting_table(Path(sys.argv[1]))
