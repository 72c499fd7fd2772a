"""What became of each line between two versions of a text."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

_ALIKE = 50  # percent: two lines this similar are one line that was changed
_STRIDE = 256  # lines compared at once, which keeps the loop in C

Pair = tuple[str | None, str | None]  # None: the line was added, or deleted


class Hunk(NamedTuple):
    line: int  # where `after` starts in the new text
    before: Sequence[str]
    after: Sequence[str]

    def pairs(self) -> Iterator[Pair]:
        """Each old line beside the new line that it became."""
        old = list(self.before)
        if len(old) == len(self.after) == 1:
            yield old[0], self.after[0]
            return
        for new in self.after:
            alike = (i for i, line in enumerate(old) if _are_alike(line, new))
            if (index := next(alike, None)) is None:
                yield None, new
            else:
                yield from ((gone, None) for gone in old[:index])
                yield old[index], new
                del old[: index + 1]
        yield from ((gone, None) for gone in old)


def hunks(old: list[str], new: list[str], limit: int) -> list[Hunk] | None:
    """None if more than `limit` lines differ."""
    from rapidfuzz.distance import Levenshtein  # late, since a search from a shell needs none

    if abs(len(old) - len(new)) > limit:
        return None
    head = common_start(old, new)
    tail = common_start(old[head:][::-1], new[head:][::-1])
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    if (distance := Levenshtein.distance(old, new, score_cutoff=limit)) > limit:
        return None
    found = []
    steps = Levenshtein.opcodes(old, new, score_hint=distance)
    for is_equal, group in groupby(steps, key=lambda step: step.tag == "equal"):
        if not is_equal:
            run = list(group)
            before = old[run[0].src_start : run[-1].src_end]
            after = new[run[0].dest_start : run[-1].dest_end]
            found.append(Hunk(head + run[0].dest_start, before, after))
    return found


def _are_alike(old: str, new: str) -> bool:
    from rapidfuzz import fuzz

    return fuzz.ratio(old.strip(), new.strip()) >= _ALIKE


def common_start(old: list[str], new: list[str]) -> int:
    count, most = 0, min(len(old), len(new))
    while count + _STRIDE <= most and old[count : count + _STRIDE] == new[count : count + _STRIDE]:
        count += _STRIDE
    while count < most and old[count] == new[count]:
        count += 1
    return count
