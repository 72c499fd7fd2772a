"""The structure of open documents, from one long-lived worker that may be late or dead."""

import threading
import time
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ifly_ls.core import metrics
from ifly_ls.core.errors import IflyError
from ifly_ls.index.analysis import Analysis, analyze, parse_text
from ifly_ls.index.model import Model
from ifly_ls.index.segment import File, Segment
from ifly_ls.index.shards import Shard, Shards
from ifly_ls.index.worker import Worker, WorkerFailed
from ifly_ls.syntax.outline import Outline
from ifly_ls.workspace.document import Document

_PAUSE_SECONDS = 0.3  # while keys keep coming, parse only for a request that needs it
_HUNG_SECONDS = 10.0


class Drift(NamedTuple):
    """The rows that differ between a parsed text and a later one."""

    first: int
    old_end: int
    new_end: int

    @classmethod
    def between(cls, old: list[str], new: list[str]) -> "Drift":
        first = _shared_start(old, new)
        tail = _shared_start(old[first:][::-1], new[first:][::-1])
        return cls(first, len(old) - tail, len(new) - tail)

    def __bool__(self) -> bool:
        return self.first < max(self.old_end, self.new_end)

    def old_row(self, row: int) -> int:
        if row >= self.new_end:
            return row + self.old_end - self.new_end
        return min(row, max(self.old_end - 1, self.first))


@dataclass(frozen=True, eq=False)
class Parse:
    document: Document
    analysis: Analysis
    _segments: dict[Model | None, Segment] = field(default_factory=dict)

    @property
    def file(self) -> File:
        return self.analysis.segment.files[0]

    @cached_property
    def outline(self) -> Outline:
        return self.analysis.segment.outline(0)

    @cached_property
    def alone(self) -> Shards:
        """The index of a document that is in no folder."""
        return Shards([Shard.of(self.segment(None))])

    def segment(self, model: Model | None) -> Segment:
        if model not in self._segments:
            self._segments[model] = self.analysis.embedded(model)
        return self._segments[model]


class _Job(NamedTuple):
    document: Document
    path: str
    due: float


class Parses:
    def __init__(self, measures: metrics.Metrics) -> None:
        self._metrics = measures
        self._worker = Worker()
        self._changed = threading.Condition()
        self._jobs: dict[str, _Job] = {}
        self._running: _Job | None = None
        self._latest: dict[str, Parse] = {}
        self._open: set[str] = set()
        self._waiting: dict[Document, list[Parse]] = {}
        self._closed = False
        threading.Thread(target=self._work, name="ifly-parse", daemon=True).start()

    def start(self) -> None:
        """Have the worker up before the first document needs it."""
        self._worker.start()

    def follow(self, document: Document, path: str) -> None:
        """Parse a document that was opened at once, and one that was changed after a pause."""
        with self._changed:
            pause = _PAUSE_SECONDS if document.uri in self._open else 0
            self._open.add(document.uri)
            self._jobs[document.uri] = _Job(document, path, time.monotonic() + pause)
            self._changed.notify_all()

    def forget(self, uri: str) -> None:
        with self._changed:
            self._open.discard(uri)
            self._jobs.pop(uri, None)
            self._latest.pop(uri, None)

    def latest(self, document: Document) -> Parse | None:
        """The last parse of an open document, perhaps of another version."""
        return self._latest.get(document.uri)

    def exact(self, document: Document, path: str, seconds: float | None) -> Parse | None:
        """The parse of this very text; None if it takes longer than `seconds`."""
        with self._changed:
            latest = self._latest.get(document.uri)
            if latest and latest.file.path == path and latest.document.lines == document.lines:
                return latest
            arrived = self._waiting.setdefault(document, [])
            if not self._running or self._running.document is not document:
                queued = self._jobs.get(document.uri)
                # A request must not push out the job for a later version.
                replaces = queued is None or queued.document is document
                self._jobs[document.uri if replaces else str(id(document))] = _Job(
                    document, path, 0
                )
                self._changed.notify_all()
            self._changed.wait_for(lambda: arrived or self._closed, seconds)
            return arrived[0] if arrived else None

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._worker.stop()

    def _work(self) -> None:
        while job := self._next():
            with self._metrics.timed(metrics.PARSE):
                parse = Parse(job.document, self._analyze(job))
            with self._changed:
                uri, self._running = job.document.uri, None
                last = self._latest.get(uri)
                lost = "the parser" in parse.file.fault and last and last.outline.symbols
                if uri in self._open and not lost:
                    self._latest[uri] = parse
                self._waiting.pop(job.document, []).append(parse)
                self._changed.notify_all()

    def _next(self) -> _Job | None:
        with self._changed:
            while not self._closed:
                key = min(self._jobs, key=lambda key: self._jobs[key].due, default=None)
                pause = None if key is None else self._jobs[key].due - time.monotonic()
                if key is not None and pause is not None and pause <= 0:
                    self._running = self._jobs.pop(key)
                    return self._running
                self._changed.wait(pause)
        return None

    def _analyze(self, job: _Job) -> Analysis:
        document, fault = job.document, ""
        arguments = (document.uri, job.path, document.language, document.text)
        for _ in range(2):  # the worker may have been killed from outside
            try:
                return self._worker.run("document", *arguments, seconds=_HUNG_SECONDS)
            except (WorkerFailed, IflyError) as failure:
                fault = str(failure)
                if self._closed:
                    break
        return analyze([parse_text(job.path, document.language, document.text, fault)])


def _shared_start(old: list[str], new: list[str]) -> int:
    """By halving, since comparing slices runs at the speed of C."""
    low, high = 0, min(len(old), len(new))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if old[low:middle] == new[low:middle] else (low, middle - 1)
    return low
