"""Mentions for a teacher of labels: names that the data marks, and pronouns and noun phrases found by rule."""

import random
from itertools import groupby
from typing import Iterator

from common import blocks

Span = tuple[int, int]
Sentence = tuple[list[str], list[Span]]

MENTIONS_A_SENTENCE = 3
PRONOUNS = set("he she it they we i you him her them me".split())
DETERMINERS = set("the a an his her its their our my your this these those some several many two three".split())
PREPOSITIONS = set("of in for with on from at by about".split())
NOT_IN_A_PHRASE = (
    PRONOUNS
    | DETERMINERS
    | PREPOSITIONS
    | set(
        """to as into over under after before during since until between against through than and or but if because
        that which who whose when where while what how is are was were be been being has have had do does did will
        would can could may might should must said says made took became began won went came rose fell also not now
        then there so such both all only still just out up down off including until without within among""".split()
    )
)


def phrase_end(words: list[str], start: int) -> int:
    """Where a run of words that could be adjectives and nouns ends."""
    end = start
    for word in words[start : start + 4]:
        looks_like_verb = end > start and word.islower() and word.endswith(("ed", "ing", "ly"))
        if not word[0].isalnum() or word.lower() in NOT_IN_A_PHRASE or looks_like_verb:
            break
        end += 1
    return end


def noun_phrases(words: list[str], rng: random.Random) -> Iterator[Span]:
    def end_of(start: int) -> int:
        first = start + (words[start].lower() in DETERMINERS)
        return end if (end := phrase_end(words, first)) > first else start

    for start, word in enumerate(words):
        if word.lower() in DETERMINERS or start and words[start - 1] in PREPOSITIONS:
            end = end_of(start)
            while start < end < len(words) - 1 and words[end] in PREPOSITIONS and end_of(end + 1) > end + 1:
                if rng.random() > (0.9 if words[end] == "of" else 0.4):
                    break
                end = end_of(end + 1)
            if end > start:
                yield start, end


def with_mentions(words: list[str], names: list[Span], rng: random.Random, most_pronouns: int) -> dict:
    pronouns = [(index, index + 1) for index, word in enumerate(words) if word.lower() in PRONOUNS]
    phrases = list(noun_phrases(words, rng))
    for spans in pronouns, names, phrases:
        rng.shuffle(spans)
    spans = list(dict.fromkeys(pronouns[:most_pronouns] + names[:1] + phrases + names[1:]))[:MENTIONS_A_SENTENCE]
    return {"tokens": words, "mentions": [{"start": start, "end": end} for start, end in spans]}


def few_nerd() -> Iterator[Sentence]:
    for block in blocks("few-nerd/train.txt") + blocks("few-nerd/train-partial.txt"):
        words, tags = zip(*(line.split("\t") for line in block.splitlines()))
        runs = [list(run) for tag, run in groupby(range(len(tags)), tags.__getitem__) if tag != "O"]
        yield list(words), [(run[0], run[-1] + 1) for run in runs]
