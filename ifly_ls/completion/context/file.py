"""The file being edited: its parse, its imports and types, and its place in the index."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from ifly_ls.completion.context.related import RelatedFiles
from ifly_ls.index.arrays import Array, Tally
from ifly_ls.index.reader import IndexReader
from ifly_ls.libraries.project import ProjectWithLibraries
from ifly_ls.syntax.imports import Dependency, included, resolve
from ifly_ls.syntax.outline import Kind, Outline
from ifly_ls.syntax.types import Types
from ifly_ls.workspace.parses import Parse
from ifly_ls.workspace.snapshot import locate

IMPORTED, IMPLICIT, INCLUDED = 3, 2, 1  # how a file is visible from this one


@dataclass(frozen=True, eq=False)
class FileContext:
    parse: Parse
    views: tuple[IndexReader, ...]  # of each workspace folder, the file's own first
    root: Path | None  # of its folder
    project: ProjectWithLibraries

    @cached_property
    def index(self) -> IndexReader:
        parts = [part for view in self.views for part in view.parts]
        return self.views[0] if len(self.views) == 1 else IndexReader(parts)

    @property
    def outline(self) -> Outline:
        return self.parse.outline

    @cached_property
    def number(self) -> int:
        """The file's, in `index`."""
        return self.views[0].find(self.parse.file.path) or 0

    @cached_property
    def dependencies(self) -> list[Dependency]:
        return resolve(self.parse.file.path, self.outline, self.project)

    @cached_property
    def types(self) -> Types:
        return Types(self.parse.file.path, self.outline, self.project)

    def number_of(self, uri: str) -> int | None:
        """Of a file in the same folder."""
        root, path = locate(uri, [self.root] if self.root else [])
        return self.views[0].find(path) if root else None

    def numbers(self, paths: list[str]) -> list[int]:
        return [number for path in paths if (number := self.views[0].find(path)) is not None]

    @cached_property
    def visibility(self) -> Array:
        """Per file."""
        visibility = np.zeros(self.index.size("file"), np.uint8)
        headers = included(self.parse.file.path, self.outline, self.project)
        visibility[self.numbers(headers)] = INCLUDED
        for dependency in sorted(self.dependencies, key=lambda d: not d.implicit):
            level = IMPLICIT if dependency.implicit else IMPORTED
            visibility[self.numbers(list(dependency.paths))] = level
        visibility[self.number] = 0
        return visibility

    @cached_property
    def imported(self) -> list[int]:
        return self.numbers([path for each in self.dependencies for path in each.paths[:40]])

    @cached_property
    def names(self) -> Tally:
        """How often the file has each name."""
        return Tally(self._own("token", "name"))

    @cached_property
    def known_words(self) -> Array:
        """For each short key, whether the file has such a word."""
        known = np.zeros(1 << 16, bool)
        known[self._own("line", "words")] = True
        return known

    def idf(self, counts: Array) -> Array:
        """From 0 for a name on every line to about 1 for one that stands once."""
        lines = max(self.line_count, 2000)
        idf: Array = np.log1p(lines / (counts + 1.0)) / np.log(lines)
        return idf.astype(np.float32)

    @cached_property
    def line_count(self) -> int:
        return int(self.index.column("file_line")[self.index.live].sum())

    @cached_property
    def related(self) -> RelatedFiles:
        keys = self.names.keys
        idf = self.idf(self.index.count("token_name", keys))
        return RelatedFiles(self.index, self.number, Tally(keys, idf))

    @cached_property
    def is_kin(self) -> Array:
        """Per file: whether its language is of this file's family."""
        family = self.index.column("file_family")
        is_kin: Array = family == family[self.number]
        return is_kin

    @cached_property
    def spans(self) -> Array:
        """Per symbol of the file: its first and last row, and whether it is a function."""
        rows = [(s.span[0], s.span[2], s.kind is Kind.FUNCTION) for s in self.outline.symbols]
        return np.array(rows, np.int64).reshape(-1, 3)

    def enclosing(self, row: int) -> list[int]:
        """The symbols around a row, the innermost last."""
        return np.flatnonzero((self.spans[:, 0] <= row) & (row <= self.spans[:, 1])).tolist()

    def _own(self, level: str, column: str) -> Array:
        items = self.index.items_of(level, np.array([self.number]))
        return self.index.take(f"{level}_{column}", items)
