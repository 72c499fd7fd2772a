"""The retrieved lines and definitions that are worth weighing for a prompt."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ifly_ls.completion.context.file import INCLUDED
from ifly_ls.completion.retrieval.retriever import RetrievalResult
from ifly_ls.index.arrays import Array, Tally, top_k
from ifly_ls.index.reader import IndexReader
from ifly_ls.syntax.catalogue import table

USUAL_EXCERPT = 80  # characters besides the line that it is there for
_MOST_LINES, _MOST_SYMBOLS = 50, 60
_LIKE, _MOST_FILLING = 0.002, 300  # the least chance of lines that only fill a share, and how many
_LAST_EDITED = 3  # lines
_LATELY = 0.5  # the least recency of those


class Signature(NamedTuple):
    path: str
    symbol: int


class Seed(NamedTuple):
    """A row that may become an excerpt. Most never do, so their files are not read."""

    file: int
    row: int
    score: float = 0.0
    promise: float = 0.0  # about its excerpt's gain for a character
    near_copy: float = 0.0
    is_definition: bool = False


def similar_lines(retrieved: RetrievalResult, gains: Array) -> list[Seed]:
    """The lines that promise most; of equal ones, the best placed."""
    lines, index = retrieved.lines, retrieved.cursor.file.index
    numbers, fit = lines.candidates.numbers, lines.near_copy + lines.reused
    copies = Tally(index.take("line_key", numbers), fit, np.maximum)
    promises = gains / (index.take("line_width", numbers) + float(USUAL_EXCERPT))
    return _best(retrieved, promises * (fit >= copies.values[copies.places]), _MOST_LINES)


def filling(retrieved: RetrievalResult) -> list[Seed]:
    """The best last. The file's own lines are left to the window, which may yet take them."""
    lines, current = retrieved.lines, retrieved.cursor.file
    is_other = current.index.file_of("line", lines.candidates.numbers) != current.number
    seeds = _best(retrieved, lines.near_copy * (lines.near_copy >= _LIKE) * is_other, _MOST_FILLING)
    return sorted(seeds, key=lambda seed: seed.promise)


def last_edited(retrieved: RetrievalResult) -> list[Seed]:
    """What was just written in another file is often what is used next, whatever its words."""
    current, edited = retrieved.cursor.file, retrieved.cursor.line.edited
    is_other = current.index.file_of("line", edited.keys) != current.number
    latest = top_k(edited.values * (is_other & (edited.values >= _LATELY)), _LAST_EDITED)
    return [Seed(*place) for place in _located(current.index, "line", edited.keys[latest])]


def definitions(
    retrieved: RetrievalResult, gains: Array, has_structure: bool
) -> Iterator[Seed | Signature]:
    """In an outline if the file is imported, and else as it stands."""
    symbols, cursor = retrieved.symbols, retrieved.cursor
    current, index = cursor.file, cursor.file.index
    types = (*cursor.line.parents, *cursor.line.variable_types)
    is_outlined = current.visibility >= INCLUDED
    is_outlined[current.numbers([*cursor.receiver_files, *(t.path for t in types)])] = True
    is_outlined[current.number] = has_structure
    numbers = symbols.numbers[kept := top_k(gains, _MOST_SYMBOLS)]
    columns = index.take("symbol_row", numbers), symbols.needed[kept] / 2, gains[kept]
    for file, place, row, score, gain in _located(index, "symbol", numbers, *columns):
        if is_outlined[file]:
            yield Signature(index.file(file).path, place)
        elif retrieved.has_query:
            yield Seed(file, row, score, gain / USUAL_EXCERPT, is_definition=True)


def _best(retrieved: RetrievalResult, promises: Array, most: int) -> list[Seed]:
    """For code, another language's lines and a changelog's only mislead, unless just edited."""
    lines, cursor, index = retrieved.lines, retrieved.cursor, retrieved.cursor.file.index
    numbers, fit = lines.candidates.numbers, lines.near_copy + lines.reused
    if table(cursor.file.outline.language).grammar:
        is_kin = cursor.file.is_kin[index.file_of("line", numbers)]
        promises = promises * (is_kin | (cursor.line.edited[numbers] > 0))
    kept = top_k(promises * retrieved.has_query, most)
    columns = fit[kept] / 2, promises[kept], lines.near_copy[kept]
    return [Seed(*each) for each in _located(index, "line", numbers[kept], *columns)]


def _located(index: IndexReader, kind: str, items: Array, *columns: Array) -> list[tuple[Any, ...]]:
    """Each item's file, its place there and its columns. They go by path, so that ties do not
    depend on where the index holds a file."""
    files = index.file_of(kind, items)
    places = items - index.starts(kind)[files]
    rows = zip(*(column.tolist() for column in (files, places, *columns)), strict=True)
    return sorted(rows, key=lambda row: (index.file(row[0]).path, row[1]))
