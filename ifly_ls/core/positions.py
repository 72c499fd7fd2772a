"""Positions, and the one place that converts them.

Inside ifly-ls a position is a 0-based line and a 0-based count of characters (code points).
A client counts the units of the encoding that it negotiated; the CLI counts characters.
"""

from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated

from msgspec import Meta, Struct

from ifly_ls.core.errors import InputError

LINE_END = 1 << 30  # as a character, past the end of any line
Count = Annotated[int, Meta(ge=0)]


class Position(Struct, frozen=True, order=True):
    line: Count
    character: Count


class Range(Struct, frozen=True):
    start: Position
    end: Position


class Encoding(StrEnum):
    UTF8 = "utf-8"
    UTF16 = "utf-16"
    UTF32 = "utf-32"

    def width(self, text: str) -> int:
        if self is Encoding.UTF32 or text.isascii():
            return len(text)
        if self is Encoding.UTF8:
            return len(text.encode("utf-8", "surrogatepass"))
        return len(text.encode("utf-16-le", "surrogatepass")) // 2

    def column(self, line: str, units: int) -> int:
        """The characters that fit whole into so many units; at most the line's length."""
        if self is Encoding.UTF32 or line.isascii():
            return min(units, len(line))
        codec, size = ("utf-8", 1) if self is Encoding.UTF8 else ("utf-16-le", 2)
        return len(line.encode(codec, "replace")[: units * size].decode(codec, "ignore"))

    def from_client(self, lines: Sequence[str], position: Position) -> Position:
        if position.line >= len(lines):
            raise InputError(
                f"position: line {position.line + 1} is past the end of the document, "
                f"which has {len(lines)} lines."
            )
        return Position(position.line, self.column(lines[position.line], position.character))

    def range_from_client(self, lines: Sequence[str], span: Range) -> Range:
        """A selection may end past the last line, as editors send for whole lines."""
        if span.end < span.start:
            raise InputError("range: it ends before it starts.")
        end = min(span.end, Position(len(lines) - 1, self.width(lines[-1])))
        return Range(self.from_client(lines, span.start), self.from_client(lines, end))

    def to_client(self, lines: Sequence[str], position: Position) -> Position:
        line = lines[position.line] if position.line < len(lines) else ""
        return Position(position.line, self.width(line[: position.character]))

    def range_to_client(self, lines: Sequence[str], span: Range) -> Range:
        return Range(self.to_client(lines, span.start), self.to_client(lines, span.end))


def text_in(lines: Sequence[str], span: Range) -> str:
    rows = list(lines[span.start.line : span.end.line + 1])
    rows[-1] = rows[-1][: span.end.character]
    rows[0] = rows[0][span.start.character :]
    return "\n".join(rows)
