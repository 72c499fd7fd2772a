"""A change of one line, as it is offered."""

from collections.abc import Callable
from typing import NamedTuple


class Offer(NamedTuple):
    path: str
    row: int
    line: str  # as it stands
    text: str  # what it is to become: several lines, if some are added above or below it
    is_import: bool = False

    def order(self, path: str, cursor: int) -> tuple[int, str, int]:
        """Those in the cursor's file come first: from the cursor down, and then up."""
        if self.path != path:
            return 2, self.path, self.row
        return int(self.row < cursor), path, abs(self.row - cursor)

    @property
    def unchanged_ends(self) -> tuple[int, int]:
        """The lengths of the line's start and end that stay, in whole words."""
        from rapidfuzz.distance import Postfix, Prefix  # late, since the command line needs none

        old, new = self.line, self.text
        if new.endswith(f"\n{old}"):
            return 0, len(old)
        head = Prefix.similarity(old, new)
        while _splits_word(old, head) or _splits_word(new, head):
            head -= 1
        tail = Postfix.similarity(old[head:], new[head:])
        while _splits_word(old, len(old) - tail) or _splits_word(new, len(new) - tail):
            tail -= 1
        return head, tail


IsRefused = Callable[[Offer], bool]  # the person has dismissed or undone it


def _splits_word(text: str, at: int) -> bool:
    return 0 < at < len(text) and f"_{text[at - 1 : at + 1]}".isidentifier()
