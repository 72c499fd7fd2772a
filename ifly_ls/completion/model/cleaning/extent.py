"""How much to keep: one line, or the block that the cursor starts, and never a loop."""

import re

from ifly_ls.completion.request import CursorText, depth
from ifly_ls.core.text import indentation

_CLOSER = re.compile(r"\s*(?:[)\]}]|end\b)")
_BARE_CLOSER = re.compile(r"\s*(?:[)\]};,]+|end\)?)\s*")
_STUTTER = re.compile(r"(.{1,40}?)\1{5,}")
_LONGEST_LINE = 500


def wanted_lines(lines: list[str], cursor: CursorText) -> tuple[list[str], bool]:
    """The lines to keep, and whether further ones could add nothing."""
    if not lines:
        return [], False
    whole = True
    # After `call(` or `key:` the model may simply finish the line.
    if cursor.starts_empty_block and not (cursor.head.strip() and lines[0].strip()):
        lines, whole = _block(lines, cursor)
    else:
        lines = lines[:1]
    end = _start_of_loop([indentation(cursor.head) + lines[0], *lines[1:]])
    return lines[:end], whole or end < len(lines)


def _block(lines: list[str], cursor: CursorText) -> tuple[list[str], bool]:
    opener = cursor.opener_depth or 0
    lines = [line.rstrip() for line in lines]
    for row, line in enumerate(lines[1:], 1):
        if line and depth(line) <= opener:
            following = cursor.below[0] if cursor.below else ""
            is_closed = _CLOSER.match(following) and depth(following) == opener
            closes = _BARE_CLOSER.fullmatch(line) and depth(line) == opener and not is_closed
            return lines[: row + bool(closes)], True
    return lines, False


def _start_of_loop(lines: list[str]) -> int:
    rows = [row for row, line in enumerate(lines) if line.strip()]
    said = [lines[row] for row in rows]
    for start, line in enumerate(said):
        if _stutters(line):
            return rows[start]
        for period in range(1, 7):
            cycle = said[start : start + period]
            turns = 3 if period == 1 else 2
            if said[start : start + period * turns] == cycle * turns and len(cycle) == period:
                return rows[start + period]
    return len(lines)


def _stutters(line: str) -> bool:
    """Rulers and short rows of zeros repeat on purpose."""
    return len(line) > _LONGEST_LINE or any(
        len(run[0]) > (48 if any(map(str.isalnum, run[1])) else 120)
        for run in _STUTTER.finditer(line)
    )
