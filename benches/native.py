"""Typing from Rust beside ONNX Runtime's int8 MiniLM-L6, on one thread and on all."""

import os

import numpy
import onnxruntime

from common import Ids, compare_typing
from peer_models import minilm

for threads in sorted({1, os.cpu_count()}):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(minilm(), options, providers=["CPUExecutionProvider"])

    def encode(batch: list[Ids]) -> object:
        ids = numpy.array(batch)
        return session.run(None, {"input_ids": ids, "attention_mask": numpy.sign(ids), "token_type_ids": ids * 0})

    print(f"\nthreads: {threads}")
    compare_typing(str(threads), f"ONNX Runtime {onnxruntime.__version__}", encode)
