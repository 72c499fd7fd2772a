"""Where statements begin and end, told from the ends of lines, in any language or broken code."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

from ifly_ls.core.memo import Memo
from ifly_ls.core.text import indentation
from ifly_ls.syntax.language import Language
from ifly_ls.syntax.lexing import masked

_LONGEST = 12  # rows; anything longer is a table or a long text, and is cut at any row
_ENDS_OPEN = ("(", "[", ",", "\\", "=", "=>", " +", "&&", "||", " |", " ?", " and", " or")
_GOES_ON = (".", "?", ": ", ")", "]", "&&", "||", "+ ", "| ", "<< ", "and ", "or ", "* ", "*/")


class Statements:
    def __init__(self, lines: Sequence[str], language: Language) -> None:
        self.lines, self._language = lines, language
        self._code = Memo[int, str](lambda row: masked(lines[row], language).strip())

    def around(self, row: int) -> range:
        """The rows of a statement. The head of a block is one, and so is a docstring."""
        first, end = row, row + 1
        while end - first <= _LONGEST and self._continues(first):
            first -= 1
        while end - first <= _LONGEST and self._continues(end):
            end += 1
        return range(first, end) if end - first <= _LONGEST else range(row, row + 1)

    def next(self, rows: range, step: int) -> range | None:
        """The rows with one more statement above (-1) or below (1), and the brackets on the way."""
        row = rows.start - 1 if step < 0 else rows.stop
        while 0 <= row < len(self.lines) and not self.lines[row].strip(" \t{});"):
            row += step
        if not 0 <= row < len(self.lines):
            return None
        found = self.around(row)
        if (len(found) == 1 and self._is_prose(row)) or row < self._header_end:
            return None
        return range(min(rows.start, found.start), max(rows.stop, found.stop))

    def whole(self, rows: range) -> range:
        """With the rest of each block that the rows open. One that is too long is not begun."""
        end = rows.stop
        while (head := self._open_block(range(rows.start, end))) is not None:
            if (closed := self._block_end(head)) - rows.stop > _LONGEST:
                ends_in_head = head == end - 1 and self.around(head).start > rows.start
                return range(rows.start, self.around(head).start if ends_in_head else end)
            end = closed
        return range(rows.start, end)

    def is_comment(self, row: int) -> bool:
        return self._is_prose(row) or (bool(self.lines[row].strip()) and not self._code[row])

    def _is_prose(self, row: int) -> bool:
        """Whether the row is part of a docstring or a block comment."""
        line = self.lines[row].strip()
        is_marked = line.startswith(("/*", "* ", "*/")) or line == "*" or '"""' in line
        return is_marked or self._in_docstring(row)

    def _open_block(self, rows: range) -> int | None:
        """The last of these rows that opens a block which goes on below them."""
        heads = (row for row in reversed(rows) if self._code[row].endswith(("{", ":")))
        return next((row for row in heads if self._block_end(row) > rows.stop), None)

    def _block_end(self, head: int) -> int:
        """By indentation, and looking no further than matters."""
        depth, end = len(indentation(self.lines[self.around(head).start])), head + 1
        for row in range(head + 1, min(head + 4 * _LONGEST, len(self.lines))):
            if text := self.lines[row].strip():
                if len(indentation(self.lines[row])) <= depth:
                    return row + 1 if text[0] == "}" else end
                end = row + 1
        return end

    def _continues(self, row: int) -> bool:
        """Whether the row belongs to the statement of the one above it."""
        if not 0 < row < len(self.lines):
            return False
        above, line = self._code[row - 1], self._code[row]
        return (
            above.endswith(_ENDS_OPEN)
            or line.startswith(_GOES_ON)
            or line in ("{", "*")
            or (above.endswith("{") and line.endswith(","))
            or self._in_docstring(row)
        )

    @cached_property
    def _header_end(self) -> int:
        """The comment that a file begins with is mostly its licence."""
        code = (r for r, line in enumerate(self.lines) if line.strip() and not self.is_comment(r))
        return next(code, len(self.lines))

    def _in_docstring(self, row: int) -> bool:
        return self._language.docstrings and bisect_left(self._quotes, row) % 2 == 1

    @cached_property
    def _quotes(self) -> list[int]:
        """The rows that open or close a docstring."""
        return [
            row for row, line in enumerate(self.lines) if '"""' in line and line.count('"""') % 2
        ]
