"""Choosing what goes into the prompt: the most gain for each character."""

import heapq
import re
from collections import Counter
from collections.abc import Iterable

from ifly_ls.completion.prompt.excerpts import Excerpts, ScoredRows
from ifly_ls.completion.prompt.gain import MarginalGain
from ifly_ls.completion.prompt.outlines import Outlines
from ifly_ls.completion.prompt.seeds import USUAL_EXCERPT, Seed, Signature
from ifly_ls.core.memo import Memo

_HEADING_SHARE = 0.6  # of a file's heading is charged to its first signature: others will share it
_LEAST_ROOM = 20  # characters
_REPEATED = 0.4  # of its gain is left to an excerpt for each one of its shape that is shown
_WORD = re.compile(r"\w+")

Item = Seed | ScoredRows | Signature


class ContextPacker:
    def __init__(
        self, items: Iterable[Item], gain: MarginalGain, outlines: Outlines, excerpts: Excerpts
    ) -> None:
        self._waiting, self._gain = list(items), gain
        self._outlines, self._excerpts = outlines, excerpts
        self._shapes, self._shown = Memo.of_method(self._shape), Counter[str]()

    def pack(self, least: float, total: int, outlines: int, excerpts: int) -> None:
        """Greedily, down to the `least` gain for a character, within the room for each and for
        both. Taking one item lowers the gain of others, so each is weighed again in its turn."""
        items, self._waiting = self._waiting, []
        heap = [(-self._density(item), number) for number, item in enumerate(items)]
        heapq.heapify(heap)
        while heap and -heap[0][0] >= least:
            number = heapq.heappop(heap)[1]
            if isinstance(item := items[number], Signature):
                room = min(outlines, total - self._excerpts.size)
                free = room - self._outlines.size
            else:
                room = min(excerpts, total - self._outlines.size)
                free = room - self._excerpts.size - USUAL_EXCERPT
            if free < _LEAST_ROOM:
                self._waiting.append(item)
                continue
            item = items[number] = self._excerpts.grown(item) if isinstance(item, Seed) else item
            density = self._density(item)
            if density < least or (heap and density < -heap[0][0]):
                heapq.heappush(heap, (-density, number))
            elif not self._add(item, room):
                self._waiting.append(item)
        self._waiting += [items[number] for density, number in heap if density]

    def _add(self, item: ScoredRows | Signature, room: int) -> bool:
        if isinstance(item, Signature):
            return self._outlines.add(item.path, [item.symbol], room)
        if is_added := self._excerpts.add(item, room):
            self._shown[self._shapes[item]] += 1
        return is_added

    def _density(self, item: Item) -> float:
        if isinstance(item, Seed):
            return item.promise
        if isinstance(item, ScoredRows):
            lines = self._excerpts.new_lines(item)
            gain = self._gain.of(lines.values()) * _REPEATED ** self._shown[self._shapes[item]]
            return gain and gain / max(self._excerpts.cost(item.file, lines), 1)
        symbol = self._outlines.of[item.path].symbols[item.symbol]
        heading = _HEADING_SHARE * self._outlines.heading(item.path)
        return self._gain.of_name(symbol.name) / (len(symbol.signature) + 8 + heading)

    def _shape(self, excerpt: ScoredRows) -> str:
        """The same for excerpts that differ only in their names and values."""
        lines = self._excerpts.statements[excerpt.file].lines
        return _WORD.sub("_", "".join(lines[row].strip() for row in excerpt.rows))
