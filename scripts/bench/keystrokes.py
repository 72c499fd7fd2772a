"""Retype the new lines of real commits. How much of the typing do suggestions take away?

saved: characters accepted, less one key for each acceptance, as a share of all characters.
right: the share of the suggestions shown that could be accepted. One that stays on screen while it
       is typed through counts once. Only its first line is judged, from 3 characters up.
length: the characters of a mean accepted suggestion.
net:   saved, less three keys for each suggestion shown, right or wrong, for its reading.
       A suggestion of four characters gains nothing, so tiny ones cannot lift this figure.

Without --pace, `ifly.complete` is waited for. With it, the typist asks as an editor does: an answer
that comes after the next key is lost, and so are those for the keys typed meanwhile. That needs an
idle machine. Run `ifly-ls complete` once first, or the built-in model is not there yet.
"""

from __future__ import annotations

import argparse
import json
import math
import random
import statistics
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import corpora
import history
from editor import Editor, editing
from history import Commit, Edit, History, indent
from typists import Ngrams, Words

LINES_PER_COMMIT, SHORTEST, READING = 6, 3, 3
THINKING = 1.0  # seconds before a line's first key
CELL = "{} net {net:4.1f} saved {saved:4.1f} right {right:4.1f}"


@dataclass
class Tally:
    characters: int = 0
    saved: int = 0
    shown: int = 0
    accepted: int = 0

    def retype(self, line: str, suggest: Callable[[str], str]) -> None:
        self.characters += len(line)
        done, on_screen = 0, ""
        while done < len(line):
            text = suggest(line[:done]).split("\n")[0].rstrip()
            if len(text) >= SHORTEST:
                self.shown += line[:done] + text != on_screen
                if line.startswith(text, done):
                    self.accepted += 1
                    self.saved += len(text) - 1
                    done += len(text)
                    continue
                on_screen = line[:done] + text
            done += 1

    def figures(self) -> dict[str, float]:
        return {
            "net": 100 * (self.saved - READING * self.shown) / self.characters,
            "saved": 100 * self.saved / self.characters,
            "right": 100 * self.accepted / max(self.shown, 1),
            "length": 1 + self.saved / max(self.accepted, 1),
        }


def measured(commit: Commit, rng: random.Random) -> set[int]:
    """The places, among the commit's edits, of the lines that are typed key by key."""
    typed = [place for place, edit in enumerate(commit.edits) if edit.is_typed]
    return set(rng.sample(typed, min(LINES_PER_COMMIT, len(typed))))


def retype_with_product(
    editor: Editor, edit: Edit, tally: Tally, waits: list[float], pace_ms: int
) -> None:
    line, missed = edit.new or "", 0  # keys that were typed while an answer was late

    def catch_up(typed: str) -> None:
        if new := (line[: indent(line)] + typed)[len(editor.rows[edit.path][edit.line]) :]:
            editor.type(edit, new)

    def suggest(typed: str) -> str:
        nonlocal missed
        began = time.perf_counter()
        catch_up(typed)
        if missed:
            missed -= 1
            return ""
        text: str = editor.grey_text(edit) if pace_ms else editor.ask("ifly.complete", edit)["text"]
        waits.append(1000 * (waited := time.perf_counter() - began))
        if not pace_ms:
            return text
        left = (pace_ms / 1000 if typed else THINKING) - waited
        time.sleep(max(left, 0))
        missed = math.ceil(max(-left, 0) * 1000 / pace_ms)
        return text if left >= 0 else ""

    tally.retype(line.strip(), suggest)
    catch_up(line.lstrip())


def add_typing_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", help="histories to run (default: all)")
    parser.add_argument("--histories", type=Path, default=history.DEFAULT_LIST)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--settings", type=json.loads, default={}, help="the product's, as JSON")
    parser.add_argument("--pace", type=int, default=0, metavar="MS", help="from key to key")


def run(project: History, options: argparse.Namespace, waits: list[float]) -> dict[str, Tally]:
    commits, rng = project.commits(options.commits), random.Random(options.seed)
    with editing(project, commits[0], options.settings) as editor:
        ngrams = Ngrams()
        typists = {} if options.product_only else {"words": Words(), "ngrams": ngrams}
        tallies = {name: Tally() for name in [*typists, "ifly"]}
        for commit in commits:
            editor.begin(commit)
            if typists:
                ngrams.learn(corpora.read_sources(editor.root))
            places = measured(commit, rng)
            for place, edit in enumerate(commit.edits):
                if place not in places:
                    editor.apply(edit)
                    continue
                line = edit.new or ""
                editor.add_line(edit, line[: indent(line)])
                for name, typist in typists.items():
                    typist.read(editor.rows[edit.path], edit.line)
                    tallies[name].retype(line.strip(), typist.suggest)
                retype_with_product(editor, edit, tallies["ifly"], waits, options.pace)
    return tallies


def report(runs: Iterable[tuple[str, dict[str, Tally]]], waits: list[float]) -> None:
    results: dict[str, list[float]] = {}
    for name, tallies in runs:
        cells = []
        for method, tally in tallies.items():
            for key, value in tally.figures().items():
                results.setdefault(f"{key}.{method}", []).append(value)
            cells.append(CELL.format(method, **tally.figures()))
        print(f"{name:11}", *cells, sep="  ", flush=True)
    means = {key: round(statistics.mean(values), 1) for key, values in results.items()}
    print(json.dumps(means | {"p95Ms.ifly": round(statistics.quantiles(waits, n=20)[-1], 1)}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_typing_options(parser)
    parser.add_argument("--commits", type=int, default=30, help="per history")
    parser.add_argument("--product-only", action="store_true")
    options = parser.parse_args()

    waits: list[float] = []
    projects = history.load(options.histories, options.names)
    report(((project.name, run(project, options, waits)) for project in projects), waits)


if __name__ == "__main__":
    main()
