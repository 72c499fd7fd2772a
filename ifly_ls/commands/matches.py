"""Rows of files as grep and references give them, a page at a time."""

from msgspec.structs import replace

from ifly_ls.commands.definitions import Defined
from ifly_ls.commands.filtering import Filtered
from ifly_ls.commands.table import Call
from ifly_ls.core.positions import Position, Range
from ifly_ls.core.records import Record
from ifly_ls.core.settings import Positive
from ifly_ls.search.engine import SearchSource
from ifly_ls.syntax.notebooks import cell_at


class Paging(Filtered, frozen=True, kw_only=True):
    current_page: Positive = 1
    page_size: Positive = 100

    @property
    def start(self) -> int:
        return (self.current_page - 1) * self.page_size


class RowMatch(Record, frozen=True, omit_defaults=True):
    file_path: str
    uri: str
    row: int
    range: Range
    text: str
    symbol: str
    cell: int | None  # in a notebook, from 1
    text_start: int = 0  # the column of `text`, where it is only part of the row
    before: list[str] | None = None  # the rows around it, if they were asked for
    after: list[str] | None = None
    signature: str | None = None  # of a library's definition, which an agent cannot open


class Page(Record, frozen=True, kw_only=True):
    total: int
    files: int
    current_page: int
    page_size: int
    ready: bool
    notices: list[str]


class Places:
    """Makes matches. They come file by file, so only the last file is kept."""

    def __init__(self, call: Call) -> None:
        self._encoding = call.encoding
        self._open: tuple[SearchSource, int] | None = None

    def line(self, source: SearchSource, file: int, row: int) -> str:
        if self._open != (source, file):
            self._open, self._path = (source, file), source.index.file(file).path
            self._lines, self._uri = source.index.lines(file), source.repository.uri_of(self._path)
            self._names = [""] * len(self._lines)
            for symbol in source.index.outline(file).symbols:  # inner ones come later
                rows = slice(symbol.span[0], symbol.span[2] + 1)
                if symbol.body or not self._names[symbol.span[0]]:
                    self._names[rows] = [symbol.qualified_name] * len(self._names[rows])
        return self._lines[row]

    def match(
        self, source: SearchSource, file: int, row: int, first: int, end: int, context: int = 0
    ) -> RowMatch:
        line = self.line(source, file, row)
        span = self._span(self._lines, row, first, end)
        cell = cell_at(self._path, self._lines, row)
        match = RowMatch(self._path, self._uri, row + 1, span, line, self._names[row], cell)
        if not context:
            return match
        last = len(self._lines) - (not self._lines[-1])  # nothing follows the last line end
        before = self._lines[max(row - context, 0) : row]
        after = self._lines[row + 1 : min(row + 1 + context, last)]
        return replace(match, before=before, after=after)

    def declared(self, defined: Defined) -> RowMatch:
        symbol, lines, row = defined.symbol, defined.lines(), defined.symbol.row
        column = max(lines[row].find(symbol.name), 0)
        span = self._span(lines, row, column, column + len(symbol.name))
        place = defined.path, defined.uri, row + 1, span
        return RowMatch(*place, lines[row], symbol.qualified_name, None, signature=symbol.signature)

    def _span(self, lines: list[str], row: int, first: int, end: int) -> Range:
        span = Range(Position(row, first), Position(row, end))
        return self._encoding.range_to_client(lines, span)
