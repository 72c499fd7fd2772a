"""The cursor's surroundings, as the weighted names and words that other code is compared with."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from zlib import crc32

import numpy as np

from ifly_ls.completion.retrieval.scene import Scene
from ifly_ls.core.positions import Position
from ifly_ls.index import words
from ifly_ls.index.analysis import MEMBER
from ifly_ls.index.arrays import Array, Tally, owners
from ifly_ls.syntax.project import Definition
from ifly_ls.syntax.types import Receiver
from ifly_ls.workspace.parses import Drift

# The lines that are compared one by one, counted from the cursor's without the blank ones.
OFFSETS = (0, -1, -2, -3, -4, -5, 1, 2, 3)
QUERY_LINES = 30
_LINES_BELOW = 8
_LONGEST_LINE = 300
_PARTIAL = re.compile(r"[\w$]*$")
_ACCESS = re.compile(r"([\w$]*)(\([^()]*\)|\[[^\[\]]*\])?\s*[?!]?(\.|->|::)\s*$")


class Site:
    def __init__(self, scene: Scene, lines: Sequence[str], cursor: Position) -> None:
        self.scene, self.lines, self.cursor = scene, lines, cursor
        row, column = cursor.line, cursor.character
        self.drift = Drift.between(scene.parse.document.lines, list(lines))
        self.old_row = self.drift.old_row(row)  # in the text that was parsed
        self.typed = lines[row][max(column - _LONGEST_LINE, 0) : column].lstrip()
        self.rest = lines[row][column : column + _LONGEST_LINE].strip()
        self.above = _filled(lines, range(row - 1, max(row - QUERY_LINES, -1), -1), QUERY_LINES)
        self.below = _filled(lines, range(row + 1, min(row + 30, len(lines))), _LINES_BELOW)
        start = _PARTIAL.search(self.typed[-80:])
        self.partial = start[0] if start else ""  # the name being typed
        self.lead = self.typed[: len(self.typed) - len(self.partial)]
        self.is_member = bool(_ACCESS.search(self.lead[-120:]))
        # A chain of calls may go on from the line above.
        chain = self.neighbour(-1) + self.lead if self.lead.startswith(".") else self.lead
        access = _ACCESS.search(chain[-120:])
        self.previous = (access and access[1]) or ["", *words.names_in(self.lead)][-1]

    def neighbour(self, offset: int) -> str:
        if offset == 0:
            return f"{self.typed} {self.rest}"
        side = self.above if offset < 0 else self.below
        return side[abs(offset) - 1][1] if abs(offset) <= len(side) else ""

    def row_of(self, offset: int) -> int:
        side = self.above if offset < 0 else self.below
        return side[abs(offset) - 1][0] if 0 < abs(offset) <= len(side) else self.cursor.line

    def key(self, offset: int) -> int:
        return crc32(self.neighbour(offset).encode("utf-8", "replace").strip())

    @cached_property
    def query(self) -> str:
        return "\n".join([*(text for _, text in reversed(self.above)), self.typed])

    @cached_property
    def _spoken(self) -> tuple[list[str], Array, Array]:
        """Every name around the cursor, the offset of its line, and how near that is."""
        offsets = np.array(
            [0, *range(-1, -len(self.above) - 1, -1), *range(1, len(self.below) + 1)]
        )
        lines = [words.names_in(self.neighbour(offset)) for offset in offsets.tolist()]
        offsets = offsets[owners(np.array(list(map(len, lines))))]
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
        return self.scene.shards.count("token_name", self.names.keys)

    @cached_property
    def near(self) -> Tally:
        """Per name: its nearness times its rarity."""
        return Tally(
            self.names.keys, self.names.values[:, -1] * self.scene.rarity(self.name_counts)
        )

    @cached_property
    def spoken_words(self) -> tuple[list[str], Tally]:
        """The words around the cursor, and per term a row: is it in the cursor's line, the one
        above, the second above, the one below, the function's name, the previous name; nearness."""
        spelled, offsets, nearness = self._spoken
        function = [self.scene.outline.symbols[i].name for i in self.scene.enclosing(self.old_row)]
        split = list(map(words.words_of, [*spelled, "".join(function[-1:]), self.previous]))
        table = np.zeros((len(split), 7), np.float32)
        table[:-2, :4] = offsets[:, None] == np.array([0, -1, -2, 1])
        table[:-2, 6] = nearness
        table[-2, 4] = table[-1, 5] = 1
        flat = [word for parts in split for word in parts]
        numbers = {word: number for number, word in enumerate(dict.fromkeys(flat))}
        rows = table[owners(np.array(list(map(len, split))))]
        return list(numbers), Tally(
            np.array([numbers[w] for w in flat], np.int64), rows, np.maximum
        )

    @cached_property
    def words(self) -> Tally:
        """Per short key of a word: its row in `spoken_words`, times its rarity."""
        spelled, rows = self.spoken_words
        keys = words.short_keys(words.term_keys(spelled))
        counts = self.scene.shards.count("symbol_words", keys.astype(np.uint32))
        # A word that no definition has is most often the language's own.
        rarity = np.where(counts > 0, self.scene.rarity(8 * counts), 0.2)
        return Tally(keys, rows.values * rarity[:, None], np.maximum)

    def word_overlap(self, table: Array) -> Array:
        """For rows of short keys, the sum of their words' rows."""
        slots = np.zeros(1 << 16, np.int16)
        slots[self.words.keys] = np.arange(1, len(self.words.keys) + 1)
        values = np.vstack([np.zeros((1, 7), np.float32), self.words.values])
        found = slots.take(table.T)
        overlap: Array = sum(
            (values.take(column, 0) for column in found[1:]), values.take(found[0], 0)
        )
        return overlap

    @cached_property
    def followers(self) -> Array:
        """The tokens that follow the previous name elsewhere, as the cursor follows it here."""
        shards, key = self.scene.shards, words.keys([self.previous])
        tokens = shards.holding("token_name", key)[0] if self.previous else np.zeros(0, np.int64)
        if len(tokens) > 3000:
            nearest = self.scene.likeness + (np.arange(shards.size("file")) == self.scene.file)
            tokens = tokens[
                np.argsort(-nearest[shards.file_of("token", tokens)], kind="stable")[:3000]
            ]
        tokens = (
            tokens[tokens + 1 < shards.starts("token")[shards.file_of("token", tokens) + 1]] + 1
        )
        alike: Array = tokens[(shards.take("token_marks", tokens) & MEMBER > 0) == self.is_member]
        return alike

    @cached_property
    def receiver(self) -> Receiver | None:
        column = self.cursor.character - len(self.partial)
        return (
            self.scene.types.receiver(self.lines, self.cursor.line, column)
            if self.is_member
            else None
        )

    @cached_property
    def parents(self) -> list[Definition]:
        return self.scene.types.parents(self.old_row)

    @cached_property
    def traits(self) -> list[float]:
        """The features of the cursor itself."""
        ending = self.lead.rstrip()
        return [
            self.is_member,
            not self.typed,
            bool(self.partial),
            ending.endswith("new"),
            ending.endswith(("(", ",")),
            ending.endswith(("=", "return")),
            self.previous in ("self", "this"),
            self.neighbour(-1).endswith(("{", ":")),
            self.neighbour(-1).endswith(("(", ",")),
            self.neighbour(1).startswith(("}", ")")),
        ]


def _filled(lines: Sequence[str], rows: range, most: int) -> list[tuple[int, str]]:
    stripped = ((row, lines[row][: 2 * _LONGEST_LINE].strip()[:_LONGEST_LINE]) for row in rows)
    return list(islice(((row, text) for row, text in stripped if text), most))
