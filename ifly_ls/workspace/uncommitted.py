"""The work tree's uncommitted changes, which stand in for recent edits after a restart."""

import heapq
from collections.abc import Iterable, Iterator

from ifly_ls.core.errors import InputError
from ifly_ls.core.text import decode
from ifly_ls.syntax.notebooks import is_notebook
from ifly_ls.workspace import git
from ifly_ls.workspace.document import Document
from ifly_ls.workspace.folder import FolderState
from ifly_ls.workspace.snapshot import locate

_NEWEST_FILES = 100  # changes in files older than these are not recent


def changed_files(folder: FolderState) -> Iterator[tuple[Document, Document]]:
    """Each as committed and as it is, newest first. `git diff` could run a repository's filters."""
    top = git.work_tree(folder.root)
    if top is None:
        return
    indexed = (file for _, file in folder.index.files() if file.digest)
    indexed = (file for file in indexed if not is_notebook(file.path))
    newest = heapq.nlargest(_NEWEST_FILES, indexed, key=lambda file: file.modified)
    files = {
        file.path: file
        for file in newest
        if git.work_tree((folder.root / file.path).parent) == top  # not in a submodule
    }
    encoding = folder.tree.settings.encoding
    for path, blob in git.committed(folder.root, list(files)).items():
        uri = (folder.root / path).as_uri()
        committed = Document.of(uri, decode(blob, encoding)).at(path)
        is_text = "\0" not in committed.text and not committed.is_credential_file
        if is_text and committed.digest != files[path].digest:
            try:
                yield committed, Document.read(uri, encoding).at(path)
            except InputError:
                continue


def as_committed(folder: FolderState, uris: Iterable[str]) -> list[Document]:
    """Those of these files that lie in the folder, as its last commit has them."""
    places = {uri: locate(uri, [folder.root]) for uri in uris}
    paths = {path: uri for uri, (root, path) in places.items() if root}
    blobs = git.committed(folder.root, list(paths)) if paths else {}
    encoding = folder.tree.settings.encoding
    return [Document.of(paths[path], decode(blob, encoding)) for path, blob in blobs.items()]
