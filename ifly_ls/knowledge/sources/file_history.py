"""The files that a question about history names, and who wrote them."""

import re
from collections import Counter
from collections.abc import Sequence

from ifly_ls.knowledge.git.repository import Repository
from ifly_ls.knowledge.pieces import Origin, Piece
from ifly_ls.knowledge.question_kinds import asks
from ifly_ls.knowledge.records import Item
from ifly_ls.knowledge.request import KnowledgeRequest
from ifly_ls.knowledge.templates import one_line
from ifly_ls.workspace.folder import FolderState

PATH = re.compile(r"[\w./-]*\w\.[A-Za-z]\w*|[\w.-]+/[\w./-]*\w", re.ASCII)
_MOST_FILES, _MOST_AUTHORS = 2, 10
_VALUE = 4.0  # before any commit


def named_files(request: KnowledgeRequest, folder: FolderState) -> list[str]:
    """By the end of their paths, or as "this file". None that is withheld."""
    named = {f"/{path.removeprefix('./')}" for path in PATH.findall(request.question[:2000])}
    files = (file for _, file in folder.index.files()) if named else ()
    paths = [file.path for file in files if file.digest and f"/{file.path}".endswith((*named,))]
    document, snapshot = request.document, request.snapshot
    if document and asks("this_file", request.question) and not snapshot.is_withheld(document):
        holder, path = snapshot.place(document)
        paths = paths or [path] * (holder is folder)
    return sorted(paths, key=len)[:_MOST_FILES]


def authors(repository: Repository, path: str, committed_as: str, commits: Sequence[str]) -> Piece:
    rows, changes = repository.blame(committed_as), Counter(repository.authors(commits))
    ranked = sorted(rows.keys() | changes, key=lambda name: (-rows[name], -changes[name], name))
    lines = [
        one_line(f"{name[:100]}: {rows[name]} of {rows.total()} lines; commits: {changes[name]}")
        for name in ranked[:_MOST_AUTHORS]
    ]
    lines += [f"and {len(ranked) - _MOST_AUTHORS} more"] if ranked[_MOST_AUTHORS:] else []
    origin = Origin(f"{repository.root}\0authors\0{path}", "file", f"Authors of {path}", "text")
    item = Item("gitHistory", path, (repository.root / path).as_uri(), title="its authors")
    return Piece(item, origin, 1, lines, _VALUE)
