"""The project's files that its index skips, for an exact search to read by itself."""

from collections.abc import Iterator
from typing import NamedTuple

from ifly_ls.core.files import Skipped
from ifly_ls.index.admission import BINARY, is_binary
from ifly_ls.privacy.files import REASON
from ifly_ls.workspace.blocks import Block, blocks_of
from ifly_ls.workspace.document import Document
from ifly_ls.workspace.tree import Tree
from ifly_ls.workspace.view import WorkspaceView


class Unindexed(NamedTuple):
    repository: str  # its id
    path: str
    uri: str
    blocks: Iterator[Block]  # read on demand; raises Skipped


def unindexed(view: WorkspaceView) -> Iterator[Unindexed]:
    snapshot = view.snapshot
    folders = [folder for folder in snapshot.folders if folder.is_indexed]
    shadowed = set()
    for document in filter(snapshot.exists, snapshot.documents):
        folder, path = snapshot.place(document)
        if not folders:
            if all(source.repository.id != document.uri for source in view.sources):
                yield Unindexed(document.uri, path, document.uri, _open(view, document, path))
        elif folder and folder.is_indexed and snapshot.is_unsaved(document):
            shadowed.add((folder.root, path))
            is_indexed = view.source(folder).index.find(path, document.digest) is not None
            if not (is_indexed or folder.tree.ignores(path)):
                blocks = _open(view, document, path)
                yield Unindexed(folder.repository.id, path, document.uri, blocks)
    for folder in folders:
        for _, file in folder.index.files():
            if not file.digest and (folder.root, file.path) not in shadowed:
                uri = folder.repository.uri_of(file.path)
                if len(folders) == 1 or snapshot.place_of(uri)[0] is folder:
                    blocks = _on_disk(folder.tree, file.path, file.fault)
                    yield Unindexed(folder.repository.id, file.path, uri, blocks)


def _open(view: WorkspaceView, document: Document, path: str) -> Iterator[Block]:
    if view.snapshot.is_withheld(document):
        raise Skipped(REASON)
    if is_binary(document.text):
        raise Skipped(BINARY)
    yield Block(path, document.text)


def _on_disk(tree: Tree, path: str, fault: str) -> Iterator[Block]:
    if fault in (BINARY, REASON) or tree.withholds(path):
        raise Skipped(fault)
    yield from blocks_of(tree.root, path, tree.settings.encoding)
