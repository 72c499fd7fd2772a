"""What already follows the cursor must not be inserted again."""

import re

from ifly_ls.completion.request import CursorText, depth
from ifly_ls.syntax.lexing import Brackets

_CLOSERS = ")]}"
_QUOTES = "\"'`"
_APOSTROPHE = re.compile(r"[A-Za-z]{3}'")


def without_what_follows(text: str, cursor: CursorText) -> str:
    if not text.strip():
        return ""
    if "\n" in text:
        return text
    following = cursor.below[0] if cursor.below else ""
    if not cursor.tail.strip() and cursor.head + text == following.rstrip():
        return ""
    text = _before_closer(text, cursor)
    text = _before_tail(text, cursor)
    if cursor.tail[:1].isspace() or not cursor.tail:
        text = text.rstrip()
    return text if text.strip() else ""


def _before_closer(text: str, cursor: CursorText) -> str:
    """Stop at the quote or bracket that the editor has already closed."""
    head, tail = cursor.head[-2000:], cursor.tail[:2000]
    quote = _open_quote(head, cursor)
    if quote and quote in tail:
        return text[: Brackets(_code(quote + text, cursor)).partner.get(0, len(text) + 1) - 1]
    opened, closed = _unmatched(head, cursor)[0], _unmatched(tail, cursor, quote)[1]
    if closed:
        ours = max(0, len(opened) - len(closed))
    elif _closes_on_next_line(cursor):
        ours = len(opened)
    else:
        return text
    surplus = _unmatched(text, cursor, quote)[1][ours:]
    return text[: surplus[0]] if surplus else text


def _closes_on_next_line(cursor: CursorText) -> bool:
    """Whether the list that the cursor is in has its closing bracket on the line below."""
    if not cursor.below or not cursor.below[0].lstrip().startswith((")", "]")):
        return False
    outer = (depth(line) for line in reversed(cursor.above) if depth(line) < depth(cursor.head))
    return next(outer, None) == depth(cursor.below[0])


def _before_tail(text: str, cursor: CursorText) -> str:
    """Stop where the text runs into the rest of the line."""
    tail = cursor.tail.strip()
    quote = _open_quote(cursor.head[-2000:], cursor)
    for at in range(len(text) if tail else 0):
        rest = text[at:].rstrip()
        repeats = rest.startswith(tail) or (
            rest and tail.startswith(rest) and not _splits_word(tail, len(rest))
        )
        if not repeats or (_splits_word(text, at) and cursor.tail[0].isspace()):
            continue
        kept = text[:at]
        is_inside = _unmatched(kept, cursor, quote)[0] or (not quote and _open_quote(kept, cursor))
        # A bare bracket after the cursor may be meant for an outer one.
        is_needed = (
            rest[0] in _CLOSERS
            and not (rest.startswith(tail) and tail.strip(")]};,"))
            and len(_unmatched(cursor.head[-2000:] + kept, cursor)[0])
            > len(_unmatched(tail, cursor)[1])
        )
        if not is_inside and not is_needed:
            return kept
    return text


def _splits_word(text: str, at: int) -> bool:
    return at > 0 and bool(re.fullmatch(r"\w\w", text[at - 1 : at + 1]))


def _unmatched(text: str, cursor: CursorText, quote: str = "") -> tuple[list[int], list[int]]:
    """The places of the brackets that stay open, and of those that close earlier ones.

    `quote` is that of a string which is open where the text begins.
    """
    code = _code(quote + text, cursor)[len(quote) :]
    partner = Brackets(code).partner
    opened = [at for at, end in partner.items() if end == len(code)]
    return opened, [at for at, mark in enumerate(code) if mark in _CLOSERS and at not in partner]


def _code(text: str, cursor: CursorText) -> str:
    """Masked, with a string that it leaves open closed."""
    return cursor.masked(text + _open_quote(text, cursor))


def _open_quote(text: str, cursor: CursorText) -> str:
    """The first quote that is left outside all whole strings."""
    code = _APOSTROPHE.sub("", cursor.masked(text))
    return next((mark for mark in code if mark in _QUOTES), "")
