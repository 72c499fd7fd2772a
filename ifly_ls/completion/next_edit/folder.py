"""One request's view of a workspace folder. A notebook's open cells are one file."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate

import numpy as np

from ifly_ls.completion.next_edit.candidates import File
from ifly_ls.completion.next_edit.changes import Change
from ifly_ls.core.errors import InputError
from ifly_ls.core.memo import Memo
from ifly_ls.core.uris import notebook_of
from ifly_ls.index import words
from ifly_ls.index.reader import IndexedProject, IndexReader
from ifly_ls.syntax import catalogue, notebooks
from ifly_ls.syntax.codebase import Codebase
from ifly_ls.workspace.document import Document
from ifly_ls.workspace.view import WorkspaceView

_MAX_OPEN = 300  # the last edited documents; the others are read as they were saved
_TOKENS_AT_ONCE = 2000


class Folder:
    """Text comes from the open documents and the stored index, so no parse is waited for."""

    def __init__(self, view: WorkspaceView, document: Document) -> None:
        self._view, self._family = view, catalogue.family(document.language)
        self._state, self.path = view.snapshot.place(document)
        self._index = self._state.index if self._state else IndexReader()
        self._own = document
        self._files = Memo.of_method(self._read)
        self.project = IndexedProject(self._index)
        # Each open file's documents: one, or a notebook's cells, whose names sort in their order.
        self._documents: dict[str, list[Document]] = {}
        opened = {each.uri: each for each in (*view.snapshot.documents[-_MAX_OPEN:], document)}
        for uri, each in sorted(opened.items()):
            if path := self.path_of(uri):
                self._documents.setdefault(path, []).append(each)

    def path_of(self, uri: str) -> str | None:
        """None for a document that is not in this folder."""
        state, path = self._view.snapshot.place_of(uri)
        is_own = uri.partition("#")[0] == self._own.uri.partition("#")[0]
        return path if is_own or (state and state is self._state) else None

    def has(self, uri: str) -> bool:
        return self.path_of(uri) is not None

    def first_row(self, uri: str, path: str) -> int:
        """Where a document starts in its file."""
        return next((row for each, row in self._parts(path) if each.uri == uri), 0)

    def document_at(self, path: str, row: int) -> tuple[Document, int] | None:
        """The document in which an editor can change a file's row, and the row there."""
        for document, first in self._parts(path):
            if 0 <= row - first < len(document.lines):
                return document, row - first
        if not self._state or path in self._documents or notebooks.is_notebook(path):
            return None  # a closed notebook is JSON, in which a cell's rows mean something else
        try:
            return self._view.document((self._state.root / path).as_uri()), row
        except InputError:  # it has been deleted since it was indexed
            return None

    def file(self, path: str) -> File:
        return self._files[path]

    def holding(self, word: str) -> Iterator[str]:
        """The files in this family of languages that may hold a word, the unsaved ones first."""
        seen = set(self._unsaved)
        for path, file in self._unsaved.items():
            if word in file.text and catalogue.family(file.table.id) == self._family:
                yield path
        if not self._index.parts:
            return
        name = max(words.names_in(word), key=len, default=word)
        tokens, _ = self._index.holding("token_name", words.keys([name]))
        for start in range(0, len(tokens), _TOKENS_AT_ONCE):
            files = np.unique(self._index.file_of("token", tokens[start : start + _TOKENS_AT_ONCE]))
            is_kin = self._index.column("file_family")[files] == words.key(self._family)
            for number in files[is_kin].tolist():
                if (path := self._index.file(number).path) not in seen:
                    seen.add(path)
                    yield path

    def codebase(self, taken_back: Iterable[Change] = ()) -> Codebase:
        """As it stands, or without some changes, given newest first. Rows keep their numbers."""
        lines: Memo[str, list[str]] = Memo(lambda path: list(self.file(path).lines))
        for change in taken_back:
            stays = "" if change.after else f" {lines[change.path][change.row]}"
            lines[change.path][change.row] = change.before + stays
        texts = {path: file.text for path, file in self._unsaved.items()}
        return Codebase(self.project, texts | {path: "\n".join(lines[path]) for path in lines})

    @cached_property
    def _unsaved(self) -> dict[str, File]:
        return {
            path: self.file(path)
            for path, (document, *_) in self._documents.items()
            if path == self.path or self._index.find(path, document.digest) is None
        }

    def _parts(self, path: str) -> list[tuple[Document, int]]:
        """A file's open documents, each with its first row. A mark stands above every cell."""
        documents = self._documents.get(path, [])
        if cells := [each for each in documents if notebook_of(each.uri)]:
            rows = accumulate((len(cell.lines) + 1 for cell in cells), initial=1)
            return list(zip(cells, rows, strict=False))
        return [(document, 0) for document in documents[:1]]

    def _read(self, path: str) -> File:
        documents = [each for each, _ in self._parts(path)]
        language = catalogue.language_of(path)
        if any(map(self._view.snapshot.is_withheld, documents)):
            lines = []
        elif documents and notebook_of(documents[0].uri):
            lines = notebooks.joined((e.language, e.shared.text) for e in documents).split("\n")
        elif documents:
            lines, language = documents[0].shared.lines, documents[0].language
        elif (number := self._index.find(path)) is not None:
            lines, language = self._index.lines(number), self._index.file(number).language
        else:
            lines = []
        return File(path, lines, catalogue.table(language))
