"""Make half-typed code whole enough to parse, so that a break costs only its own statement.

Indentation shows what the author meant where brackets no longer do. Repair adds to the ends of
lines and blanks what is stray, so all else keeps its row and column.
"""

import re
from collections import Counter
from typing import NamedTuple

from ifly_ls.syntax.language import Language
from ifly_ls.syntax.layout import IN_STRING, UNCLOSED, Layout
from ifly_ls.syntax.lexing import Brackets, masked

_MAX_FAULTS = 200  # brackets without a partner; a text with more is not half-typed code
_MAX_BLOCK = 2000  # lines between a block's end and its head
_CLOSER = {"(": ")", "[": "]", "{": "}"}
_BRACKET = re.compile(r"[()\[\]{}]")
_ACCESS = re.compile(r"(?:[\w)\]\"?>!]\.|^\s*\.|->|::)$")
_OPERATOR = re.compile(r"(?:[=!~%^&|?]|(?<![+-])[+-]|(?<!import) [*/<>]|=>|= new)$")
_BLOCK = re.compile(r"[^\s=(,:\[]\s*\Z")  # before a brace that opens no literal
_LABEL = re.compile(r"\s*(?:case\b|default\b|[\w ]+:(?!:))")
_BLOCK_HEAD = re.compile(r"\s*(?:async )?(?:def|class|if|elif|for|while|with|except)\b")


class _Opener(NamedTuple):
    bracket: str
    line: int  # an index into the lines that hold code
    column: int


def repair(code: str, table: Language) -> str:
    return code if table.blocks == "words" else _Repairer(code, table).repaired()


def closed(code: str, table: Language) -> str:
    """Code that is cut off at the cursor, with a name there and its open brackets closed."""
    text = masked(code, table)
    brackets, at = Brackets(text), len(text)
    ending = "_" if text.endswith((".", "->", "::", "(")) else ""
    while (at := brackets.around(at)) >= 0:
        is_block = text[at] == "{" and table.blocks == "braces" and _BLOCK.search(text[:at][-200:])
        ending += (table.terminator if is_block else "") + _CLOSER.get(text[at], "")
    return code + ending


class _Repairer(Layout):
    def __init__(self, code: str, table: Language) -> None:
        super().__init__(code, table)
        self.open: list[_Opener] = []
        self.unclosed: list[tuple[_Opener, int]] = []  # each with the line by which it has ended
        self.added: dict[int, str] = {}

    def repaired(self) -> str:
        self._replace_unclosed_strings()
        brackets = Counter(_BRACKET.findall("".join(self.lines)))
        if (
            sum(abs(brackets[one] - brackets[other]) for one, other in _CLOSER.items())
            > _MAX_FAULTS
        ):
            return "\n".join(self.text)
        if not self._is_balanced():
            self._match_brackets()
        self._finish_lines()
        return "\n".join(self.text)

    def _replace_unclosed_strings(self) -> None:
        """With a name, which needs no end."""
        for index, line in enumerate(self.lines):
            if line[-1] == UNCLOSED:
                row, column = self.rows[index], len(line.rstrip(UNCLOSED).rstrip('"'))
                self.lines[index] = line[:column] + "_" * (len(line) - column)
                self.text[row] = self.text[row][:column] + self.lines[index][column:]
                self.added[index] = ""

    def _is_balanced(self) -> bool:
        expected = [""]
        for bracket in _BRACKET.findall("".join(self.lines)):
            if bracket in _CLOSER:
                expected.append(_CLOSER[bracket])
            elif bracket != expected.pop():
                return False
        return len(expected) == 1

    def _match_brackets(self) -> None:
        for index, line in enumerate(self.lines):
            for bracket in _BRACKET.finditer(line):
                column = bracket.start()
                if bracket[0] in _CLOSER:
                    self.open.append(_Opener(bracket[0], index, column))
                elif self.braces and bracket[0] == "}" and not line[:column].strip():
                    self._end_block(index)
                else:
                    self._close(index, bracket[0], column)
        self.unclosed += [(opener, len(self.lines)) for opener in reversed(self.open)]
        for opener, end in self.unclosed:
            index = self._last_line_of(opener, end)
            added, closer = self.added.get(index, ""), _CLOSER[opener.bracket]
            is_head = added.endswith("{")
            self.added[index] = f"{added[:-1]}{closer}{{" if is_head else added + closer

    def _close(self, index: int, closer: str, column: int) -> None:
        closers = [_CLOSER[opener.bracket] for opener in self.open[:-3:-1]]
        if closers[1:] == [closer] != closers[:1] and not (self.braces and closers[0] == "}"):
            inner = self.open.pop()
            if inner.line < index:
                self.unclosed.append((inner, index))
            else:
                self._blank(index, inner.column)
            self.open.pop()
        elif closers[:1] == [closer]:
            self.open.pop()
        else:
            self._blank(index, column)

    def _end_block(self, index: int) -> None:
        """A brace that starts its line ends the block whose head is indented as far."""
        indent = self.indents[index]
        while self.open and self.indents[(top := self.open[-1]).line] >= indent:
            if top.bracket == "{":
                head = self._head(top.line, indent)
                outer = next((o for o in self.open[-2:-9:-1] if o.bracket == "{"), None)
                is_inside = outer and head <= outer.line < top.line and head < top.line
                if not is_inside and not self._has_ended(top, index):
                    self.open.pop()
                    return
            self.unclosed.append((self.open.pop(), index))
        self._adopt(index)

    def _has_ended(self, opener: _Opener, end: int) -> bool:
        """In a namespace that is not indented, a function may not take the namespace's brace."""
        if self.indents[end] or len(self.open) < 2 or self.indents[opener.line + 1] == 0:
            return False
        return self._last_line_of(opener, end) < end - 1

    def _adopt(self, index: int) -> None:
        """A block ends here that never began: open it at its head, or drop it if it has none."""
        indent, line = self.indents[index], self.lines[index]
        head = self._head(index - 1, indent)
        if head >= 0 and self.indents[head] == indent and self.lines[head][-1] not in ";}":
            adjoins = self.rows[head + 1] == self.rows[head] + 1
            if adjoins or _ends_in_access(self.lines[head]):
                self.added[head] = "{"
                return
        if head + 1 < index:
            self.clear(head + 1, index - 1)
        self.unclosed = [each for each in self.unclosed if each[0].line <= head]
        self.added = {line: text for line, text in self.added.items() if line <= head}
        if line.endswith("{"):  # `} else {`
            self.text[self.rows[index]] = self.lines[index] = "{".rjust(len(line))
        self._blank(index, line.index("}"))

    def _head(self, index: int, indent: int) -> int:
        """The last line, from this one up, that is indented no further."""
        limit = max(index - _MAX_BLOCK, -1)
        while index > limit and self.indents[index] > indent:
            index -= 1
        return index

    def _last_line_of(self, opener: _Opener, end: int) -> int:
        """Where a bracket should have been closed: at the end of what is indented under it."""
        index, line = opener.line, self.lines[opener.line]
        heads_block = not self.braces and _BLOCK_HEAD.match(line) and line[-1] not in ",("
        if heads_block or self.added.get(index, "").endswith("{") or _ends_in_access(line):
            return index
        indent, below = self.indents[index], self.indents[index + 1]
        # The brace of a head that runs over several lines belongs to the first of them.
        if below <= indent and opener.bracket == "{" and ")" in line and "(" not in line:
            indent = below - 1
        if below <= indent:
            return index
        end = min(end, index + _MAX_BLOCK)
        while index + 1 < end and (
            self.indents[index + 1] > indent or _LABEL.match(self.lines[index + 1])
        ):
            index += 1
        return index

    def _blank(self, index: int, column: int) -> None:
        row, line = self.rows[index], self.lines[index]
        self.text[row] = f"{self.text[row][:column]} {self.text[row][column + 1 :]}"
        self.lines[index] = f"{line[:column]} {line[column + 1 :]}"

    def _finish_lines(self) -> None:
        """Write the closers, after an operand where one is missing, and end the statements."""
        depth = 0
        for index, line in enumerate(self.lines):
            added = self.added.get(index, "")
            goes_on = self.indents[index + 1] > self.indents[index]
            if not self.braces:
                depth += sum(1 if b in _CLOSER else -1 for b in _BRACKET.findall(line + added))
                goes_on = depth > 0
            if (added or not goes_on) and self._dangles(index, bool(added)):
                added = (" _" if line[-1].isalpha() else "_") + added
            is_repaired = bool(added) or index in self.added
            if not self.braces:
                if not depth and line[-1] not in ":\\" and self._starts_block(index, is_repaired):
                    added += ":"
            elif is_repaired and not goes_on and self._ends_statement(index, added):
                added += self.table.terminator
            if added:
                row = self.rows[index]
                self.text[row] = self.text[row][: len(line)] + added

    def _dangles(self, index: int, is_cut: bool) -> bool:
        line = self.lines[index]
        if line[-1] in ";{},)":
            return False
        if _ends_in_access(line):
            # The lines of a long chain stand at one depth.
            return is_cut or not (index and self.braces and self.lines[index - 1][-1] == ".")
        if is_cut or not self.braces:
            return _OPERATOR.search(line[-8:]) is not None
        following = "".join(self.lines[index + 1 : index + 2]).strip()
        goes_on = following.startswith("{") or following.endswith("=")
        return line.endswith((" =", "= new")) and not goes_on

    def _ends_statement(self, index: int, added: str) -> bool:
        following = self.lines[index + 1].lstrip() if index + 1 < len(self.lines) else "}"
        goes_on = following.startswith((")", "]", "{", ".")) or following.endswith(",")
        return not goes_on and not added.endswith(("{", "}"))

    def _starts_block(self, index: int, is_repaired: bool) -> bool:
        has_body = IN_STRING > self.indents[index + 1] > self.indents[index]
        return (has_body or is_repaired) and _BLOCK_HEAD.match(self.lines[index]) is not None


def _ends_in_access(line: str) -> bool:
    return _ACCESS.search(line.lstrip()[-2:]) is not None
