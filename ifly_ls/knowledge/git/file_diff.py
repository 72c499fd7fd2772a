"""One file's unified diff, as it may leave the machine."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from ifly_ls.core.files import Skipped
from ifly_ls.core.text import printable
from ifly_ls.index.admission import admit
from ifly_ls.knowledge.git.repository import Change
from ifly_ls.knowledge.templates import one_line
from ifly_ls.privacy.credentials import hide
from ifly_ls.privacy.files import REASON
from ifly_ls.workspace import line_diff
from ifly_ls.workspace.tree import Tree

MOST_LINES = 3000  # that differ in one file; several times what a prompt holds
_CONTEXT = 3
_LONGEST_RUN = 30  # old lines before new ones follow, so that a cut diff has some of each
_LONGEST_LINE = 1000


class Hunk(NamedTuple):
    old_start: int  # rows count from 0
    start: int
    body: list[str]  # each line after its ` `, `-` or `+`

    @property
    def rows(self) -> range:
        """Of the new text."""
        return range(self.start, self.start + _without("-", self.body))

    @property
    def changed(self) -> set[int]:
        """The rows that are new, or that follow deleted ones."""
        rows = accumulate((line[0] != "-" for line in self.body), initial=self.start)
        return {row for row, line in zip(rows, self.body, strict=False) if line[0] != " "}

    @property
    def lines(self) -> list[str]:
        old = range(self.old_start, self.old_start + _without("+", self.body))
        return [f"@@ -{_span(old)} +{_span(self.rows)} @@", *self.body]

    def split(self, most: int) -> Iterator["Hunk"]:
        """Into hunks of equal size, of at most so many lines."""
        size = math.ceil(len(self.body) / math.ceil(len(self.body) / most))
        old_start, start = self.old_start, self.start
        for first in range(0, len(self.body), size):
            yield Hunk(old_start, start, body := self.body[first : first + size])
            old_start, start = old_start + _without("+", body), start + _without("-", body)


@dataclass(frozen=True)
class FileDiff:
    change: Change
    hunks: Sequence[Hunk] = ()
    remark: str = ""  # why it has no hunks, or not all of them

    @property
    def path(self) -> str:
        return printable(self.change.path)

    @property
    def header(self) -> list[str]:
        old = f"a/{printable(self.change.old_path)}" if self.change.old_id else "/dev/null"
        new = f"b/{self.path}" if self.change.new_id else "/dev/null"
        return [one_line(f"--- {old}"), one_line(f"+++ {new}")]

    @property
    def summary(self) -> str:
        """Empty for a file that differs only in its encoding or line ends."""
        change = self.change
        signs = Counter(line[0] for hunk in self.hunks for line in hunk.body)
        facts = [
            "deleted" if not change.new_id else "" if change.old_id else "new",
            f"renamed from {self.header[0][6:]}" if change.old_path != change.path else "",
            self.remark or (f"+{signs['+']} -{signs['-']}" if self.hunks else ""),
        ]
        return ", ".join(filter(None, facts))


def is_withheld(tree: Tree, change: Change) -> bool:
    """By the rules of today, however old the change is."""
    return tree.withholds(change.old_path) or tree.withholds(change.path)


def file_diff(tree: Tree, change: Change, blobs: Mapping[str, bytes | None]) -> FileDiff | None:
    """None for a file that is withheld, by either of its names or texts."""
    if is_withheld(tree, change):
        return None
    if not change.is_regular:
        return FileDiff(change, remark="a link or a submodule")
    sides = (change.old_path, change.old_id), (change.path, change.new_id)
    try:
        old, new = (version(tree, path, id, blobs) for path, id in sides)
    except Skipped as reason:
        return None if str(reason) == REASON else FileDiff(change, remark=str(reason))
    if old == new:
        return FileDiff(change)
    # Whole texts, since a hunk may have a value without the name that makes it a credential.
    before, after = _lines(hide(old, change.old_path)), _lines(hide(new, change.path))
    if before == after:
        is_hidden = _lines(old) != _lines(new)
        what = "a hidden credential" if is_hidden else "the last line's end"
        return FileDiff(change, remark=f"only {what} differs")
    edits, remark = line_diff.hunks(before, after, MOST_LINES), ""
    if edits is None:
        pairs = enumerate(zip(before, after, strict=False))
        same = next((row for row, (a, b) in pairs if a != b), min(len(before), len(after)))
        remark = f"more than {MOST_LINES:,} of its {max(len(before), len(after)):,} lines differ"
        before, after = before[: same + MOST_LINES], after[: same + MOST_LINES]
        edits = line_diff.hunks(before, after, MOST_LINES) or []
    return FileDiff(change, list(_hunks(edits, after)), remark)


def version(tree: Tree, path: str, id: str, blobs: Mapping[str, bytes | None]) -> str:
    """A blob's text, if the index would admit it as this file. Raises Skipped."""
    if id and id not in blobs:
        raise Skipped("an old version is not in this partial clone, and is not fetched")
    most = tree.settings.max_file_bytes
    if (data := blobs[id] if id else b"") is None:
        raise Skipped(f"oversized: larger than index.maxFileBytes ({most:,} bytes)")
    return admit(path, data, most, tree.settings.encoding)


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _hunks(edits: Sequence[line_diff.Hunk], new: list[str]) -> Iterator[Hunk]:
    groups: list[list[line_diff.Hunk]] = []
    for edit in edits:
        if not groups or edit.line - _end(groups[-1][-1]) > 2 * _CONTEXT:
            groups.append([])
        groups[-1].append(edit)

    growth = 0  # of the text above
    for group in groups:
        start = row = max(group[0].line - _CONTEXT, 0)
        lines = []
        for edit in group:
            lines += [f" {line}" for line in new[row : edit.line]]
            for at in range(0, max(len(edit.before), len(edit.after)), _LONGEST_RUN):
                lines += [f"-{line}" for line in edit.before[at : at + _LONGEST_RUN]]
                lines += [f"+{line}" for line in edit.after[at : at + _LONGEST_RUN]]
            row = _end(edit)
        lines += [f" {line}" for line in new[row : row + _CONTEXT]]
        cut = [f"{line[:_LONGEST_LINE]}…" if line[_LONGEST_LINE:] else line for line in lines]
        yield Hunk(start - growth, start, cut)
        growth += sum(len(edit.after) - len(edit.before) for edit in group)


def _without(sign: str, lines: Sequence[str]) -> int:
    return sum(line[0] != sign for line in lines)


def _end(edit: line_diff.Hunk) -> int:
    return edit.line + len(edit.after)


def _span(rows: range) -> str:
    return f"{rows.start + bool(rows)},{len(rows)}"
