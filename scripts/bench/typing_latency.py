"""What a keystroke costs llama.cpp with frozen prompts, beside fresh ones in the same run.

python scripts/bench/typing_latency.py [--root DIR] [--lines N] [--budget N]
"""

import argparse
import random
import re
import statistics
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import httpx

from ifly_ls.completion.suggest.cursor import Cursor
from ifly_ls.completion.suggest.engine import Occasion, Suggester
from ifly_ls.core.positions import Position
from ifly_ls.workspace.document import Document
from ifly_ls.workspace.workspace import Workspace

sys.path.append(str(Path(__file__).parents[2]))
from tests.support.models import llama_cpp

KEYSTROKES = (0, 6, 12, 18)


def cursors(root: Path, count: int) -> Iterator[tuple[Path, list[str], int]]:
    chance = random.Random(0)
    files = [file for file in sorted(root.rglob("*.py")) if file.stat().st_size > 4000]
    for file in chance.sample(files, count):
        lines = file.read_text("utf-8").split("\n")
        rows = [row for row, line in enumerate(lines) if row > 40 and len(line.strip()) > 30]
        yield file, lines, chance.choice(rows)


def tokens_read(url: str) -> float:
    metrics = httpx.get(f"{url}/metrics", timeout=60).text
    return float(re.findall(r"^llamacpp:prompt_tokens_total (\S+)", metrics, re.MULTILINE)[0])


def measure(workspace: Workspace, url: str, root: Path, count: int) -> None:
    costs: dict[str, list[tuple[float, float]]] = defaultdict(list)
    suggester = workspace.service(Suggester)

    def ask(kind: str, file: Path, lines: list[str], row: int, head: str, fresh: bool) -> str:
        document = Document.of(file.as_uri(), "\n".join([*lines[:row], head, *lines[row + 1 :]]))
        workspace.put(document)
        cursor = Cursor(workspace, workspace.snapshot(fresh), document, Position(row, len(head)))
        before, started = tokens_read(url), time.perf_counter()
        suggestion = suggester.suggest(cursor, Occasion.COMMAND, threading.Event())
        seconds = time.perf_counter() - started
        costs[kind].append((tokens_read(url) - before, seconds))
        return suggestion.text

    for file, lines, row in cursors(root, count):
        margin = len(lines[row]) - len(lines[row].lstrip())
        first, *later = (lines[row][: margin + typed] for typed in KEYSTROKES)
        ask("first on a line", file, lines, row, first, fresh=False)
        for head in later:
            text = ask("later, frozen", file, lines, row, head, fresh=False)
        if len(text) > 1 and text[0] != "\n":
            ask("typing through", file, lines, row, later[-1] + text[0], fresh=False)
        for head in later:
            ask("later, fresh", file, lines, row, head, fresh=True)
        workspace.drop(file.as_uri())

    for kind, pairs in costs.items():
        tokens, seconds = (statistics.mean(values) for values in zip(*pairs, strict=True))
        print(f"{kind:16} {len(pairs):3} keystrokes {tokens:6.0f} tokens read {seconds:8.3f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--root", type=Path, default=Path("ifly_ls"))
    parser.add_argument("--lines", type=int, default=4)
    parser.add_argument("--budget", type=int, default=2000)
    options = parser.parse_args()
    root = options.root.resolve()
    with llama_cpp(4096, "--metrics") as url:
        completion = {"provider": "llama.cpp", "url": url, "timeoutMs": 600_000, "maxTokens": 24}
        settings = {"completion": completion, "context": {"budget": options.budget}}
        with Workspace([root], [settings]) as workspace:
            workspace.wait_until_indexed()
            measure(workspace, url, root, options.lines)


if __name__ == "__main__":
    main()
