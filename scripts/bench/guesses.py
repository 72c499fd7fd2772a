"""Suggestions without a model, on the `line` holes: how often offered, and how often right."""

from __future__ import annotations

import argparse
import json

import corpora
import holes
from client import serve
from context import checked_out


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    asked = offered = right = 0
    for corpus in (corpus for corpus in corpora.load().values() if not corpus.scale):
        files = corpora.read_sources(corpus.root())
        chosen = holes.choose(files, corpus.language, 150, options.seed)
        with checked_out(corpus, holes.cut(files, chosen)) as root, serve(root) as client:
            client.command("ifly.reindex")
            for hole in (hole for hole in chosen if hole.kind == "line"):
                position = {"line": hole.line, "character": hole.column}
                uri = (root / hole.path).as_uri()
                text = client.command("ifly.complete", uri=uri, position=position)["text"]
                asked, offered = asked + 1, offered + bool(text)
                right += text.strip() == hole.missing.strip()
    figures = {"offered": 100 * offered / asked, "right": 100 * right / max(offered, 1)}
    print(json.dumps({"holes": asked} | {key: round(value, 1) for key, value in figures.items()}))


if __name__ == "__main__":
    main()
