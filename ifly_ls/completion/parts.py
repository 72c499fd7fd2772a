"""The retrieved parts of a prompt while they are being filled, each knowing its exact size."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from ifly_ls.completion.templates import WORDINGS, holds_tag
from ifly_ls.index.shards import Shards
from ifly_ls.syntax import render

GAP = "…"


class Excerpt(NamedTuple):
    path: str
    lines: list[str]
    first: int = 0  # its row, from 0; an outline has none
    score: float = 0.0


class Outlines:
    """Some symbols of some files, each under those it is nested in, each file in its frame."""

    def __init__(self, shards: Shards, wording: str, parents: set[int]) -> None:
        self._shards, self._wording, self._parents = shards, wording, parents
        self.kept: dict[int, set[int]] = {}  # in the order of their first symbol's worth
        self.size = 0

    def overhead(self, file: int) -> int:
        return 0 if file in self.kept else len(self._frame(file)) + 2

    def cost(self, file: int, symbol: int) -> int | None:
        """None for a symbol that cannot be shown."""
        outline = self._shards.outline(file)
        lines = [render.line(outline, index) for index in self._missing(file, symbol)]
        if not any(lines) or any(holds_tag(line, self._wording) for line in lines):
            return None
        return sum(len(line) + 1 for line in lines if line) + self.overhead(file)

    def add(self, file: int, symbol: int, cost: int) -> list[str]:
        """Gives the lines that are new."""
        missing, outline = list(self._missing(file, symbol)), self._shards.outline(file)
        self.kept.setdefault(file, set()).update(missing)
        self.size += cost
        return [outline.symbols[index].signature for index in missing]

    def text(self, file: int) -> str:
        return f"{self._frame(file)}\n{render.render(self._shards.outline(file), self.kept[file])}"

    def excerpt(self, file: int) -> Excerpt:
        return Excerpt(self._shards.file(file).path, self.text(file).split("\n")[3:])

    def _missing(self, file: int, symbol: int) -> Iterator[int]:
        symbols, kept = self._shards.outline(file).symbols, self.kept.get(file, ())
        while symbol >= 0 and symbol not in kept:
            yield symbol
            symbol = symbols[symbol].parent

    def _frame(self, file: int) -> str:
        found = self._shards.file(file)
        return WORDINGS[self._wording].frame(found.namespace, found.path, file in self._parents)


class Excerpts:
    """Some lines of some files: each file under its path, with a mark where lines are left out."""

    def __init__(self, shards: Shards, wording: str) -> None:
        self._shards, self._wording = shards, wording
        self.rows: dict[int, list[int]] = {}
        self._scores: dict[tuple[int, int], float] = {}
        self.size = 0

    def overhead(self, file: int) -> int:
        return 0 if file in self.rows else len(self._shards.file(file).path) + 2

    def cost(self, file: int, row: int) -> int | None:
        """None for a line that is there already or cannot be shown."""
        lines = self._shards.lines(file)
        if (file, row) in self._scores or not 0 <= row < len(lines):
            return None
        if holds_tag(lines[row], self._wording):
            return None
        touching = sum((file, other) in self._scores for other in (row - 1, row + 1))
        gaps = 1 - touching if file in self.rows else 0
        return len(lines[row]) + 1 + gaps * (len(GAP) + 1) + self.overhead(file)

    def add(self, file: int, row: int, cost: int, score: float = 0.0) -> list[str]:
        rows = self.rows.setdefault(file, [])
        rows.insert(bisect_left(rows, row), row)
        self._scores[file, row] = score
        self.size += cost
        return [self._shards.lines(file)[row]]

    def drop(self, file: int, rows: range) -> None:
        """Take out lines that have come into the prefix or suffix."""
        kept = [(row, self._scores.pop((file, row))) for row in self.rows.get(file, ())]
        if kept:
            self.rows[file] = [row for row, _ in kept if row not in rows]
            self._scores |= {(file, row): score for row, score in kept if row not in rows}
            if not self.rows[file]:
                del self.rows[file]
            self.size = len(similar_text(self.excerpts())) + 2 * bool(self.rows)

    def excerpts(self) -> list[Excerpt]:
        """The best file last, where a model attends most."""
        excerpts: list[Excerpt] = []
        for file, rows in reversed(self.rows.items()):
            path, lines = self._shards.file(file).path, self._shards.lines(file)
            starts = [i for i, row in enumerate(rows) if not i or rows[i - 1] != row - 1]
            for start, end in zip(starts, [*starts[1:], len(rows)], strict=True):
                run = rows[start:end]
                score = max(self._scores[file, row] for row in run)
                excerpts.append(Excerpt(path, lines[run[0] : run[-1] + 1], run[0], score))
        return excerpts


def similar_text(excerpts: list[Excerpt]) -> str:
    lines: list[str] = []
    for before, excerpt in zip([None, *excerpts], excerpts, strict=False):
        goes_on = before and before.path == excerpt.path and before.first < excerpt.first
        lines += [GAP] if goes_on else [""] * bool(before) + [excerpt.path]
        lines += excerpt.lines
    return "\n".join(lines)
