"""`sortal train` beside PyTorch in f32: the same encoder, sentences and batch size, with word embeddings frozen.

PyTorch gets length-sorted batches, a fused optimiser, no attention dropout and only a tagging head.
"""

import re
import statistics
import subprocess

import torch
import transformers

from common import ENCODER, FOLDER, SORTAL, blocks, padded_batches, seconds, sentences

BATCH_PIECES = 1024


def ours(device: str, count: int) -> float:
    data, dev, recipe = (FOLDER / name for name in ("train.conll", "dev.conll", "recipe.toml"))
    data.write_text("\n\n".join(blocks("few-nerd/train.txt")[:count]))
    dev.write_text("\n\n".join(blocks("few-nerd/dev.txt")[:20]))
    # PyTorch's side has neither generation nor the contrastive loss.
    plain = "stage_one.mentions = 0\ncontrastive.weight = 0\ncalibrate = false"
    recipe.write_text(f"epochs = 1\nbatch_pieces = {BATCH_PIECES}\n{plain}")
    options = ["--dev", dev, "--recipe", recipe, "--from", ENCODER, "--device", device, "--output", FOLDER / "trained.sortal"]
    log = subprocess.run([SORTAL, "train", data, *options], check=True, capture_output=True, text=True).stderr
    return float(re.search(r"^epoch .* (\d+) pieces/s", log, re.MULTILINE)[1])


def theirs(device: str, count: int) -> float:
    ids = transformers.AutoTokenizer.from_pretrained(ENCODER)(sentences("few-nerd/train.txt")[:count]).input_ids
    batches = [torch.tensor(batch, device=device) for batch in padded_batches(ids, BATCH_PIECES)]
    model = transformers.AutoModelForTokenClassification.from_pretrained(ENCODER, num_labels=5, attention_probs_dropout_prob=0)
    model.to(device).train().get_input_embeddings().requires_grad_(False)
    learning = [weights for weights in model.parameters() if weights.requires_grad]
    optimiser = torch.optim.AdamW(learning, lr=1e-4, fused=True)

    def step(ids: torch.Tensor) -> float:
        loss = model(ids, attention_mask=ids > 0, labels=ids % 5).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(learning, 1.0)
        optimiser.step()
        optimiser.zero_grad()
        return loss.item()

    step(batches[0])
    return sum(map(len, ids)) / seconds(lambda: [step(batch) for batch in batches])


def compare_training(our_device: str, their_device: str, count: int) -> None:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    rounds = [(ours(our_device, count), theirs(their_device, count)) for _ in range(3)]
    us, them = map(statistics.median, zip(*rounds))
    print(f"\n| Sortal, pieces/s | PyTorch {torch.__version__}, pieces/s | ratio |\n|---|---|---|")
    print(f"| {us:.0f} | {them:.0f} | {us / them:.2f}× |")


if __name__ == "__main__":
    print(f"threads: {torch.get_num_threads()}")
    compare_training("cpu", "cpu", 800)
