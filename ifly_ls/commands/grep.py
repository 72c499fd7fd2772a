"""Every row that holds some text."""

from collections import Counter
from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from ifly_ls.commands.filtering import filters_of, note_if_nothing_passes
from ifly_ls.commands.matches import Page, Paging, Places, RowMatch
from ifly_ls.commands.table import Call, command
from ifly_ls.core.files import Skipped
from ifly_ls.core.positions import Position, Range
from ifly_ls.index.pictures import LONG_LINE
from ifly_ls.privacy.credentials import REACH
from ifly_ls.search.engine import SearchSource
from ifly_ls.search.grep import Deadline, matching_rows
from ifly_ls.search.patterns import Pattern
from ifly_ls.syntax.catalogue import language_of
from ifly_ls.syntax.notebooks import cell_at
from ifly_ls.workspace.blocks import Block
from ifly_ls.workspace.unindexed import Unindexed, unindexed

_MOST_CONTEXT = 100
_MARGIN = 100  # characters on each side of the match in a row that is cut


class GrepArguments(Paging, frozen=True):
    pattern: str
    regex: Annotated[bool, Meta(description="As ripgrep reads one.")] = False
    word: Annotated[bool, Meta(description="Match whole words only.")] = False
    ignore_case: bool = False
    context: Annotated[int, Meta(ge=0, le=_MOST_CONTEXT, description="Rows around a match.")] = 0


class GrepPage(Page, frozen=True):
    matches: list[RowMatch]


@command("ifly.grep", GrepArguments, bare="pattern")
def grep(call: Call, arguments: GrepArguments) -> GrepPage:
    """Every row that holds a text or matches a regular expression, by path and row."""
    pattern = Pattern(arguments.pattern, arguments.regex, arguments.word, arguments.ignore_case)
    filters = filters_of(call, arguments.languages, arguments.paths)
    sources, deadline = call.view.sources_to_show, Deadline(call.cancelled)
    others = [f for f in unindexed(call.view) if filters.admit(f.path, language_of(f.path))]
    found: list[tuple[str, str, Unindexed | tuple[SearchSource, int, list[int]]]] = [
        (source.repository.id, source.index.file(file).path, (source, file, rows))
        for source in sources
        for file, rows in matching_rows(source.index, pattern, filters, deadline)
    ]
    found += [(file.repository, file.path, file) for file in others]
    order = {source.repository.id: number for number, source in enumerate(sources)}
    found.sort(key=lambda entry: (order.get(entry[0], len(order)), entry[1]))

    places, shown, matches, unread = Places(call), set(), [], Counter[str]()
    files, total, end = 0, 0, arguments.start + arguments.page_size
    for _, _, entry in found:
        earlier = total
        if isinstance(entry, Unindexed):
            try:
                for block, row, line in _rows(entry, pattern, deadline, call.view.is_own):
                    if arguments.start <= total < end:
                        match = _cut(call, entry, block, row, line, *pattern.span(line))
                        matches.append(_with_context(call, match, block, row, arguments.context))
                    total += 1
            except Skipped as reason:
                unread[str(reason).partition(":")[0]] += 1
        else:
            source, file, rows = entry
            for row in rows[max(arguments.start - total, 0) : max(end - total, 0)]:
                shown.add((source.index, file))
                span = pattern.span(places.line(source, file, row))
                matches.append(places.match(source, file, row, *span, arguments.context))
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


def _with_context(call: Call, match: RowMatch, block: Block, row: int, context: int) -> RowMatch:
    if not context:
        return match
    rows, at = block.around(row, context, hides=not call.view.is_own)
    rows = [line[:LONG_LINE] + "…" * (len(line) > LONG_LINE) for line in rows]
    return replace(match, before=rows[:at], after=rows[at + 1 :])
