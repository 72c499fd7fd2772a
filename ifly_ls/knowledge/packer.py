"""Sharing the prompt's room between the pieces of every source."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace

from ifly_ls.knowledge.pieces import Origin, Piece
from ifly_ls.knowledge.records import Item
from ifly_ls.knowledge.templates import Wording, closed, fenced, one_line

_SEPARATOR = "\n\n"
_GAP = "\n…\n"
_SMALLEST_CUT = 200  # characters: less of a piece than this says nothing
_SHORTEST_REPEAT = 200  # shorter overlaps are chance, like closing brackets


class Row(NamedTuple):
    line: str
    item: Item


Rows = dict[int, Row]


class ContextPacker:
    def __init__(self, limit: int, wording: Wording) -> None:
        self._wording = wording
        self._limit = limit
        self._rows: dict[Origin, Rows] = {}
        self._texts: dict[Origin, str] = {}
        self._flat = ""  # all that is in, without its white space
        self.cut_short: dict[str, None] = {}  # paths of which an expected piece is missing

    def fill(self, sources: Sequence[Sequence[Piece]]) -> "ContextPacker":
        """Each source's best piece gets an equal share; the rest goes to the most valuable."""
        ranked = [sorted(pieces, key=lambda piece: -piece.value) for pieces in sources if pieces]
        for number, pieces in enumerate(ranked):
            share = self._left() // (len(ranked) - number)
            any(self._take(piece, share, least=1) for piece in pieces[:20])
        everything = sorted((p for pieces in ranked for p in pieces), key=lambda p: -p.value)
        for piece in everything:
            whole = piece.origin.template == "database"
            self._take(piece, self._left(), least=self._limit if whole else _SMALLEST_CUT)
            if piece.expected and self._new_rows(piece):
                self.cut_short[piece.item.path] = None
        # After the selection the most valuable document, in its own order if it was asked for.
        ranks = {path: n for n, path in enumerate(dict.fromkeys(map(_document, everything)))}
        everything.sort(
            key=lambda p: (
                p.item.source != "selection",
                ranks[_document(p)],
                p.first_row * p.expected,
            )
        )
        self._rows = {p.origin: self._rows[p.origin] for p in everything if p.origin in self._rows}
        return self

    @property
    def text(self) -> str:
        return _SEPARATOR.join(self._texts[origin] for origin in self._rows)

    @property
    def items(self) -> list[Item]:
        items = [item for rows in self._rows.values() for item in _items(rows)]
        return list(dict.fromkeys(items))

    def _left(self) -> int:
        return self._limit - sum(len(text) + len(_SEPARATOR) for text in self._texts.values())

    def _take(self, piece: Piece, allowance: int, least: int) -> bool:
        """As many of the piece's new rows as fit: all, or at least `least` characters of them."""
        if allowance < min(least, len(piece.text)) or not (new := self._new_rows(piece)):
            return False
        origin = piece.origin
        before = self._rows.get(origin, {})
        allowance += len(self._texts[origin]) + len(_SEPARATOR) if before else 0

        def size(count: int) -> int:
            return len(self._render(origin, before | dict(new[:count])))

        count = len(new)
        if size(count) > allowance:
            count = bisect_right(range(1, count), allowance, key=size)
            if sum(len(row.line.strip()) for _, row in new[:count]) < least:
                return False
        self._rows[origin] = before | dict(new[:count])
        self._texts[origin] = self._render(origin, self._rows[origin])
        self._flat = _flat(self._texts.values())
        return True

    def _new_rows(self, piece: Piece) -> list[tuple[int, Row]]:
        """Without what is in the prompt already, from this origin or as a copy from another."""
        key = piece.origin.key
        known = {
            number for other, rows in self._rows.items() if other.key == key for number in rows
        }
        numbered = enumerate(piece.lines, piece.first_row)
        new = [(number, Row(line, piece.item)) for number, line in numbered if number not in known]
        lines = [_flat([row.line]) for _, row in new]
        whole = "".join(lines)
        is_telling = len(whole) >= _SHORTEST_REPEAT // (1 if known or piece.expected else 10)
        is_telling &= piece.item.source != "gitDiff"  # the same edit elsewhere is another change
        if not whole or (is_telling and whole in self._flat):
            return []
        if piece.expected or piece.origin.template in ("database", "diff"):
            return new
        start = _repeated(lines, self._flat)
        end = _repeated([line[::-1] for line in reversed(lines)], self._flat[::-1])
        return new[start : len(new) - end]

    def _render(self, origin: Origin, rows: Rows) -> str:
        if origin.template == "file":
            return _SEPARATOR.join(filter(None, (_file(origin, rows, run) for run in _runs(rows))))
        runs = ["\n".join(rows[number].line for number in run).strip("\n") for run in _runs(rows)]
        if origin.template == "database":
            return fenced(self._wording.database, "sql", "\n".join(runs))
        if origin.template == "diff":
            return fenced(origin.header, "diff", f"{origin.place}\n{_GAP.join(runs)}".lstrip("\n"))
        return f"{one_line(origin.header)}\n" + _GAP.join(map(closed, runs))


def _file(origin: Origin, rows: Rows, run: list[int]) -> str:
    """Headed `path:first-last`, so that an answer can cite it."""
    if not (filled := [number for number in run if rows[number].line.strip()]):
        return ""
    first, last = filled[0], filled[-1]
    has_rows = rows[first].item.start_row and len(run) != origin.whole_rows
    header = f"{origin.header}:{first}-{last}" if has_rows else origin.header
    place = [f"[{origin.place}]"] if origin.place else []
    lines = [*place, *(rows[number].line for number in range(first, last + 1))]
    return fenced(header, origin.language, "\n".join(lines))


def _document(piece: Piece) -> str:
    return piece.origin.key if piece.origin.template == "diff" else piece.item.path


def _flat(texts: Iterable[str]) -> str:
    return "".join("".join(texts).split())


def _repeated(lines: Sequence[str], elsewhere: str) -> int:
    """How many of the first lines stand together elsewhere, if that is no coincidence."""
    count = bisect_right(
        range(1, len(lines)), False, key=lambda end: "".join(lines[:end]) not in elsewhere
    )
    return count if sum(map(len, lines[:count])) >= _SHORTEST_REPEAT else 0


def _runs(numbers: Iterable[int]) -> Iterator[list[int]]:
    for _, run in groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0]):
        yield [number for _, number in run]


def _items(rows: Rows) -> Iterator[Item]:
    """One item for each source's run of rows, and one for all the tables of a database."""
    items = [rows[number].item for number in sorted(rows)]
    if items[0].tables:
        yield replace(items[0], tables=tuple(dict.fromkeys(item.tables[0] for item in items)))
        return
    for run in _runs(rows):
        for item, numbers in groupby(run, lambda number: rows[number].item):
            if filled := [number for number in numbers if rows[number].line.strip()]:
                yield (
                    replace(item, start_row=filled[0], end_row=filled[-1])
                    if item.start_row
                    else item
                )
