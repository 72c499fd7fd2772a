"""Which text a suggestion is drawn from. Text of other files comes from the index or the history
of edits, neither of which holds a withheld file."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ifly_ls.completion.context.file import FileContext
from ifly_ls.completion.local.corpus import Fragment, Origin
from ifly_ls.completion.local.tokens import LONGEST_LINE
from ifly_ls.index import words
from ifly_ls.index.arrays import Array, Tally, distinct, rarest, sorting_order
from ifly_ls.workspace.edits import Edit

_ROWS_ABOVE, _ROWS_BELOW = 700, 400  # of the cursor's file; a line's first keystroke reads them all
_HALF_NEAR = 8  # the distance in rows at which nearness is a half
_HALF_RECENT = 6  # the same for the number of later edits
_MOST_EDITED_ROWS = 300
_MOST_RELATED_ROWS, _MOST_ROWS_OF_ONE = 8000, 2000
_MOST_POSTINGS = 4000  # read in one look-up; a commoner name says little
_SIMILAR_PLACES, _USAGES, _USAGES_ALIKE = 10, 14, 3
_NEIGHBOURS = {-1: 1.0, -2: 0.7, -3: 0.5, -4: 0.4, 1: 0.6, 2: 0.4}  # offsets, and their weights


def around_cursor(
    lines: Sequence[str], row: int, edits: Sequence[Edit], uri: str
) -> Iterator[Fragment]:
    """The cursor's file without the cursor's line."""
    recency = np.zeros(len(lines), np.float32)
    for edit, weight in list(_by_recency(edits))[::-1]:
        if edit.uri == uri:
            recency[edit.line : edit.line + len(edit.after)] = weight
    for origin, first, end in (
        (Origin.ABOVE, max(row - _ROWS_ABOVE, 0), row),
        (Origin.BELOW, row + 1, min(row + _ROWS_BELOW, len(lines))),
    ):
        nearness = _HALF_NEAR / (_HALF_NEAR - 1 + np.abs(np.arange(first, end) - row))
        yield Fragment(lines[first:end], origin, nearness, recency[first:end])


def edited(edits: Sequence[Edit], uri: str, row: int) -> Iterator[Fragment]:
    """What recent edits have removed, and what they have written out of `around_cursor`'s sight."""
    for edit, recency in _by_recency(edits):
        if edit.before:
            yield Fragment(edit.before, Origin.REMOVED, recency)
        if edit.after and not (edit.uri == uri and -_ROWS_ABOVE <= edit.line - row < _ROWS_BELOW):
            yield Fragment(edit.after, Origin.WRITTEN, recency, recency)


def similar(file: FileContext, lines: Sequence[str], row: int) -> Iterator[Fragment]:
    """Places in the project whose neighbouring lines share rare names with the cursor's."""
    index = file.index
    near = [
        (key, offset, weight)
        for offset, weight in _NEIGHBOURS.items()
        if 0 <= row + offset < len(lines)
        for key in set(words.name_keys_in(lines[row + offset][:LONGEST_LINE]))
    ]
    if not near:
        return
    keys, offsets, weights = map(np.array, zip(*near, strict=True))
    counts = index.count("token_name", keys.astype(np.uint32))
    chosen = rarest(counts, _MOST_POSTINGS)
    tokens, which = index.holding("token_name", keys[chosen].astype(np.uint32))
    which, places = np.divmod(
        distinct(which.astype(np.int64) << 32 | index.lines_of(tokens)), 1 << 32
    )
    which = chosen[which]
    worth = weights * file.idf(counts) ** 2
    votes = Tally(np.maximum(places - offsets[which], 0), worth[which])
    files = np.minimum(index.file_of("line", votes.keys), index.size("file") - 1)
    rows = votes.keys - index.starts("line")[files]
    is_new = index.live[files] & ~_in_sight(file, files, rows, row)
    scores = votes.values / worth.sum() * is_new
    for at in np.argsort(-scores, kind="stable")[:_SIMILAR_PLACES].tolist():
        if scores[at] > 0:
            texts = index.lines(files[at])[max(rows[at] - 3, 0) : rows[at] + 5]
            yield Fragment(texts, Origin.SIMILAR, scores[at])


def usages(file: FileContext, name: str, earlier: str, row: int) -> Iterator[Fragment]:
    """Lines of the project that hold a name, with a variety of names after it. Those come first
    that have the same name before it."""
    index, key = file.index, words.keys([name])
    if index.count("token_name", key)[0] > _MOST_POSTINGS:
        return
    tokens = index.holding("token_name", key)[0]
    files = index.file_of("token", tokens)
    rows = index.lines_of(tokens) - index.starts("line")[files]
    is_new = ~_in_sight(file, files, rows, row)
    tokens, files, rows = tokens[is_new], files[is_new], rows[is_new]
    if not len(tokens):
        return
    agrees = index.take("token_name", np.maximum(tokens - 1, 0)) == words.key(earlier)
    scores = (agrees + file.related.likeness[files]) / 2
    order = np.argsort(-scores, kind="stable")
    followers = index.take("token_name", np.minimum(tokens[order] + 1, index.size("token") - 1))
    grouped = sorting_order(followers)
    ranks = np.arange(len(order)) - followers[grouped].searchsorted(followers[grouped])
    for at in order[np.sort(grouped[ranks < _USAGES_ALIKE])][:_USAGES].tolist():
        yield Fragment([index.lines(files[at])[rows[at]]], Origin.USAGE, scores[at])


def related_files(file: FileContext, open_paths: Iterable[str]) -> list[int]:
    """Open files, files like this one and files that it imports, as many as are worth reading."""
    index, alike = file.index, file.related.files.tolist()
    imported = sorted(file.imported, key=lambda number: -file.related.likeness[number])
    wanted = [*file.numbers(list(open_paths))[:4], *alike[:6], *imported[:4], *alike, *imported]
    wanted = [number for number in dict.fromkeys(wanted) if number != file.number]
    sizes = np.minimum(index.column("file_line")[wanted], _MOST_ROWS_OF_ONE)
    return wanted[: int((sizes.cumsum() <= _MOST_RELATED_ROWS).sum())]


def whole_files(file: FileContext, numbers: Sequence[int]) -> Iterator[Fragment]:
    for number in numbers:
        texts = file.index.lines(number)[:_MOST_ROWS_OF_ONE]
        yield Fragment(texts, Origin.RELATED, float(file.related.likeness[number]))


def _by_recency(edits: Sequence[Edit]) -> Iterator[tuple[Edit, float]]:
    rows = 0
    for later, edit in enumerate(reversed(edits)):
        rows += len(edit.before) + len(edit.after)
        yield edit, _HALF_RECENT / (_HALF_RECENT + later)
        if rows > _MOST_EDITED_ROWS:
            return


def _in_sight(file: FileContext, files: Array, rows: Array, row: int) -> Array:
    seen: Array = (files == file.number) & (rows >= row - _ROWS_ABOVE) & (rows < row + _ROWS_BELOW)
    return seen
