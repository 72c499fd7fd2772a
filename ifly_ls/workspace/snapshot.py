"""The workspace as one request sees it: documents and indexes as they were when it arrived."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from ifly_ls.core.errors import InputError
from ifly_ls.core.settings import Settings
from ifly_ls.core.text import decode
from ifly_ls.core.uris import canonical, path_of
from ifly_ls.index.admission import Skipped, is_secret, read_bytes
from ifly_ls.index.model import Model
from ifly_ls.index.shards import Shards
from ifly_ls.search.engine import Source
from ifly_ls.workspace.document import Document
from ifly_ls.workspace.folder import Folder, FolderState
from ifly_ls.workspace.overlays import Overlays
from ifly_ls.workspace.parses import Parse, Parses
from ifly_ls.workspace.tree import Tree, stamp

_LOADING_SECONDS = 3.0
_LARGEST_FILE = 64 << 20


@dataclass(frozen=True)
class FolderView:
    snapshot: "Snapshot"
    keeper: Folder
    state: FolderState

    @property
    def root(self) -> Path:
        return self.state.root

    @cached_property
    def source(self) -> Source:
        return Source(self.state.repository, self.shards())

    def shards(self, edited: Parse | None = None) -> Shards:
        """The index with unsaved text in place of the disk's; `edited` stands for its document."""
        snapshot, parses = self.snapshot, []
        hidden = {path for root, path in snapshot.hidden if root == self.root}
        for document in snapshot.documents:
            folder, path = snapshot.place(document)
            if folder is not self or (edited and document.uri == edited.document.uri):
                continue
            if path in hidden or snapshot.is_withheld(document):
                hidden.add(path)
            elif parse := snapshot.parse(document):
                parses.append(parse)
            else:
                hidden.add(path)
        return snapshot.overlays.over(self.state, parses, edited, frozenset(hidden))


@dataclass(frozen=True)
class Snapshot:
    settings: Settings
    opened: Mapping[str, Document]  # by canonical URI, the last edited last
    states: Sequence[tuple[Folder, FolderState | None]]  # None while a stored index is loading
    parses: Parses
    overlays: Overlays
    folder_settings: Mapping[Path, Settings]
    standing_notices: tuple[str, ...] = ()
    hidden: frozenset[tuple[Path, str]] = frozenset()  # roots, and paths in them
    patient: bool = False  # waits for every parse and trusts no cache, as a batch must
    remarks: list[str] = field(default_factory=list)  # what this request has met so far

    @cached_property
    def folders(self) -> list[FolderView]:
        for folder, state in self.states:
            if state is None:
                folder.loaded.wait(_LOADING_SECONDS)
        return [FolderView(self, folder, state or folder.state) for folder, state in self.states]

    @property
    def documents(self) -> list[Document]:
        return list(self.opened.values())

    @property
    def ready(self) -> bool:
        return all(folder.state.ready for folder in self.folders)

    @property
    def model(self) -> Model | None:
        return next((f.state.model for f in self.folders if f.state.model), None)

    @property
    def notices(self) -> list[str]:
        notices = [*self.standing_notices, *(n for f in self.folders for n in f.state.notices)]
        if not self.ready:
            notices.append("The index is still being built, so the answer may be incomplete.")
        return list(dict.fromkeys(notices + self.remarks))

    def document(self, uri: str) -> Document:
        """The open document, else the file on disk."""
        if document := self.opened.get(canonical(uri)):
            return document
        file = path_of(uri)
        if file is None or not os.path.lexists(file):
            raise InputError(f"uri: unknown document {uri}: it is not open, and no file on disk.")
        try:
            data = read_bytes(file, _LARGEST_FILE)
            if len(data) > _LARGEST_FILE:
                raise Skipped("oversized: larger than 64 MiB")
            if "\0" in (text := decode(data))[:8192]:
                raise Skipped("binary")
        except Skipped as reason:
            raise InputError(f"uri: {file} is {reason}.") from None
        return Document.of(canonical(uri), text)

    def place(self, document: Document) -> tuple[FolderView | None, str]:
        """The innermost folder that holds a document, and its path there."""
        root, path = locate(document, [folder.root for folder in self.folders])
        return next((folder for folder in self.folders if folder.root == root), None), path

    def settings_for(self, document: Document) -> Settings:
        folder, _ = self.place(document)
        return self.folder_settings.get(folder.root, self.settings) if folder else self.settings

    def is_withheld(self, document: Document) -> bool:
        """Secret or ignored: never shown from another file, and never sent."""
        folder, path = self.place(document)
        if is_secret(
            document.path.as_posix() if document.path and not folder else path, document.text
        ):
            return True
        if folder is None:
            return False
        tree = folder.state.tree or Tree(folder.root, self.settings_for(document).index)
        return tree.ignores(path) or tree.link_refusal(path) is not None

    def parse(self, document: Document, seconds: float = 1.0) -> Parse | None:
        """The parse of this very text, or None with a notice if it is late."""
        _, path = self.place(document)
        parse = self.parses.exact(document, path, None if self.patient else seconds)
        if parse is None:
            self.remarks.append(f"The parser is late with {path}, so its last outline is used.")
        elif parse.file.fault:
            self.remarks.append(f"{path}: {parse.file.fault}.")
        return parse

    def with_document(self, document: Document) -> "Snapshot":
        return replace(self, opened={**self.opened, document.uri: document}, remarks=[])

    def hiding(self, files: Iterable[tuple[Path, str]]) -> "Snapshot":
        return replace(self, hidden=self.hidden | frozenset(files), remarks=[])

    def without_stale(self, files: Iterable[tuple[Shards, int]]) -> "Snapshot | None":
        """If the disk has moved on for any of these files, a snapshot that hides them."""
        stale = []
        for shards, number in files:
            file = shards.file(number)
            for folder in self.folders if file.stamp else ():  # unsaved text has no stamp
                known = folder.state.shards.find(file.path)
                if known is not None and folder.state.shards.file(known) is file:
                    if _stamp_now(folder.root / file.path) not in (file.stamp, None):
                        stale.append((folder.root, file.path))
                        folder.keeper.refresh([file.path])
        if not stale:
            return None
        fresh = self.hiding(stale)
        fresh.remarks.append("Files that have just changed on disk are left out until indexed.")
        return fresh


def locate(document: Document, roots: Sequence[Path]) -> tuple[Path | None, str]:
    if document.path is None:
        return None, document.uri
    for spell in (str, os.path.realpath):  # an editor may resolve the link that a root is
        file = spell(document.path)
        for root in sorted(roots, key=lambda root: -len(root.parts)):
            top = os.path.join(spell(root), "")  # noqa: PTH118
            if file.startswith(top):
                return root, file[len(top) :].replace(os.sep, "/")
    return None, document.path.name


def _stamp_now(file: Path) -> str | None:
    """None where the clock is too coarse to tell."""
    try:
        now = stamp(file.stat())
    except OSError:
        return ""
    return now if now.endswith("-0") else None
