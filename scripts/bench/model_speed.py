"""The built-in model against llama.cpp, with the same model and threads; and the memory it adds.

A whole suggestion is `ifly.complete` over LSP, ranker and all, once the line's prompt is read.
llama.cpp only writes as many tokens after a cached prompt, and one more to know that it is done.
"""

from __future__ import annotations

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean, median

import corpora
import peer
from client import serve
from speed import memory_mb
from tokenizers import Tokenizer

from ifly_ls.core.progress import unreported
from ifly_ls.core.workers import usable_cores
from ifly_ls.transformer import store
from ifly_ls.transformer.runtime import Transformer

TOKENS, PROMPTS, TYPED = 650, 5, 3


def gguf_of(model: str) -> Path:
    """In eight bits, by the programs of `scripts/install-tools llama ollama`."""
    sys.path.append(str(Path(__file__).parents[2]))
    from tests.support.models import build_model, need

    if not (target := corpora.CACHE / f"{Path(model).name}-Q8_0.gguf").exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            whole, small = Path(scratch, "whole.gguf"), Path(scratch, "small.gguf")
            build_model(model, Path(scratch, "ollama"), whole)
            quantize = [need("llama-quantize"), whole, small, "Q8_0"]
            subprocess.run(quantize, check=True, capture_output=True)
            small.replace(target)
    return target


def reading_seconds(model: Transformer, prompt: list[int]) -> float:
    model.tokens, started = [], time.perf_counter()
    model.logits(prompt)
    return time.perf_counter() - started


def suggestions(
    root: Path, completion: dict[str, str], lines: int
) -> tuple[list[tuple[str, float]], float]:
    """Each with its seconds, after a line's first keys; and the server's memory after all."""
    rng, found = random.Random(1), []
    sources = [(p, text) for p, text in corpora.read_sources(root).items() if len(text) > 4000]
    with serve(root, settings={"completion": completion}, encoding="utf-32") as client:
        client.command("ifly.reindex")
        for path, text in rng.choices(sources, k=lines):
            uri, rows = (root / path).as_uri(), text.split("\n")
            line = rng.choice([n for n, row in enumerate(rows) if len(row.strip()) > 20])
            indent = len(rows[line]) - len(rows[line].lstrip())
            typed, rows[line] = rows[line][indent:][:TYPED], rows[line][:indent]
            client.open(uri, corpora.LANGUAGE_OF[Path(path).suffix], "\n".join(rows))
            # At the margin the prompt is read, and nothing is suggested that could be used again.
            client.command("ifly.complete", uri=uri, position={"line": line, "character": 0})
            started, at = time.perf_counter(), {"line": line, "character": indent + TYPED}
            client.insert(uri, 2, line, indent, typed)
            result = client.command("ifly.complete", uri=uri, position=at)
            assert result["provider"] == completion["provider"], result
            if result["text"] and indent:
                found.append((result["text"], time.perf_counter() - started))
            client.close(uri)
        time.sleep(4)  # the index workers leave
        return found, memory_mb(client)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", default="django", help="or a folder")
    parser.add_argument("--model", default=store.DEFAULT, help="a hub id")
    parser.add_argument("--lines", type=int, default=100)
    parser.add_argument("--peer", help="a Python that has xllamacpp")
    options = parser.parse_args()

    python, gguf = options.peer or peer.python("xllamacpp", ["xllamacpp"]), gguf_of(options.model)
    root = Path(options.corpus).absolute()
    root = root if root.is_dir() else corpora.load()[options.corpus].root()
    folder = store.folder_for(options.model, unreported)
    threads = max(usable_cores() // 2, min(usable_cores(), 2))  # as the server takes
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokens = tokenizer.encode(Path(argparse.__file__).read_text("utf-8")).ids
    prompts = [tokens[n * TOKENS :][:TOKENS] for n in range(PROMPTS)]
    model = Transformer(folder, threads)
    reading = [reading_seconds(model, prompt) for prompt in prompts]
    del model  # or the server's share of the mapped files would be halved

    chosen = {"provider": "builtin", "model": options.model}
    found, memory = suggestions(root, chosen, options.lines)
    _, memory_without = suggestions(root, {"provider": "repository"}, options.lines)
    if not found:
        sys.exit("Nothing was suggested: take more --lines.")
    lengths = [len(tokenizer.encode(text, add_special_tokens=False)) + 1 for text, _ in found]
    done = subprocess.run(
        [python, Path(__file__).with_name("llama_peer.py"), gguf, str(threads)],
        input=json.dumps({"prompts": prompts, "lengths": lengths}).encode(),
        stdout=subprocess.PIPE,
        check=True,
    )
    theirs = json.loads(done.stdout.splitlines()[-1])

    def pair(ours: float, peers: float) -> dict[str, float]:
        return {"ours": round(1000 * ours), "llama.cpp": round(1000 * peers)}

    figures = {
        "threads": threads,
        "reading_ms": pair(median(reading), median(theirs["reading"])),
        "suggestions": len(found),
        "mean_tokens": round(mean(lengths), 1),
        "suggestion_ms": pair(mean(seconds for _, seconds in found), mean(theirs["suggesting"])),
        "added_memory_mb": round(memory - memory_without),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
