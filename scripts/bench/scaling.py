"""Does cost grow with the work, or with the repository? Medians in milliseconds, through LSP."""

from __future__ import annotations

import json
import shutil
import statistics
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import corpora
from client import Client, serve
from speed import timed, typing

LONG_FILE_LINES = 20_000


def saves(client: Client, root: Path, files: dict[str, str]) -> Iterator[float]:
    """From writing a file until a search finds what was added to it."""
    ordinary = [path for path, text in files.items() if 200 < text.count("\n") < 400][:15]
    for number, path in enumerate(ordinary):
        word, mark = f"zq{chr(97 + number) * 3}xj", "#" if path.endswith(".py") else "//"

        def save(path: str = path, word: str = word, mark: str = mark) -> None:
            (root / path).write_text(f"{files[path]}\n{mark} {word}\n", "utf-8")
            while not any(
                word in h["code"] for h in client.command("ifly.search", query=word)["content"]
            ):
                pass

        yield timed(save)


def keystrokes_in_a_long_file(client: Client, root: Path, files: dict[str, str]) -> Iterator[float]:
    """Typing three new lines inside a function, line breaks included."""
    suffix = max((".py", ".go"), key=lambda suffix: sum(path.endswith(suffix) for path in files))
    rows = [
        row for path, text in files.items() if path.endswith(suffix) for row in text.split("\n")
    ]
    rows, uri = rows[:LONG_FILE_LINES], (root / f"long{suffix}").as_uri()
    line = next(
        r
        for r in range(len(rows) // 2, len(rows))
        if rows[r].lstrip().startswith("return ") and rows[r - 1].strip()
    )
    client.open(uri, corpora.LANGUAGE_OF[suffix], "\n".join(rows))
    column, indent = 0, rows[line].partition("return")[0]
    client.command("ifly.context", uri=uri, position={"line": line, "character": 0})
    for version, typed in enumerate([indent, *"value = item.name()\n"] * 3, start=2):
        client.insert(uri, version, line, column, typed)
        line, column = (line + 1, 0) if typed == "\n" else (line, column + len(typed))
        position = {"line": line, "character": column}
        yield timed(partial(client.command, "ifly.context", uri=uri, position=position))
    client.close(uri)


def main() -> None:
    figures = {}
    for name in ("django", "go-std"):
        with tempfile.TemporaryDirectory() as folder:
            root = shutil.copytree(corpora.load()[name].root(), Path(folder, name))
            files = corpora.read_sources(root)
            with serve(root) as client:
                client.command("ifly.reindex")
                seconds = {
                    "unchanged_reindex": [
                        timed(partial(client.command, "ifly.reindex")) for _ in range(5)
                    ],
                    "keystroke": typing(client, root, files)[1],
                    "keystroke_in_long_file": list(keystrokes_in_a_long_file(client, root, files)),
                    "saved_file": list(saves(client, root, files)),
                }
            figures[f"{name}.files"] = len(files)
            figures[f"{name}.lines"] = sum(text.count("\n") for text in files.values())
            figures |= {
                f"{name}.{k}": round(1000 * statistics.median(v), 1) for k, v in seconds.items()
            }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
