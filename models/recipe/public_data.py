"""The public data sets other than Few-NERD, each with the classes that it labels exhaustively."""

import re
from collections.abc import Iterable
from dataclasses import replace

from places import find_place_classes
from sentences import Part, Sentence, detokenize, read_conll, read_corpus
from taxonomy import UNKNOWN, ClassSet, expand_classes

PEOPLE_AND_PLACES = ("/person", "/organization", "/location", "/building")
LABELS = {
    "person/*": "PER person",
    "organization/*": "ORG organization organisation group",
    "location/* building/*": "LOC location",
    "building/* route park": "facility",
    "company media": "corporation",
    "product/* treatment": "product",
    "art/* game": "creative-work",
    "software": "Application Language Library Operating_System",
    "software company": "Website",
    "country": "country",
    "nationality": "nationality",
    "education": "university",
    "scholar": "scientist",
    "award": "award",
    "astronomical_object": "astronomicalobject",
    "biomolecule": "protein enzyme",
    "chemical": "chemicalcompound chemicalelement",
    UNKNOWN: "discipline theory",
}
CLASSES_BY_LABEL = {
    label: expand_classes(names) for names, labels in LABELS.items() for label in labels.split()
}
CLASSES_BY_LABEL["geopolitical entity"] = CLASSES_BY_LABEL["LOC"]
# Marks a span that has no class here, and is not a missing annotation.
OTHER_SPAN = ("other",)


def map_label(mention: str, label: str) -> ClassSet:
    classes = CLASSES_BY_LABEL.get(label, ())
    return (find_place_classes(mention) or classes) if "/location" in classes else classes


def map_every_label(mention: str, label: str) -> ClassSet:
    return map_label(mention, label) or OTHER_SPAN


def remove_other_spans(sentence: Sentence) -> Sentence:
    return sentence.map_parts(lambda part: Part(part.text) if part.classes == OTHER_SPAN else part)


def prepare_source(sentences: Iterable[Sentence], exhaustive: ClassSet) -> list[Sentence]:
    """URLs are removed, because they are long and teach little."""

    def remove_urls(part: Part) -> Part:
        return Part(re.sub(r" ?https?://\S+", "", part.text), part.classes)

    prepared = (replace(detokenize(each).map_parts(remove_urls), exhaustive=exhaustive) for each in sentences)
    return [each for each in prepared if each.text.strip() and all(text for text, _ in each.mentions)]


def read_web_text(split: str) -> list[Sentence]:
    return prepare_source(read_corpus(f"uner-ewt/{split}", map_label), PEOPLE_AND_PLACES)


def read_wnut(file_name: str) -> list[Sentence]:
    return prepare_source(read_conll(f"wnut17/{file_name}", map_label), PEOPLE_AND_PLACES)


def read_tweets() -> list[Sentence]:
    """The source labels handles as names, which the shipped models do not."""
    sentences = read_corpus("broad-twitter/train", map_label)
    return prepare_source((each for each in sentences if not re.search("[@#]", each.text)), PEOPLE_AND_PLACES)


def read_generated_news() -> list[Sentence]:
    """The source misses repeated names, so a sentence is kept only if every capitalized word is in a span."""

    def is_complete(sentence: Sentence) -> bool:
        unlabeled_text = " ".join(part.text for part in sentence.parts if not part.classes)
        return not re.search(r"\b(?!(The|A|In|On|At|It|He|She|This|We|I)\b)[A-Z]", unlabeled_text)

    sentences = filter(is_complete, read_corpus("sonnet-synthetic/train", map_every_label))
    prepared = prepare_source(map(remove_other_spans, sentences), PEOPLE_AND_PLACES)
    # Some of its spans are common nouns, or include a title.
    invalid_span = re.compile(r"[a-z]|(Dr|Mr|Mrs|Ms|Prof|Professor|The)\b")
    return [each for each in prepared if not any(invalid_span.match(text) for text, _ in each.mentions)]


def read_programming_posts() -> list[Sentence]:
    return prepare_source(read_corpus("stackoverflow/train", map_label), ("/organization", "/location"))


def read_scientific_concepts() -> list[Sentence]:
    """CrossNER's sentences that name a discipline or a theory, and no span without a class."""
    sentences = [
        each
        for split in ("train", "dev")
        for each in read_conll(f"crossner/science/{split}.txt", map_every_label)
    ]
    selected = (
        each
        for each in sentences
        if (UNKNOWN,) in (classes := [part.classes for part in each.mentions]) and OTHER_SPAN not in classes
    )
    return prepare_source(selected, PEOPLE_AND_PLACES)
