"""Where a name is defined: in the project, or else in a library that the project imports."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ifly_ls.commands.table import Call
from ifly_ls.index.roles import Role
from ifly_ls.search.engine import SearchSource
from ifly_ls.search.filters import Filters
from ifly_ls.search.references import files_with
from ifly_ls.syntax.codebase import Codebase
from ifly_ls.syntax.inference.names import Meaning
from ifly_ls.syntax.outline import Symbol
from ifly_ls.syntax.project import Definition, is_library
from ifly_ls.workspace.document import Document

_MOST_FILES, _MOST_PLACES = 20, 5  # that lead to a library; places in each


class Defined(NamedTuple):
    source: SearchSource
    path: str  # as it is shown
    uri: str
    language: str
    lines: Callable[[], list[str]]
    symbol: Symbol
    role: Role = Role.BORROWED
    file: int | None = None  # in the source's index; None in a library


def in_project(source: SearchSource, definitions: Iterable[Definition]) -> Iterator[Defined]:
    index = source.index
    for path, number in definitions:
        if (file := index.find(path)) is not None:
            uri, symbol = source.repository.uri_of(path), index.outline(file).symbols[number]
            language, lines = index.file(file).language, partial(index.lines, file)
            role = Role(index.column("file_role")[file])
            yield Defined(source, path, uri, language, lines, symbol, role, file)


def in_libraries(call: Call, source: SearchSource, owner: str, name: str) -> list[Defined]:
    """As the first file means it that knows the name, or its owner."""
    for word in filter(None, (owner, name)):
        for path in islice(files_with(source.index, Filters(), word), _MOST_FILES):
            file = _Importer(call, source, path)
            if found := file.members(owner, name) if word == owner else file.named(owner, name):
                return found
    return []


def in_library_at(call: Call, source: SearchSource, path: str, offset: int) -> list[Defined]:
    file = _Importer(call, source, path)
    span = source.index.codebase.code(path).name_at(offset)
    return file.installed(file.codebase.resolve(path, span[0]).definitions) if span else []


class _Importer:
    """A file of the project, with the libraries that it sees."""

    def __init__(self, call: Call, source: SearchSource, path: str) -> None:
        self._source, self._path = source, path
        document = Document.of(source.repository.uri_of(path), "")  # only its place counts
        self._project = call.view.project(document, source.index, waits=True)
        self.codebase = Codebase(self._project)

    def members(self, owner: str, name: str) -> list[Defined]:
        names = self.codebase.names(self._path)
        holders = [names.lookup(owner, self._path, -1, None), *map(Meaning, self._meanings(owner))]
        found = (self.installed(names.member(holder, name).definitions) for holder in holders)
        return next(filter(None, found), [])

    def named(self, owner: str, name: str) -> list[Defined]:
        found = self.installed(each for meaning in self._meanings(name) for each in meaning)
        return [each for each in found if owner in ("", each.symbol.owner)]

    def installed(self, definitions: Iterable[Definition]) -> list[Defined]:
        return [
            Defined(
                self._source,
                self._project.shown_path(each.path),
                Path(each.path).as_uri(),
                self.codebase.outline(each.path).language,
                partial((self._project.text(each.path) or "").split, "\n"),
                self.codebase.symbol(each),
            )
            for each in dict.fromkeys(definitions)
            if is_library(each.path)
        ]

    def _meanings(self, word: str) -> Iterator[tuple[Definition, ...]]:
        code = self.codebase.code(self._path)
        for offset in islice(code.occurrences(word, 0, len(code.text)), _MOST_PLACES):
            yield self.codebase.resolve(self._path, offset).definitions
