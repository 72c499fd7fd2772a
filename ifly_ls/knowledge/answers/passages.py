"""A chunk in passages: short enough to be read by the reranker, and to be left out one by one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise, takewhile
from pathlib import PurePosixPath

import numpy as np

from ifly_ls.index.roles import Role
from ifly_ls.search.engine import SearchSource
from ifly_ls.search.features import chunks_of
from ifly_ls.syntax.outline import Symbol

_SHORTEST, _LONGEST = 260, 620  # characters; between them a passage ends with a paragraph


@dataclass(frozen=True)
class Passage:
    source: SearchSource = field(compare=False)
    uri: str
    rows: range
    file: int
    chunk: int
    number: int  # in its chunk, from 0
    count: int  # of its chunk's

    @cached_property
    def path(self) -> str:
        return self.source.index.file(self.file).path

    @cached_property
    def role(self) -> Role:
        return Role(self.source.index.column("file_role")[self.file])

    @cached_property
    def lines(self) -> list[str]:
        return self.source.index.lines(self.file)[self.rows.start : self.rows.stop]

    @cached_property
    def symbol(self) -> Symbol | None:
        number = self.source.index.column("chunk_symbol")[self.chunk]
        return self.source.index.outline(self.file).symbols[number] if number >= 0 else None

    @cached_property
    def title(self) -> str:
        name = self.symbol.name if self.symbol and self.number else ""
        return f"{PurePosixPath(self.path).stem} {name}"

    @cached_property
    def text(self) -> str:
        return "\n".join([self.title, *self.lines])


def of_chunk(source: SearchSource, chunk: int) -> list[Passage]:
    """The last has the blank lines below it, so that neighbours join up."""
    index = source.index
    file, (first, last) = int(index.chunk_file[chunk]), index.column("chunk_rows")[chunk].tolist()
    lines, uri = index.lines(file), source.repository.uri_of(index.file(file).path)
    blank = sum(1 for _ in takewhile(lambda line: not line.strip(), lines[last + 1 : last + 4]))
    starts = [first, *_breaks(lines, first, last)]
    return [
        Passage(source, uri, range(start, stop), file, chunk, number, len(starts))
        for number, (start, stop) in enumerate(pairwise([*starts, last + 1 + blank]))
    ]


def around(source: SearchSource, file: int, row: int) -> list[Passage]:
    """Those of the chunk that holds a row, from that row's on."""
    if not source.index.column("file_chunk")[file]:
        return []
    (chunk,) = chunks_of(source.index, np.array([file]), np.array([row])).tolist()
    return [passage for passage in of_chunk(source, chunk) if passage.rows.stop > row]


def beside(passage: Passage) -> list[Passage]:
    """The others of its chunk, and those of the chunks on each side."""
    first, stop = passage.source.index.starts("chunk")[passage.file : passage.file + 2].tolist()
    chunks = range(max(passage.chunk - 1, first), min(passage.chunk + 2, stop))
    return [each for chunk in chunks for each in of_chunk(passage.source, chunk) if each != passage]


def _breaks(lines: Sequence[str], first: int, last: int) -> Iterator[int]:
    sizes = [len(line.strip()) for line in lines[first : last + 1]]
    size, left = 0, sum(sizes)
    for at, own in enumerate(sizes):
        is_due = size + own > _LONGEST or (size > _SHORTEST and not sizes[at - 1])
        if is_due and size and own and left > _SHORTEST // 3:
            yield first + at
            size = 0
        size, left = size + own, left - own
