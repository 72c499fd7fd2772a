"""Strings, comments and brackets, for any text: whole or half typed, with a grammar or without."""

import re
from bisect import bisect_left
from functools import cache

from ifly_ls.syntax.language import Language, literals, pattern

STRING_START = "«"
STRING_END = "»"
_OPENER_OF = {")": "(", "]": "[", "}": "{", STRING_END: STRING_START}
_BRACKET = re.compile(r"[()\[\]{}«»]")


def masked(text: str, table: Language) -> str:
    """The same length, with comments blanked and strings as `«   »`, but for the code in them."""
    opens, inner = pattern(table.interpolating), pattern(table.interpolation)

    def mask(literal: re.Match[str]) -> str:
        blanked = blank(literal[0])
        if not literal["string"]:
            return blanked
        if opens.match(literal.string, literal.start()):
            for code in inner.finditer(literal[0]):
                if code.lastindex:
                    start, end = code.span(code.lastindex)
                    blanked = blanked[:start] + masked(code[code.lastindex], table) + blanked[end:]
        return STRING_START + blanked[1:-1] + STRING_END

    return literals(table).sub(mask, text)


def blank(text: str) -> str:
    return "\n".join([" " * len(row) for row in text.split("\n")])


@cache
def names(table: Language) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w$]){table.name}" if "$" in table.name else rf"(?<!\w){table.name}")


class Brackets:
    """The pairs in masked code. A closer without an opener is passed over."""

    def __init__(self, code: str) -> None:
        self.partner: dict[int, int] = {}
        self._offsets: list[int] = []
        self._open_after: list[int] = []
        stack = [-1]
        for bracket in _BRACKET.finditer(code):
            at, opener = bracket.start(), _OPENER_OF.get(bracket[0])
            if opener is None:
                stack.append(at)
                self.partner[at] = len(code)
            elif len(stack) > 1 and code[stack[-1]] == opener:
                self.partner[at] = stack.pop()
                self.partner[self.partner[at]] = at
            self._offsets.append(at)
            self._open_after.append(stack[-1])

    def around(self, offset: int) -> int:
        """The innermost opener that is still open there, or -1."""
        index = bisect_left(self._offsets, offset)
        return self._open_after[index - 1] if index else -1


def split(text: str, separators: str) -> list[str]:
    """A list of types or parameters, at separators outside brackets, up to a stray closer."""
    pieces, depth, previous = [""], 0, ""
    for character in text:
        if character in "<[({":
            depth += 1
        elif character in "])}" or (character == ">" and previous not in ("=", "-")):
            depth -= 1
        if depth < 0:
            break
        if not depth and character in separators:
            pieces.append("")
        else:
            pieces[-1] += character
        previous = character
    return [piece.strip() for piece in pieces]
