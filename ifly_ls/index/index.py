"""An index that is brought up to date with a list of files, and kept across restarts."""

import hashlib
import shutil
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ifly_ls.core import memory
from ifly_ls.core.progress import Progress, Report, unreported
from ifly_ls.core.settings import IndexSettings
from ifly_ls.embedding.model import EmbeddingModel
from ifly_ls.index.analysis import analyze
from ifly_ls.index.batches import analyze_in_workers
from ifly_ls.index.parsed import File, Task, skipped
from ifly_ls.index.reader import IndexReader, SegmentReader
from ifly_ls.index.segment import Segment, merge
from ifly_ls.index.store import Corrupt, Store

_MANY_FILES = 50  # fewer are done before progress would be worth showing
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


def digests(reader: IndexReader) -> dict[str, str]:
    return _digests(file for _, file in reader.files())


@cache
def index_format() -> str:
    """A hash of the code that decides what is stored, so no change of it can meet an old index."""
    package = Path(__file__).parents[1]
    sources = [
        *package.glob("index/*.py"),
        *package.glob("embedding/*.py"),
        *package.glob("privacy/*.py"),
        *(path for path in package.glob("syntax/**/*.*") if path.parent.name != "__pycache__"),
        package / "core/names.py",
        package / "core/text.py",
    ]
    code = b"".join(path.read_bytes() for path in sorted(sources))
    return hashlib.sha256(code).hexdigest()


def index_name(model: EmbeddingModel | None, encoding: str) -> str:
    recipe = f"{index_format()} {model and model.identity} {encoding}"
    return hashlib.sha256(recipe.encode()).hexdigest()[:16]


class Index:
    """Several processes may hold the same one. A disk that fails only costs the next restart."""

    def __init__(self, folder: Path, model: EmbeddingModel | None, encoding: str = "auto") -> None:
        self.model, self.encoding = model, encoding
        self.reader = IndexReader()
        self.notices: dict[str, str] = {}
        self._store = Store(folder / index_name(model, encoding))
        self._updating = threading.Lock()
        others = _others(self._store.folder)
        self.reload()
        if others and not self.reader.parts:
            self.notices.setdefault("rebuilt", "The index was rebuilt for another model or format.")
        self._is_rebuilt = False

    def reload(self) -> bool:
        """Take over what another process has stored, and say whether there was anything."""
        for last_try in (False, True):  # it may replace a segment while we read
            try:
                if (stored := self._store.load()) is not None:
                    self.reader = IndexReader(stored)
                return stored is not None
            except Corrupt as error:
                if last_try:
                    notice = f"The stored index was corrupt ({error}) and was rebuilt."
                    self.notices["rebuilt"], self._is_rebuilt = notice, False
        return False

    def update(
        self,
        stamps: Mapping[str, str],
        read: Read,
        report: Report = unreported,
        cancelled: threading.Event | None = None,
        *,
        max_bytes: int = IndexSettings().max_file_bytes,
        force: bool = False,
        publish: Callable[[IndexReader], None] | None = None,
        only: Collection[str] | None = None,
    ) -> Changes:
        """Make the index hold just these files, analysing those whose stamp is new.

        With `publish`, work in progress is stored and shown; without, nothing changes until
        everything has. `only` promises that no other path has changed since the last update.
        """
        cancelled = cancelled or threading.Event()

        def show(reader: IndexReader) -> None:
            if publish:
                stale = (f.path for _, f in reader.files() if f.stamp != stamps.get(f.path))
                publish(reader.without(stale))

        with self._updating, ExitStack() as stack:
            may_store = self._lock(stack, cancelled, lambda: show(self.reader))
            # A full disk is not offered the whole index again at every save.
            may_store &= only is None or "unstored" not in self.notices
            if self.reload():
                only = None
            known = self._known(only)
            listed = stamps if only is None else [path for path in only if path in stamps]
            due = sorted(
                p for p in listed if force or p not in known or known[p].stamp != stamps[p]
            )
            gone = [path for path in known if path not in stamps]
            reader = self.reader.without(gone)
            is_long = len(due) > _MANY_FILES or bool(due and not self.reader.parts)
            if due:
                stack.callback(report, Progress("Indexing", len(due), len(due)))
            if is_long:
                show(reader)
                report(Progress("Indexing", 0, len(due)))

            fresh: list[Segment] = []
            done = lines = 0
            checkpoint = max(_FIRST_CHECKPOINT, reader.size("line") // _GROWTH)
            for segment in self._segments(due, stamps, read, max_bytes, cancelled):
                fresh.append(segment)
                done, lines = done + len(segment.files), lines + segment.size("line")
                if may_store:
                    self._store.touch()
                if is_long and done < len(due):
                    report(Progress("Indexing", done, len(due)))
                    if publish and lines > checkpoint:
                        show(reader := self._commit(reader, fresh, may_store, is_last=False))
                        fresh, lines, checkpoint = [], 0, 2 * checkpoint
            if (due or gone) and self._is_rebuilt:  # the notice has had its time
                self.notices.pop("rebuilt", None)
            self._commit(reader, fresh, may_store)
            self._is_rebuilt = True
            if is_long:
                del fresh, reader
                memory.release()
            before = [known[path] for path in (*due, *gone) if path in known]
            return Changes.between(_digests(before), _digests(self._known(due).values()))

    def _known(self, paths: Iterable[str] | None) -> dict[str, File]:
        if paths is None:
            return {file.path: file for _, file in self.reader.files()}
        numbers = ((path, self.reader.find(path)) for path in paths)
        return {path: self.reader.file(number) for path, number in numbers if number is not None}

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
                    yield Task(path, stamps[path], source, self.encoding)

        for analysis in analyze_in_workers(tasks(), max_bytes, cancelled):
            yield analysis.embedded(self.model)
        if refused:
            yield analyze(refused).embedded(self.model)

    def _commit(
        self, reader: IndexReader, fresh: Sequence[Segment], may_store: bool, is_last: bool = True
    ) -> IndexReader:
        older = reader.without(file.path for segment in fresh for file in segment.files).parts
        tail = [SegmentReader.of(segment) for segment in fresh]
        # Before the last, the older ones would only be merged and written time and again.
        parts = _compacted(older, tail) if is_last else [*older, *_compacted((), tail)]
        if tuple(parts) != self.reader.parts:  # else what was derived from them stays
            self.reader = IndexReader(parts)
        if may_store:
            try:
                self._store.save(self.reader.parts)
                self.notices.pop("unstored", None)
            except OSError as error:
                self._not_stored(error)
        return self.reader

    def _lock(
        self, stack: ExitStack, cancelled: threading.Event, waiting: Callable[[], None]
    ) -> bool:
        try:
            return stack.enter_context(self._store.locked(cancelled, waiting))
        except OSError as error:
            self._not_stored(error)
            return False

    def _not_stored(self, error: OSError) -> None:
        self.notices["unstored"] = (
            f"The index cannot be stored in the cache folder {self._store.folder.parent} "
            f"({error.strerror}), so it is kept in memory only."
        )


def _digests(files: Iterable[File]) -> dict[str, str]:
    return {file.path: file.digest for file in files if file.digest}


def _others(own: Path) -> list[Path]:
    """The indexes beside this one, for other models or formats. Those long unused are removed."""
    others = []
    with suppress(OSError):
        others = [other for other in own.parent.iterdir() if other != own and other.is_dir()]
        for other in others:
            if time.time() - other.stat().st_mtime > _ABANDONED_SECONDS:
                shutil.rmtree(other)
    return others


def _compacted(older: Sequence[SegmentReader], tail: list[SegmentReader]) -> list[SegmentReader]:
    """Few segments, each much smaller than the last, so that a saved file rewrites little."""

    def size(part: SegmentReader) -> int:
        return int(part.segment.columns["file_line"][part.live].sum())

    def wasteful(part: SegmentReader) -> bool:
        return 4 * size(part) < 3 * part.segment.size("line")

    kept = [part for part in older if part.live.any()]
    while kept and (any(map(wasteful, kept)) or size(kept[-1]) <= _GROWTH * sum(map(size, tail))):
        tail.insert(0, kept.pop())
    if len(tail) > 1 or (tail and not tail[0].whole):
        tail = [SegmentReader.of(merge([(part.segment, part.live) for part in tail]))]
    return kept + tail
