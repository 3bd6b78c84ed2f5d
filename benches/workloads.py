"""Writes the calls that every typing benchmark makes.

Sortal gets each call's `texts`. A peer gets them ready cut into `sentences` and, if it is a bare runtime, as `ids`.
"""

import itertools
import json
import sys

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from common import ENCODER, FOLDER, sentences

tokenizer = Tokenizer.from_file(hf_hub_download(ENCODER, "tokenizer.json"))
tokenizer.no_padding()
tokenizer.no_truncation()


def call(lines: list[str], as_document: bool = False) -> dict:
    ids = [encoding.ids for encoding in tokenizer.encode_batch(lines)]
    return {"texts": [" ".join(lines)] if as_document else lines, "sentences": lines, "ids": ids}


def document(lines: list[str], size: int) -> dict:
    ends = itertools.accumulate(len(line.encode()) + 1 for line in lines)
    return call([line for line, end in zip(lines, ends) if end <= size], as_document=True)


prose, tweets = sentences("few-nerd/test.txt"), sentences("wnut17/wnut17train.conll")
workloads = [
    {"name": "a tweet", "rounds": 5, "calls": [call([tweet]) for tweet in tweets[:30]]},
    {"name": "a sentence", "rounds": 5, "calls": [call([line]) for line in prose[:30]]},
    {"name": "a page of 3 kB", "rounds": 5, "calls": [document(prose[start:], 3000) for start in (100, 200)]},
    {"name": "100 sentences", "rounds": 3, "calls": [call(prose[300:400])]},
]
if "--quick" not in sys.argv:
    workloads.append({"name": "a 1 MB document", "rounds": 1, "calls": [document(sentences("few-nerd/train.txt"), 10**6)]})

FOLDER.mkdir(parents=True, exist_ok=True)
(FOLDER / "workloads.json").write_text(json.dumps(workloads))
(FOLDER / "dev.json").write_text(json.dumps(sentences("few-nerd/dev.txt")))
