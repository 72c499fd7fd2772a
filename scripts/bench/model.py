"""Does a model complete better with our prompt? Exact match and edit similarity, in percent.

Give it the URL of a llama.cpp server. Each method's retrieved code goes into comments above the
code before the cursor, and the model writes one line greedily. Answers are cached by prompt.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import statistics
from collections import defaultdict

import corpora
import holes
import httpx
from baselines import Baselines
from client import serve
from context import checked_out
from holes import Hole
from rapidfuzz import fuzz


def complete(url: str, prompt: str) -> str:
    saved = corpora.CACHE / "answers" / hashlib.sha256(prompt.encode()).hexdigest()
    if not saved.exists():
        request = {"prompt": prompt, "n_predict": 40, "temperature": 0, "stop": ["\n"]}
        answer = httpx.post(f"{url}/completion", json=request, timeout=600, trust_env=False)
        saved.parent.mkdir(parents=True, exist_ok=True)
        saved.write_text(answer.raise_for_status().json()["content"], "utf-8")
    return saved.read_text("utf-8")


def baseline_prompts(baselines: Baselines, hole: Hole, mark: str) -> dict[str, str]:
    budget = baselines.budget
    before = "\n".join(baselines.lines[hole.path][: hole.line + 1]).replace("\r", "")
    windows = baselines.bm25(hole)[len(baselines.around(hole, budget // 2)) :].splitlines()
    comments = "".join(f"{mark} {line}".rstrip() + "\n" for line in windows[1:])
    heading = f"{mark} Path: {hole.path}\n"

    def prefix(share: float) -> str:
        size = int(budget * share)
        text = before if len(before) <= size else before[-size:].split("\n", 1)[-1]
        return text.removesuffix(" ")  # as ifly-ls does: a token holds the space before a word

    return {"in_file": heading + prefix(0.76), "bm25": comments + heading + prefix(0.38)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("--budget", type=int, default=2000)
    parser.add_argument("--holes", type=int, default=8, help="per corpus and kind")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--baselines-only", action="store_true")
    options = parser.parse_args()

    figures = defaultdict(list)
    for corpus in (corpus for corpus in corpora.load().values() if not corpus.scale):
        files = corpora.read_sources(corpus.root())
        chosen = holes.choose(files, corpus.language, options.holes, options.seed)
        files = holes.cut(files, chosen)
        baselines = Baselines(files, options.budget)
        mark = "#" if corpus.language == "python" else "//"
        prompts = [baseline_prompts(baselines, hole, mark) for hole in chosen]
        if not options.baselines_only:
            with checked_out(corpus, files) as root, serve(root) as client:
                client.command("ifly.reindex")
                for hole, methods in zip(chosen, prompts, strict=True):
                    methods["ifly"] = client.command(
                        "ifly.context",
                        uri=(root / hole.path).as_uri(),
                        position={"line": hole.line, "character": hole.column},
                        budget=options.budget,
                        format="prefix",
                    )["prompt"]
        for hole, methods in zip(chosen, prompts, strict=True):
            for method, prompt in methods.items():
                written, wanted = complete(options.url, prompt).strip(), hole.missing.strip()
                for kind in (hole.kind, "all"):
                    figures[f"{kind}.exact.{method}"].append(100 * (written == wanted))
                    figures[f"{kind}.similarity.{method}"].append(fuzz.ratio(written, wanted))
        print(corpus.name, flush=True)
    means = {key: round(statistics.mean(values), 1) for key, values in sorted(figures.items())}
    print(json.dumps({"holes": len(figures["all.exact.bm25"]), **means}))


if __name__ == "__main__":
    main()
