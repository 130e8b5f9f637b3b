"""Embeds texts with onnxruntime on one thread, with mean pooling, and times each."""

import json
import sys
import time
from pathlib import Path

import numpy
import onnxruntime
from tokenizers import Tokenizer

MOST_TOKENS = 128


def embed(
    model: onnxruntime.InferenceSession, tokenizer: Tokenizer, text: str
) -> dict[str, object]:
    started = time.perf_counter()
    ids = numpy.array([tokenizer.encode(text).ids])
    inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
    states = model.run(None, {node.name: inputs[node.name] for node in model.get_inputs()})[0]
    vector = states[0].mean(axis=0)
    vector /= numpy.linalg.norm(vector)
    return {"milliseconds": (time.perf_counter() - started) * 1e3, "vector": vector.tolist()}


def main() -> None:
    job = json.load(sys.stdin)
    definition = json.loads(Path(job["folder"], "tokenizer.json").read_text())
    cut = {"direction": "Right", "max_length": MOST_TOKENS, "strategy": "LongestFirst", "stride": 0}
    tokenizer = Tokenizer.from_str(json.dumps(definition | {"padding": None, "truncation": cut}))
    # From version 1 on, only a compiled tokenizer encodes.
    tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    model = onnxruntime.InferenceSession(job["weights"], options)
    json.dump([embed(model, tokenizer, text) for text in job["texts"]], sys.stdout)


main()
