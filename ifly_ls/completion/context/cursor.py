"""The cursor's own line: what is typed on it, and what that says about the rest."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ifly_ls.completion.context.line import (
    LONGEST_LINE,
    LineContext,
    WeightedWords,
    indent_of,
)
from ifly_ls.core.positions import Position
from ifly_ls.index import words
from ifly_ls.index.analysis import MEMBER
from ifly_ls.index.arrays import Array, Tally
from ifly_ls.syntax.project import Definition
from ifly_ls.syntax.types import Receiver
from ifly_ls.workspace.parses import LineDiff

_MOST_FOLLOWERS = 1500
_PARTIAL = re.compile(r"(?<![\w$])[\w$]*$")
_ACCESS = re.compile(r"(?<![\w$])([\w$]*)(\([^()]*\)|\[[^\[\]]*\])?\s*[?!]?(\.|->|::)\s*$")


class CursorContext:
    def __init__(
        self, around: LineContext, lines: Sequence[str], position: Position, diff: LineDiff
    ) -> None:
        self.diff = diff  # from the text that was parsed
        self.line, self.file, self.lines, self.position = around, around.file, lines, position
        row, column = position.line, position.character
        self.typed = lines[row][max(column - LONGEST_LINE, 0) : column].lstrip()
        self.indent = indent_of(lines[row][: min(column, LONGEST_LINE)])
        self.rest = lines[row][column : column + LONGEST_LINE].strip()
        start = _PARTIAL.search(self.typed[-80:])
        self.partial = start[0] if start else ""  # the name being typed
        self.lead = self.typed[: len(self.typed) - len(self.partial)]
        self.is_member = bool(_ACCESS.search(self.lead[-120:]))
        # A chain of calls may go on from the line above.
        chain = around.neighbour(-1).text + self.lead if self.lead.startswith(".") else self.lead
        access = _ACCESS.search(chain[-120:])
        self.previous = (access and access[1]) or ["", *words.names_in(self.lead)][-1]
        self.query = around.text_above + self.typed
        self.spelled = words.names_in(f"{self.typed} {self.rest}")

    @cached_property
    def names(self) -> Tally:
        """Per name of the line: its rarity."""
        names = Tally(words.keys(self.spelled))
        names.values = self.file.idf(self.file.index.count("token_name", names.keys))
        return names

    @cached_property
    def words(self) -> WeightedWords:
        """Columns: in the line, in the previous name."""
        table = np.eye(2, dtype=np.float32)[[0] * len(self.spelled) + [1]]
        return WeightedWords(self.file, [*self.spelled, self.previous], table)

    @cached_property
    def followers(self) -> Array:
        """The tokens that follow the previous name elsewhere, as the cursor follows it here."""
        if not self.previous:
            return np.zeros(0, np.int64)
        index, key = self.file.index, words.keys([self.previous])
        if index.count("token_name", key)[0] <= _MOST_FOLLOWERS:
            tokens = index.holding("token_name", key)[0]
        else:
            tokens, names = self.file.related.close_tokens
            tokens = tokens[names == key[0]][:_MOST_FOLLOWERS]
        ends = index.starts("token")[index.file_of("token", tokens) + 1]
        tokens = tokens[tokens + 1 < ends] + 1
        alike: Array = tokens[(index.take("token_marks", tokens) & MEMBER > 0) == self.is_member]
        return alike

    @cached_property
    def receiver(self) -> Receiver | None:
        """Or the module, among the names that an import takes from it."""
        column = self.position.character - len(self.partial)
        if not self.is_member:
            return self.file.types.imported_from(self.lines, self.position.line, column)
        return self.file.types.receiver(self.lines, self.position.line, column)

    @property
    def receiver_files(self) -> list[str]:
        """Those of the module that it is, or of its type and that one's ancestors."""
        receiver = self.receiver
        return [*receiver.files, *(each.path for each in receiver.types)] if receiver else []

    @cached_property
    def callee(self) -> list[Definition]:
        """What the cursor is in the arguments of."""
        return self.file.types.callee(self.lines, self.position.line, self.position.character)
