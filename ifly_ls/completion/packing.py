"""Choosing what goes into the prompt: the most likelihood for each character."""

import heapq
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz, process

from ifly_ls.completion.cut import Window
from ifly_ls.completion.parts import Excerpts, Outlines
from ifly_ls.completion.retrieval.findings import Findings
from ifly_ls.completion.retrieval.scene import INCLUDED
from ifly_ls.index import words
from ifly_ls.index.arrays import Array, Tally, best, run_starts, starts_of

_LINE_WORTH = 1.5  # of a near copy of the missing line, against a name that it needs
_OPENING = 0.5  # of a file's heading is charged to its first item, since others will share it
_LEAST_WORTH = 2e-6  # per character
_OWN_SHARE = 0.15  # of the outlines' room is kept for the file's own
_MOST_SYMBOLS, _MOST_LINES = 160, 140
_NEAR_COPY = 85
_BEST_MATCHES = ((0, 1, -1, 2, 3), (0, 1, -1))  # the rows shown around the best and the next


class _Item(NamedTuple):
    is_line: bool
    file: int
    place: int  # a row, or a symbol's index in its file
    width: int
    names: list[int]
    key: int = 0  # of a line's text


class Packer:
    def __init__(
        self, findings: Findings, window: Window, wording: str, has_structure: bool
    ) -> None:
        self._findings, self._site = findings, findings.site
        self._scene, self._shards = findings.site.scene, findings.site.scene.shards
        self._has_structure = has_structure
        receiver = self._site.receiver
        parents = self._scene.numbers([d.path for d in self._site.parents])
        typed = [d.path for d in receiver.types] if receiver else []
        modules = self._scene.numbers(receiver.files) if receiver else []
        self.leading = [
            f for f in dict.fromkeys(self._scene.numbers(typed) + parents) if f != self._scene.file
        ]
        self._outlined = self._scene.visibility >= INCLUDED
        self._outlined[self.leading + modules] = True
        self._outlined[self._scene.file] = has_structure
        self._modules = modules
        self.outlines = Outlines(self._shards, wording, set(parents) - {self._scene.file})
        self.excerpts = Excerpts(self._shards, wording)

        symbols, lines = findings.symbols, findings.lines
        worth = Tally(symbols.names, symbols.needed, np.maximum)
        shown = words.keys(words.names_in(f"{window.prefix}\n{window.suffix}"))
        worth.values[worth.find(shown)[1]] = 0
        self._worth = worth
        kept = best(worth.values, 4 * _MOST_SYMBOLS)
        self._name_worth = dict(
            zip(worth.keys[kept].tolist(), worth.values[kept].tolist(), strict=True)
        )
        self._shown = [line.strip() for line in f"{window.prefix}\n{window.suffix}".split("\n")]
        self._near = Tally(lines.keys, lines.near * _LINE_WORTH * findings.has_query, np.maximum)
        self._near.values[self._near.find(words.keys(self._shown))[1]] = 0
        self._line_worth = dict(
            zip(self._near.keys.tolist(), self._near.values.tolist(), strict=True)
        )
        self.see(window)
        self._items = [*self._symbol_items(), *(self._line_items() if findings.has_query else ())]
        self._items.sort(key=lambda item: (self._shards.file(item.file).path, item.place))

    def see(self, window: Window) -> None:
        """Own lines in the window, or changed since the parse, are not shown again."""
        drift = self._site.drift
        self._visible = range(drift.old_row(window.first), drift.old_row(window.last) + 1)
        self.excerpts.drop(self._scene.file, self._visible)

    @property
    def size(self) -> int:
        return self.outlines.size + self.excerpts.size

    def lead(self, outline_room: int, similar_room: int) -> None:
        """What every prompt has: its own frame, the receiver's type, the parents, the best match."""
        scene, symbols, lines = self._scene, self._findings.symbols, self._findings.lines
        if self._has_structure:
            for symbol in scene.enclosing(self._site.old_row):
                self._add(False, scene.file, symbol, outline_room // 2)
            self._add_all(scene.file, self._own_order(), int(outline_room * _OWN_SHARE), most=12)
        first = self._shards.starts("symbol")
        for file in [
            *self.leading[:2],
            *self._scene.numbers([d.path for d in self._site.parents[:1]]),
        ]:
            among = np.flatnonzero(symbols.files == file)
            ranked = (
                symbols.numbers[among[np.argsort(-symbols.needed[among], kind="stable")]]
                - first[file]
            )
            if file not in self.outlines.kept:
                self._add_all(file, ranked.tolist(), outline_room, most=1)
        worth = self._near[lines.keys] * (lines.near + 1e-9)
        ranked = (
            i
            for i in np.argsort(-worth, kind="stable")[:20].tolist()
            if self._line_worth[lines.keys[i]] > 0.03
        )
        for at, offsets in zip(ranked, _BEST_MATCHES, strict=False):
            for offset in offsets:
                self._add(
                    True, int(lines.files[at]), int(lines.rows[at]) + offset, similar_room // 2
                )

    def pack(self, outline_room: int, similar_room: int, total: int) -> None:
        """Greedily; an item's worth is checked again when its turn comes, as others lower it."""
        by_file = defaultdict(list)
        for number, item in enumerate(self._items):
            by_file[item.is_line, item.file].append(number)
        heap = [(-self._density(item), number) for number, item in enumerate(self._items)]
        heapq.heapify(heap)
        while heap and -heap[0][0] > _LEAST_WORTH:
            claimed, number = heapq.heappop(heap)
            item = self._items[number]
            part = self.excerpts if item.is_line else self.outlines
            room = min(
                similar_room if item.is_line else outline_room, total - self.size + part.size
            )
            if part.size + item.width > room:
                continue
            if item.is_line and self._line_worth.get(item.key):
                self._discount(item)
            if (density := self._density(item)) < -claimed * 0.9:
                heapq.heappush(heap, (-density, number))
                continue
            opens = part.overhead(item.file)
            if self._add(item.is_line, item.file, item.place, room) and opens:
                for other in by_file[item.is_line, item.file]:
                    heapq.heappush(heap, (-self._density(self._items[other]), other))

    def fill(self, outline_room: int, similar_room: int) -> None:
        """Spend what is left on whole outlines and on the lines around the excerpts."""
        scene = self._scene
        imported = scene.numbers([path for d in scene.dependencies for path in d.paths[:40]])
        own = [scene.file] * self._has_structure
        for file in dict.fromkeys([*own, *self.leading, *self.outlines.kept, *imported]):
            if outline_room - self.outlines.size < 20 + self.outlines.overhead(file):
                continue
            symbols = self._shards.outline(file).symbols
            order = sorted(range(len(symbols)), key=lambda i: symbols[i].private)
            self._add_all(file, self._own_order() if file == scene.file else order, outline_room)
        for step in (1, 1, -1, 1, 1, -1, 1, 1, -1, 1, 1, 1, -1, 1, 1, 1):
            for file, rows in list(self.excerpts.rows.items()):
                for row in list(rows) if similar_room - self.excerpts.size > 10 else ():
                    self._add(True, file, row + step, similar_room)

    def import_order(self) -> list[int]:
        files = [*self.leading, *self.outlines.kept]
        files.sort(key=lambda file: file not in self._modules)
        return [
            f for f in dict.fromkeys(files) if f in self.outlines.kept and f != self._scene.file
        ]

    def _symbol_items(self) -> Iterable[_Item]:
        symbols, shards = self._findings.symbols, self._shards
        worth = self._worth[symbols.names]
        kept = best(np.minimum(worth, 4 * symbols.needed), _MOST_SYMBOLS)
        numbers, files = symbols.numbers[kept], symbols.files[kept]
        rows = shards.take("symbol_row", numbers)
        lines = shards.starts("line")[files] + rows
        columns = (
            files,
            numbers - shards.starts("symbol")[files],
            rows,
            shards.take("symbol_width", numbers),
            shards.take("line_width", lines),
            symbols.names[kept],
        )
        for file, symbol, row, signature, line, name in zip(
            *(c.tolist() for c in columns), strict=True
        ):
            if self._outlined[file]:
                yield _Item(False, file, symbol, signature + 3, [name])
            if self._findings.has_query:
                yield _Item(True, file, row, line + 7, [name])

    def _line_items(self) -> Iterable[_Item]:
        lines = self._findings.lines
        name_worth = self._worth[lines.names]
        worth: Array = (
            np.bincount(lines.holders, name_worth, len(lines.keys)) + self._near[lines.keys]
        )
        # Of equal lines, those whose surroundings match best.
        order = np.lexsort((-lines.near, lines.keys))
        starts = run_starts(lines.keys[order])
        rank = np.empty(len(order))
        rank[order] = np.arange(len(order)) - np.repeat(starts, np.diff(starts, append=len(order)))
        kept = best(worth / (lines.widths + 30.0) * 0.7**rank * (rank < 3), _MOST_LINES)
        ends = starts_of(np.bincount(lines.holders, minlength=len(lines.keys)))
        columns = (lines.files, lines.rows, lines.widths, lines.keys, ends[:-1], ends[1:])
        for file, row, width, key, first, end in zip(
            *(c[kept].tolist() for c in columns), strict=True
        ):
            yield _Item(
                True, file, row, width + 10, list(set(lines.names[first:end].tolist())), key
            )

    def _density(self, item: _Item) -> float:
        worth = self._line_worth.get(item.key, 0.0) if item.key else 0.0
        for name in item.names:
            worth += self._name_worth.get(name, 0.0)
        part = self.excerpts if item.is_line else self.outlines
        return worth / (item.width + _OPENING * part.overhead(item.file))

    def _discount(self, item: _Item) -> None:
        """A line says little that a near copy in the prompt has not."""
        text = self._shards.lines(item.file)[item.place].strip()
        if process.extractOne(text, self._shown, scorer=fuzz.ratio, score_cutoff=_NEAR_COPY):
            self._line_worth[item.key] = 0.25 * float(
                self._near[np.array([item.key], np.uint32)][0]
            )

    def _own_order(self) -> list[int]:
        """The file's own symbols: those out of sight first, then by their distance."""
        first = self._scene.spans[:, 0]
        seen = (first >= self._visible.start) & (first < self._visible.stop)
        order: list[int] = np.lexsort((np.abs(first - self._site.old_row), seen))[:2000].tolist()
        return order

    def _add_all(self, file: int, symbols: Iterable[int], room: int, most: int = 1 << 30) -> None:
        misses = 0
        for symbol in symbols:
            if symbol not in self.outlines.kept.get(file, ()):
                added = self._add(False, file, symbol, room)
                most, misses = most - added, misses + (not added)
                if not most or misses > 8:
                    return

    def _add(self, is_line: bool, file: int, place: int, room: int) -> bool:
        part, drift = self.excerpts if is_line else self.outlines, self._site.drift
        if (
            is_line
            and file == self._scene.file
            and (place in self._visible or drift.first <= place < drift.old_end)
        ):
            return False
        cost = part.cost(file, place)
        if cost is None or part.size + cost > room:
            return False
        if is_line:
            key = words.key(self._shards.lines(file)[place].strip())
            added = self.excerpts.add(
                file, place, cost, self._line_worth.pop(key, 0.0) / _LINE_WORTH
            )
            self._line_worth[key] = 0.0
        else:
            added = self.outlines.add(file, place, cost)
        for text in added:
            self._shown.append(text.strip())
            for name in words.names_in(text):
                self._name_worth.pop(words.key(name), None)
        return True
