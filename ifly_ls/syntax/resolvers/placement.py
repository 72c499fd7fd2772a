"""Where a new import goes: where the language allows it, where it always holds, and in order."""

import re
import sys
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from ifly_ls.syntax import notebooks
from ifly_ls.syntax.code import Code
from ifly_ls.syntax.language import pattern
from ifly_ls.syntax.outline import Import, Outline
from ifly_ls.syntax.resolvers.writing import NewImport, statement

_NAMES = re.compile(r"(from \S+ import \(?|[^{]*\{ ?)([^(){}#\\;]*?)( ?[)}].*|\s*(?:#.*)?)")
# In masked text, what no import may precede. A lone string is a docstring or `"use strict"`.
_PROLOGUE = re.compile(
    r"\s*(package |namespace [\w\\]+\s*[;{]|<\?php|declare\s*\(|from __future__ "
    r"|#\s*pragma once|#!\[|extern alias |[rR]?«)"
)
_GUARD = re.compile(r"\s*(?:#\s*pragma once\s*)?#\s*ifndef (\w+)\s*#\s*define \1\b")
_CONDITIONAL = re.compile(r"(?m)^[ \t]*#[ \t]*(if|endif)")
_STYLE_ROWS = 200

Placed = tuple[int, str]  # a row, and what its line is to become


class _Written(NamedTuple):
    """An import that the file has."""

    statement: Import
    first: int
    last: int


class Placement:
    """Serves the use of a name in one row: its import must hold there."""

    def __init__(self, code: Code, outline: Outline, row: int) -> None:
        self._code, self._table, self._row = code, code.table, row
        self._lines, self._masked = code.raw.split("\n"), code.text.split("\n")
        self._top = self._first_row()
        self._known = [
            _Written(each, each.row, self._last_row(each.row))
            for each in outline.imports
            if self._top <= each.row < row and self._always_holds(each)
        ]

    def of(self, new: NewImport) -> Placed:
        if self._table.resolver in ("python", "node") and not new.is_whole_module:
            for each in self._known:
                if each.statement.module == new.module and (joined := self._joined(new, each)):
                    return joined
        like = [line for each in self._known for line in self._lines[each.first : each.last + 1]]
        like = like or self._lines[self._top : self._top + _STYLE_ROWS]
        line = statement(new, self._table, "\n".join(like))
        return self._among_others(line, new.module) if self._known else self._as_first(line)

    def _first_row(self) -> int:
        """Of the script block that holds the use, or of a header's guarded part."""
        code, use = self._code, self._code.offset(self._row, 0)
        if self._table.embedded:
            blocks = pattern(self._table.embedded).finditer(code.raw)
            start = max((b.start("code") for b in blocks if b.start("code") <= use), default=0)
            return code.raw.count("\n", 0, max(start, 1) - 1) + 1
        guard = _GUARD.match(code.text)
        return code.raw.count("\n", 0, guard.end()) + 1 if guard else 0

    def _last_row(self, row: int) -> int:
        """Of the statement that starts in a row."""
        code, start = self._code, self._code.offset(row, 0)
        while row + 1 < len(self._lines):
            opener = code.brackets.around(code.offset(row, len(self._lines[row])))
            if not (self._masked[row].endswith("\\") or opener >= start):
                break
            row += 1
        return row

    def _always_holds(self, each: Import) -> bool:
        """It is in no function and under no condition. Go's `import "C"` must stay by itself."""
        code, start = self._code, self._code.offset(each.row, 0)
        if each.exported or (self._table.resolver == "go" and each.module == "C"):
            return False
        if self._table.blocks == "indentation":
            return not _indent(self._lines[each.row])
        directives = _CONDITIONAL.findall(code.text, code.offset(self._top, 0), start)
        opener = code.brackets.around(start)

        is_outermost = opener < 0 or self._table.resolver == "go" or self._is_namespace(opener)
        return is_outermost and directives.count("if") == directives.count("endif")

    def _is_namespace(self, opener: int) -> bool:
        """Whether a bracket opens a block of C# or PHP that holds the use too."""
        if self._table.resolver not in ("namespaces", "packages"):
            return False
        return self._code.brackets.partner[opener] > self._code.offset(self._row, 0)

    def _joined(self, new: NewImport, written: _Written) -> Placed | None:
        """With one more name in an import of the same module."""
        head, *rows = self._lines[written.first : written.last + 1]
        names = dict(written.statement.names)
        if not names or "*" in names or head.lstrip().startswith("import type"):
            return None
        item = new.item.replace(" as ", ": ") if "require(" in "".join([head, *rows]) else new.item
        if not rows and (found := _NAMES.fullmatch(head)):
            items = [each.strip() for each in found[2].split(",") if each.strip()]
            items.insert(_position(item, items), item)
            return written.first, found[1] + ", ".join(items) + found[3]
        if len(rows) < 2 or not self._masked[written.first].rstrip().endswith(("(", "{")):
            return None
        at = _position(item, [row.strip(" \t,") for row in rows[:-1]])
        line, above = _indent(rows[0]) + item, self._masked[written.last - 1].rstrip()
        if at < len(rows) - 1 or above.endswith(","):
            return written.first + at, f"{self._lines[written.first + at]}\n{line},"
        return written.last - 1, f"{rows[-2][: len(above)]},{rows[-2][len(above) :]}\n{line}"

    def _among_others(self, line: str, module: str) -> Placed:
        """In the run of imports that is most like the new one, in alphabetical order."""
        runs: list[list[_Written]] = []
        for each in self._known:
            if not runs or each.first > runs[-1][-1].last + 1:
                runs.append([])
            runs[-1].append(each)
        own = self._order(line, module)
        orders = {e: self._order(self._lines[e.first], e.statement.module) for e in self._known}

        def likeness(each: _Written) -> tuple[int, int]:
            return -abs(orders[each][0] - own[0]), Prefix.similarity(each.statement.module, module)

        run = max(runs, key=lambda run: max(map(likeness, run)))
        later = next((at for at, each in enumerate(run) if orders[each] > own), len(run))
        neighbour = run[max(later - 1, 0)]
        like = self._lines[neighbour.first]
        if self._table.resolver == "go" and not like.startswith("import"):
            line = line.removeprefix("import ")
        if later == 0:
            return neighbour.first, f"{_indent(like)}{line}\n{like}"
        return neighbour.last, f"{self._lines[neighbour.last]}\n{_indent(like)}{line}"

    def _order(self, line: str, module: str) -> tuple[int, bool, str]:
        """Imports are grouped: the standard library's, then other packages', then relative ones."""
        root = re.split(r"[./]", module)[0]
        is_standard = {
            "python": root in sys.stdlib_module_names,
            "go": "." not in module.partition("/")[0],
            "includes": "<" in line,
            "namespaces": root == "System",
            "node": module.startswith("node:"),
            "packages": " static " in line,
        }.get(self._table.resolver)
        if root == "__future__" or line.startswith("global "):
            return -1, False, ""
        return 0 if is_standard else 1 if root else 2, line.startswith("from "), module.lower()

    def _as_first(self, line: str) -> Placed:
        """Below the prologue and the heading, but above the first definition's comment."""
        row, last = self._top, self._top - 1
        while row < self._row:
            masked = self._masked[row].strip()
            if _PROLOGUE.match(masked) or notebooks.is_mark(self._lines[row]):
                row = last = row if masked.endswith("{") else self._last_row(row)
            elif masked:
                break
            elif self._is_heading_end(row):
                last = row
            row += 1
        if last < 0:
            return 0, f"{line}\n\n{self._lines[0]}"
        if self._table.embedded and last < self._top:
            return last, f"{self._lines[last]}\n{_indent(self._lines[last + 1])}{line}"
        return last, f"{self._lines[last]}\n\n{line}"

    def _is_heading_end(self, row: int) -> bool:
        """Whether a row is a `#!` line, or ends a comment that a blank line follows."""
        line, below = self._lines[row : row + 2]
        comments = pattern(self._table.comments).finditer(self._code.raw)
        end = self._code.offset(row + 1, 0)
        is_over = next((each.start() >= end for each in comments if each.end() > end), True)
        return line.startswith("#!") or bool(line.strip() and not below.strip() and is_over)


def _position(item: str, items: list[str]) -> int:
    """In the order that the others are in; last if they have none."""
    for key in (lambda text: (not text.isupper(), text), str.lower):
        if items == sorted(items, key=key):
            return sorted([*items, item], key=key).index(item)
    return len(items)


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]
