"""The training data of each stage, and the dev set."""

import random
import sys
from collections.abc import Iterable, Iterator

import public_data
from few_nerd import map_few_nerd_label, read_ranked_sentences
from layouts import LayoutWriter
from names import NameSampler
from sentences import Part, Sentence, detokenize, read_conll
from written_data import build_unknown_sentences, read_written_sentences

# For each model's first stage, the stride over Few-NERD's ranked sentences and the number of tokens. A token
# costs `small` a third as much.
FIRST_STAGE_SAMPLES = {"base": (2, 1_000_000), "small": (1, 2_300_000)}
# The stages after the first, each of which has its own share of Few-NERD.
MIXED_STAGE_COUNT = 2


def take_tokens(sentences: Iterable[Sentence], token_count: int) -> Iterator[Sentence]:
    for sentence in sentences:
        token_count -= sentence.estimate_token_count()
        if token_count < 0:
            return
        yield sentence


def sample_tokens(sentences: list[Sentence], token_count: int, rng: random.Random) -> list[Sentence]:
    return list(take_tokens(rng.sample(sentences, len(sentences)), token_count))


def sample_source(
    sentences: list[Sentence], token_count: int, empty_token_count: int, rng: random.Random
) -> list[Sentence]:
    """Up to `token_count` tokens of sentences with mentions, and `empty_token_count` of those without."""
    return sample_tokens([each for each in sentences if each.mentions], token_count, rng) + sample_tokens(
        [each for each in sentences if not each.mentions], empty_token_count, rng
    )


def build_first_stage(model_name: str) -> list[Sentence]:
    """Few-NERD's densest sentences, with one class a mention."""
    stride, token_count = FIRST_STAGE_SAMPLES[model_name]
    sentences = take_tokens(read_ranked_sentences()[::stride], token_count)
    return [sentence.map_parts(lambda part: Part(part.text, part.classes[:1])) for sentence in sentences]


def build_mixed_stage(index: int) -> list[Sentence]:
    rng = random.Random(index)
    written = read_written_sentences("train")
    names = NameSampler(written, rng)
    few_nerd = read_ranked_sentences()[1::2][index::MIXED_STAGE_COUNT]
    dense_few_nerd = list(take_tokens(few_nerd, 420_000))
    sources = {
        "Few-NERD, dense": dense_few_nerd,
        # These restore the frequency of words outside mentions.
        "Few-NERD, sparse": sample_tokens(few_nerd[len(dense_few_nerd) :], 70_000, rng),
        "web text": sample_source(public_data.read_web_text("train"), 110_000, 20_000, rng),
        "WNUT-17": sample_source(public_data.read_wnut("wnut17train.conll"), 35_000, 10_000, rng),
        "tweets": sample_source(public_data.read_tweets(), 15_000, 0, rng),
        "generated news": sample_source(public_data.read_generated_news(), 45_000, 0, rng),
        "programming posts": sample_source(public_data.read_programming_posts(), 10_000, 4_000, rng),
        "scientific concepts": sample_tokens(public_data.read_scientific_concepts(), 6_000, rng),
        "written": written,
        "substituted": [*map(names.substitute_names, sample_source(written, 45_000, 0, rng))],
        "well-known names": list(names.generate_well_known_sentences()),
        "unknown kinds": build_unknown_sentences("train", rng),
        "layouts": list(LayoutWriter(written, names, rng).generate_sentences()),
    }
    if index == MIXED_STAGE_COUNT - 1:
        sources["places"] = list(names.generate_place_sentences())
        sources["unknown kinds"] += build_unknown_sentences("train", rng)[::2]
    for name, sentences in sources.items():
        token_count = sum(each.estimate_token_count() for each in sentences)
        print(f"{name}: {len(sentences)} sentences, about {token_count} tokens", file=sys.stderr)
    return [sentence for sentences in sources.values() for sentence in sentences]


def build_dev() -> list[Sentence]:
    """Mostly ordinary text, since it calibrates `unknown` and `confidence`."""
    few_nerd = list(map(detokenize, read_conll("few-nerd/dev.txt", map_few_nerd_label)))
    web_text = public_data.read_web_text("dev") + public_data.read_wnut("emerging.dev.conll")[::2]
    return few_nerd[::5] + web_text + read_written_sentences("dev")
