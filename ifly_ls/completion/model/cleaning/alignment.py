"""White space: at the cursor, and at the start of each further line."""

from collections import Counter
from itertools import pairwise

from ifly_ls.completion.request import CursorText, depth, opens_block
from ifly_ls.core.text import indentation


def aligned(lines: list[str], cursor: CursorText, chat: bool) -> list[str]:
    if not any(line.strip() for line in lines):
        # The model has gone on to another line, which says that this one is complete.
        return lines if cursor.head.strip() else []
    if cursor.head.strip():
        return _after_code(lines, cursor, chat)
    lines = _in_the_files_style(lines, cursor)
    while not lines[0].strip():
        lines = lines[1:]
    return _on_blank_line(lines, cursor, chat)


def _after_code(lines: list[str], cursor: CursorText, chat: bool) -> list[str]:
    first, *rest = lines
    wants_body = cursor.starts_empty_block and cursor.head.rstrip().endswith(
        ":" if cursor.language == "python" else "{"
    )
    if (
        wants_body
        and first.strip()
        and (depth(first) > 1 or (chat and cursor.language == "python"))
    ):
        # It came without the line break before it.
        body, wanted = (
            _in_the_files_style(lines, cursor),
            (cursor.opener_depth or 0) + _step(cursor),
        )
        return ["", *_moved(body, depth(body[0]), wanted, cursor)]
    first = first.lstrip(" \t") if cursor.head[-1] in " \t" else first
    return [first, *_in_the_files_style(rest, cursor)]


def _on_blank_line(lines: list[str], cursor: CursorText, chat: bool) -> list[str]:
    first, *rest = lines
    column, own, opener = depth(cursor.head), depth(first), cursor.opener_depth
    if own == 1 and column:  # the space that the prefix format holds back
        own = 0
    if opener is not None and column <= opener and (own > 1 or chat):
        wanted = opener + _step(cursor)  # the editor has not indented the new line
    else:
        wanted = column or own
    written_at = own if own and (chat or own >= wanted) else wanted
    if chat and not own and _counts_from_zero(lines, wanted):
        written_at = 0
    elif not chat and column and own != column:
        written_at = wanted  # it went on from the cursor, so its other lines stand right
    lead = _blank(wanted, cursor)[len(cursor.head) :] if wanted > column else ""
    return [lead + first.lstrip(" \t"), *_moved(rest, written_at, wanted, cursor)]


def _counts_from_zero(lines: list[str], wanted: int) -> bool:
    """Whether a chat model indented its further lines from its first, not from the margin."""
    second = next((line for line in lines[1:] if line.strip()), None)
    if second is None or second.lstrip()[0] in ")]}":
        return False
    return depth(second) <= wanted if opens_block(lines[0]) else depth(second) < wanted


def _moved(lines: list[str], old: int, new: int, cursor: CursorText) -> list[str]:
    if old == new:
        return lines
    return [
        _blank(max(0, depth(line) - old + new), cursor) + line.lstrip(" \t") if line.strip() else ""
        for line in lines
    ]


def _in_the_files_style(lines: list[str], cursor: CursorText) -> list[str]:
    """Tabs become the file's spaces, or spaces its tabs."""
    if not any(map(indentation, [*cursor.above, cursor.head, *cursor.below])):
        return lines
    tabs = _uses_tabs(cursor)
    theirs = 4 if all(depth(line) % 4 < 2 for line in lines if line.strip()) else 2

    def restyled(line: str) -> str:
        lead = indentation(line)
        if tabs and "\t" not in lead:
            return "\t" * (len(lead) // theirs) + " " * (len(lead) % theirs) + line[len(lead) :]
        return line if tabs else lead.replace("\t", " " * _step(cursor)) + line[len(lead) :]

    return [restyled(line) for line in lines]


def _uses_tabs(cursor: CursorText) -> bool:
    starts = Counter(line[:1] for line in [*cursor.above, *cursor.below] if line[:2] != " *")
    return cursor.head.startswith("\t") or starts["\t"] > starts[" "]


def _step(cursor: CursorText) -> int:
    """The width of one level of indentation in this file."""
    lines = [*cursor.above, cursor.head, *cursor.below]
    steps = Counter(depth(b) - depth(a) for a, b in pairwise(lines) if opens_block(a))
    return next((step for step, _ in steps.most_common() if 1 < step <= 8), 4)


def _blank(width: int, cursor: CursorText) -> str:
    return "\t" * (width // 4) + " " * (width % 4) if _uses_tabs(cursor) else " " * width
