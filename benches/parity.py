"""The largest difference between Sortal's f32 encoder and Python's, for a real model of each family."""

import json
import subprocess
import sys

import torch
import transformers

from common import BENCH_TOOLS, ENCODER, sentences

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()
texts = [*sentences("few-nerd/dev.txt")[:12], "Zoë flew from São Paulo to 東京 😀!"]
worst = 0.0
print("| model | hidden states | masked-LM scores |\n|---|---|---|")
for name in [ENCODER, "google-bert/bert-base-cased", "distilbert/distilbert-base-uncased", "FacebookAI/roberta-base"]:
    printed = subprocess.check_output([BENCH_TOOLS, "hidden-states", name, *texts])
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForMaskedLM.from_pretrained(name).eval().requires_grad_(False)
    hidden, logits = [], []
    for text, ours in zip(texts, map(json.loads, printed.splitlines()), strict=True):
        theirs = model(tokenizer(text, return_tensors="pt").input_ids, output_hidden_states=True)
        hidden.append((theirs.hidden_states[-1].flatten() - torch.tensor(ours["hidden"])).abs().max().item())
        if ours["logits"]:
            logits.append((theirs.logits[0, 1] - torch.tensor(ours["logits"])).abs().max().item())
    print(f"| {name} | {max(hidden):.0e} | {f'{max(logits):.0e}' if logits else 'no head'} |", flush=True)
    worst = max(worst, *hidden)
sys.exit(worst > 1e-3)
