"""Few-NERD in the shipped taxonomy, ordered by how much a sentence teaches for its length."""

import random
import re
from collections import Counter
from functools import cache

from places import find_place_classes
from sentences import Sentence, detokenize, read_corpus
from steps import DATA_DIRECTORY
from taxonomy import FEW_NERD_TYPES, ClassSet, expand_classes

TYPE_BY_TAG = dict(
    line.split("\t") for line in (DATA_DIRECTORY / "few-nerd/types.tsv").read_text().splitlines()
)
CLASS_BY_TYPE = {few_nerd_type: path for path, few_nerd_type in FEW_NERD_TYPES.items()}


def map_few_nerd_label(mention: str, tag: str) -> ClassSet:
    if tag != "location-GPE":
        return (CLASS_BY_TYPE[TYPE_BY_TAG[tag]],)
    may_be_demonym = re.search(r"(ans?|ese|ish|ic)$", mention)
    return find_place_classes(mention) or expand_classes(
        "city region nationality" if may_be_demonym else "city region"
    )


@cache
def read_ranked_sentences() -> list[Sentence]:
    """The distinct training sentences, by descending mentions per token.

    A mention counts for less if its class or its text is frequent. Noise keeps some sparse sentences early.
    """
    sentences = [*map(detokenize, dict.fromkeys(read_corpus("few-nerd/train", map_few_nerd_label)))]
    mentions = [mention for sentence in sentences for mention in sentence.mentions]
    class_counts = Counter(FEW_NERD_TYPES[mention.classes[0]] for mention in mentions)
    text_counts = Counter(mention.text for mention in mentions)
    rng = random.Random(0)

    def compute_density(sentence: Sentence) -> float:
        # The items of a long list are near duplicates, so a class's mentions have diminishing weight.
        weights: dict[str, float] = {}
        for text, classes in sentence.mentions:
            few_nerd_type = FEW_NERD_TYPES[classes[0]]
            weight = (5000 / class_counts[few_nerd_type]) ** 0.15 * text_counts[text] ** -0.15
            weights[few_nerd_type] = weights.get(few_nerd_type, 0) + weight
        total_weight: float = sum(weight**0.7 for weight in weights.values())
        return (0.2 + total_weight) / (8 + sentence.estimate_token_count()) * rng.lognormvariate(0, 0.25)

    return sorted(sentences, key=compute_density, reverse=True)
