"""Fetches int8 MiniLM-L6, and exports bert-base-NER to int8 in the folder layout that transformers.js reads."""

import shutil
from pathlib import Path

from huggingface_hub import hf_hub_download

from common import FOLDER


def minilm() -> Path:
    path = FOLDER / "minilm.onnx"
    if not path.exists():
        shutil.copyfile(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx"), path)
    return path


def export_ner(folder: Path) -> None:
    import torch
    import transformers
    from onnxruntime.quantization import QuantType, quantize_dynamic

    name, inputs = "dslim/bert-base-NER", ["input_ids", "attention_mask", "token_type_ids"]
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForTokenClassification.from_pretrained(name, attn_implementation="eager").eval()
    tokenizer.save_pretrained(folder)
    model.config.save_pretrained(folder)
    example = tokenizer(["A text", "A text that is longer"], padding=True, return_tensors="pt")
    full = folder / "full.onnx"
    torch.onnx.export(
        model,
        (),
        full,
        kwargs={name: example[name] for name in inputs},
        input_names=inputs,
        output_names=["logits"],
        dynamic_axes={name: {0: "batch", 1: "length"} for name in [*inputs, "logits"]},
        dynamo=False,
    )
    (folder / "onnx").mkdir(exist_ok=True)
    quantize_dynamic(full, folder / "onnx/model_quantized.onnx", weight_type=QuantType.QInt8, per_channel=True, reduce_range=True)
    full.unlink()


if __name__ == "__main__":
    minilm()
    if not (FOLDER / "ner/onnx/model_quantized.onnx").exists():
        export_ner(FOLDER / "ner")
