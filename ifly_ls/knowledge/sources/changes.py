"""Uncommitted changes, or all since the branch left another, with the definitions they touch."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, count

from ifly_ls.core.errors import IflyError
from ifly_ls.core.uris import canonical
from ifly_ls.knowledge.git.file_diff import FileDiff
from ifly_ls.knowledge.git.repository import Repository
from ifly_ls.knowledge.git.work_tree import MOST_FILES, WorkTreeChanges, changes_since
from ifly_ls.knowledge.pieces import Origin, Piece, parts
from ifly_ls.knowledge.question_kinds import asks
from ifly_ls.knowledge.records import WHOLE_PROJECT, Item
from ifly_ls.knowledge.relevance import coverage
from ifly_ls.knowledge.request import KnowledgeRequest
from ifly_ls.knowledge.sources.workspace import definitions
from ifly_ls.knowledge.templates import listed, one_line
from ifly_ls.syntax.outline import Kind, Symbol
from ifly_ls.workspace.folder import FolderState

_MAIN_BRANCHES = ("origin/HEAD", "main", "master", "origin/main", "origin/master", "trunk")
_BRANCH_NAME = re.compile(r"\w[\w/.-]*\w", re.ASCII)
_CALLED = re.compile(r"(\w{4,})\(")
_MOST_LISTED, _MOST_CALLED = 40, 5
_LONGEST_DEFINITION = 80  # rows; of a longer one come its head and the rows around the change
# Values: all of the diff comes before any definition, and those before any search hit.
_SUMMARY, _CONFLICT, _DIFF, _ENCLOSING, _CALLEE = 9.0, 2.0, 3.0, 2.0, 1.5


def git_diff(request: KnowledgeRequest, ref: str) -> list[Piece]:
    return request.from_folders("gitDiff", lambda f: _of_folder(request, f, ref), every=True)


def _of_folder(request: KnowledgeRequest, folder: FolderState, ref: str) -> list[Piece]:
    repository, snapshot = Repository(folder.root), request.snapshot
    ref = ref or _implied_ref(request.question, repository)
    unsaved = {
        snapshot.place(document)[1]: document.text
        for document in snapshot.documents
        if snapshot.place(document)[0] is folder and snapshot.is_unsaved(document)
    }
    found = changes_since(_base(repository, ref), repository, folder.tree, unsaved)
    diffs, name = found.diffs, f"{folder.repository.name}: " * (len(snapshot.folders) > 1)
    request.notices.extend(name + notice for notice in _notices(repository, found))
    if not diffs and ref:
        raise IflyError(f"nothing has changed since the branch left {ref}.")
    if not diffs:
        raise IflyError("nothing is uncommitted; gitDiff:REF gives a branch's changes since REF.")

    title = f"Changes since the branch left {ref}" if ref else "Uncommitted changes"
    lines = [one_line(f"{diff.path}: {diff.summary}") for diff in diffs[:_MOST_LISTED]]
    lines += [f"and {len(diffs) - _MOST_LISTED} more files"] if diffs[_MOST_LISTED:] else []
    origin = Origin(f"{folder.root}\0changes", "file", title, "text")
    summary = [
        Piece(Item("gitDiff", WHOLE_PROJECT, title=name + title), origin, 1, lines, _SUMMARY)
    ]
    hunks = (_hunks(request, folder, diff, diff.change.path in found.conflicts) for diff in diffs)
    pieces = [piece for of_file in hunks for piece in of_file]
    return [*summary, *pieces, *_definitions(request, folder, diffs)]


def _implied_ref(question: str, repository: Repository) -> str:
    """For a question about the branch: the other branch that it names, or else the main one."""
    if not (repository.head and asks("branch", question)):
        return ""
    names = [*_BRANCH_NAME.findall(question)[:50], *_MAIN_BRANCHES]
    commits = zip(names, repository.resolve(names), strict=True)
    return next((name for name, commit in commits if commit not in ("", repository.head)), "")


def _base(repository: Repository, ref: str) -> str:
    if not ref:
        return repository.head
    if not repository.head:
        raise IflyError("the repository has no commit yet.")
    shallow = " in this shallow clone" * repository.is_shallow
    if not (commit := repository.resolve([ref])[0]):
        raise IflyError(f"there is no such branch, tag or commit{shallow}.")
    if not (base := repository.merge_base(commit)):
        raise IflyError(f"it has no commit in common with this branch{shallow}.")
    return base


def _notices(repository: Repository, found: WorkTreeChanges) -> Iterator[str]:
    if not repository.head:
        yield "The repository has no commit yet, so every file is new."
    if repository.merge_head:
        yield "A merge is in progress, so the changes include what it brings in."
    if found.conflicts:
        yield f"Conflicts are unresolved in {listed(found.conflicts)}."
    if not found.is_whole:
        yield f"More than {MOST_FILES} files have changed; only the first were read."
    if found.withheld:
        yield f"Changed files that are secret or excluded are left out: {found.withheld}."
    for remark in {diff.remark for diff in found.diffs} - {""}:
        paths = listed([diff.path for diff in found.diffs if diff.remark == remark])
        yield f"The diff of {paths} is not whole: {remark}."


def _hunks(
    request: KnowledgeRequest, folder: FolderState, diff: FileDiff, has_conflict: bool
) -> Iterator[Piece]:
    """Every file's beginning comes before any file's rest, but for hunks that were asked about."""
    uri = (folder.root / diff.change.path).as_uri()
    origin = Origin(f"{uri}\0diff", "diff", diff.path, place="\n".join(diff.header))
    texts = [f"{diff.path} {' '.join(hunk.lines)}" for hunk in diff.hunks]
    matches = coverage(request.topic_query, texts) if request.topic else [0.0] * len(texts)
    # What was deleted as a whole tells a reviewer the least.
    base = _DIFF + _CONFLICT * has_conflict - 0.5 * (not diff.change.new_id)
    rows, size = accumulate((len(hunk.body) + 1 for hunk in diff.hunks), initial=0), 0
    for hunk, row, match in sorted(
        zip(diff.hunks, rows, matches, strict=False), key=lambda h: -h[2]
    ):
        item = Item("gitDiff", diff.path)
        if diff.change.new_id:
            change_row = min(hunk.changed, default=hunk.start) + 1
            item = Item("gitDiff", diff.path, uri, change_row=change_row)
        for first, lines in parts(hunk.lines):
            if size > request.limit:
                return
            value = base + match + 1 / (1 + size / 1000)
            yield Piece(item, origin, row + first, lines, value, expected=True)
            size += sum(map(len, lines))


def _definitions(
    request: KnowledgeRequest, folder: FolderState, diffs: Sequence[FileDiff]
) -> Iterator[Piece]:
    """The functions and types around the changes, and those that the new lines call."""
    index, ranks = request.view.source(folder).index, count()
    for diff in diffs[:_MOST_LISTED]:
        if not diff.change.old_id or (file := index.find(diff.change.path)) is None:
            continue
        uri, lines = (folder.root / diff.change.path).as_uri(), index.lines(file)
        item = Item("gitDiff", diff.path, uri, start_row=1)
        origin = Origin(canonical(uri), "file", diff.path, index.file(file).language)
        for hunk in diff.hunks[:_MOST_LISTED]:
            for rows in _around(index.outline(file).symbols, hunk.changed, hunk.rows):
                value = _ENCLOSING + 1 / (2 + next(ranks))
                yield Piece(item, origin, rows.start + 1, lines[rows.start : rows.stop], value)

    lines = [line for diff in diffs for hunk in diff.hunks for line in hunk.lines]
    added = "\n".join(line for line in lines if line.startswith("+"))[: request.limit]
    called = [name for name, _ in Counter(_CALLED.findall(added)).most_common(2 * _MOST_CALLED)]
    new = {diff.path for diff in diffs if not diff.change.old_id}
    callees = [
        piece for piece in definitions(request, "gitDiff", called) if piece.item.path not in new
    ]
    yield from (replace(piece, value=_CALLEE) for piece in callees[:_MOST_CALLED])


def _around(symbols: Sequence[Symbol], changed: set[int], shown: range) -> Iterator[range]:
    """The rows of what encloses the changed ones, unless the hunk has them all."""
    enclosing = {}
    symbols = [s for s in symbols if s.kind in (Kind.FUNCTION, Kind.CLASS) and s.top <= shown.stop]
    for row in sorted(changed):
        around = [symbol for symbol in symbols if symbol.top <= row <= symbol.span[2]]
        functions = [symbol for symbol in around if symbol.kind == Kind.FUNCTION]
        for symbol in functions[:1] or [s for s in around if s.kind == Kind.CLASS][-1:]:
            enclosing[symbol.top] = symbol
    for symbol in enclosing.values():
        rows = range(symbol.top, symbol.span[2] + 1)
        if len(rows) > _LONGEST_DEFINITION:
            margin = _LONGEST_DEFINITION // 4
            yield range(rows.start, (symbol.body[0] if symbol.body else symbol.row) + 1)
            yield range(max(shown.start - margin, rows.start), min(shown.stop + margin, rows.stop))
        elif rows[0] not in shown or rows[-1] not in shown:
            yield rows
