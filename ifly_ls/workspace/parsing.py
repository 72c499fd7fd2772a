"""Parsing open documents, in a long-lived worker that may be late or dead."""

import threading
import time
from dataclasses import dataclass
from typing import NamedTuple, cast

from ifly_ls.core import metrics
from ifly_ls.core.errors import IflyError
from ifly_ls.core.workers import Worker, WorkerFailed
from ifly_ls.index.admission import BINARY, text_refusal
from ifly_ls.index.analysis import Analysis, analyze
from ifly_ls.index.batches import JOBS, PRELOADED
from ifly_ls.index.parsed import parse_text, skipped
from ifly_ls.workspace.document import Document
from ifly_ls.workspace.parses import Parse

LARGEST_DOCUMENT = 4 << 20  # characters
_LARGEST_MINIFIED = 100_000
_PAUSE_SECONDS = 0.3  # while keys keep coming, parse only for a request that needs it
_LATE_SECONDS = 0.7  # then a spare worker takes the other documents
_SPARE_SECONDS = 5.0
_SLOW_SECONDS, _HUNG_SECONDS = 3.0, 10.0
_BARRED_SECONDS = 60.0  # a text that was slow to fail is not tried again at every keystroke


@dataclass(eq=False)
class _Job:
    document: Document
    path: str
    due: float
    started: float = 0.0
    waiters: int = 0
    parse: Parse | None = None

    def covers(self, document: Document, path: str) -> bool:
        own = self.document
        same_file = (own.uri, own.language, self.path) == (document.uri, document.language, path)
        return same_file and (own is document or own.lines == document.lines)


class _Bar(NamedTuple):
    fault: str
    size: int
    until: float


@dataclass
class _Open:
    """What is known of one open document."""

    current: _Job
    done: _Job | None = None
    sound: Parse | None = None  # the last one that the parser did not fail on
    bar: _Bar | None = None


class Parses:
    def __init__(self, measures: metrics.Metrics) -> None:
        self._metrics = measures
        self._worker, self._spare = Worker("parser"), Worker("parser")
        self._changed = threading.Condition()
        self._open: dict[str, _Open] = {}
        self._queue: list[_Job] = []
        self._running: dict[Worker, _Job] = {}
        self._closed = threading.Event()
        for worker in (self._worker, self._spare):
            threading.Thread(
                target=self._work, args=[worker], name="ifly-parse", daemon=True
            ).start()

    def start(self) -> None:
        """Have the worker up before the first document needs it."""
        self._worker.start(*PRELOADED)

    def follow(self, document: Document, path: str) -> None:
        """Parse a document that was opened at once, and one that was changed after a pause."""
        with self._changed:
            known = self._open.get(document.uri)
            job = _Job(document, path, time.monotonic() + (_PAUSE_SECONDS if known else 0))
            self._queue.append(job)
            if known:
                outdated, known.current = known.current, job
                self._withdraw(outdated)
            else:
                self._open[document.uri] = _Open(job)
            self._changed.notify_all()

    def forget(self, uri: str) -> None:
        with self._changed:
            if known := self._open.pop(uri, None):
                self._withdraw(known.current)

    def latest(self, document: Document) -> Parse | None:
        """The last good parse of an open document, perhaps of another version."""
        known = self._open.get(document.uri)
        return known.sound if known else None

    def exact(self, document: Document, path: str, seconds: float | None) -> Parse | None:
        """The parse of this very text; None once the parser has spent `seconds` on the document."""
        with self._changed:
            known = self._open.get(document.uri)
            if known and known.done and known.done.covers(document, path):
                return known.done.parse
            running = [job for job in self._running.values() if job.document.uri == document.uri]
            job = next((j for j in running + self._queue if j.covers(document, path)), None)
            if job is None:
                self._queue.append(job := _Job(document, path, 0))
            if seconds is not None and running:
                seconds -= time.monotonic() - running[0].started
            job.due, job.waiters = 0, job.waiters + 1
            self._changed.notify_all()
            self._changed.wait_for(lambda: job.parse or self._closed.is_set(), seconds)
            job.waiters -= 1
            self._withdraw(job)
            return job.parse

    def close(self) -> None:
        with self._changed:
            self._closed.set()
            self._changed.notify_all()
        self._worker.stop()
        self._spare.stop()

    def _withdraw(self, job: _Job) -> None:
        """Drop a job that nobody needs any more."""
        known = self._open.get(job.document.uri)
        if job in self._queue and not job.waiters and not (known and known.current is job):
            self._queue.remove(job)

    def _work(self, worker: Worker) -> None:
        while job := self._next(worker):
            known = self._open.get(job.document.uri)
            with self._metrics.timed(metrics.PARSE):
                parse = self._parse(worker, job, known or _Open(job))
            with self._changed:
                del self._running[worker]
                job.parse = parse
                if known:
                    known.done = job
                    if not parse.file.fault or not parse.file.digest:
                        known.sound = parse
                self._changed.notify_all()
            del job, known, parse  # a closed document must not stay in memory

    def _next(self, worker: Worker) -> _Job | None:
        idle_since = time.monotonic()
        with self._changed:
            while not self._closed.is_set():
                now, busy = time.monotonic(), {job.document.uri for job in self._running.values()}
                free = [job for job in self._queue if job.document.uri not in busy]
                job = min(free, key=lambda job: job.due, default=None)
                due = job.due if job else None
                if worker is self._spare and due is not None:
                    ahead = self._running.get(self._worker)
                    due = max(due, ahead.started + _LATE_SECONDS) if ahead else None
                if job and due is not None and due <= now:
                    self._queue.remove(job)
                    job.started, self._running[worker] = now, job
                    self._changed.notify_all()
                    return job
                is_unneeded = worker is self._spare and worker.is_running and due is None
                if is_unneeded and (due := idle_since + _SPARE_SECONDS) <= now:
                    worker.stop()
                self._changed.wait(None if due is None else due - now)
        return None

    def _parse(self, worker: Worker, job: _Job, known: _Open) -> Parse:
        document, size = job.document, job.document.size
        if size > LARGEST_DOCUMENT:
            return _unread(job, f"oversized: more than {LARGEST_DOCUMENT:,} characters")
        refusal = text_refusal(job.path, document.text)
        if refusal == BINARY or (refusal == "minified" and size > _LARGEST_MINIFIED):
            return _unread(job, refusal)
        bar = known.bar
        is_barred = bar and job.started < bar.until and size > 0.9 * bar.size
        try:
            analysis = self._analyze(worker, job, bar.fault if bar and is_barred else "")
        except Exception as error:  # the thread must outlive any one document
            return _unread(job, f"unreadable: {error!r}")
        fault, now = analysis.segment.files[0].fault, time.monotonic()
        if fault and not is_barred and now - job.started > _SLOW_SECONDS:
            known.bar = _Bar(fault.partition(";")[0], size, now + _BARRED_SECONDS)
        return Parse.of(document, analysis, refusal)

    def _analyze(self, worker: Worker, job: _Job, fault: str) -> Analysis:
        """With a `fault`, as plain text."""
        document = job.document
        arguments = (document.uri, job.path, document.language, document.text, fault)
        for _ in range(2):  # the worker may have been killed or stopped from outside
            try:
                reply = worker.run(
                    f"{JOBS}:analyze_document", *arguments, seconds=_HUNG_SECONDS, stop=self._closed
                )
                return cast(Analysis, reply)
            except (WorkerFailed, IflyError) as failure:
                fault = str(failure)
        return analyze([parse_text(job.path, document.language, document.text, fault)])


def _unread(job: _Job, reason: str) -> Parse:
    nothing = job.document.edited(None, "", job.document.version)
    return Parse.of(nothing, analyze([skipped(job.path, "", reason)]), reason)
