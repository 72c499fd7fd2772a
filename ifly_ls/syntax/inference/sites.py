"""Where an expression stands, and the little code around it that says what its names mean."""

from collections.abc import Sequence
from typing import NamedTuple

from ifly_ls.syntax import catalogue, reading
from ifly_ls.syntax.code import Code
from ifly_ls.syntax.outline import Kind, Outline
from ifly_ls.syntax.project import Definition

MAX_LINE = 400  # characters of a line that are read
_FUNCTION_ROWS = 400  # above a place
_HEAD_ROWS = 12  # of a longer function, for its parameters
_LOOSE_ROWS = 40  # above a place outside any function, at least


class Site(NamedTuple):
    code: Code
    offset: int
    scope: Definition  # the symbol around it, or -1 in its file

    def at(self, offset: int) -> "Site":
        return Site(self.code, offset, self.scope)


def excerpt(outline: Outline, scope: Definition, lines: Sequence[str], row: int, last: str) -> Site:
    """The function around a row, up to `last` in that row's place. The site is at its end."""
    table, symbols = catalogue.table(outline.language), outline.symbols
    function, index = None, scope.symbol
    while index >= 0:
        if symbols[index].kind == Kind.FUNCTION or not function:
            function = symbols[index]
        index = symbols[index].parent
    head = [table.prologue]
    if function and function.kind == Kind.FUNCTION:
        first = min(function.top, row)
        if function.parent >= 0 and symbols[function.parent].kind != Kind.NAMESPACE:
            head.append(table.enclosure)
        if row - first > _FUNCTION_ROWS:
            head += lines[
                first : min(function.body[0] + 1, first + _HEAD_ROWS) if function.body else first
            ]
            first = _statement_start(lines, row - _FUNCTION_ROWS, row)
    else:
        first = _loose_start(outline, lines, row)
    rows = [*head, *(line[:MAX_LINE] for line in lines[first:row]), last[-MAX_LINE:]]
    code = reading.read_excerpt("\n".join(rows), outline.language)
    return Site(code, len(code.raw), scope)


def _loose_start(outline: Outline, lines: Sequence[str], row: int) -> int:
    """Outside the outline's functions, as in a test's callbacks, go up to the left margin."""
    ends = (s.span[2] + 1 for s in outline.symbols if s.body and s.span[2] < row)
    floor = max(max(ends, default=0), row - _FUNCTION_ROWS)
    rows = range(row - _LOOSE_ROWS, floor, -1)
    margin = next((at for at in rows if lines[at][:1].isalpha()), floor)
    return _statement_start(lines, margin, row)


def _statement_start(lines: Sequence[str], first: int, row: int) -> int:
    """The first row from `first` on that is not inside a block which began above it."""
    rows = [at for at in range(first, row) if lines[at].lstrip()[:1].isalpha()]
    return min(rows, key=lambda at: len(lines[at]) - len(lines[at].lstrip()), default=first)
