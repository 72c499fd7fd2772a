"""Unsaved text laid over an index. It is never stored."""

import threading
from collections.abc import Hashable, Sequence
from pathlib import Path

import numpy as np

from ifly_ls.index.segment import Segment, merge
from ifly_ls.index.shards import Shard, Shards
from ifly_ls.workspace.folder import FolderState
from ifly_ls.workspace.parses import Parse


class Overlays:
    """Keeps the last view of each kind, so that keystrokes share its derived arrays."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._views: dict[tuple[Path, bool], tuple[Hashable, Shards]] = {}
        self._merged: tuple[list[Segment], Segment] | None = None

    def over(
        self,
        state: FolderState,
        parses: Sequence[Parse],
        edited: Parse | None,
        hidden: frozenset[str],
    ) -> Shards:
        others = [p.segment(state.model) for p in parses if _differs(state.shards, p)]
        own = [edited.segment(state.model)] if edited and _differs(state.shards, edited) else []
        if not (others or own or hidden):
            return state.shards
        slot, key = (state.root, edited is None), (state.shards, *others, *own, hidden)
        with self._lock:
            if slot not in self._views or self._views[slot][0] != key:
                shadowed = hidden.union(segment.files[0].path for segment in others + own)
                extra = map(Shard.of, self._as_one(others) + own)
                self._views[slot] = key, Shards([*state.shards.without(shadowed).parts, *extra])
            return self._views[slot][1]

    def clear(self) -> None:
        with self._lock:
            self._views.clear()

    def _as_one(self, segments: list[Segment]) -> list[Segment]:
        if len(segments) < 2:
            return segments
        if not self._merged or self._merged[0] != segments:
            self._merged = segments, merge([(segment, np.ones(1, bool)) for segment in segments])
        return [self._merged[1]]


def _differs(shards: Shards, parse: Parse) -> bool:
    number = shards.find(parse.file.path)
    return number is None or shards.file(number).digest != parse.file.digest
