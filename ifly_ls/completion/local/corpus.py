"""Some passages of text as arrays of token numbers, in which contexts are looked up."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import cached_property
from itertools import chain, compress, repeat
from typing import NamedTuple

import numpy as np

from ifly_ls.completion.local.tokens import (
    BREAK,
    CLOSER_OF,
    COMMENT_STARTS,
    LONGEST_LINE,
    LOWER,
    MEMBER_MARKS,
    NEWLINE,
    QUOTES,
    bare,
    kind_of,
    tokens_of,
)
from ifly_ls.index.arrays import Array, starts_of
from ifly_ls.privacy.credentials import HIDDEN

WINDOW = 12  # the tokens of a context that are compared one by one


class Origin(IntEnum):
    ABOVE = 0  # the cursor, in its file
    BELOW = 1
    WRITTEN = 2  # by a recent edit elsewhere
    REMOVED = 3  # by a recent edit
    SIMILAR = 4  # among lines like those around the cursor
    RELATED = 5  # an open, imported or similar file
    USAGE = 6  # a line with a name of the cursor's line
    NONE = 7


class Fragment(NamedTuple):
    texts: Sequence[str]
    origin: Origin
    nearness: float | Array = 0.0  # up to 1, by a measure of its origin's own
    recency: float | Array = 0.0  # up to 1, where it was edited


class Corpus:
    """A *place* is a token's position, and a *row* a line that is not blank.

    Bare tokens are numbered in alphabetical order, so a typed beginning is a range of numbers.
    A *spelling* is such a number, plus `size` if a space stands before the token.
    """

    def __init__(self, passages: Iterable[Fragment]) -> None:
        self.passages = list(passages)
        lines, table = _joined(self.passages)
        by_row = list(map(tokens_of, lines))
        lengths = np.fromiter(map(len, by_row), np.int32, len(lines))
        is_row = lengths > 0
        self.rows = list(compress(lines, is_row.tolist()))
        self.origin, self.nearness, self.recency = table[:, is_row]
        self.is_after_blank = ~np.roll(is_row, 1)[is_row]
        self.row_of = np.arange(len(self.rows)).repeat(lengths[is_row])
        self.row_starts = starts_of(lengths[is_row])[:-1]

        self.tokens = list(chain.from_iterable(by_row))
        distinct = set(self.tokens)
        self.vocabulary = sorted(set(map(bare, distinct)))
        self.size = len(self.vocabulary)
        self.number = dict(zip(self.vocabulary, range(self.size), strict=True))
        self._spelling = {t: self.number[bare(t)] + self.size * (t[0] == " ") for t in distinct}
        self.spellings = np.fromiter(map(self._spelling.__getitem__, self.tokens), np.intp)
        self.ids = self.spellings - self.size * (self.spellings >= self.size)
        self.counts = np.bincount(self.ids, minlength=self.size)
        self.kind = np.fromiter(map(kind_of, self.vocabulary), np.int8, self.size)  # per number
        self.is_name = self.kind >= LOWER

    def numbers(self, tokens: Iterable[str]) -> Array:
        """Of bare tokens; `size` for those that are not here."""
        return np.fromiter(map(self.number.get, tokens, repeat(self.size)), np.intp)

    def spellings_of(self, tokens: Iterable[str]) -> Array:
        """Twice `size` for those that are not here."""
        return np.fromiter(map(self._spelling.get, tokens, repeat(2 * self.size)), np.intp)

    def count(self, token: str) -> int:
        return int(self.counts[self.number[token]]) if token in self.number else 0

    def spelled(self, spelling: int) -> str:
        return " " * (spelling >= self.size) + self.vocabulary[spelling % self.size]

    def among(self, tokens: Iterable[str]) -> Array:
        """Per number: whether it is one of these bare tokens."""
        table = np.zeros(self.size + 1, bool)
        table[self.numbers(tokens)] = True
        return table

    def starting(self, beginning: str) -> tuple[int, int]:
        """The range of the bare tokens that begin so."""
        first = bisect_left(self.vocabulary, beginning)
        return first, bisect_left(self.vocabulary, beginning + "\U0010ffff", first)

    def fitting(self, typed: str, places: Array | None = None) -> Array:
        """Those of the places, or of all, whose token begins as typed."""
        if not typed:
            return np.arange(WINDOW, len(self.ids)) if places is None else places
        first, end = self.starting(bare(typed))
        shift = self.size * (typed[0] == " ")
        spellings = self.spellings if places is None else self.spellings.take(places)
        fits = (spellings >= first + shift) & (spellings < end + shift)
        return fits.nonzero()[0] if places is None else places[fits]

    def following(self, previous: str) -> Array:
        """The places after a bare token."""
        places: Array = (self.ids[WINDOW - 1 : -1] == self.number.get(previous, -1)).nonzero()[0]
        return places + WINDOW

    def likeness(self, tokens: Iterable[str]) -> Array:
        """Per row, up to 1: the rarity of the bare tokens that it shares with these."""
        numbers = np.sort(self.numbers(set(tokens)))
        weights = np.zeros(self.size + 1, np.float32)
        weights[numbers] = self.rarity.take(numbers)
        if not (own := self.rarity.take(numbers).sum()):
            return np.zeros(len(self.rows), np.float32)
        shared = np.add.reduceat(weights.take(self.ids), self.row_starts)
        likeness: Array = 2 * np.minimum(shared, own) / (own + self._row_rarity)
        return likeness

    @cached_property
    def rarity(self) -> Array:
        """Per number: near 0 for the commonest token, and 1 for one that is not here."""
        total = len(self.ids) + 1000
        rarity: Array = np.log(total / (np.append(self.counts, 0) + 1)) / np.log(total)
        return (rarity**2).astype(np.float32)

    @cached_property
    def windows(self) -> Array:
        """Row `place - WINDOW` has the tokens before a place."""
        return np.lib.stride_tricks.sliding_window_view(self.ids, WINDOW)

    @cached_property
    def kinds(self) -> Array:
        """Per place."""
        return self.kind.take(self.ids)

    @cached_property
    def indents(self) -> Array:
        """Per row."""
        widths = np.fromiter(map(len, self.rows), np.int32)
        return widths - np.fromiter(map(len, map(str.lstrip, self.rows)), np.int32)

    @cached_property
    def heads(self) -> Array:
        """Per row: its first token."""
        return self.ids.take(self.row_starts)

    @cached_property
    def outline(self) -> tuple[Array, Array]:
        """Per row, by indents: the row that opens its block, and the start of the statement
        before it. Row 0, a break, stands for none."""
        rows = np.arange(len(self.rows))
        closes = self.among([*CLOSER_OF.values(), *COMMENT_STARTS]).take(self.heads)
        openers, siblings = np.zeros((2, len(rows)), np.int64)
        for indent in np.unique(self.indents).tolist():
            level = self.indents == indent
            opener = np.maximum.accumulate(rows * (self.indents < indent))
            sibling = np.roll(np.maximum.accumulate(rows * (level & ~closes)), 1)
            openers[level], siblings[level] = opener[level], (sibling * (sibling > opener))[level]
        return openers, siblings

    @cached_property
    def copies(self) -> Counter[str]:
        """How often each text, stripped, is a row."""
        return Counter(map(str.strip, self.rows))

    @cached_property
    def row_copies(self) -> Array:
        return np.fromiter(map(self.copies.__getitem__, map(str.strip, self.rows)), np.int32)

    @cached_property
    def hashes(self) -> Array:
        """Per row, of its stripped text."""
        return np.fromiter(map(hash, map(str.strip, self.rows)), np.int64)

    @cached_property
    def row_ends(self) -> Array:
        """Per row: its last token before the line's end."""
        ends: Array = self.ids.take(np.append(self.row_starts[1:], len(self.ids)) - 2)
        return ends

    @cached_property
    def habits(self) -> Array:
        """Per number: the shares of its uses as a member, as a callee, first in a line, after a
        name, after a quote, and before `=`."""
        before, after = np.roll(self.ids, 1), np.roll(self.ids, -1)
        uses = [
            self.among(MEMBER_MARKS).take(before),
            self.among("(").take(after),
            self.among(NEWLINE).take(before),
            self.is_name.take(before),
            self.among(QUOTES).take(before),
            self.among(["=", ":="]).take(after),
        ]
        sums = [np.bincount(self.ids[use], minlength=self.size) for use in uses]
        return np.stack(sums, axis=1) / (self.counts[:, None] + 0.3)

    @cached_property
    def settings(self) -> Array:
        """Per place, a `Setting` with numbers for its tokens."""
        ids, places = self.ids, np.arange(len(self.ids), dtype=np.int32)
        last_names = ids.take(np.maximum.accumulate(places * (self.kinds >= LOWER)))
        opens = self.among(CLOSER_OF).take(ids)
        depths = (opens.view(np.int8) - self.among(CLOSER_OF.values()).take(ids)).cumsum()
        # In the order of depth, the tokens directly inside a bracket follow that bracket.
        order = depths.astype(np.int16).argsort(kind="stable")
        opener = np.maximum.accumulate(places * opens.take(order))
        commas = self.among(",").take(ids.take(order)).cumsum()
        quotes = self.among(QUOTES).take(ids).cumsum()
        starts = self.row_starts.take(self.row_of)

        after = np.empty((len(Setting._fields), len(ids)), np.int32)
        after[0] = last_names
        after[1, order] = last_names.take(order.take(opener))
        after[2, order] = commas - commas.take(opener)
        settings = np.roll(after, 1, axis=1)
        settings[3] = np.where(places > starts, ids.take(starts), -1)
        settings[4] = places - starts
        settings[5] = (quotes.take(places - 1) - quotes.take(starts - 1)) & 1
        return np.ascontiguousarray(settings.T)

    @cached_property
    def _row_rarity(self) -> Array:
        return np.add.reduceat(self.rarity.take(self.ids), self.row_starts)


class Setting(NamedTuple):
    """Where a token stands."""

    last_name: str
    callee: str  # the last name before the innermost open bracket
    argument: int  # the commas since that bracket
    head: str  # of its line
    column: int  # in tokens
    is_quoted: bool


def _joined(passages: Sequence[Fragment]) -> tuple[list[str], Array]:
    """The lines with a break after each passage; and each line's origin, nearness and recency."""
    lines = [BREAK] * (WINDOW // 2)
    table = np.zeros((3, len(lines) + sum(len(each.texts) + 1 for each in passages)), np.float32)
    table[0] = int(Origin.NONE)
    for texts, origin, nearness, recency in passages:
        own = table[:, len(lines) : len(lines) + len(texts)]
        own[0], own[1], own[2] = int(origin), nearness, recency
        lines += [t.replace(HIDDEN, BREAK) if len(t) <= LONGEST_LINE else BREAK for t in texts]
        lines.append(BREAK)
    return lines, table
