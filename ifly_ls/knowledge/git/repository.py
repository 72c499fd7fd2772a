"""Reading a repository's objects and index.

git is never asked to look at a file of the work tree, since that runs the file's filters.
"""

import codecs
import io
import os
import re
from collections import Counter
from collections.abc import Collection, Generator, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ifly_ls.core.errors import IflyError
from ifly_ls.workspace import git

# git takes a larger file for binary. Comparing those would be a third of the time of indexing.
_LARGEST_COMPARED = "128k"
_LONGEST_RECORD = 4 << 20  # bytes that are kept of one commit's files and changed lines
_MOST_OF_A_FILE = 2000  # commits
_SMALL = ("packedGitWindowSize=8m", "packedGitLimit=32m", "deltaBaseCacheLimit=32m")  # git's memory
_DIFF = ("--no-ext-diff", "--no-textconv", "--no-color", "--relative")
_RAW = re.compile(rb":(\d{6}) (\d{6}) (\w+) (\w+) (?:R\d*\0([^\0]*)|\w+)\0([^\0]*)\0")
_ENTRY = re.compile(
    rb"(\S) (\d{6}) (\w+) (\d)\t([^\0]*)\0"
    rb"(?:  ctime.*\n  mtime: (\d+):(\d+)\n.*\n.*\n  size: (\d+))?"
)
_REGULAR = b"100"  # how the mode of a file begins, unlike a link's or a submodule's


class Change(NamedTuple):
    """A file between two versions. An id is a blob's, and empty where the file is absent."""

    old_path: str
    path: str
    old_id: str
    new_id: str
    is_regular: bool = True


class Commit(NamedTuple):
    id: str
    short_id: str
    date: str
    author: str
    message: str


class CommitDiff(NamedTuple):
    changes: list[Change]
    patch: bytes  # as written, credentials included: to rank by, never to show


class IndexEntry(NamedTuple):
    id: str
    is_regular: bool
    is_checked_out: bool
    has_conflict: bool
    stamp: tuple[int, int] | None  # the file's time in nanoseconds and its size, when it was added


class LineChange(NamedTuple):
    """What one commit did to a range of lines."""

    commit: str
    path: str
    rows: list[range]  # from 0, in that commit's version; none for the whole file
    added: list[str]


class Repository:
    """The part of a repository below `root`. Paths count from there."""

    def __init__(self, root: Path) -> None:
        if not git.work_tree(root):
            raise IflyError(f"{root} is not in a git repository.")
        self.root = root
        answer = self._text("rev-parse", "--is-shallow-repository", "--show-prefix")
        shallow, self._prefix = answer.removesuffix("\n").split("\n", 1)
        self.is_shallow = shallow == "true"
        self._below = ["--", "."] if self._prefix else ["--"]
        self.head, self.merge_head = self.resolve(["HEAD", "MERGE_HEAD"])

    def resolve(self, names: Sequence[str]) -> list[str]:
        """Each name's commit, or "". Names go in as data, so none can be an option."""
        # `:/text` and `^{/text}` search messages, which would tell what is hidden in them.
        plain = [name for name in names if name.isprintable() and not re.search(r":|\^\{", name)]
        asked = os.fsencode("".join(f"{name}^{{commit}}\n" for name in plain))
        answers = self._text("cat-file", "--batch-check=%(objectname)", given=asked).splitlines()
        found = {name: id for name, id in zip(plain, answers, strict=True) if " " not in id}
        return [found.get(name, "") for name in names]

    @property
    def is_partial(self) -> bool:
        with suppress(git.GitError):
            setting = r"^remote\..*\.promisor$|^extensions\.partialclone$"
            return bool(self._text("config", "--get-regexp", setting))
        return False

    def merge_base(self, commit: str) -> str:
        with suppress(git.GitError):
            return self._text("merge-base", commit, self.head).strip()
        return ""

    # The work tree

    def staged(self, base: str) -> list[Change]:
        """From a commit, or from nothing, to git's index."""
        base = base or self._text("hash-object", "-t", "tree", "--stdin").strip()
        command = ("diff-index", "--cached", "--raw", "-z", *_DIFF)
        for renames in (["-M"], []):  # finding them takes blobs, which a partial clone may lack
            try:
                return _changes(git.run(self.root, *command, *renames, base, "--"), 0)[0]
            except git.GitError:
                if not self.is_partial:
                    raise
        raise IflyError("this partial clone lacks that commit's files, and nothing is fetched.")

    def index_entries(self) -> dict[str, IndexEntry]:
        output = git.run(self.root, "ls-files", "-z", "-t", "--stage", "--debug")
        index_file = git.setup(git.work_tree(self.root) or self.root).index_file
        written = index_file.stat().st_mtime_ns if output and index_file else 0
        entries = {}
        for tag, mode, id, stage, path, seconds, rest, size in _ENTRY.findall(output):
            time = int(seconds) * 10**9 + int(rest) if size else written
            # A file as young as the index may have changed again within one tick of the clock.
            stamp = (time, int(size)) if time < written else None
            entries[os.fsdecode(path)] = IndexEntry(
                id.decode(), mode.startswith(_REGULAR), tag != b"S", stage != b"0", stamp
            )
        return entries

    def untracked(self) -> list[str]:
        paths = self._text("ls-files", "-z", "--others", "--exclude-standard").split("\0")[:-1]
        return [path for path in paths if not path.endswith("/")]  # a repository of its own

    # Objects

    def blobs(self, names: Collection[str], max_bytes: int) -> dict[str, bytes | None]:
        """Unfiltered. None for one that is too large, and no entry for one that is missing."""
        names = [name for name in names if name and name.isprintable()]
        try:
            sizes = self._text("cat-file", "--batch-check=%(objectsize)", given=_lines(names))
        except git.GitError:  # in a partial clone, some versions of git stop at a missing one
            parts = [self.blobs([name], max_bytes) for name in names] if names[1:] else []
            return {name: blob for part in parts for name, blob in part.items()}
        found = {n: int(s) for n, s in zip(names, sizes.splitlines(), strict=True) if s.isdigit()}
        small = [name for name, size in found.items() if size <= max_bytes]
        output = git.run(self.root, "cat-file", "--batch=%(objectsize)", given=_lines(small))
        stream = io.BytesIO(output)
        read = {name: stream.read(int(stream.readline()) + 1)[:-1] for name in small}
        return {name: read.get(name) for name in found}

    def newest(self, most: int) -> list[str]:
        return self._text("rev-list", f"--max-count={most}", self.head, *self._below).split()

    def commits(self, ids: Sequence[str]) -> list[Commit]:
        layout = ("--format=%x00%H%n%h%n%as%n%an%n%B%x00", "--encoding=UTF-8")
        command = ("rev-list", "--no-walk=unsorted", *layout, "--stdin")
        output = git.run(self.root, *command, given=_lines(ids)) if ids else b""
        records = output.decode(errors="replace").split("\0")[1::2]
        return [Commit(*record.split("\n", 4)) for record in records]

    def diffs(self, ids: Sequence[str]) -> Generator[tuple[str, CommitDiff]]:
        """In turn. Empty for a merge. What a partial clone lacks is left out: lines, or files."""
        settings = (f"bigFileThreshold={_LARGEST_COMPARED}", *_SMALL)
        command = [word for setting in settings for word in ("-c", f"core.{setting}")]
        command += ["diff-tree", "--stdin", "--always", "-r", "--raw", "-z", "--full-index", *_DIFF]
        command += [] if self.is_shallow else ["--root"]  # its first commit seems to add all
        for detail in (["-U0", "-M100%"], []):
            with suppress(git.GitError):
                output = git.stream(self.root, *command, *detail, given=_lines(ids))
                for diff in _diffs(output, ids):
                    ids = ids[1:]
                    yield diff
        yield from ((id, CommitDiff([], b"")) for id in ids)

    def line_history(self, path: str, rows: range, most: int) -> Iterator[LineChange]:
        """The commits that changed these rows of the last commit's file, newest first."""
        output = git.run(
            self.root,
            *("--no-pager", "log", "--no-show-signature", "--no-notes", "--format=%x00%H"),
            *("--no-ext-diff", "--no-textconv", "--no-color", "--dst-prefix=b/", "-M"),
            *(f"--max-count={most}", f"-L{rows.start + 1},{rows.stop}:{path}", self.head),
        )
        for record in re.split(rb"(?m)^\0", output)[1:]:
            named = re.search(rb'(?m)^\+\+\+ ("?)b/(.*?)"?\t?$', record)
            if not named:
                continue
            then = os.fsdecode(codecs.escape_decode(named[2])[0] if named[1] else named[2])
            body = record[named.end() :].decode(errors="replace")
            spans = re.findall(r"(?m)^@@ \S+ \+(\d+),(\d+)", body)
            if then.startswith(self._prefix):
                yield LineChange(
                    record.partition(b"\n")[0].decode(),
                    then.removeprefix(self._prefix),
                    [range(int(first) - 1, int(first) - 1 + int(n)) for first, n in spans],
                    re.findall(r"(?m)^\+(.*)", body),
                )

    def file_history(self, path: str) -> list[LineChange]:
        """The commits that changed the last commit's file, under any of its names, newest first."""
        command = (
            *("--literal-pathspecs", "log", "--no-show-signature", "--no-notes", "--format=%x01%H"),
            *("--name-only", "-z", *_DIFF, f"--max-count={_MOST_OF_A_FILE}"),
        )
        try:
            output = self._text(*command, "--follow", self.head, "--", path)
        except git.GitError:  # finding a rename takes blobs, which a partial clone may lack
            if not self.is_partial:
                raise
            output = self._text(*command, "--no-follow", "--no-renames", self.head, "--", path)
        found = re.findall(r"\x01(\w+)\0\n([^\0]+)\0", output)
        return [LineChange(commit, then, [], []) for commit, then in found]

    def committed_as(self, path: str) -> str:
        """A file's path in the last commit, which an uncommitted `git mv` has left."""
        return next((c.old_path for c in self.staged(self.head) if c.path == path), path)

    def blame(self, path: str) -> Counter[str]:
        """How many lines of the last commit's file each author wrote."""
        options = "--line-porcelain", "--no-textconv", "-w", "--ignore-revs-file="
        output = git.run(self.root, "blame", *options, self.head, "--", path)
        return Counter(re.findall(r"(?m)^author (.*)", output.decode(errors="replace")))

    def authors(self, ids: Sequence[str]) -> list[str]:
        """By the names of `.mailmap`, as in `blame`."""
        command = "log", "--no-show-signature", "--no-walk=unsorted", "--format=%aN", "--stdin"
        return git.run(self.root, *command, given=_lines(ids)).decode(errors="replace").splitlines()

    def _text(self, *arguments: str, given: bytes = b"") -> str:
        return os.fsdecode(git.run(self.root, *arguments, given=given))


def _lines(names: Collection[str]) -> bytes:
    return os.fsencode("".join(f"{name}\n" for name in names))


def _diffs(output: Iterator[bytes], ids: Sequence[str]) -> Iterator[tuple[str, CommitDiff]]:
    rest = b""
    for id, following in zip(ids, [*ids[1:], ""], strict=False):
        record, mark = bytearray(), f"{following}\0".encode()
        while (end := rest.find(mark) if following else -1) < 0:
            if not (more := next(output, b"")):
                end = len(rest)
                break
            record += rest[: -len(mark)] if len(record) < _LONGEST_RECORD else b""
            rest = rest[-len(mark) :] + more
        whole, rest = bytes(record + rest[:end]), rest[end:]
        changes, start = _changes(whole, len(id) + 1)
        yield id, CommitDiff(changes, whole[start:])


def _changes(output: bytes, at: int) -> tuple[list[Change], int]:
    """The records of `--raw -z` from here on, and where they end."""
    changes = []
    while found := _RAW.match(output, at):
        old_mode, new_mode, old, new, old_path, path = found.groups()
        old_id, new_id = (id.decode() if id.strip(b"0") else "" for id in (old, new))
        is_regular = all(mode.startswith((_REGULAR, b"000")) for mode in (old_mode, new_mode))
        paths = os.fsdecode(old_path or path), os.fsdecode(path)
        changes.append(Change(*paths, old_id, new_id, is_regular))
        at = found.end()
    return changes, at
