"""A text as code: for any place in it, what stands there and which local it names."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import accumulate

from ifly_ls.syntax import lexing
from ifly_ls.syntax.language import Language
from ifly_ls.syntax.scopes import Local, Range, Role, Scopes

_ACCESS = re.compile(r"(?:(?<!\.)\.(?:@\w+ )?|(?<!\.\.)\?\.|(?<! )->|::)\s*\Z")
_LONGEST_ACCESS = 80  # with the space after it
_SIGN = re.compile(r"[,(\[{«]|(?<=\w)<[\w\s.,?<>\[\]]*>(?=[({:])")
_STATEMENT_SIGN = re.compile(r"[()\[\]{}«;]|(?<![=?:|&])\n(?!\s*[.?:|&])")
_LOCAL_CLASS = re.compile(r"[ \t]class\b|\bnew [\w.<>]+\(.*\) \{")
_CLASS, _NEW = re.compile(r"class\b"), re.compile(r"new [\w.<>]+\(")  # quick, and need no masking


class Code:
    """Offsets count characters. The parser is asked only when a question needs it."""

    def __init__(self, raw: str, table: Language, parse: Callable[[], Scopes]) -> None:
        self.raw, self.table, self._parse = raw, table, parse

    @cached_property
    def scopes(self) -> Scopes:
        return self._parse()

    @cached_property
    def text(self) -> str:
        """Masked, as `lexing.masked` gives it."""
        return lexing.masked(self.raw, self.table)

    @cached_property
    def brackets(self) -> lexing.Brackets:
        return lexing.Brackets(self.text)

    @property
    def errors(self) -> int:
        return self.scopes.errors

    @property
    def imports(self) -> list[Range]:
        return self.scopes.imports

    def offset(self, row: int, column: int) -> int:
        return self._starts[row] + column

    def place(self, offset: int) -> tuple[int, int]:
        row = bisect_right(self._starts, offset) - 1
        return row, offset - self._starts[row]

    def name_at(self, offset: int) -> Range | None:
        """The name that an offset is in or just after."""
        start = self.raw.rfind("\n", 0, offset) + 1
        for name in lexing.names(self.table).finditer(self.raw, start):
            if name.end() >= offset:
                return name.span() if name.start() <= offset else None
        return None

    def occurrences(self, name: str, start: int = 0, end: int | None = None) -> Iterator[int]:
        """Where it stands as a whole name in code, and not in a comment or a string."""
        at, whole = start - 1, lexing.names(self.table)
        while (at := self.raw.find(name, at + 1, end)) >= 0:
            found = whole.match(self.raw, at)
            if found and found[0] == name and self._is_code(at):
                yield at

    def role(self, offset: int) -> Role:
        if _within(self.scopes.imports, offset):
            return "import"
        if role := self.scopes.roles.get(offset):
            return role
        return "member" if self.access_before(offset) >= 0 else "name"

    def access_before(self, offset: int) -> int:
        """Where the `.`, `?.`, `->` or `::` before a name begins, or -1."""
        start = max(offset - _LONGEST_ACCESS, 0)
        before = self.text[start:offset].rstrip()
        if not before.endswith((".", ">", ":")) and ".@" not in before:
            return -1
        access = _ACCESS.search(self.text, start, offset)
        return access.start() if access else -1

    def local(self, name: str, offset: int) -> Local | None:
        """The binding that stands for the variable which a name means there."""
        bindings = self.scopes.bindings(name, offset)
        if not self.table.shadows:
            return bindings[0] if bindings else None
        return max(bindings, key=lambda each: each.at, default=None)

    def arguments(self, opener: int) -> list[Range]:
        """What stands between the commas in a pair of brackets."""
        end, spans = self.brackets.partner[opener], list[Range]()
        start = at = opener + 1
        while sign := _SIGN.search(self.text, at, end):
            if sign[0] == ",":
                spans.append((start, sign.start()))
                start = sign.end()
            at = max(self.brackets.partner.get(sign.start(), 0) + 1, sign.end())
        if self.text[start:end].strip():
            spans.append((start, end))
        return spans

    def statement_end(self, offset: int) -> int:
        """Of the expression that begins there."""
        while sign := _STATEMENT_SIGN.search(self.text, offset):
            if sign[0] not in "([{«":
                return sign.start()
            offset = self.brackets.partner[sign.start()] + 1
        return len(self.text)

    @cached_property
    def may_have_local_class(self) -> bool:
        """False spares the parser where only `this` is asked for."""
        has_sign = _CLASS.search(self.raw) or _NEW.search(self.raw)
        return bool(has_sign and _LOCAL_CLASS.search(self.text))

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(len(row) + 1 for row in self.raw.split("\n"))]

    def _is_code(self, offset: int) -> bool:
        if self.text[offset] != self.raw[offset]:
            return _within(self.scopes.quoted, offset)
        return not _within(self.scopes.texts, offset)


def _within(ranges: list[Range], offset: int) -> bool:
    return any(start <= offset < end for start, end in ranges)
