"""Unlabelled mentions for the teacher to label, in place of UFET's distant data.

UFET's mentions are names, pronouns and noun phrases. The other data sets mark names; the rest are found by rule.
"""

import random
from pathlib import Path
from typing import Iterable, Iterator

from phrases import PRONOUNS, Sentence, few_nerd, with_mentions
from runs import DATA, FOLDER, read, write


def marked(path: Path) -> Iterator[Sentence]:
    for record in read(path):
        if "tokens" in record:
            yield record["tokens"], [(mention["start"], mention["end"]) for mention in record["mentions"]]
        else:
            yield record["left_context_token"] + record["mention_span"].split() + record["right_context_token"], []


def stretches(words: list[str]) -> Iterable[tuple[str, ...]]:
    letters = [word.lower() for word in words if word.isalpha()]
    return zip(*(letters[start:] for start in range(7)))


def unlabelled(mentions: int) -> Path:
    """No sentence shares seven words in a row with a dev or test set."""
    rng, held_out = random.Random(0), ["ufet/dev.json", "ufet/test.json", "ontonotes/test.jsonl"]
    seen = {stretch for name in held_out for words, _ in marked(DATA / name) for stretch in stretches(words)}
    news = ["ufet/train.json", "ontonotes/train.jsonl", "ontonotes/train-extra.jsonl", "bbn-open/train.jsonl", "bbn-open/dev.jsonl"]
    sentences = [sentence for name in news for sentence in marked(DATA / name)]
    # Of Wikipedia's, those with a pronoun come first, since those are the scarcest mentions.
    sentences += sorted(few_nerd(), key=lambda sentence: PRONOUNS.isdisjoint(map(str.lower, sentence[0])))
    records, used = [], set()
    for words, names in sentences:
        if mentions <= 0 or len(words) > 60 or tuple(words) in used or not seen.isdisjoint(stretches(words)):
            continue
        used.add(tuple(words))
        records.append(with_mentions(words, names, rng, most_pronouns=2))
        mentions -= len(records[-1]["mentions"])
    return write(FOLDER / f"unlabelled-{len(records)}.jsonl", records)
