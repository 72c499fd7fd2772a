"""Choosing what goes into the prompt: the most gain for each character."""

import heapq
import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ifly_ls.completion.context.file import INCLUDED
from ifly_ls.completion.prompt.budget import Window
from ifly_ls.completion.prompt.excerpts import Excerpts
from ifly_ls.completion.prompt.gain import MarginalGain
from ifly_ls.completion.prompt.outlines import Outlines
from ifly_ls.completion.retrieval.retriever import RetrievalResult
from ifly_ls.index.arrays import Array, Tally, top_k
from ifly_ls.syntax.catalogue import line_comment, table
from ifly_ls.syntax.outline import Kind

_MOST_LINES, _MOST_SYMBOLS = 50, 60  # that are weighed
_HEADING_SHARE = 0.6  # of a file's heading is charged to its first signature: others will share it
_LIKELY_COPY = 0.1  # from this probability on, a line brings more of the lines above it
_USUAL_EXCERPT = 80  # characters besides the line that it is there for
_LEAST_ROOM = 20  # characters
_LONGEST_DEFINITION = 30  # rows
_REPEATED = 0.4  # of its gain is left to a passage for each one of its shape that is shown
_LIKE, _MOST_FILLING = 0.002, 300  # the least chance of lines that only fill a share, and how many
_LAST_EDITED = 3  # lines
_MOST_GROWTH = 12  # statements on either side
_WORD = re.compile(r"\w+")


class ScoredRows(NamedTuple):
    file: int
    rows: range
    score: float


class Signature(NamedTuple):
    path: str
    symbol: int


class Seed(NamedTuple):
    """A row that may become a passage. Most never do, so their files are not read."""

    file: int
    row: int
    score: float
    promise: float  # about its passage's gain for a character
    is_definition: bool = False
    is_likely_copy: bool = False


Item = Seed | ScoredRows | Signature


class Allowance(NamedTuple):
    outlines: int
    excerpts: int
    total: int


class ContextPacker:
    def __init__(
        self,
        retrieved: RetrievalResult,
        window: Window,
        outlines: Outlines,
        excerpts: Excerpts,
        has_structure: bool,
    ) -> None:
        self._retrieved, self._has_structure = retrieved, has_structure
        self.outlines, self.excerpts = outlines, excerpts
        self.gain = MarginalGain(retrieved, f"{window.prefix}\n{window.suffix}")
        self._waiting: list[Item] = [*self._definitions(), *self._similar_lines()]
        self._chosen: list[ScoredRows] = []
        self._shapes = Counter[str]()

    @property
    def size(self) -> int:
        return self.outlines.size + self.excerpts.size

    def pack(self, room: Allowance, least: float) -> None:
        """Greedily, down to the `least` gain for a character. Taking one item lowers the gain of
        others, so each is weighed again when its turn comes."""
        items, self._waiting = self._waiting, []
        heap = [(-self._density(item), number) for number, item in enumerate(items)]
        heapq.heapify(heap)
        while heap and -heap[0][0] >= least:
            number = heapq.heappop(heap)[1]
            if self._free(item := items[number], room) < _LEAST_ROOM:
                self._waiting.append(item)
                continue
            item = items[number] = self._grown(item) if isinstance(item, Seed) else item
            density = self._density(item)
            if density < least or (heap and density < -heap[0][0]):
                heapq.heappush(heap, (-density, number))
            elif not self._add(item, room):
                self._waiting.append(item)
        self._waiting += [items[number] for density, number in heap if density]

    def add_passage(self, passage: ScoredRows, room: int) -> bool:
        lines = self.excerpts.new_lines(passage.file, passage.rows)
        if not lines or self.excerpts.size + self.excerpts.cost(passage.file, lines) > room:
            return False
        self.excerpts.add(passage.file, lines, passage.score)
        self.gain.take(lines.values())
        self._chosen.append(passage)
        return True

    def lengthen(self, room: int) -> None:
        """The best excerpts grow into whole functions, and then all by a statement at a time."""
        chosen, self._chosen = sorted(self._chosen, key=lambda passage: -passage.score), []
        for step in (0, *(1, -1) * _MOST_GROWTH):
            for at, passage in enumerate(chosen):
                if room - self.excerpts.size < _USUAL_EXCERPT:
                    break
                statements = self.excerpts.statements[passage.file]
                rows = statements.next(passage.rows, step) if step else self._function(passage)
                rows = rows and statements.whole(rows)
                if rows and self.add_passage(longer := passage._replace(rows=rows), room):
                    chosen[at] = longer
        self._chosen = chosen

    def fill(self, room: int) -> None:
        """Like functions say nothing new, but a template's share is theirs all the same."""
        while room - self.excerpts.size >= _USUAL_EXCERPT and self._filling:
            if (passage := self._grown(self._filling.pop())).rows:
                whole = passage._replace(rows=self._function(passage) or passage.rows)
                is_new = self.excerpts.new_lines(passage.file, passage.rows)
                if is_new and not (
                    self.add_passage(whole, room) or self.add_passage(passage, room)
                ):
                    return

    @cached_property
    def _filling(self) -> list[Seed]:
        """The best last. The file's own lines are left to the window, which may yet take them."""
        lines, current = self._retrieved.lines, self._retrieved.cursor.file
        is_other = current.index.file_of("line", lines.candidates.numbers) != current.number
        seeds = self._seeds(lines.near_copy * (lines.near_copy >= _LIKE) * is_other, _MOST_FILLING)
        return sorted(seeds, key=lambda seed: seed.promise)

    def add_last_edit(self, room: int) -> None:
        """What was just written in another file is often what is used next, whatever its words."""
        cursor = self._retrieved.cursor
        index, edited = cursor.file.index, cursor.line.edited
        latest = edited.keys[top_k(edited.values, _LAST_EDITED)]
        files = index.file_of("line", latest)
        for file, row in self._in_order(files, latest - index.starts("line")[files]):
            if file != cursor.file.number:
                self.add_passage(
                    ScoredRows(file, self.excerpts.statements[file].around(row), 0.0), room
                )

    @property
    def _is_in_comment(self) -> bool:
        cursor = self._retrieved.cursor
        return cursor.typed.startswith((line_comment(cursor.file.outline.language), "/*", "*"))

    def _shape(self, passage: ScoredRows) -> str:
        """The same for passages that differ only in their names and values."""
        lines = self.excerpts.statements[passage.file].lines[passage.rows.start : passage.rows.stop]
        return _WORD.sub("_", "".join(map(str.strip, lines)))

    def _free(self, item: Item, room: Allowance) -> int:
        if isinstance(item, Signature):
            return min(room.outlines - self.outlines.size, room.total - self.size)
        return min(room.excerpts - self.excerpts.size, room.total - self.size) - _USUAL_EXCERPT

    def _add(self, item: ScoredRows | Signature, room: Allowance) -> bool:
        if isinstance(item, ScoredRows):
            most = min(room.excerpts, room.total - self.outlines.size)
            if is_added := self.add_passage(item, most):
                self._shapes[self._shape(item)] += 1
            return is_added
        most = min(room.outlines, room.total - self.excerpts.size)
        self.gain.take(added := self.outlines.add(item.path, [item.symbol], most))
        return bool(added)

    def _density(self, item: Item) -> float:
        if isinstance(item, Seed):
            return item.promise
        if isinstance(item, ScoredRows):
            lines = self.excerpts.new_lines(item.file, item.rows)
            gain = self.gain.of(lines.values()) * _REPEATED ** self._shapes[self._shape(item)]
            return gain and gain / self.excerpts.cost(item.file, lines)
        symbol = self.outlines.of[item.path].symbols[item.symbol]
        heading = _HEADING_SHARE * self.outlines.heading(item.path)
        return self.gain.of_name(symbol.name) / (len(symbol.signature) + 8 + heading)

    def _similar_lines(self) -> Iterator[Seed]:
        """The lines that promise most; of equal ones, the best placed."""
        lines, index = self._retrieved.lines, self._retrieved.cursor.file.index
        numbers, fit = lines.candidates.numbers, lines.near_copy + lines.reused
        copies = Tally(index.take("line_key", numbers), fit, np.maximum)
        promises = self.gain.of_lines / (index.take("line_width", numbers) + float(_USUAL_EXCERPT))
        return self._seeds(promises * (fit >= copies.values[copies.places]), _MOST_LINES)

    def _seeds(self, promises: Array, most: int) -> Iterator[Seed]:
        lines, index = self._retrieved.lines, self._retrieved.cursor.file.index
        numbers, fit = lines.candidates.numbers, lines.near_copy + lines.reused
        kept = top_k(promises * (self._is_readable(numbers) & self._retrieved.has_query), most)
        files = index.file_of("line", numbers[kept])
        rows = numbers[kept] - index.starts("line")[files]
        columns = rows, fit[kept] / 2, promises[kept], lines.near_copy[kept]
        for file, row, score, promise, near in self._in_order(files, *columns):
            yield Seed(file, row, score, promise, is_likely_copy=near >= _LIKELY_COPY)

    def _is_readable(self, lines: Array) -> Array:
        """For code, another language's lines and a changelog's only mislead, unless just edited."""
        cursor = self._retrieved.cursor
        current = cursor.file
        is_kin: Array = current.is_kin[current.index.file_of("line", lines)]
        is_code = bool(table(current.outline.language).grammar)
        return is_kin | (cursor.line.edited[lines] > 0) | (not is_code)

    def _definitions(self) -> Iterator[Seed | Signature]:
        """In an outline if the file is imported, and else as it stands."""
        symbols, cursor = self._retrieved.symbols, self._retrieved.cursor
        current, index = cursor.file, cursor.file.index
        types = (*cursor.line.parents, *cursor.line.variable_types)
        is_outlined = current.visibility >= INCLUDED
        is_outlined[current.numbers([*cursor.receiver_files, *(t.path for t in types)])] = True
        is_outlined[current.number] = self._has_structure
        kept = top_k(self.gain.of_symbols, _MOST_SYMBOLS)
        numbers, files = symbols.numbers[kept], symbols.files[kept]
        places, rows = numbers - index.starts("symbol")[files], index.take("symbol_row", numbers)
        columns = places, rows, symbols.needed[kept] / 2, self.gain.of_symbols[kept]
        for file, place, row, score, gain in self._in_order(files, *columns):
            if is_outlined[file]:
                yield Signature(index.file(file).path, place)
            elif self._retrieved.has_query:
                yield Seed(file, row, score, gain / _USUAL_EXCERPT, is_definition=True)

    def _grown(self, seed: Seed) -> ScoredRows:
        """Whole statements. A model copies a line when the lines above it match, so a likely copy
        comes with those; and a single line says little, so it brings its shorter neighbour."""
        statements = self.excerpts.statements[seed.file]
        is_comment = statements.is_prose(seed.row) or (
            statements.is_comment(seed.row) and not self._is_in_comment
        )
        if is_comment and not seed.is_definition:
            return ScoredRows(seed.file, range(0), 0.0)
        rows = statements.around(seed.row)
        for step in (-1, -1, -1, 1) if seed.is_likely_copy else ():
            rows = statements.next(rows, step) or rows
        if len(rows) == 1:
            longer = [found for step in (-1, 1) if (found := statements.next(rows, step))]
            rows = min(longer, key=len, default=rows)
        return ScoredRows(seed.file, statements.whole(rows), seed.score)

    def _function(self, passage: ScoredRows) -> range | None:
        first, end = passage.rows.start, passage.rows.stop
        for symbol in self._retrieved.cursor.file.index.outline(passage.file).symbols:
            top, _, last, _ = symbol.span
            if (
                symbol.kind is Kind.FUNCTION
                and top < end
                and first <= last < top + _LONGEST_DEFINITION
            ):
                return range(min(top, first), max(last + 1, end))
        return None

    def _in_order(self, files: Array, *columns: Array) -> list[tuple[Any, ...]]:
        """By path, so that ties do not depend on where the index holds a file."""
        index = self._retrieved.cursor.file.index
        rows = zip(files.tolist(), *(column.tolist() for column in columns), strict=True)
        return sorted(rows, key=lambda row: (index.file(row[0]).path, row[1]))
