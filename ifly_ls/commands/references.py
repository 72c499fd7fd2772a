"""Where a name is defined, implemented and used."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Annotated, NamedTuple

from msgspec import Meta
from msgspec.structs import astuple

from ifly_ls.commands.definitions import Defined, in_libraries, in_library_at
from ifly_ls.commands.filtering import filters_of, note_if_nothing_passes
from ifly_ls.commands.matches import Page, Paging, Places, RowMatch
from ifly_ls.commands.table import Call, command
from ifly_ls.core.errors import InputError
from ifly_ls.core.positions import Position
from ifly_ls.search.engine import SearchSource
from ifly_ls.search.filters import Filters
from ifly_ls.search.generated import origins
from ifly_ls.search.grep import Deadline
from ifly_ls.search.references import files_with, split_symbol, target_named
from ifly_ls.syntax import reading
from ifly_ls.syntax import references as finder
from ifly_ls.syntax.references import Target, Use, UseKind


class ReferencesArguments(Paging, frozen=True):
    symbol: Annotated[str, Meta(description="A name, or Type.name.")] = ""
    uri: str = ""
    position: Position | None = None


class Reference(RowMatch, frozen=True, kw_only=True):
    kind: UseKind
    sure: bool


class ReferencePage(Page, frozen=True):
    definitions: list[RowMatch]
    implementations: list[RowMatch]
    matches: list[Reference]


class _Sought(NamedTuple):
    source: SearchSource
    target: Target
    in_libraries: Callable[[], list[Defined]]  # asked only if the project has no definition


class _Found(NamedTuple):
    source: SearchSource
    use: Use

    @property
    def file(self) -> int:
        return self.source.index.find(self.use.path) or 0


@command("ifly.references", ReferencesArguments, bare="symbol")
def references(call: Call, arguments: ReferencesArguments) -> ReferencePage:
    """Where a name is defined and implemented, and its uses in code: first the sure ones, then
    those whose receiver's type is unknown. Give `symbol`, or `uri` and `position`."""
    filters = filters_of(call, arguments.languages, arguments.paths)
    deadline = Deadline(call.cancelled)
    sought = _named(call, arguments.symbol) if arguments.symbol else list(_at(call, arguments))
    defined, heirs, found = list[_Found](), list[_Found](), list[_Found]()
    for source, target, _ in sought:
        index = source.index
        anywhere = partial(files_with, index, Filters())
        places = finder.declarations(index.codebase, target) or _origins(source, arguments.symbol)
        defined += (_Found(source, use) for use in places)
        heirs += (
            _Found(source, u) for u in finder.implementations(index.codebase, target, anywhere)
        )
        found += (_Found(source, use) for use in _rows(source, target, filters, deadline))
    found.sort(key=lambda each: not each.use.sure)
    shown = found[arguments.start : arguments.start + arguments.page_size]
    if call.view.hide_stale({(each.source.index, each.file) for each in shown + defined + heirs}):
        return references(call, arguments)
    if not found:
        note_if_nothing_passes(call, filters, [each.source for each in sought])
    installed = [] if defined else next(filter(None, (s.in_libraries() for s in sought)), [])
    if sought and not (defined or installed):
        name = sought[0].target.name
        outcome = f", so every use of {name} is listed as possible" if found else ""
        call.view.notice(f"No definition of {arguments.symbol or name} was found{outcome}.")

    maker = Places(call)

    def match(each: _Found) -> RowMatch:
        row, column, name = each.use[1:4]
        return maker.match(each.source, each.file, row, column, column + len(name))

    return ReferencePage(
        [*map(match, defined), *map(maker.declared, installed)],
        list(map(match, heirs)),
        [
            Reference(*astuple(match(each)), kind=each.use.kind, sure=each.use.sure)
            for each in shown
        ],
        total=len(found),
        files=len({(each.source.repository.id, each.use.path) for each in found}),
        current_page=arguments.current_page,
        page_size=arguments.page_size,
        ready=call.snapshot.ready,
        notices=call.view.notices,
    )


def _rows(source: SearchSource, target: Target, filters: Filters, deadline: Deadline) -> list[Use]:
    """One use for each row: its first sure one, or else its first."""
    codebase, rows = source.index.codebase, dict[tuple[str, int], Use]()
    if (target, filters) not in codebase.searches:  # the next page needs no search
        holding = partial(files_with, source.index, filters)
        codebase.searches[target, filters] = finder.uses(codebase, target, holding, deadline.check)
    for use in codebase.searches[target, filters]:
        if use[:2] not in rows or (use.sure and not rows[use[:2]].sure):
            rows[use[:2]] = use
    return list(rows.values())


def _origins(source: SearchSource, symbol: str) -> list[Use]:
    """Where a name that no line defines is generated from."""
    owner, name = split_symbol(symbol) if symbol else ("", "")
    found = tuple(origins(source.index, name, owner))
    return finder.declarations(source.index.codebase, Target(name, found))


def _named(call: Call, symbol: str) -> list[_Sought]:
    owner, name = split_symbol(symbol)
    found = [
        _Sought(s, target_named(s.index, owner, name), partial(in_libraries, call, s, owner, name))
        for s in call.view.sources_to_show
    ]
    # Folders are separate projects, so one that lacks the definition has only namesakes.
    return [each for each in found if each.target.definitions] or found


def _at(call: Call, arguments: ReferencesArguments) -> Iterator[_Sought]:
    if not (arguments.uri and arguments.position):
        raise InputError("symbol: give a name, or else uri and position.")
    lines = call.view.document(arguments.uri).lines
    at = call.encoding.from_client(lines, arguments.position)
    document = call.view.as_written(arguments.uri)  # the index knows it by this text's digest
    folder, path = call.snapshot.place(document)
    for source in call.view.sources_to_show:
        if folder and source.repository.id != folder.repository.id:
            continue
        index = source.index
        if is_indexed := index.find(path, document.digest) is not None:
            offset = index.codebase.code(path).offset(at.line, at.character)
            target = finder.target_at(index.codebase, path, offset)
        else:
            code = reading.read(lines[at.line], document.language)
            span = code.name_at(at.character)
            target = Target(code.raw[slice(*span)]) if span else None
        if target is None:
            raise InputError("position: there is no name there.")
        if not (target.definitions or target.local):
            target = target_named(index, "", target.name)
        installed = partial(in_library_at, call, source, path, offset) if is_indexed else list
        yield _Sought(source, target, installed)
