"""The shape of code that may not parse: its lines without literals, and their indentation."""

import re
from functools import cache

from ifly_ls.syntax.language import Language, pattern

IN_STRING = 1 << 20  # the indent of a line that a string began above: it is no statement
UNCLOSED = "\2"  # stands for each character of a string without an end
_CONTINUED = "\1"


class Layout:
    """`rows`, `lines` and `indents` have one entry for each line that holds code."""

    def __init__(self, code: str, table: Language) -> None:
        self.table, self.braces = table, table.blocks == "braces"
        self.text = code.split("\n")
        masked = _literals(table).sub(_masked, code).split("\n")
        self.rows = [row for row, line in enumerate(masked) if line and not line.isspace()]
        self.lines = [masked[row].rstrip() for row in self.rows]
        self.indents = [*map(_indent, self.lines), -1]

    def clear(self, first: int, last: int) -> None:
        """Empty these lines, and the comments between them."""
        for row in range(self.rows[first], self.rows[last] + 1):
            self.text[row] = ""
        self.lines[first : last + 1] = [" "] * (last + 1 - first)


def _indent(line: str) -> int:
    if line[0] == _CONTINUED:
        return IN_STRING
    return len(line[: len(line) - len(line.lstrip())].expandtabs(4))


def _masked(match: re.Match[str]) -> str:
    first, *rest = match[0].split("\n")
    if match.lastgroup == "unclosed":
        return UNCLOSED * len(first)
    start, more = ('"', _CONTINUED) if match.lastgroup == "string" else (" ", " ")
    return "\n".join([start * len(first), *(more * len(line) for line in rest)])


@cache
def _literals(table: Language) -> re.Pattern[str]:
    ignored = "|".join(filter(None, (table.comments, table.directives)))
    unclosed = r"""(?P<unclosed>(?:["`]|(?<!\w)'|/\*).*)"""
    return pattern(f"{ignored}|(?P<string>{table.strings})|{unclosed}")
