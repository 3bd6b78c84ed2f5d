"""Finds common nouns and pronouns in the raw corpus, as examples of the labels."""

import gzip
import json
import random
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from label_hierarchy import Parents, read_written_parents
from steps import DATA_DIRECTORY, write_records
from wordnet import read_irregular_plurals, read_senses

CORPORA = [
    "current-events",
    "amalgum-wikinews",
    "wikinews-2019",
    "amalgum-wikivoyage",
    "amalgum-academic",
    "dolly",
]
MIN_EXAMPLES_PER_NOUN = 2
MAX_EXAMPLES_PER_NOUN = 60
# The number of examples of each pronoun, and the probabilities of its labels.
PRONOUNS = {
    "he": (150, {"person": 1.0, "man": 0.8}),
    "him": (40, {"person": 1.0, "man": 0.8}),
    "she": (100, {"person": 1.0, "woman": 0.8}),
    "I": (60, {"person": 1.0}),
    "you": (40, {"person": 1.0}),
    "we": (60, {"people": 0.7, "person": 0.6, "group": 0.9}),
    "they": (100, {"people": 0.6, "person": 0.5, "group": 0.8}),
    "it": (120, {"object": 0.5, "event": 0.4, "concept": 0.3, "organization": 0.2}),
}
FUNCTION_WORDS = (
    "of|in|on|at|to|for|from|with|by|as|and|or|but|that|which|who|is|are|was|were|has|have|had|will|would|can"
    "|said|says|after|before|into|near|when|while|during"
)
# A noun phrase ends before punctuation, a function word or a past tense.
NOUN_PHRASE = re.compile(
    r"(?:\b(?P<determiner>[Tt]he|[Aa]n?|[Hh]is|[Hh]er|[Tt]heir|[Ii]ts|[Oo]ur|[Tt]his|[Mm]y|[Yy]our|[Ss]ome)"
    rf"|(?<=\b(?:of|in))|(?<=\b(?:and|for))|(?<=\bwith))"
    rf" (?P<words>(?:(?!(?:{FUNCTION_WORDS}|the|an?) )[a-z]+ ){{0,2}}?"
    rf"[a-z]{{3,}})(?=[.,;:?!]| (?:{FUNCTION_WORDS}|[a-z]+ed)\b)"
)
PREPOSITIONAL_PHRASE = re.compile(r" (?:of|in|for|from)(?: \w+){1,4}(?=[.,;])")


class Example(NamedTuple):
    """A mention and its context."""

    left: str
    mention: str
    right: str

    def to_record(self, labels: dict[str, float]) -> dict[str, object]:
        span = {"start": len(self.left), "end": len(self.left) + len(self.mention)}
        return {
            "text": "".join(self),
            "spans": [span | {"labels": list(labels), "scores": list(labels.values())}],
        }


class NounOccurrences(NamedTuple):
    frequency: int
    examples: list[Example]


@cache
def read_raw_sentences() -> list[str]:
    """Shuffled."""
    sentences: list[str] = []
    for name in CORPORA:
        with gzip.open(DATA_DIRECTORY / f"corpus/raw-{name}/text.jsonl.gz", "rt") as lines:
            sentences += (json.loads(line)["text"] for line in lines)
    random.Random(0).shuffle(sentences)
    return sentences


def list_singular_forms(word: str) -> list[str]:
    """The candidates for the singular of `word`, the most likely first."""
    if singular := read_irregular_plurals().get(word):
        return [singular, word]
    if word.endswith("men"):
        return [word[:-3] + "man", word]
    if word.endswith("s") and not word.endswith("ss"):
        return [word[:-1], word[:-2], word[:-3] + "y", word] if word.endswith("es") else [word[:-1], word]
    return [word]


def find_head_noun(words: list[str]) -> str | None:
    """The noun that the last one or two `words` are a form of, if the words before it are adjectives."""
    written_labels, singular_forms = read_written_parents(), list_singular_forms(words[-1])
    forms = [words[-1], *singular_forms]
    compounds = [f"{words[-2]}_{form}" for form in forms] if len(words) > 1 else []
    noun = next((form for form in compounds + forms if form in written_labels), None)
    noun = noun or next((form for form in singular_forms if form in read_senses()), None)
    if noun and all(word in read_senses("adj") for word in words[: -1 - noun.count("_")]):
        return noun
    return None


def crop_context(text: str, start: int, end: int, rng: random.Random, max_word_count: int = 4) -> Example:
    """The mention at `start..end` with a few words on each side, since training time is linear in tokens."""
    left_count, right_count = rng.randint(1, max_word_count), rng.randint(1, max_word_count)
    left = " ".join(text[:start].split(" ")[-left_count - 1 :])
    return Example(left, text[start:end], " ".join(text[end:].split(" ")[: right_count + 1]))


def scan_corpus() -> Iterator[tuple[str, int, list[Example]]]:
    rng = random.Random(0)
    counts: Counter[str] = Counter()
    examples: dict[str, list[Example]] = {}
    for text in read_raw_sentences():
        for match in NOUN_PHRASE.finditer(text):
            if noun := find_head_noun(match["words"].split()):
                counts[noun] += 1
                if counts[noun] <= MAX_EXAMPLES_PER_NOUN:
                    start = match.start("determiner" if match["determiner"] else "words")
                    end = (PREPOSITIONAL_PHRASE.match(text, match.end()) or match).end()
                    examples.setdefault(noun, []).append(crop_context(text, start, end, rng))
    return ((noun, count, examples[noun]) for noun, count in counts.most_common())


@cache
def read_noun_occurrences() -> dict[str, NounOccurrences]:
    """The nouns of the raw corpus, the most frequent first."""
    lines = write_records("label-nouns.jsonl", scan_corpus).read_text().splitlines()
    return {
        noun: NounOccurrences(count, [Example(*fields) for fields in examples])
        for noun, count, examples in map(json.loads, lines)
    }


def label_nouns(parents: Parents, rng: random.Random) -> Iterator[dict[str, object]]:
    """Examples of every label, more for frequent nouns. A noun that the corpus lacks gets no context."""
    for label in parents:
        if label[0] != "/":
            frequency, examples = read_noun_occurrences().get(label, (0, []))
            count = MIN_EXAMPLES_PER_NOUN + round(0.3 * frequency**0.5)
            examples = rng.sample(examples, min(count, len(examples)))
            noun = label.replace("_", " ")
            examples += [Example("", f"the {noun}", ""), Example("", noun, "")][len(examples) :]
            yield from (example.to_record({label: 1.0}) for example in examples)


def label_pronouns() -> Iterator[dict[str, object]]:
    rng = random.Random(0)
    for pronoun, (count, labels) in PRONOUNS.items():
        pattern = re.compile(rf"\b(?:{pronoun}|{pronoun.capitalize()})(?= [a-z])")
        for match in islice(filter(None, map(pattern.search, read_raw_sentences())), count):
            yield crop_context(match.string, *match.span(), rng, max_word_count=6).to_record(labels)
