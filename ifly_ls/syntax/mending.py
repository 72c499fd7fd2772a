"""Make half-typed code whole enough to parse, so that a break costs only its own statement.

Indentation shows what the author meant where brackets no longer do. Mending adds to the ends of
lines and blanks stray closers, so all else keeps its row and column.
"""

import re
from dataclasses import dataclass

from ifly_ls.syntax.language import Language
from ifly_ls.syntax.layout import IN_STRING, UNCLOSED, Layout

_MAX_BLOCK = 2000  # lines
_CLOSER = {"(": ")", "[": "]", "{": "}"}
_BRACKET = re.compile(r"[()\[\]{}]")
_ACCESS = re.compile(r"(?:[\w)\]\"?>!]\.|^\s*\.|->|::)$")
_OPERATOR = re.compile(r"(?:[=!~%^&|?]|(?<![+-])[+-]| [*/<>]|=>|\b(?:new|await|not|and|or|in))$")
_LABEL = re.compile(r"\s*(?:case\b|default\b|[\w ]+:(?!:))")
_BLOCK_HEAD = re.compile(r"\s*(?:async )?(?:def|class|if|elif|for|while|with|except)\b")


@dataclass(slots=True)
class _Opener:
    bracket: str
    line: int  # an index into the lines that hold code
    indent: int  # of the statement that it belongs to
    flat: bool  # what follows is not indented, as in a C++ namespace


def mend(code: str, table: Language) -> str:
    return code if table.blocks == "words" else _Mender(code, table).mended()


class _Mender(Layout):
    def __init__(self, code: str, table: Language) -> None:
        super().__init__(code, table)
        self.open: list[_Opener] = []
        self.added: dict[int, str] = {}

    def mended(self) -> str:
        statement = 0
        for index, line in enumerate(self.lines):
            indent = self.indents[index]
            self._close_what_ended(index, line, indent)
            if not self.open or self.open[-1].bracket == "{":
                statement = statement if indent == IN_STRING else indent
            for bracket in _BRACKET.finditer(line):
                if bracket[0] in _CLOSER:
                    flat = self.indents[index + 1] <= min(statement, indent)
                    self.open.append(_Opener(bracket[0], index, indent, flat))
                    if bracket[0] == "{" and not line.lstrip().startswith(("{", ".")):
                        self.open[-1].indent = min(statement, indent)
                else:
                    statement = min(statement, self._close(index, bracket[0], bracket.start()))
            if line[-1] == UNCLOSED:  # it becomes a name, which needs no end
                row, column = self.rows[index], line.index(UNCLOSED)
                self.lines[index] = line[:column] + "_" * (len(line) - column)
                self.text[row] = self.text[row][:column] + self.lines[index][column:]
                self.added[index] = ""
        while self.open:
            self._force(len(self.lines))
        self._finish_lines()
        return "\n".join(self.text)

    def _close_what_ended(self, index: int, line: str, indent: int) -> None:
        first = line.lstrip()[0]
        while self.open and indent <= (top := self.open[-1]).indent:
            if first in ")]}":
                ended = indent < top.indent and (first == "}" or first != _CLOSER[top.bracket])
                ended = ended and any(o.indent == indent for o in self.open[-8:])
            elif top.bracket == "{" and self.braces:
                ended = not (top.flat or first == "{" or _LABEL.match(line))
            else:
                # Some styles go on at the same depth after a comma.
                goes_on = self.lines[index - 1][-1] in ",([" and line[-1] in ",)]"
                ended = not (goes_on or first in ">.")
            if not ended:
                return
            self._force(index)

    def _close(self, index: int, closer: str, column: int) -> int:
        """Match a closer, and return the indent of the statement that it goes on with."""
        indent = self.indents[index]
        leads = self.braces and closer == "}" and not self.lines[index][:column].strip()
        if leads:
            while self.open and self.open[-1].bracket != "{" and self.open[-1].indent >= indent:
                self._force(index, at_own_line=self.open[-1].indent == indent)
            if not self.open or self.open[-1].bracket != "{" or self._is_deeper(indent):
                return self._adopt(index)
        if self.open and _CLOSER[self.open[-1].bracket] == closer:
            return self.open.pop().indent
        nearest = self.open[-2:-1]
        if nearest and _CLOSER[nearest[0].bracket] == closer and self.open[-1].bracket != "{":
            inner = self.open[-1]
            if inner.line < index:
                self._force(index, at_own_line=True)
            else:
                self._blank(index, self.lines[index].rfind(inner.bracket, 0, column))
                self.open.pop()
            return self.open.pop().indent
        return self._blank(index, column)

    def _adopt(self, index: int) -> int:
        """A block ends here that never began: open it at its head, or drop it if it has none."""
        indent, head = self.indents[index], index - 1
        while head >= 0 and self.indents[head] > indent and index - head < _MAX_BLOCK:
            head -= 1
        if head >= 0 and self.indents[head] == indent and self.lines[head][-1] not in ";}":
            adjoins = self.rows[head + 1] == self.rows[head] + 1
            if adjoins or head in self.added or _ACCESS.search(self.lines[head]):
                self.added[head] = self.added.get(head, "") + "{"
                return indent
        line = self.lines[index]
        if head + 1 < index:
            self.clear(head + 1, index - 1)
        for inner in range(head + 1, index):
            self.added.pop(inner, None)
        if line.endswith("{"):  # `} else {`
            self.text[self.rows[index]] = self.lines[index] = "{".rjust(len(line))
        return self._blank(index, line.index("}"))

    def _is_deeper(self, indent: int) -> bool:
        top = self.open[-1]
        return indent > top.indent and indent != self.indents[top.line]

    def _force(self, before: int, at_own_line: bool = False) -> None:
        """Close the innermost bracket, on the likeliest line above this one."""
        opener = self.open.pop()
        line = self.lines[opener.line]
        heads_block = not self.braces and _BLOCK_HEAD.match(line) and line[-1] not in ",("
        own = at_own_line or opener.flat or heads_block or _ACCESS.search(line)
        index = opener.line if own else before - 1
        self.added[index] = self.added.get(index, "") + _CLOSER[opener.bracket]

    def _blank(self, index: int, column: int) -> int:
        row, line = self.rows[index], self.lines[index]
        if column >= 0:
            self.text[row] = f"{self.text[row][:column]} {self.text[row][column + 1 :]}"
            self.lines[index] = f"{line[:column]} {line[column + 1 :]}"
        return self.indents[index]

    def _finish_lines(self) -> None:
        depth = 0
        for index, line in enumerate(self.lines):
            added = self.added.get(index, "")
            goes_on = self.indents[index + 1] > self.indents[index]
            if not self.braces:
                depth += sum(1 if b in _CLOSER else -1 for b in _BRACKET.findall(line + added))
                goes_on = depth > 0
            tail = line[-8:]
            if _ACCESS.search(tail if tail.strip() != "." else line):
                dangles = bool(added) or not goes_on
            else:
                dangles = _OPERATOR.search(tail) is not None and (bool(added) or not goes_on)
                dangles = dangles and (bool(added) or not self._is_operand_next(index))
            if dangles:
                added = (" _" if line[-1].isalpha() else "_") + added
            if not self.braces:
                if not depth and line[-1] not in ":\\" and self._starts_block(index):
                    added += ":"
            elif (added or index in self.added) and not added.endswith(("{", "}")) and not goes_on:
                added += self.table.terminator if self._ends_statement(index) else ""
            if added:
                row = self.rows[index]
                self.text[row] = self.text[row][: len(line)] + added

    def _is_operand_next(self, index: int) -> bool:
        """Conditions over several lines often stand at one depth, each ending in its operator."""
        level = self.indents[index + 1] == self.indents[index]
        return self.braces and level and self.lines[index][-1] != "="

    def _ends_statement(self, index: int) -> bool:
        following = self.lines[index + 1].lstrip() if index + 1 < len(self.lines) else "}"
        return not following.startswith((")", "]", "{", ".")) and not following.endswith(",")

    def _starts_block(self, index: int) -> bool:
        return IN_STRING > self.indents[index + 1] > self.indents[index] and bool(
            _BLOCK_HEAD.match(self.lines[index])
        )
