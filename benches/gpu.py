"""Typing and training through wgpu beside PyTorch in f32, where there is a real GPU."""

import subprocess

import torch
import transformers

from common import ENCODER, SORTAL, Ids, compare_typing
from train import compare_training

probe = subprocess.run([SORTAL, "type", "", "--device", "gpu"], capture_output=True, text=True)
print(probe.stderr.strip().splitlines()[-1])
device = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else None
if probe.returncode != 0 or "software adapter" in probe.stderr:
    print("wgpu finds no real GPU here, so there is nothing to time.")
elif device is None:
    print("PyTorch cannot use this GPU, so there is no peer to time.")
else:
    model = transformers.AutoModel.from_pretrained(ENCODER).to(device).eval()

    @torch.inference_mode()
    def encode(batch: list[Ids]) -> torch.Tensor:
        ids = torch.tensor(batch, device=device)
        return model(ids, attention_mask=ids > 0).last_hidden_state.cpu()

    compare_typing("gpu", f"PyTorch {torch.__version__}", encode)
    compare_training("gpu", device, 9000)
