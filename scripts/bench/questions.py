"""Does `ifly.knowledge` gather what answers an everyday question?

Each question has one or more facts, and each fact a few fragments of text that state it. The
question is answered if the prompt holds a fragment of every fact. The questions and fragments are
model-labelled. The baseline fills the same room with the hits of `ifly.search`.

warned: of the unanswered questions, and of the answered ones, the share that got a notice.
"""

from __future__ import annotations

import argparse
import json
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import clones
from client import Client, serve

ROOM, TEMPLATE = 15000, 500  # characters


def answers(text: str, label: dict[str, Any]) -> bool:
    flat = " ".join(text.split())
    return all(any(" ".join(f.split()) in flat for f in fact) for fact in label["evidence"])


def ask(client: Client, label: dict[str, Any], figures: dict[str, list[bool]]) -> bool:
    began = time.perf_counter()
    gathered = client.command("ifly.knowledge", question=label["question"])
    figures["within_a_second"].append(time.perf_counter() - began <= 1)
    assert len(gathered["prompt"]) <= ROOM + TEMPLATE, label["question"]
    hits = client.command("ifly.search", query=label["question"], pageSize=50)["content"]
    is_answered = answers(gathered["prompt"], label)
    for group in ("all", label["kind"], label["language"]):
        figures[f"{group}.ifly"].append(is_answered)
    figures["all.search"].append(answers("\n".join(hit["code"] for hit in hits)[:ROOM], label))
    figures["warned.answered" if is_answered else "warned.unanswered"].append(
        bool(gathered["notices"])
    )
    return is_answered


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--labels", type=Path, required=True)
    parser.add_argument("--misses", action="store_true", help="list the unanswered questions")
    options = parser.parse_args()

    by_commit = defaultdict(list)
    for label in map(json.loads, options.labels.read_text("utf-8").splitlines()):
        by_commit[label["repository"], label["commit"]].append(label)
    figures: dict[str, list[bool]] = defaultdict(list)
    for (repository, commit), labels in by_commit.items():
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder)
            clones.git(
                root, "clone", "-q", "--no-checkout", str(clones.find(repository, commit)), "."
            )
            clones.git(root, "checkout", "-q", commit)
            with serve(root) as client:
                client.command("ifly.reindex")
                missed = [label for label in labels if not ask(client, label, figures)]
        print(f"{repository:20} {len(labels) - len(missed)} of {len(labels)}", flush=True)
        for label in missed if options.misses else ():
            print("  ", label["question"], label["evidence"])
    print(json.dumps({k: round(100 * statistics.mean(v), 1) for k, v in sorted(figures.items())}))


if __name__ == "__main__":
    main()
