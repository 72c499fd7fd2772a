"""A segment: some analysed files, as columns of numbers. It never changes once made.

A column's name begins with its level: `line_width` has one value per line, in file order.
Nothing in a column points outside its own file, so segments merge by filtering and joining.
"""

import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import lz4.block
import numpy as np
from msgspec import msgpack

from ifly_ls.core import memory
from ifly_ls.index.arrays import Array, Postings, owners, starts_of
from ifly_ls.index.parsed import File
from ifly_ls.syntax.outline import Outline

LEVELS = ("line", "token", "chunk", "symbol", "text", "outline", "gram")
# A term's posting is the chunk's number above these bits: how often, and where, the chunk has it.
TERM_BITS = 8
TIMES, IN_LEAD, IN_TITLE = 63, 64, 128
_OUTLINES = msgpack.Decoder(Outline)
_inverting = threading.Lock()  # two at once would double the peak of memory


@dataclass(frozen=True, eq=False)
class Segment:
    files: Sequence[File]
    columns: dict[str, Array]  # `file_line` counts each file's lines, and so for every level
    terms: Postings

    def size(self, level: str) -> int:
        return len(self.files) if level == "file" else int(self.starts[level][-1])

    @cached_property
    def starts(self) -> dict[str, Array]:
        """Where each file begins, at each level."""
        return {level: starts_of(self.columns[f"file_{level}"]) for level in LEVELS}

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {file.path: number for number, file in enumerate(self.files)}

    @cached_property
    def with_hidden_rows(self) -> list[int]:
        return [number for number, file in enumerate(self.files) if file.hidden_rows]

    @cached_property
    def chunk_file(self) -> Array:
        return owners(self.columns["file_chunk"])

    @cached_property
    def token_starts(self) -> Array:
        """Where each line's tokens begin."""
        return starts_of(self.columns["line_tokens"]).astype(np.uint32)

    @cached_property
    def _inverted(self) -> dict[str, Postings]:
        return {}

    def inverted(self, column: str) -> Postings:
        """From each value of a column to its items, made on first use."""
        if column not in self._inverted:
            with _inverting:
                if column not in self._inverted:
                    self._inverted[column] = Postings.inverting(self.columns[column])
                    if self.columns[column].size > 1 << 20:
                        memory.release()
        return self._inverted[column]

    @cached_property
    def groups(self) -> dict[tuple[str, str], list[int]]:
        """The indexed files by folder, by name and by namespace."""
        groups = defaultdict(list)
        for number, file in enumerate(self.files):
            if file.digest:
                folder, _, name = file.path.rpartition("/")
                for group in (("folder", folder), ("name", name), ("namespace", file.namespace)):
                    groups[group].append(number)
        return dict(groups)

    def lines(self, number: int) -> list[str]:
        return self.data(number).decode().split("\n")

    def data(self, number: int) -> bytes:
        """A file's text in UTF-8."""
        return self._unpack("text", number)

    def outline(self, number: int) -> Outline:
        return _OUTLINES.decode(self._unpack("outline", number))

    def _unpack(self, level: str, number: int) -> bytes:
        first, end = self.starts[level][number : number + 2]
        data: bytes = lz4.block.decompress(self.columns[f"{level}_bytes"][first:end].data)
        return data


def merge(parts: Sequence[tuple[Segment, Array]]) -> Segment:
    """One segment of the files that each part's mask keeps."""
    columns = {
        name: np.concatenate([_kept(segment, name, keep) for segment, keep in parts])
        for name in parts[0][0].columns
    }
    files = [f for segment, keep in parts for f, k in zip(segment.files, keep, strict=True) if k]
    keys, items, chunks = [], [], 0
    for segment, keep in parts:
        terms, kept = segment.terms, keep[segment.chunk_file]
        keys.append(np.repeat(terms.keys, np.diff(terms.starts)))
        items.append(terms.items + np.uint32(chunks << TERM_BITS))
        if not kept.all():
            chunk, dropped = terms.items >> TERM_BITS, np.cumsum(~kept, dtype=np.uint32)
            items[-1] -= (dropped << TERM_BITS)[chunk]
            keys[-1], items[-1] = keys[-1][kept[chunk]], items[-1][kept[chunk]]
        chunks += int(kept.sum())
    return Segment(files, columns, Postings.of(np.concatenate(keys), np.concatenate(items)))


def _kept(segment: Segment, column: str, keep: Array) -> Array:
    level, values = column.partition("_")[0], segment.columns[column]
    if keep.all():
        return values
    return values[keep if level == "file" else np.repeat(keep, segment.columns[f"file_{level}"])]
