"""Several segments read as one, with their replaced and deleted files hidden.

Files, lines, tokens, chunks and symbols are numbered straight through all the segments. Counts
and look-ups see live files only, so no answer depends on how files are spread over segments.
"""

import threading
import weakref
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
from cachetools import LRUCache

from ifly_ls.core.memo import Memo
from ifly_ls.index import trigrams, words
from ifly_ls.index.arrays import Array, concat_ranges, starts_of
from ifly_ls.index.parsed import File
from ifly_ls.index.segment import LEVELS, TERM_BITS, Segment
from ifly_ls.syntax.outline import Outline
from ifly_ls.syntax.project import Definition, Project

if TYPE_CHECKING:
    from ifly_ls.syntax.codebase import Codebase


@dataclass(frozen=True, eq=False)
class SegmentReader:
    segment: Segment
    live: Array  # per file
    as_written: bool = False  # its text shows credentials

    @classmethod
    def of(cls, segment: Segment) -> "SegmentReader":
        return cls(segment, np.ones(len(segment.files), bool))

    def without(self, paths: Iterable[str]) -> "SegmentReader":
        numbers = [n for p in paths if (n := self.segment.numbers.get(p)) is not None]
        if not self.live[numbers].any():
            return self
        live = self.live.copy()
        live[numbers] = False
        return replace(self, live=live)

    @cached_property
    def whole(self) -> bool:
        return bool(self.live.all())

    @cached_property
    def live_chunks(self) -> Array:
        live: Array = self.live[self.segment.chunk_file]
        return live

    @cached_property
    def vector_sum(self) -> Array:
        """Of the live files."""
        total: Array = self.segment.columns["file_vector"][self.live].sum(0, np.int32)
        return total

    @cached_property
    def _dead(self) -> dict[str, Array]:
        return {}

    def frequencies(self, terms: Array) -> Array:
        if self.whole:
            return self.segment.terms.runs(terms)[1]
        items, which = self.segment.terms.joined(terms)
        return np.bincount(which[self.live_chunks[items >> TERM_BITS]], minlength=len(terms))

    def count(self, column: str, values: Array) -> Array:
        counts = self.segment.inverted(column).runs(values)[1]
        if self.whole:
            return counts
        if column not in self._dead:
            starts, files = (
                self.segment.starts[column.partition("_")[0]],
                np.flatnonzero(~self.live),
            )
            items = concat_ranges(starts[files], starts[files + 1] - starts[files])
            self._dead[column] = np.sort(self.segment.columns[column][items], axis=None)
        dead = self._dead[column]
        counts -= (dead.searchsorted(values, "right") - dead.searchsorted(values)) * (values > 0)
        return counts


class IndexReader:
    def __init__(self, index: Iterable[SegmentReader] = ()) -> None:
        self.parts = tuple(index)
        self.offsets = {
            level: starts_of(np.array([s.segment.size(level) for s in self.parts], np.int64))
            for level in ("file", *LEVELS)
        }
        self._firsts = {level: offsets.tolist() for level, offsets in self.offsets.items()}
        self._joined: dict[str, Array] = {}

    def without(self, paths: Iterable[str]) -> "IndexReader":
        paths = list(paths)
        return IndexReader(part.without(paths) for part in self.parts)

    @property
    def as_written(self) -> "IndexReader":
        """With credentials in its text. Only for the eyes of the person whose files these are."""
        return self._as_written or self

    @cached_property
    def _as_written(self) -> "IndexReader | None":
        if not any(part.segment.with_hidden_rows for part in self.parts):
            return None
        return IndexReader(replace(part, as_written=True) for part in self.parts)

    @cached_property
    def codebase(self) -> "Codebase":
        """What names mean in this version of the index. It goes when the version does."""
        from ifly_ls.syntax.codebase import Codebase

        return Codebase(IndexedProject(weakref.proxy(self)))

    def size(self, level: str) -> int:
        return int(self.offsets[level][-1])

    # Files

    def files(self) -> Iterator[tuple[int, File]]:
        for part, offset in self._each("file"):
            for number in np.flatnonzero(part.live).tolist():
                yield offset + number, part.segment.files[number]

    def find(self, path: str, digest: str | None = None) -> int | None:
        for part, offset in self._each("file"):
            number = part.segment.numbers.get(path)
            if number is None or not part.live[number]:
                continue
            if digest in (None, part.segment.files[number].digest):
                return offset + number
        return None

    def grouped(self, by: str, value: str) -> list[str]:
        return sorted(
            part.segment.files[number].path
            for part in self.parts
            for number in part.segment.groups.get((by, value), ())
            if part.live[number]
        )

    def file(self, file: int) -> File:
        segment, number = self._locate(file)
        return segment.files[number]

    def lines(self, file: int) -> list[str]:
        segment, number = self._locate(file)
        lines: list[str] = _unpacked(_LINES, self.file(file), lambda: segment.lines(number))
        if hidden := self._rows_to_restore(file):
            lines = list(lines)
            for row, line in hidden:
                lines[row] = line
        return lines

    def prefetch(self, files: Sequence[int]) -> None:
        """These files are about to be read. A store with its texts elsewhere gets them at once."""

    def data(self, file: int) -> bytes:
        """Its text in UTF-8. It is not cached, for a search may read every file."""
        if self._rows_to_restore(file):
            return "\n".join(self.lines(file)).encode()
        segment, number = self._locate(file)
        return segment.data(number)

    def outline(self, file: int) -> Outline:
        segment, number = self._locate(file)
        outline: Outline = _unpacked(_OUTLINES, self.file(file), lambda: segment.outline(number))
        return outline

    @cached_property
    def live(self) -> Array:
        return _join([part.live for part in self.parts], bool)

    @cached_property
    def live_chunks(self) -> Array:
        return _join([part.live_chunks for part in self.parts], bool)

    @cached_property
    def chunk_file(self) -> Array:
        return _join([s.segment.chunk_file + at for s, at in self._each("file")], np.int32)

    @cached_property
    def chunk_count(self) -> int:
        return int(self.live_chunks.sum())

    @cached_property
    def mean_length(self) -> float:
        lengths = self.column("chunk_length")[self.live_chunks] if self.parts else np.zeros(0)
        return float(lengths.sum(dtype=np.float64)) / max(self.chunk_count, 1)

    def starts(self, level: str) -> Array:
        """Where each file begins, at this level."""
        if level not in self._joined:
            self._joined[level] = starts_of(self.column(f"file_{level}"))
        return self._joined[level]

    def file_of(self, level: str, items: Array) -> Array:
        files: Array = self.starts(level).searchsorted(items, "right") - 1
        return files

    def items_of(self, level: str, files: Array) -> Array:
        starts = self.starts(level)
        return concat_ranges(starts[files], starts[files + 1] - starts[files])

    # Columns

    def column(self, name: str) -> Array:
        """A whole column. For files and chunks; the other levels are too long to join."""
        if name not in self._joined:
            self._joined[name] = _join([s.segment.columns[name] for s in self.parts], np.uint32)
        return self._joined[name]

    def take(self, name: str, items: Array) -> Array:
        level = name.partition("_")[0]
        return self._gather(level, items, lambda s, at, _: s.columns[name].take(at, 0, mode="clip"))

    def tokens_of(self, lines: Array) -> tuple[Array, Array]:
        """The tokens of these lines, and how many each line has."""

        def first_tokens(segment: Segment, at: Array, part: int) -> Array:
            firsts: Array = segment.token_starts.take(at, mode="clip") + self.offsets["token"][part]
            return firsts

        counts = self.take("line_tokens", lines)
        return concat_ranges(self._gather("line", lines, first_tokens), counts), counts

    def lines_of(self, tokens: Array) -> Array:
        def lines(segment: Segment, at: Array, part: int) -> Array:
            found: Array = segment.token_starts.searchsorted(at.astype(np.uint32), "right")
            found += self.offsets["line"][part] - 1
            return found

        return self._gather("token", tokens, lines)

    # Look-ups

    def holding(self, column: str, low: Array, high: Array | None = None) -> tuple[Array, Array]:
        """The live items that have one of these values, and which value each has."""
        level = column.partition("_")[0]
        found = [(s.segment.inverted(column).find(low, high), at) for s, at in self._each(level)]
        items = _join([items.astype(np.int64) + at for (items, _), at in found], np.int64)
        which = _join([which for (_, which), _ in found], np.int32)
        if all(part.whole for part in self.parts):
            return items, which
        live = self.live[self.file_of(level, items)]
        return items[live], which[live]

    def count(self, column: str, values: Array) -> Array:
        """How many live items have each value."""
        return sum((s.count(column, values) for s in self.parts), np.zeros(len(values), np.int64))

    def may_hold(self, literals: Sequence[bytes]) -> Array:
        """Per file, False if it is not live, or cannot hold all of these in any ASCII case."""
        possible = self.live.copy()
        for part, first in self._each("file"):
            filters, starts = part.segment.columns["gram_bits"], part.segment.starts["gram"]
            own = possible[first : first + len(part.live)]
            for literal in literals:
                own &= trigrams.may_hold(filters, starts, literal)
            if part.as_written:
                own[part.segment.with_hidden_rows] = part.live[part.segment.with_hidden_rows]
        return possible

    def postings(self, term: int) -> tuple[Array, Array]:
        """The live chunks that hold a term, in order, and the low bits of their postings."""
        return self.postings_of(np.array([term], np.uint32))[:2]

    def frequencies(self, terms: Array) -> Array:
        """How many live chunks hold each term."""
        return sum((s.frequencies(terms) for s in self.parts), np.zeros(len(terms), np.int64))

    def postings_of(self, terms: Array) -> tuple[Array, Array, Array]:
        """As `postings`, with the place of each one's term. A file's postings of a term adjoin."""
        runs, places = [], []
        for part, offset in self._each("chunk"):
            items, which = part.segment.terms.joined(terms)
            if not part.whole:
                live = part.live_chunks[items >> TERM_BITS]
                items, which = items[live], which[live]
            runs.append(items + (offset << TERM_BITS) if offset else items)
            places.append(which)
        items = _join(runs, np.uint32)
        return (items >> TERM_BITS).astype(np.intp), items.astype(np.uint8), _join(places, np.intp)

    def _each(self, level: str) -> Iterator[tuple[SegmentReader, int]]:
        return zip(self.parts, self._firsts[level], strict=False)

    def _rows_to_restore(self, file: int) -> Sequence[tuple[int, str]]:
        rows = self.file(file).hidden_rows
        is_shown = rows and self.parts[bisect_right(self._firsts["file"], file) - 1].as_written
        return rows if is_shown else ()

    def _locate(self, file: int) -> tuple[Segment, int]:
        part = bisect_right(self._firsts["file"], file) - 1
        return self.parts[part].segment, file - self._firsts["file"][part]

    def _gather(
        self, level: str, items: Array, read: Callable[[Segment, Array, int], Array]
    ) -> Array:
        """Read everything from the first part, which is the largest, then correct the rest."""
        offsets = self.offsets[level]
        filled = [part for part in range(len(self.parts)) if offsets[part + 1] > offsets[part]]
        first, *others = filled or [0]
        values = read(self.parts[first].segment, items, first)
        if others:
            rest = np.flatnonzero(items >= offsets[others[0]])
            for part in others:
                mine = rest[(items[rest] >= offsets[part]) & (items[rest] < offsets[part + 1])]
                values[mine] = read(self.parts[part].segment, items[mine] - offsets[part], part)
        return values


class IndexedProject(Project):
    """The index as the project that import resolution and type inference ask about."""

    def __init__(self, index: IndexReader) -> None:
        self.index = index
        self._symbols = Memo(partial(_symbols, index))

    def exists(self, path: str) -> bool:
        return self._find(path) is not None

    def text(self, path: str) -> str | None:
        file = self._find(path)
        return None if file is None else "\n".join(self.index.lines(file))

    def outline(self, path: str) -> Outline | None:
        file = self._find(path)
        return None if file is None else self.index.outline(file)

    def in_folder(self, folder: str) -> Sequence[str]:
        return self.index.grouped("folder", folder)

    def named(self, file_name: str) -> Sequence[str]:
        return self.index.grouped("name", file_name)

    def in_namespace(self, namespace: str) -> Sequence[str]:
        return self.index.grouped("namespace", namespace)

    def defining(self, name: str) -> Sequence[Definition]:
        return self._symbols["symbol_name", name]

    def members_of(self, owner: str) -> Sequence[Definition]:
        return self._symbols["symbol_owner", owner]

    def _find(self, path: str) -> int | None:
        file = self.index.find(path)
        return file if file is not None and self.index.file(file).digest else None


def _symbols(index: IndexReader, wanted: tuple[str, str]) -> list[Definition]:
    """Those with a value in a column."""
    symbols, _ = index.holding(wanted[0], words.keys(wanted[1:]))
    files = index.file_of("symbol", symbols)
    numbers = symbols - index.starts("symbol")[files]
    paths = {file: index.file(file).path for file in set(files.tolist())}
    return sorted(map(Definition, map(paths.__getitem__, files.tolist()), numbers.tolist()))


# A huge file counts for half of a cache, or it would be unpacked anew at every use.
_LINES: LRUCache[File, Any] = LRUCache(150_000, lambda lines: min(len(lines) + 20, 75_000))
_OUTLINES: LRUCache[File, Any] = LRUCache(40_000, lambda o: min(len(o.symbols) + 10, 20_000))
_caching = threading.Lock()


def _unpacked(cache: LRUCache[File, Any], file: File, unpack: Callable[[], Any]) -> Any:
    with _caching:
        value = cache.get(file)
    if value is None:
        value = unpack()
        with _caching:
            cache[file] = value
    return value


def _join(arrays: Sequence[Array], empty: Any) -> Array:
    if len(arrays) == 1:
        return arrays[0]
    return np.concatenate(arrays) if arrays else np.zeros(0, empty)
