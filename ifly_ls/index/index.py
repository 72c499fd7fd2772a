"""An index that is brought up to date with a list of files, and kept across restarts."""

import hashlib
import shutil
import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from ifly_ls.core.errors import Cancelled
from ifly_ls.core.progress import Progress, Report, unreported
from ifly_ls.core.settings import IndexSettings
from ifly_ls.index.analysis import analyze, skipped
from ifly_ls.index.model import Model
from ifly_ls.index.pool import POOL
from ifly_ls.index.segment import Segment, merge
from ifly_ls.index.shards import Shard, Shards
from ifly_ls.index.store import Corrupt, Store
from ifly_ls.index.worker import Task

_LOCK_SECONDS = 30
_GROWTH = 4  # a segment is merged into the one before it unless that is this many times larger
_FIRST_CHECKPOINT = 20_000  # lines
_ABANDONED_SECONDS = 7 * 24 * 3600

Read = Callable[[str], Path | bytes | str]  # a path to its file, its bytes, or why it is skipped


class Changes(NamedTuple):
    added: int = 0
    modified: int = 0
    deleted: int = 0

    @classmethod
    def between(cls, before: Mapping[str, str], after: Mapping[str, str]) -> "Changes":
        modified = sum(before.get(path, digest) != digest for path, digest in after.items())
        return cls(len(after.keys() - before.keys()), modified, len(before.keys() - after.keys()))


def digests(shards: Shards) -> dict[str, str]:
    return {file.path: file.digest for _, file in shards.files() if file.digest}


@cache
def index_format() -> str:
    """A hash of the code that decides what is stored, so no change of it can meet an old index."""
    package = Path(__file__).parents[1]
    sources = [
        *package.glob("index/*.py"),
        *package.glob("syntax/**/*.*"),
        package / "core/text.py",
    ]
    code = b"".join(path.read_bytes() for path in sorted(sources) if path.suffix != ".pyc")
    return hashlib.sha256(code).hexdigest()


class Index:
    """Several processes may hold the same one. A disk that fails only costs the next restart."""

    def __init__(self, folder: Path, model: Model | None) -> None:
        name = hashlib.sha256(f"{index_format()} {model and model.identity}".encode()).hexdigest()
        self.model = model
        self.shards = Shards()
        self.notices: dict[str, str] = {}
        self._store = Store(folder / name[:16])
        self._updating = threading.Lock()
        others = [path.parent for path in folder.glob("*/manifest")]
        if others and self._store.folder not in others:
            self.notices["rebuilt"] = "The index was rebuilt for another model or format."
        for other in others:
            with suppress(OSError):
                unused = time.time() - other.stat().st_mtime
                if other != self._store.folder and unused > _ABANDONED_SECONDS:
                    shutil.rmtree(other)
        self.reload()

    def reload(self) -> None:
        """Take over what another process has stored."""
        for last_try in (False, True):  # it may replace a segment while we read
            try:
                if (stored := self._store.load()) is not None:
                    self.shards = Shards(stored)
                return
            except Corrupt as error:
                if last_try:
                    self.notices["rebuilt"] = (
                        f"The stored index was corrupt ({error}) and was rebuilt."
                    )

    def update(
        self,
        stamps: Mapping[str, str],
        read: Read,
        report: Report = unreported,
        cancelled: threading.Event | None = None,
        *,
        max_bytes: int = IndexSettings().max_file_bytes,
        force: bool = False,
        publish: Callable[[Shards], None] | None = None,
    ) -> Changes:
        """Make the index hold just these files, analysing those whose stamp is new.

        With `publish`, work in progress is stored and shown; without, nothing changes until
        everything has.
        """
        cancelled = cancelled or threading.Event()
        with self._updating, self._locked(cancelled) as may_store:
            self.reload()
            before = digests(self.shards)
            known = {file.path: file.stamp for _, file in self.shards.files()}
            due = sorted(p for p, stamp in stamps.items() if force or known.get(p) != stamp)
            shards = self.shards.without(known.keys() - stamps.keys())
            fresh: list[Segment] = []
            done = lines = 0
            checkpoint = max(_FIRST_CHECKPOINT, shards.size("line") // _GROWTH)
            if publish and due:
                publish(shards.without(due) if len(due) > 200 and not force else shards)
            for segment in self._segments(due, stamps, read, max_bytes, cancelled):
                fresh.append(segment)
                done, lines = done + len(segment.files), lines + segment.size("line")
                if done < len(due):
                    report(Progress("Indexing", done, len(due)))
                    if publish and lines > checkpoint:
                        shards = self._commit(shards, fresh, may_store)
                        publish(shards if force else shards.without(_stale(shards, stamps)))
                        fresh, lines, checkpoint = [], 0, 2 * checkpoint
            self._commit(shards, fresh, may_store)
            if due:
                report(Progress("Indexing", len(due), len(due)))
            return Changes.between(before, digests(self.shards))

    def _segments(
        self,
        paths: Collection[str],
        stamps: Mapping[str, str],
        read: Read,
        max_bytes: int,
        cancelled: threading.Event,
    ) -> Iterator[Segment]:
        refused = []

        def tasks() -> Iterator[Task]:
            for path in paths:
                if isinstance(source := read(path), str):
                    refused.append(skipped(path, stamps[path], source))
                else:
                    yield Task(path, stamps[path], source)

        for analysis in POOL.analyze(tasks(), max_bytes, cancelled):
            yield analysis.embedded(self.model)
        if refused:
            yield analyze(refused).embedded(self.model)

    def _commit(self, shards: Shards, fresh: Sequence[Segment], may_store: bool) -> Shards:
        older = shards.without(file.path for segment in fresh for file in segment.files).parts
        self.shards = Shards(_compacted(older, [Shard.of(segment) for segment in fresh]))
        if may_store:
            try:
                self._store.save(self.shards.parts)
                self.notices.pop("unstored", None)
            except OSError as error:
                self._not_stored(error)
        return self.shards

    @contextmanager
    def _locked(self, cancelled: threading.Event) -> Iterator[bool]:
        """Wait for a process that is doing the same work, but not for one that is stuck."""
        lock = FileLock(self._store.folder / "lock")
        deadline = time.monotonic() + _LOCK_SECONDS
        try:
            self._store.folder.mkdir(parents=True, exist_ok=True)
            while not lock.is_locked and time.monotonic() < deadline:
                if cancelled.is_set():
                    raise Cancelled
                with suppress(Timeout):
                    lock.acquire(timeout=0.2, poll_interval=0.02)
        except OSError as error:
            self._not_stored(error)
        try:
            yield lock.is_locked
        finally:
            lock.release()

    def _not_stored(self, error: OSError) -> None:
        self.notices["unstored"] = (
            f"The index cannot be stored in the cache folder {self._store.folder.parent} "
            f"({error.strerror}), so it is kept in memory only."
        )


def _stale(shards: Shards, stamps: Mapping[str, str]) -> list[str]:
    return [file.path for _, file in shards.files() if file.stamp != stamps[file.path]]


def _compacted(older: Sequence[Shard], tail: list[Shard]) -> list[Shard]:
    """Few segments, each much smaller than the last, so that a saved file rewrites little."""

    def size(shard: Shard) -> int:
        return int(shard.segment.columns["file_line"][shard.live].sum())

    def wasteful(shard: Shard) -> bool:
        return 4 * size(shard) < 3 * shard.segment.size("line")

    kept = [shard for shard in older if shard.live.any()]
    while kept and (any(map(wasteful, kept)) or size(kept[-1]) <= _GROWTH * sum(map(size, tail))):
        tail.insert(0, kept.pop())
    if len(tail) > 1 or (tail and not tail[0].whole):
        tail = [Shard.of(merge([(shard.segment, shard.live) for shard in tail]))]
    return kept + tail
