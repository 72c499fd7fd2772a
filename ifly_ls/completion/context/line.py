"""The lines around the cursor's, as the weighted names and words that other code is compared with.

Nothing here depends on the cursor's own line, so all its keystrokes share one of these.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from ifly_ls.completion.context.file import FileContext
from ifly_ls.completion.context.phrases import phrases_in
from ifly_ls.completion.context.related import Prior
from ifly_ls.index import words
from ifly_ls.index.arrays import Array, Tally, owners
from ifly_ls.syntax.project import Definition
from ifly_ls.workspace.edits import Edit
from ifly_ls.workspace.parses import LineDiff

# The lines that are compared one by one, counted from the cursor's without the blank ones.
OFFSETS = (-1, -2, -3, 1, 2)
QUERY_LINES = 30
LONGEST_LINE = 300
_LINES_BELOW = 8
_ROWS_OF_VARIABLES = 5  # above the cursor, whose variables' types count as near
_RECENT_LINES = 5  # an edit counts for 70% once this many lines were changed after it
# A word's weights: it is in the line above; in the function's name; how near the cursor it is.
ABOVE, FUNCTION, NEARNESS = range(3)


class Neighbour(NamedTuple):
    text: str = ""  # stripped
    distance: int = 0  # in rows
    indent: int = 0


Side = tuple[Neighbour, ...]  # the nearest first


class WeightedWords:
    """The words of some names. Each has the greatest of its names' rows of weights."""

    def __init__(self, current: FileContext, names: list[str], weights: Array) -> None:
        split = list(map(words.words_of, names))
        self.spelled = [word for parts in split for word in parts]
        self.weights = weights[owners(np.array(list(map(len, split)), np.int64))]
        keys = words.short_keys(words.term_keys(self.spelled)).astype(np.uint32)
        self.rare = Tally(keys, self.weights, np.maximum)
        counts = current.index.count("symbol_words", self.rare.keys)
        # A word that no definition has is most often the language's own.
        self.rare.values *= np.where(counts > 0, current.idf(8 * counts), 0.2)[:, None]
        self._slots = np.zeros(1 << 16, np.int16)
        self._slots[self.rare.keys] = np.arange(1, len(counts) + 1)

    def overlap(self, table: Array) -> Array:
        """For rows of short keys, the sum of their words' weights times rarity."""
        values = np.vstack([np.zeros(self.weights.shape[1], np.float32), self.rare.values])
        overlap: Array = values.take(self._slots.take(table.T), 0).sum(0)
        return overlap


@dataclass(frozen=True)
class LineContext:
    file: FileContext
    above: Side
    below: Side
    old_row: int  # the cursor's, in the text that was parsed
    changed: range  # the rows of that text which no longer hold, the cursor's among them
    # These change at each keystroke, but only on the cursor's line.
    lines: Sequence[str] = field(compare=False)
    row: int = field(compare=False)
    diff: LineDiff = field(compare=False)  # from the text that was parsed
    edits: Sequence[Edit] = field(compare=False)  # oldest first

    @classmethod
    def of(
        cls,
        current: FileContext,
        lines: Sequence[str],
        row: int,
        diff: LineDiff,
        edits: Sequence[Edit],
    ) -> "LineContext":
        old = diff.old_row(row)
        first, end = (diff.first, diff.old_end) if diff else (old, old)
        above = _filled(lines, row, range(-1, -min(QUERY_LINES, row + 1), -1), QUERY_LINES)
        below = _filled(lines, row, range(1, min(QUERY_LINES, len(lines) - row)), _LINES_BELOW)
        changed = range(min(first, old), max(end, old + 1))
        return cls(current, above, below, old, changed, lines, row, diff, edits)

    def neighbour(self, offset: int) -> Neighbour:
        side = self.above if offset < 0 else self.below
        return side[abs(offset) - 1] if abs(offset) <= len(side) else Neighbour()

    @cached_property
    def parents(self) -> list[Definition]:
        """The ancestors of the class around the cursor."""
        return self.file.types.parents(self.old_row)

    @cached_property
    def variable_types(self) -> list[Definition]:
        """Those of the variables just above the cursor."""
        first = max(self.row - _ROWS_OF_VARIABLES, 0)
        return self.file.types.variables(self.lines, first, self.row)

    @cached_property
    def suppliers(self) -> Prior:
        """How many of the names near the cursor each file, and each type, defines."""
        return self.file.related.defining(self.near)

    @cached_property
    def edited(self) -> Tally:
        """Per line of the index that the person has lately changed: 1 for the last, then less."""
        current, starts = self.file, self.file.index.starts("line")
        files = {uri: current.number_of(uri) for uri in {edit.uri for edit in self.edits}}
        lines: list[int] = []
        for edit in reversed(self.edits):
            if (file := files[edit.uri]) is not None:
                rows: Iterable[int] = reversed(range(edit.line, edit.line + len(edit.after)))
                if file == current.number:
                    rows = (r for r in map(self.diff.old_row, rows) if r not in self.changed)
                first, end = starts[file : file + 2].tolist()
                lines += [first + row for row in rows if first + row < end]
        recency = 1 / np.sqrt(1 + np.arange(len(lines)) / _RECENT_LINES)
        return Tally(np.array(lines, np.int64), recency, np.maximum)

    @cached_property
    def edited_names(self) -> Tally:
        """Per name on those lines: how recent the last of them is."""
        tokens, counts = self.file.index.tokens_of(self.edited.keys)
        names = self.file.index.take("token_name", tokens)
        return Tally(names, self.edited.values.repeat(counts), np.maximum)

    @cached_property
    def phrases_above(self) -> Tally:
        return Tally(np.array([k for n in self.above for k in phrases_in(n.text)], np.uint32))

    @cached_property
    def text_above(self) -> str:
        return "".join(f"{line.text}\n" for line in reversed(self.above))

    @cached_property
    def _spoken(self) -> tuple[list[str], Array, Array]:
        """Every name, the offset of its line, and how near that is."""
        lines = [words.names_in(line.text) for line in self.above + self.below]
        offsets = np.append(-1 - np.arange(len(self.above)), 1 + np.arange(len(self.below)))
        offsets = offsets[owners(np.array(list(map(len, lines)), np.int64))]
        nearness = np.where(offsets > 0, 0.9 * 0.8**offsets, 0.88 ** np.abs(offsets))
        return [name for line in lines for name in line], offsets, nearness

    @cached_property
    def names(self) -> Tally:
        """Per name: whether each line of OFFSETS has it, and last its nearness."""
        spelled, offsets, nearness = self._spoken
        table = np.column_stack([offsets[:, None] == np.array(OFFSETS), nearness])
        return Tally(words.keys(spelled), table, np.maximum)

    @cached_property
    def name_counts(self) -> Array:
        return self.file.index.count("token_name", self.names.keys)

    @cached_property
    def near(self) -> Tally:
        """Per name: its nearness times its rarity."""
        rarity = self.file.idf(self.name_counts)
        return Tally(self.names.keys, self.names.values[:, -1] * rarity)

    @cached_property
    def words(self) -> WeightedWords:
        """With the columns ABOVE, FUNCTION and NEARNESS."""
        spelled, offsets, nearness = self._spoken
        enclosing = self.file.enclosing(self.old_row)
        function = self.file.outline.symbols[enclosing[-1]].name if enclosing else ""
        table = np.zeros((len(spelled) + 1, 3), np.float32)
        table[:-1, ABOVE] = offsets == -1
        table[:-1, NEARNESS] = nearness
        table[-1, FUNCTION] = 1
        return WeightedWords(self.file, [*spelled, function], table)


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


def _filled(lines: Sequence[str], row: int, distances: range, most: int) -> Side:
    cut = ((distance, lines[row + distance][: 2 * LONGEST_LINE]) for distance in distances)
    found = (Neighbour(line.strip()[:LONGEST_LINE], at, indent_of(line)) for at, line in cut)
    return tuple(islice((line for line in found if line.text), most))
