"""The workspace at one moment: settings, open documents and indexes. It never changes."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from ifly_ls.core.positions import Position
from ifly_ls.core.settings import Settings
from ifly_ls.core.uris import notebook_of, path_of
from ifly_ls.embedding.model import EmbeddingModel
from ifly_ls.syntax import notebooks
from ifly_ls.workspace.document import Document
from ifly_ls.workspace.edits import Edit, EditHistory
from ifly_ls.workspace.folder import FolderState
from ifly_ls.workspace.tree import tree_around


@dataclass(frozen=True)
class Snapshot:
    settings: Settings
    folder_settings: Mapping[Path, Settings]
    opened: Mapping[str, Document]  # by canonical URI, the last edited last
    saved: Mapping[str, str]  # per open document, the digest of what it last shared with the disk
    folders: Sequence[FolderState]
    history: EditHistory
    loaded_model: EmbeddingModel | None = None
    model_notices: tuple[str, ...] = ()
    hidden: frozenset[tuple[Path, str]] = frozenset()  # roots, and paths in them

    @property
    def documents(self) -> list[Document]:
        return list(self.opened.values())

    @property
    def edits(self) -> tuple[Edit, ...]:
        """What the person has lately changed, oldest first."""
        return self.history.edits

    @property
    def ready(self) -> bool:
        return all(folder.ready for folder in self.folders)

    @property
    def model(self) -> EmbeddingModel | None:
        """The model of the indexes, which keep theirs until a new one's are whole."""
        return next((folder.model for folder in self.folders if folder.model), self.loaded_model)

    @property
    def notices(self) -> list[str]:
        """What makes every answer smaller than it could be."""
        notices = [*self.model_notices, *(n for folder in self.folders for n in folder.notices)]
        if not self.ready:
            notices.append("The index is still being built, so the answer may be incomplete.")
        return notices

    def place(self, document: Document) -> tuple[FolderState | None, str]:
        """The innermost folder that holds a document, and its path there."""
        return self.place_of(document.uri)

    def place_of(self, uri: str) -> tuple[FolderState | None, str]:
        root, path = locate(uri, [folder.root for folder in self.folders])
        return next((folder for folder in self.folders if folder.root == root), None), path

    def settings_for(self, document: Document) -> Settings:
        folder, _ = self.place(document)
        return self.folder_settings.get(folder.root, self.settings) if folder else self.settings

    def read(self, uri: str) -> Document:
        """The file as the disk has it, in the encoding that is set for its folder."""
        root, _ = _locate(uri, tuple(self.folder_settings))
        settings = self.folder_settings[root] if root else self.settings
        return self.placed(Document.read(uri, settings.index.encoding))

    def placed(self, document: Document) -> Document:
        folder, path = self.place(document)
        return document.at(path if folder else "")

    def is_unsaved(self, document: Document) -> bool:
        """Only such text shadows the disk: a file that is merely open can change or go."""
        return self.saved.get(document.uri) != document.digest and not document.is_notebook

    def exists(self, document: Document) -> bool:
        """False for an open document whose file is gone, unless it has unsaved text."""
        return self.is_unsaved(document) or not document.path or os.path.lexists(document.path)

    def is_withheld(self, document: Document) -> bool:
        """Secret, ignored or excluded: never shown from another file, and never sent."""
        folder, path = self.place(document)
        if folder:
            return folder.tree.withholds(path) or document.is_credential_file
        if document.path:
            tree, path = tree_around(document.path, self.settings.index)
            return tree.withholds(path) or document.is_credential_file
        return document.is_credential_file

    def in_notebook(self, document: Document, at: Position) -> tuple[Document, Position]:
        """For a cell, the text of its notebook's open cells and the same place in it."""
        notebook = notebook_of(document.uri)
        if notebook is None or document.language != "python":
            return document, at
        # VS Code names cells so that they sort as they were read from the file, and then as added.
        start = document.uri.partition("#")[0] + "#"
        cells = {uri: cell for uri, cell in self.opened.items() if uri.startswith(start)}
        ordered = [cell for _, cell in sorted((cells | {document.uri: document}).items())]
        row = sum(len(cell.lines) + 1 for cell in ordered[: ordered.index(document)]) + 1
        lines = notebooks.joined((cell.language, cell.text) for cell in ordered).split("\n")
        lines[row : row + len(document.lines)] = document.lines
        ends = [document.newline] * (len(lines) - 1) + [""]
        whole = replace(document, lines=lines, ends=ends, cell=document, cell_row=row)
        return whole, Position(at.line + row, at.character)

    def with_document(self, document: Document) -> "Snapshot":
        return replace(self, opened={**self.opened, document.uri: document})

    def hiding(self, files: Iterable[tuple[Path, str]]) -> "Snapshot":
        return replace(self, hidden=self.hidden | frozenset(files))


def locate(uri: str, roots: Sequence[Path]) -> tuple[Path | None, str]:
    """The innermost root that holds a document, and its path there."""
    return _locate(uri, tuple(roots))


@lru_cache(maxsize=16_384)
def _locate(uri: str, roots: tuple[Path, ...]) -> tuple[Path | None, str]:
    if (path := path_of(uri) or notebook_of(uri)) is None:
        return None, uri
    for spell in (str, os.path.realpath):  # an editor may resolve the link that a root is
        file = Path(spell(path))
        for root in sorted(roots, key=lambda root: -len(root.parts)):
            if (top := Path(spell(root))) in file.parents:
                return root, file.relative_to(top).as_posix()
    return None, path.name
