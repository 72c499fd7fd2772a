"""Every row that holds some text, and every use of a name."""

from collections import Counter
from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta
from msgspec.structs import astuple

from ifly_ls.commands.filtering import Filtered, filters_of, note_if_nothing_passes
from ifly_ls.commands.table import Call, command
from ifly_ls.core.errors import InputError
from ifly_ls.core.files import Skipped
from ifly_ls.core.positions import Position, Range
from ifly_ls.core.records import Record
from ifly_ls.core.settings import Positive
from ifly_ls.index.pictures import LONG_LINE
from ifly_ls.privacy.credentials import REACH
from ifly_ls.search import references as finder
from ifly_ls.search.engine import Source
from ifly_ls.search.grep import Deadline, matching_rows
from ifly_ls.search.patterns import Pattern
from ifly_ls.search.references import Target, UseKind
from ifly_ls.syntax.catalogue import language_of
from ifly_ls.syntax.notebooks import cell_at
from ifly_ls.workspace.blocks import Block
from ifly_ls.workspace.unindexed import Unindexed, unindexed

_MARGIN = 100  # characters on each side of the match in a row that is cut


class _Paging(Filtered, frozen=True, kw_only=True):
    current_page: Positive = 1
    page_size: Positive = 100

    @property
    def start(self) -> int:
        return (self.current_page - 1) * self.page_size


class GrepArguments(_Paging, frozen=True):
    pattern: str
    regex: Annotated[bool, Meta(description="The pattern has RE2's syntax.")] = False
    word: Annotated[bool, Meta(description="Match whole words only.")] = False
    ignore_case: bool = False


class ReferencesArguments(_Paging, frozen=True):
    symbol: Annotated[str, Meta(description="A name, or Type.name.")] = ""
    uri: str = ""
    position: Position | None = None


class RowMatch(Record, frozen=True, omit_defaults=True):
    file_path: str
    uri: str
    row: int
    range: Range
    text: str
    symbol: str
    cell: int | None  # in a notebook, from 1
    text_start: int = 0  # the column of `text`, where it is only part of the row


class Reference(RowMatch, frozen=True, kw_only=True):
    kind: UseKind


class _Page(Record, frozen=True, kw_only=True):
    total: int
    files: int
    current_page: int
    page_size: int
    ready: bool
    notices: list[str]


class GrepPage(_Page, frozen=True):
    matches: list[RowMatch]


class ReferencePage(_Page, frozen=True):
    definitions: list[RowMatch]
    matches: list[Reference]


@command("ifly.grep", GrepArguments, bare="pattern")
def grep(call: Call, arguments: GrepArguments) -> GrepPage:
    """Every row that holds a text or matches a regular expression, by path and row."""
    pattern = Pattern(arguments.pattern, arguments.regex, arguments.word, arguments.ignore_case)
    filters = filters_of(call, arguments.languages, arguments.paths)
    sources, deadline = call.view.sources_to_show, Deadline(call.cancelled)
    others = [f for f in unindexed(call.view) if filters.admit(f.path, language_of(f.path))]
    found: list[tuple[str, str, Unindexed | tuple[Source, int, list[int]]]] = [
        (source.repository.id, source.index.file(file).path, (source, file, rows))
        for source in sources
        for file, rows in matching_rows(source.index, pattern, filters, deadline)
    ]
    found += [(file.repository, file.path, file) for file in others]
    order = {source.repository.id: number for number, source in enumerate(sources)}
    found.sort(key=lambda entry: (order.get(entry[0], len(order)), entry[1]))

    places, shown, matches, unread = _Places(call), set(), [], Counter[str]()
    files, total, end = 0, 0, arguments.start + arguments.page_size
    for _, _, entry in found:
        earlier = total
        if isinstance(entry, Unindexed):
            try:
                for block, row, line in _rows(entry, pattern, deadline, call.view.is_own):
                    if arguments.start <= total < end:
                        matches.append(_cut(call, entry, block, row, line, *pattern.span(line)))
                    total += 1
            except Skipped as reason:
                unread[str(reason).partition(":")[0]] += 1
        else:
            source, file, rows = entry
            for row in rows[max(arguments.start - total, 0) : max(end - total, 0)]:
                shown.add((source.index, file))
                span = pattern.span(places.line(source, file, row))
                matches.append(places.match(source, file, row, *span))
            total += len(rows)
        files += total > earlier
    if call.view.hide_stale(shown):
        return grep(call, arguments)
    if unread:
        kinds = ", ".join(f"{kind}: {count:,}" for kind, count in sorted(unread.items()))
        many = "1 file was" if unread.total() == 1 else f"{unread.total():,} files were"
        call.view.notice(f"{many} not searched ({kinds}); `ifly-ls status` lists which.")
    if not found:
        note_if_nothing_passes(call, filters, sources)
    return GrepPage(
        matches,
        total=total,
        files=files,
        current_page=arguments.current_page,
        page_size=arguments.page_size,
        ready=call.snapshot.ready,
        notices=call.view.notices,
    )


def _rows(
    file: Unindexed, pattern: Pattern, deadline: Deadline, is_own: bool
) -> Iterator[tuple[Block, int, str]]:
    """Each matching row with its place in its block. Hiding is slow, so few rows go through it."""
    for block in file.blocks:
        deadline.check()
        if is_own:
            yield from ((block, row, block.rows[row]) for row in pattern.rows(block.text.encode()))
            continue
        for start, stop in _runs(pattern.prefilter.rows(block.text.encode())):
            deadline.check()
            lines = block.shared(start, stop)
            rows = pattern.rows("".join(f"{line}\n" for line in lines).encode())
            yield from ((block, start + row, lines[row]) for row in rows)


def _runs(rows: Iterator[int]) -> list[list[int]]:
    """The start and stop of each group of rows that lie close together."""
    runs: list[list[int]] = []
    for row in rows:
        if not runs or row - runs[-1][1] > 2 * REACH:
            runs.append([row, row])
        runs[-1][1] = row + 1
    return runs


def _cut(
    call: Call, file: Unindexed, block: Block, row: int, line: str, first: int, end: int
) -> RowMatch:
    """A match in a file without an outline, whose rows may be of any length."""
    start, stop = 0, len(line)
    if len(line) > LONG_LINE:
        start, stop = max(first - _MARGIN, 0), min(end, first + _MARGIN) + _MARGIN
    before = "…" * (start > 0) + line[start:first]
    text = before + line[first:stop] + "…" * (stop < len(line))
    width, cell = call.encoding.width, cell_at(file.path, block.rows, row)
    row, column = block.first + row, width(line[:first])
    span = Range(Position(row, column), Position(row, column + width(line[first:end])))
    return RowMatch(file.path, file.uri, row + 1, span, text, "", cell, column - width(before))


@command("ifly.references", ReferencesArguments, bare="symbol")
def references(call: Call, arguments: ReferencesArguments) -> ReferencePage:
    """Where a name is defined, and its uses in code: not in comments or strings, and without the
    namesakes that imports or types rule out. Give `symbol`, or `uri` and `position`."""
    filters, deadline = (
        filters_of(call, arguments.languages, arguments.paths),
        Deadline(call.cancelled),
    )
    targets = list(_targets(call, arguments))
    found = [(s, use) for s, t in targets for use in finder.uses(s.index, t, filters, deadline)]
    shown = found[arguments.start : arguments.start + arguments.page_size]
    defined = [(s, place) for s, target in targets for place in finder.declared(s.index, target)]
    if call.view.hide_stale({(source.index, use.file) for source, use in [*shown, *defined]}):
        return references(call, arguments)
    if not found:
        note_if_nothing_passes(call, filters, [source for source, _ in targets])
    if targets and not defined and not targets[0][1].local:
        name = targets[0][1].name
        outcome = f", so every use of {name} is listed" if found else ""
        call.view.notice(f"No definition of {arguments.symbol or name} was found{outcome}.")

    places = _Places(call)

    def match(source: Source, use: finder.Use) -> RowMatch:
        return places.match(source, use.file, use.row, use.column, use.column + len(use.name))

    return ReferencePage(
        [match(*definition) for definition in defined],
        [Reference(*astuple(match(source, use)), kind=use.kind) for source, use in shown],
        total=len(found),
        files=len({(source.repository.id, use.file) for source, use in found}),
        current_page=arguments.current_page,
        page_size=arguments.page_size,
        ready=call.snapshot.ready,
        notices=call.view.notices,
    )


def _targets(call: Call, arguments: ReferencesArguments) -> Iterator[tuple[Source, Target]]:
    if arguments.symbol:
        for source in call.view.sources_to_show:
            yield source, finder.target_named(source.index, arguments.symbol)
        return
    if not (arguments.uri and arguments.position):
        raise InputError("symbol: give a name, or else uri and position.")
    document = call.view.document(arguments.uri)
    at = call.encoding.from_client(document.lines, arguments.position)
    _, path = call.snapshot.place(document)
    name, column = finder.name_at(document.lines[at.line], at.character)
    for source in call.view.sources_to_show:
        if source.index.find(path, document.digest) is not None:
            yield source, finder.target_at(source.index, path, name, at.line, column)
        else:
            yield source, finder.target_named(source.index, name)


class _Places:
    """Makes matches. They come file by file, so only the last file is kept."""

    def __init__(self, call: Call) -> None:
        self._encoding = call.encoding
        self._open: tuple[Source, int] | None = None

    def line(self, source: Source, file: int, row: int) -> str:
        if self._open != (source, file):
            self._open, self._path = (source, file), source.index.file(file).path
            self._lines, self._uri = source.index.lines(file), source.repository.uri_of(self._path)
            self._names = [""] * len(self._lines)
            for symbol in source.index.outline(file).symbols:  # inner ones come later
                rows = slice(symbol.span[0], symbol.span[2] + 1)
                name = f"{symbol.owner}.{symbol.name}" if symbol.owner else symbol.name
                if symbol.body or not self._names[symbol.span[0]]:
                    self._names[rows] = [name] * len(self._names[rows])
        return self._lines[row]

    def match(self, source: Source, file: int, row: int, first: int, end: int) -> RowMatch:
        line = self.line(source, file, row)
        span = Range(Position(row, first), Position(row, end))
        span = self._encoding.range_to_client(self._lines, span)
        cell = cell_at(self._path, self._lines, row)
        return RowMatch(self._path, self._uri, row + 1, span, line, self._names[row], cell)
