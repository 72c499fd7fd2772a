"""Analysing many files on all cores, with workers that exit when idle."""

import atexit
import os
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress

from ifly_ls.core.errors import IflyError
from ifly_ls.index.analysis import Analysis, analyze
from ifly_ls.index.parsed import skipped
from ifly_ls.index.worker import Task, Worker, WorkerFailed

_BATCH_BYTES, _BATCH_FILES = 1 << 20, 400
_SMALL_BYTES = 1 << 16  # analysed here sooner than a new worker imports numpy
_IDLE_SECONDS = 3.0
_HUNG_SECONDS = 20.0


def _cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, 16)  # past that the process that embeds is the limit


class Pool:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[Worker] = []
        self._seats = threading.Semaphore(_cores())  # shared by all folders
        self._reaper: threading.Timer | None = None

    def analyze(
        self, tasks: Iterable[Task], max_bytes: int, cancelled: threading.Event
    ) -> Iterator[Analysis]:
        """In the order of the tasks, reading only a few batches ahead."""
        running: deque[Future[list[Analysis]]] = deque()
        threads = ThreadPoolExecutor(_cores(), "ifly-analyze")
        try:
            for batch in _batches(tasks, max_bytes):
                running.append(threads.submit(self._analyze, batch, max_bytes, cancelled))
                while running and (running[0].done() or len(running) > 3 * _cores()):
                    yield from running.popleft().result()
            while running:
                yield from running.popleft().result()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    def warm(self, for_many: bool) -> None:
        """Start a worker for work that is about to come, unless one is waiting."""
        with self._lock:
            if not self._idle:
                with suppress(IflyError):  # the work itself will say so
                    (worker := Worker()).start(preload=for_many)
                    self._rest(worker)

    def stop_idle(self) -> None:
        with self._lock:
            idle, self._idle = self._idle, []
        for worker in idle:
            worker.stop()

    def _analyze(
        self, batch: list[Task], max_bytes: int, cancelled: threading.Event, tries: int = 2
    ) -> list[Analysis]:
        """A file that takes its worker down costs only its own outline."""
        try:
            return [self._run(batch, max_bytes, cancelled)]
        except WorkerFailed as failure:
            task = batch[0]
            if len(batch) > 1:
                return [a for task in batch for a in self._analyze([task], max_bytes, cancelled, 1)]
            if tries > 1:  # the worker may have been killed from outside
                return self._analyze(batch, max_bytes, cancelled, tries - 1)
            if task.fault:
                self._check_health(max_bytes, cancelled)
                return [analyze([skipped(task.path, task.stamp, f"unreadable: {failure}")])]
            return self._analyze([task._replace(fault=str(failure))], max_bytes, cancelled)

    def _run(self, batch: list[Task], max_bytes: int, cancelled: threading.Event) -> Analysis:
        size = sum(_size(task, max_bytes) for task in batch)
        job = "parse" if size < _SMALL_BYTES else "files"
        seconds = _HUNG_SECONDS * (1 + size / 2e6)
        with self._worker() as worker:
            reply = worker.run(job, batch, max_bytes, seconds=seconds, stop=cancelled)
        try:
            return reply if isinstance(reply, Analysis) else analyze(reply)
        except Exception as error:  # costs only its file, as it would in a worker
            raise WorkerFailed(f"the parser failed ({error!r:.200})") from error

    def _check_health(self, max_bytes: int, cancelled: threading.Event) -> None:
        """Do not blame a file for a worker that fails on everything."""
        try:
            with self._worker() as worker:
                probe = [Task("probe.txt", "", b"probe")]  # small, but must try the analysis too
                worker.run("files", probe, max_bytes, seconds=_HUNG_SECONDS, stop=cancelled)
        except WorkerFailed as failure:
            raise IflyError(f"The parser process fails even on plain text: {failure}.") from None

    @contextmanager
    def _worker(self) -> Iterator[Worker]:
        with self._seats:
            with self._lock:
                worker = self._idle.pop() if self._idle else Worker()
            try:
                yield worker
            finally:
                with self._lock:
                    self._rest(worker)

    def _rest(self, worker: Worker) -> None:
        self._idle.append(worker)
        if self._reaper:
            self._reaper.cancel()
        self._reaper = threading.Timer(_IDLE_SECONDS, self.stop_idle)
        self._reaper.daemon = True
        self._reaper.start()


def _batches(tasks: Iterable[Task], max_bytes: int) -> Iterator[list[Task]]:
    batch: list[Task] = []
    size, limit = 0, _BATCH_BYTES // 8  # small at first, so that every core starts soon
    for task in tasks:
        batch.append(task)
        size += _size(task, max_bytes)
        if size >= limit or len(batch) >= _BATCH_FILES:
            yield batch
            batch, size, limit = [], 0, min(2 * limit, _BATCH_BYTES)
    if batch:
        yield batch


def _size(task: Task, max_bytes: int) -> int:
    with suppress(OSError):
        size = len(task.source) if isinstance(task.source, bytes) else task.source.stat().st_size
        return size if size <= max_bytes else 0
    return 0


POOL = Pool()
atexit.register(POOL.stop_idle)
