"""The commits that answer a question, and those that changed the selection or a file."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ifly_ls.core.errors import IflyError
from ifly_ls.core.files import Skipped
from ifly_ls.knowledge.git import commit_index
from ifly_ls.knowledge.git.commit_index import MOST_COMMITS, MOST_NAMES, CommitIndex, Part, keys_of
from ifly_ls.knowledge.git.commit_search import CommitSearch
from ifly_ls.knowledge.git.file_diff import FileDiff, Hunk, file_diff, is_withheld, version
from ifly_ls.knowledge.git.repository import Change, Commit, CommitDiff, LineChange, Repository
from ifly_ls.knowledge.pieces import Origin, Piece
from ifly_ls.knowledge.question_kinds import is_general, without
from ifly_ls.knowledge.records import Item
from ifly_ls.knowledge.relevance import WELL, coverage
from ifly_ls.knowledge.request import KnowledgeRequest
from ifly_ls.knowledge.sources.file_history import PATH, authors, named_files
from ifly_ls.knowledge.templates import one_line
from ifly_ls.privacy.credentials import HIDDEN, hide
from ifly_ls.privacy.files import is_credential_file
from ifly_ls.workspace import cache_dirs, git, line_diff
from ifly_ls.workspace.folder import FolderState

_MOST_FOUND, _MOST_RECENT, _MOST_FOR_SELECTION = 6, 12, 6
_MOST_WEAK = 3  # commits, when none has much of the question
_MOST_TRACED = 40  # changes of the selected lines that are looked through
_MOST_FILES = 4  # of one commit
_LONGEST_HUNK = 30  # lines; a longer one is split, so that its best part can be shown
_WEAKEST = 0.6  # of the best score: below it a commit is noise
_BEST_SIZE, _OTHER_SIZE = 4500, 1700  # characters of the best commit, and of each other
_TOP_VALUE, _DECAY = 3.0, 0.3  # the best commits come before any search hit, later ones mix in
_AS_FILE = "message.txt"  # what a commit's message is to the rules of privacy
_COMMIT_ID = re.compile(r"\b(?=[a-f]*\d)[0-9a-f]{7,64}\b|\bHEAD[~^]\d*", re.ASCII)
_TRAILER = re.compile(r"(?im)^(([a-z-]+-by|change-id|git-svn-id): .*|-{9}$)\n?")


@dataclass(frozen=True)
class _Shown:
    """A commit as it may leave the machine."""

    commit: Commit
    files: list[FileDiff]  # the most telling first, and so are their hunks
    paths: list[str]
    match: float = 1.0


def git_history(request: KnowledgeRequest, _: str) -> list[Piece]:
    return request.from_folders("gitHistory", lambda folder: _History(request, folder).pieces())


class _History:
    def __init__(self, request: KnowledgeRequest, folder: FolderState) -> None:
        self._request, self._folder, self._tree = request, folder, folder.tree
        self._repository = Repository(folder.root)
        self._notice = request.notices.append
        if not self._repository.head:
            raise IflyError("the repository has no commit yet.")
        if self._repository.is_shallow:
            self._notice(
                "This is a shallow clone, so older commits are missing; "
                "`git fetch --unshallow` brings them."
            )
        if self._repository.is_partial:
            self._notice("This is a partial clone: old versions that it lacks are not fetched.")

    def pieces(self) -> list[Piece]:
        request = self._request
        named = self._repository.resolve(_COMMIT_ID.findall(request.question)[:_MOST_FOUND])
        shown = self._read(list(dict.fromkeys(filter(None, named))), {})
        if request.selection:
            shown += self._of_selection()
        of_files, summaries = self._of_files()
        # Beside a selection, only a name makes the question one about something else.
        is_named = any(name in request.question for name in request.names)
        needs_search = is_named if request.selection else not shown
        if of_files and is_general(without("this_file", PATH.sub("", request.plain_question))):
            needs_search = False
        if needs_search:
            found = self._searched()
            shown += [one for one in found if not (shown or of_files) or one.match >= WELL]
            if all(one.match < WELL for one in shown + of_files):
                self._notice("No commit answers the question well.")
        shown += of_files
        once = {one.commit.id: one for one in reversed(shown)}
        ids = dict.fromkeys(one.commit.id for one in shown)
        commits = [_piece(self._folder.root, once[id], rank) for rank, id in enumerate(ids)]
        return summaries + commits

    # By a file

    def _of_files(self) -> tuple[list[_Shown], list[Piece]]:
        """Its newest commits and its first; and its authors."""
        shown, summaries = [], []
        for path in named_files(self._request, self._folder):
            committed_as = self._repository.committed_as(path)
            if not (traced := self._repository.file_history(committed_as)):
                self._notice(f"{path} is not committed yet, so it has no history.")
                continue
            chosen = {one.commit: one for one in traced[: _MOST_RECENT - 1] + traced[-1:]}
            shown += self._read(list(chosen), {}, chosen)
            with suppress(git.GitError):  # a partial clone lacks the old versions
                ids = [one.commit for one in traced]
                summaries.append(authors(self._repository, path, committed_as, ids))
        return shown, summaries

    # By the question's words

    def _searched(self) -> list[_Shown]:
        index, request = self._index(), self._request
        if not request.topic:
            newest = range(min(_MOST_RECENT, len(index.order)))
            return self._read([index.id(place) for place in newest], {})
        search = CommitSearch(index, request.plain_question, request.model)
        turning = search.turning_points()[: _MOST_FOUND // 2]
        places = {index.id(place): place for place in [*turning, *search.best(_MOST_FOUND)]}

        # The index has seen withheld text too, so only what is shown may decide.
        scored, first = [], []
        for one in self._read(list(places), search.weights):
            place = places[one.commit.id]
            scored.append((score := search.score(place, keys_of(*_texts(one))), one))
            first += [one] if place in turning and score > _WEAKEST * search.scores[place] else []
        scored.sort(key=lambda pair: -pair[0])
        kept = [one for score, one in scored if score > _WEAKEST * scored[0][0]]
        kept = list({one.commit.id: one for one in [*kept[:1], *first, *kept[1:]]}.values())
        texts = [f"{m} {' '.join(paths)} {lines.decode()}" for m, paths, lines in map(_texts, kept)]
        matches = coverage(search.query, texts)
        found = [replace(one, match=match) for one, match in zip(kept, matches, strict=True)]
        if max(matches, default=0) >= WELL:
            return found
        if large := (index.sizes[index.order, Part.LINES] >= 0.99 * MOST_NAMES).sum():
            self._notice(f"Of very large commits ({large:,}), not all lines are searched.")
        return found[:_MOST_WEAK]

    def _index(self) -> CommitIndex:
        file = cache_dirs.cache_dir_of(self._folder.root.resolve()) / commit_index.FILE_NAME
        index = CommitIndex.current(self._repository, file)
        if (count := len(index.order)) < min(index.total, MOST_COMMITS):
            self._notice(f"Only {count:,} commits are indexed so far; the next question adds more.")
        elif count < index.total:
            self._notice(f"Only the newest {MOST_COMMITS:,} commits are searched.")
        return index

    # By the selection

    def _of_selection(self) -> list[_Shown]:
        document, span = self._request.document, self._request.span
        assert document and span
        path = self._repository.committed_as(self._request.snapshot.place(document)[1])
        selected = range(span.start.line, span.end.line + bool(span.end.character))
        name = f"{self._repository.head}:./{path}"
        blobs = self._repository.blobs([name], self._tree.settings.max_file_bytes)
        committed: list[str] = []
        with suppress(Skipped):
            committed = version(self._tree, path, name, blobs).removesuffix("\n").split("\n")
        if not (rows := _committed_rows(committed, document.lines, selected)):
            self._notice("The selected lines are not committed yet, so they have no history.")
            return []
        try:
            traced = list(self._repository.line_history(path, rows, _MOST_TRACED))
        except git.GitError as error:
            self._notice(f"The selected lines cannot be traced: {error}")
            return []
        chosen = _last_changes(traced, committed[rows.start : rows.stop])
        return self._read([one.commit for one in chosen], {}, {one.commit: one for one in chosen})

    # Reading

    def _read(
        self, ids: list[str], weights: dict[int, float], traced: dict[str, LineChange] | None = None
    ) -> list[_Shown]:
        """With the hunks of the traced lines, or else those with most of the weighted words."""
        diffs, traced = dict(self._repository.diffs(ids)), traced or {}
        chosen = {id: self._changes(diffs[id], weights, traced.get(id)) for id in ids}
        needed = {id for cs in chosen.values() for c in cs for id in (c.old_id, c.new_id)}
        blobs = self._repository.blobs(needed, self._tree.settings.max_file_bytes)
        shown = []
        for commit in self._repository.commits(ids):
            changes = diffs[commit.id].changes
            if changes and all(self._tree.exclusions.excludes(c.path) for c in changes):
                continue  # its message is about nothing but excluded files
            files = [diff for c in chosen[commit.id] if (diff := file_diff(self._tree, c, blobs))]
            files = [_best_first(file, weights, traced.get(commit.id)) for file in files]
            paths = [c.path for c in changes if not is_withheld(self._tree, c)]
            shown.append(_Shown(commit._replace(message=_message(commit)), files, paths))
        return shown

    def _changes(
        self, diff: CommitDiff, weights: dict[int, float], traced: LineChange | None
    ) -> list[Change]:
        if traced:
            return [change for change in diff.changes if change.path == traced.path]
        patches = dict(re.findall(rb"\nindex \w+\.\.(\w+)(.*(?:\n[-+@\\].*)*)", diff.patch))

        def worth(change: Change) -> float:
            patch = patches.get(change.new_id.encode(), b"")
            keys = set().union(*keys_of("", [change.path], patch))
            return (1 + sum(weights.get(key, 0) for key in keys)) / (1 + _is_test(change.path))

        allowed = [change for change in diff.changes if not is_withheld(self._tree, change)]
        return sorted(allowed, key=lambda change: -worth(change))[:_MOST_FILES]


def _is_test(path: str) -> bool:
    """Tests repeat the words of a change, and say less about it."""
    return bool(re.search(r"(?i)(^|[/_.-])(tests?|spec)[/_.-]", path))


def _committed_rows(committed: list[str], current: list[str], selected: range) -> range:
    """The rows of the committed text that the selected ones are, or have replaced."""
    edits = line_diff.hunks(committed, current, len(committed) + len(current)) or []

    def moved(row: int, is_end: bool) -> int:
        growth = 0
        for edit in edits:
            if row < edit.line + is_end:
                break
            if row < edit.line + len(edit.after) + is_end:
                return edit.line - growth + len(edit.before) * is_end
            growth += len(edit.after) - len(edit.before)
        return row - growth

    return range(moved(selected.start, False), min(moved(selected.stop, True), len(committed)))


def _last_changes(traced: Sequence[LineChange], lines: Sequence[str]) -> list[LineChange]:
    """Those that wrote most of today's lines, then the one that began them, then the newest."""
    unclaimed = {line.strip() for line in lines} - {""}
    written = {}
    for change in traced:
        own = unclaimed.intersection(line.strip() for line in change.added)
        written[change.commit], unclaimed = len(own), unclaimed - own
    ranked = sorted(traced, key=lambda change: (-written[change.commit], change is not traced[-1]))
    return ranked[:_MOST_FOR_SELECTION]


def _best_first(file: FileDiff, weights: dict[int, float], traced: LineChange | None) -> FileDiff:
    hunks = [part for hunk in file.hunks for part in hunk.split(_LONGEST_HUNK)]
    if traced and traced.rows:
        rows = {row for span in traced.rows for row in range(span.start, span.stop + 1)}
        hunks = [hunk for hunk in hunks if rows & hunk.changed]
        return replace(file, hunks=sorted(hunks, key=lambda hunk: -len(rows & hunk.changed)))

    def worth(hunk: Hunk) -> float:
        changed = "\n".join(line for line in hunk.body if line[0] != " ")
        keys = set().union(*keys_of(changed, [], changed.encode()))
        return sum(weights.get(key, 0) for key in keys)

    return replace(file, hunks=sorted(hunks, key=worth, reverse=True) if weights else hunks)


def _message(commit: Commit) -> str:
    if is_credential_file(_AS_FILE, commit.message):
        return HIDDEN
    return _TRAILER.sub("", hide(commit.message.replace("\r", ""), _AS_FILE)).strip()


def _texts(shown: _Shown) -> tuple[str, list[str], bytes]:
    hunks = (hunk for file in shown.files for hunk in file.hunks)
    lines = "\n".join(line for hunk in hunks for line in hunk.lines)
    return shown.commit.message, shown.paths, lines.encode()


def _piece(root: Path, shown: _Shown, rank: int) -> Piece:
    commit, size = shown.commit, _OTHER_SIZE if rank else _BEST_SIZE
    message = list(_within(commit.message.split("\n"), size * 2 // 3))
    lines = [*(f"    {line}".rstrip() for line in message), ""]
    lines += _hunks_within(shown.files, size - sum(map(len, lines)))
    path = shown.files[0].path if shown.files else commit.short_id
    uri = (root / path).as_uri() if shown.files and (root / path).is_file() else None
    title = f"{commit.short_id} {commit.message.partition(chr(10))[0][:100]}"
    header = f"commit {commit.short_id}, {commit.date}, {commit.author[:100]}"
    return Piece(
        Item("gitHistory", path, uri, title=title, commit=commit.short_id),
        Origin(commit.id, "diff", header),
        1,
        lines,
        _TOP_VALUE / (1 + _DECAY * rank),
        match=shown.match,
    )


def _hunks_within(files: Sequence[FileDiff], room: int) -> Iterator[str]:
    """Each file's best hunk, then its next; the first file gets most turns, and a test one."""
    turns = [
        (number, at)
        for at, file in enumerate(files)
        for number in range(len(file.hunks[:1] if at and _is_test(file.path) else file.hunks))
    ]
    turns.sort(key=lambda turn: (turn[0] + 1) * (turn[1] + 1))
    taken: dict[int, list[tuple[int, list[str]]]] = {}
    for number, at in turns:
        hunk = files[at].hunks[number]
        if not taken or sum(map(len, hunk.lines)) <= room:
            lines = list(_within(hunk.lines, room))
            taken.setdefault(at, []).append((hunk.start, lines))
            room -= sum(map(len, lines))
    for at, file in enumerate(files):
        if at in taken:
            yield from file.header
            yield from (line for _, lines in sorted(taken[at]) for line in lines)
        elif file.remark:
            yield one_line(f"{file.path}: {file.remark}")


def _within(lines: Sequence[str], room: int) -> Iterator[str]:
    for line in lines:
        if len(line) > room:
            yield f"{line[:room]}…" if room > 200 else "…"
            return
        room -= len(line)
        yield line
