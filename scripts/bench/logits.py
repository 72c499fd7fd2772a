"""Our logits, from weights of eight bits, against those of transformers in 32."""

from __future__ import annotations

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import peer
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from ifly_ls.transformer import store
from ifly_ls.transformer.conversion import convert
from ifly_ls.transformer.runtime import Transformer

TOKENS, COMPARED = 650, 200


def log_chances(logits: np.ndarray) -> np.ndarray:
    logits = logits - logits.max(1, keepdims=True)
    return logits - np.log(np.exp(logits).sum(1, keepdims=True))


def compare(source: Path, expected: np.ndarray, tokens: list[int]) -> dict[str, float]:
    """The first rows come from one pass, and the last from the cache, token by token."""
    with tempfile.TemporaryDirectory() as scratch:
        convert(source, Path(scratch))
        model = Transformer(Path(scratch), 2)
        rows = [model.logits(tokens[:-20], COMPARED - 20).copy()]
        rows += [model.logits(tokens[: end + 1]).copy() for end in range(TOKENS - 20, TOKENS)]
    ours, theirs = log_chances(np.concatenate(rows)), log_chances(expected[-COMPARED:])
    figures = {
        "same_best_token": (ours.argmax(1) == theirs.argmax(1)).mean(),
        "mean_divergence_nats": (np.exp(theirs) * (theirs - ours)).sum(1).mean(),
        "largest_difference_in_chance": np.abs(np.exp(ours) - np.exp(theirs)).max(),
    }
    return {name: round(float(value), 4) for name, value in figures.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default=store.DEFAULT, help="a hub id or a folder")
    parser.add_argument("--peer", help="a Python that has torch and transformers")
    options = parser.parse_args()

    python = options.peer or peer.python("transformers", ["torch", "transformers"])
    if not (source := Path(options.model)).is_dir():
        for name in ("config.json", "tokenizer.json", "model.safetensors"):
            source = Path(hf_hub_download(options.model, name)).parent
    text = Path(argparse.__file__).read_text("utf-8")[-20_000:]
    tokens = Tokenizer.from_file(str(source / "tokenizer.json")).encode(text).ids[:TOKENS]
    with tempfile.TemporaryDirectory() as scratch:
        script = Path(__file__).with_name("transformers_peer.py")
        subprocess.run([python, script, source, scratch, json.dumps(tokens)], check=True)
        for name in ("given", "qwen2", "llama3"):
            folder = source if name == "given" else Path(scratch, name)
            figures = compare(folder, np.load(Path(scratch, f"{name}.npy")), tokens)
            title = options.model if name == "given" else f"{name}, random weights"
            print(json.dumps({"model": title} | figures))


if __name__ == "__main__":
    main()
