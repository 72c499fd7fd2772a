"""The shape of code that may not parse: its lines without literals, and their indentation."""

import re
from functools import cache

from ifly_ls.syntax.language import Language, literals, pattern

IN_STRING = 1 << 20  # the indent of a line that a string began above: it is no statement
UNCLOSED = "\2"  # stands for each character of a string without an end
_CONTINUED = "\1"
_MAY_START = r"""(?=[^\w\s]|[Rr]["#]|^[ \t]+#)"""  # a literal; spares most characters the rest
_LONG_QUOTES = ('"""', "'''", "`")
_DEFINITION = re.compile(r"\n[ \t]*(?:def|class|func|function|export|public|private|async) \S")


class Layout:
    """`rows`, `lines` and `indents` have one entry for each line that holds code."""

    def __init__(self, code: str, table: Language) -> None:
        self.table, self.braces = table, table.blocks == "braces"
        code = _without_runaway(code, table)
        self.text = code.split("\n")
        masked = _masks(table).sub(_masked, code).split("\n")
        self.rows = [row for row, line in enumerate(masked) if line and not line.isspace()]
        self.lines = [masked[row].rstrip() for row in self.rows]
        self.indents = [
            IN_STRING if masked[row][0] == _CONTINUED else _indent(self.text[row], masked[row])
            for row in self.rows
        ] + [-1]

    def clear(self, first: int, last: int) -> None:
        """Empty these lines, and the comments between them."""
        for row in range(self.rows[first], self.rows[last] + 1):
            self.text[row] = ""
        self.lines[first : last + 1] = [" "] * (last + 1 - first)


def _without_runaway(code: str, table: Language) -> str:
    """A long string without an end takes the start of the next for one, and the code between."""
    odd = tuple(quotes for quotes in _LONG_QUOTES if code.count(quotes) % 2)
    for literal in literals(table).finditer(code) if odd else ():
        text = literal["string"] or ""
        if text.startswith(odd) and _DEFINITION.search(text):
            width = 1 if text[0] == "`" else 3
            return code[: literal.start()] + '"'.ljust(width) + code[literal.start() + width :]
    return code


def _indent(text: str, masked: str) -> int:
    line = text if text.lstrip().startswith("/*") else masked
    return len(line[: len(line) - len(line.lstrip())].expandtabs(4))


def _masked(match: re.Match[str]) -> str:
    first, *rest = match[0].split("\n")
    if match.lastgroup == "unclosed":
        return UNCLOSED * len(first)
    start, more = ('"', _CONTINUED) if match.lastgroup == "string" else (" ", " ")
    return "\n".join([start * len(first), *(more * len(line) for line in rest)])


@cache
def _masks(table: Language) -> re.Pattern[str]:
    ignored = "|".join(filter(None, (table.comments, table.directives)))
    unclosed = r"""(?P<unclosed>(?:["`]|(?<!\w)'|/\*).*)"""
    return pattern(f"{_MAY_START}(?:{ignored}|(?P<string>{table.strings})|{unclosed})")
