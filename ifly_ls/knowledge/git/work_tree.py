"""Which files differ from a commit, as the disk and the editor have them."""

import hashlib
import os
import stat
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from ifly_ls.core.files import Skipped, read_bytes
from ifly_ls.knowledge.git.file_diff import FileDiff, file_diff, is_withheld
from ifly_ls.knowledge.git.repository import Change, IndexEntry, Repository
from ifly_ls.workspace.tree import Tree

MOST_FILES = 300
_BATCH = 50  # files whose versions are in memory at once

Blobs = dict[str, bytes | None]


@dataclass
class WorkTreeChanges:
    diffs: list[FileDiff] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)
    withheld: int = 0
    is_whole: bool = True  # else there are more than MOST_FILES


def changes_since(
    base: str, repository: Repository, tree: Tree, unsaved: Mapping[str, str]
) -> WorkTreeChanges:
    """`base` is empty before the first commit. Tracked files come first."""
    found, blobs = WorkTreeChanges(), Blobs()
    changes = _candidates(base, repository, tree, unsaved, found, blobs)
    while found.is_whole and (batch := list(islice(changes, _BATCH))):
        ids = {id for c in batch if c.is_regular for id in (c.old_id, c.new_id)}
        blobs |= repository.blobs(ids - blobs.keys(), tree.settings.max_file_bytes)
        read = [file_diff(tree, change, blobs) for change in batch]
        blobs.clear()
        found.withheld += read.count(None)
        # Only what differs as text counts towards the limit: git may convert a file's encoding.
        found.diffs += [diff for diff in read if diff and diff.summary]
        found.is_whole = len(found.diffs) <= MOST_FILES
    del found.diffs[MOST_FILES:]
    return found


def _candidates(
    base: str,
    repository: Repository,
    tree: Tree,
    unsaved: Mapping[str, str],
    found: WorkTreeChanges,
    blobs: Blobs,
) -> Iterator[Change]:
    entries = repository.index_entries()
    staged = {change.path: change for change in repository.staged(base)}
    touched = [path for path, entry in entries.items() if _is_touched(tree.root / path, entry)]
    on_disk = dict.fromkeys([*touched, *unsaved, *repository.untracked()])

    for path in dict.fromkeys([*staged, *on_disk]):
        entry = entries.get(path)
        id = entry.id if entry else ""
        change = staged.get(path) or Change(path, path, id, id)
        if is_withheld(tree, change):
            found.withheld += path in staged or not entry or _has_other_size(tree, path, entry)
            continue
        if entry and entry.has_conflict:
            found.conflicts.append(path)
        if path in unsaved:
            change = _with_text(change, unsaved[path].encode(), blobs)
        elif path in on_disk:
            change = _as_on_disk(change, tree, blobs)
        if change.old_id != change.new_id or change.old_path != path:
            yield change


def _is_touched(file: Path, entry: IndexEntry) -> bool:
    if not (entry.is_regular and entry.is_checked_out):
        return False
    try:
        status = os.lstat(file)
    except OSError:
        return True
    return entry.has_conflict or entry.stamp != (status.st_mtime_ns, status.st_size)


def _has_other_size(tree: Tree, path: str, entry: IndexEntry) -> bool:
    """All that is asked of a file that is not to be read."""
    file = tree.root / path
    return not file.exists() or bool(entry.stamp and entry.stamp[1] != file.stat().st_size)


def _as_on_disk(change: Change, tree: Tree, blobs: Blobs) -> Change:
    file = tree.root / change.path
    if not os.path.lexists(file) or stat.S_ISDIR(mode := os.lstat(file).st_mode):
        return change._replace(new_id="")
    if not stat.S_ISREG(mode):
        return change._replace(new_id=change.path, is_regular=False)
    try:
        return _with_text(change, read_bytes(file, tree.settings.max_file_bytes), blobs)
    except Skipped:
        return change


def _with_text(change: Change, data: bytes, blobs: Blobs) -> Change:
    """With the id that git would give it, so that a file that was only saved again is no change."""
    algorithm = "sha256" if len(change.old_id) == 64 else "sha1"
    id, converted = (
        hashlib.new(algorithm, b"blob %d\0%s" % (len(d), d), usedforsecurity=False).hexdigest()
        for d in (data, data.replace(b"\r\n", b"\n"))  # as `core.autocrlf` stores it
    )
    if change.old_id in (id, converted):
        return change._replace(new_id=change.old_id)
    blobs[id] = data
    return change._replace(new_id=id)
