"""A syntax tree to scopes, as a language's locals.scm directs (see docs/languages.md)."""

from bisect import bisect_right
from collections import defaultdict
from itertools import accumulate
from typing import NamedTuple

import tree_sitter as ts
from msgspec.structs import replace

from ifly_ls.syntax.language import Language
from ifly_ls.syntax.queries import Captures, Patterns, Settings, declared
from ifly_ls.syntax.scopes import FILE, Local, Range, Role, Scopes

_BINDINGS = ("parameter", "local", "definition", "narrowed")
_ROLES: tuple[Role, ...] = ("declaration", "key", "shorthand")
_STEPS = ("each", "entered", "parts")
_LONGEST_TYPE = 600
_DEEPEST = 400  # nodes within nodes; a query takes quadratic time over a long chain


class _Scope(NamedTuple):
    start: int
    end: int
    kind: str  # "function", "class" or "scope"


def extract(root: ts.Node, text: str, patterns: Patterns, table: Language) -> Scopes:
    """The tree is of a text with the same rows and columns, and one byte to a character."""
    cursor = ts.QueryCursor(patterns.query)
    cursor.set_max_start_depth(_DEEPEST)
    reader = _Reader(text, table)
    matches = [(patterns.settings[index], captures) for index, captures in cursor.matches(root)]
    for settings, captures in matches:
        reader.mark(captures, settings)
    reader.nest()
    for settings, captures in matches:
        for kind in _BINDINGS:
            for node in captures.get(kind, ()):
                reader.bind(kind, node, captures, settings)
    return reader.scopes()


class _Reader:
    def __init__(self, text: str, table: Language) -> None:
        self._text, self._table = text, table
        self._starts = [0, *accumulate(len(row) + 1 for row in text.split("\n"))]
        self._ranges: dict[str, list[Range]] = defaultdict(list)
        self._bases: dict[Range, str] = {}
        self._scopes = [_Scope(FILE, len(text) + 1, "function")]
        self._parents = [0]
        self._locals: dict[tuple[int, Range], tuple[str, Local]] = {}

    def mark(self, captures: Captures, settings: Settings) -> None:
        for name, nodes in captures.items():
            if name in ("function", "scope", "class"):
                body = nodes[0].next_named_sibling if "body" in settings else None
                last = body if body and body.type == settings["body"] else nodes[0]
                span = self._range(nodes[0])[0], self._range(last)[1]
                self._scopes.append(_Scope(*span, name))
                if "bases" in captures:
                    self._bases[span] = self._written(captures["bases"][0])
            elif name in ("text", "code", "outer", "import", *_ROLES):
                self._ranges[name] += map(self._range, nodes)

    def nest(self) -> None:
        """Order the scopes, and find each one's parent. A function's body is no scope apart."""
        # Of one span, such as a class with one method, the outer kind is first in the alphabet.
        found = sorted(set(self._scopes[1:]), key=lambda s: (s.start, -s.end, s.kind))
        self._scopes, parent = self._scopes[:1], 0
        for scope in found:
            while parent and self._scopes[parent].end <= scope.start:
                parent = self._parents[parent]
            around = self._scopes[parent]
            if not (
                scope.kind == "scope" and around.kind == "function" and around.end == scope.end
            ):
                self._scopes.append(scope)
                self._parents.append(parent)
                parent = len(self._scopes) - 1

    def bind(self, kind: str, node: ts.Node, captures: Captures, settings: Settings) -> None:
        name = declared(node)[0] if node.named_child_count else node
        if name.type == "mut_pattern":
            name = name.named_children[-1]
        at, end = self._range(name)
        index = self._scope_at(at)
        if (
            kind == "definition"
            and node.parent
            and self._range(node.parent) == self._scopes[index][:2]
        ):
            index = self._parents[index]  # a function's own name belongs outside it
        while "hoisted" in settings and self._scopes[index].kind != "function":
            index = self._parents[index]
        scope = (
            self._range(captures["within"][0]) if "within" in captures else self._scopes[index][:2]
        )
        local = self._described(Local(at, scope, scope[0]), kind, node, captures)
        if self._scopes[index].kind == "class":
            local = replace(local, kind="local" if self._table.implicit_self else "field")
        elif kind == "local" and not self._table.hoists:
            local = replace(local, first=max(end, local.value[1] if local.value else 0))
        # Of several patterns for one name, the one that says most counts.
        known = self._locals.get((at, scope))
        if not known or _worth(local) > _worth(known[1]):
            self._locals[at, scope] = self._text[at:end], local

    def scopes(self) -> Scopes:
        outer = {
            (self._text[a:b], self._scopes[self._scope_at(a)][:2]) for a, b in self._ranges["outer"]
        }
        by_name = defaultdict(list)
        for _, (name, local) in sorted(self._locals.items()):
            if (name, local.scope) not in outer:
                by_name[name].append(local)
        roles = {start: role for role in _ROLES for start, _ in self._ranges[role]}
        functions = [scope[:2] for scope in self._scopes[1:] if scope.kind == "function"]
        classes = [
            (*scope[:2], self._bases.get(scope[:2], ""))
            for index, scope in enumerate(self._scopes)
            if scope.kind == "class" and (self._is_in_function(index) or self._is_anonymous(scope))
        ]
        imports, texts, quoted = (self._ranges[name] for name in ("import", "text", "code"))
        return Scopes(dict(by_name), roles, functions, classes, imports, texts, quoted)

    def _described(self, local: Local, kind: str, node: ts.Node, captures: Captures) -> Local:
        step = next((each for each in _STEPS if each in captures), "")
        value = next(iter(captures.get(step or "value", ())), None)
        position = 0
        if step == "parts" or (kind == "parameter" and "type" not in captures):
            position = _position(node)
        if value and step == "parts" and value.type == "expression_list":
            values = value.named_children
            if len(values) > 1:  # `a, b = 1, 2`
                value, step = values[min(position, len(values) - 1)], ""
        field = self._written(captures["field"][0]) if "field" in captures else ""
        return replace(
            local,
            kind=kind,
            type=self._written(captures["type"][0]) if "type" in captures else "",
            value=self._range(value) if value else None,
            step="field" if field else step,
            position=position,
            field=field,
        )

    def _scope_at(self, offset: int) -> int:
        index = bisect_right(self._scopes, offset, key=lambda scope: scope.start) - 1
        while index and self._scopes[index].end <= offset:
            index = self._parents[index]
        return index

    def _is_in_function(self, index: int) -> bool:
        while index and self._scopes[index].kind != "function":
            index = self._parents[index]
        return index > 0

    def _is_anonymous(self, scope: _Scope) -> bool:
        """As the body in `new Visitor() { … }` is."""
        before = self._text[max(scope.start - 9, 0) : scope.start]
        return self._table.implicit_self and before.rstrip().endswith(")")

    def _range(self, node: ts.Node) -> Range:
        """Repair may have added to a row's end."""
        starts, (row, column), (end_row, end) = self._starts, node.start_point, node.end_point
        return starts[row] + column, min(starts[end_row] + end, starts[end_row + 1])

    def _written(self, node: ts.Node) -> str:
        start, end = self._range(node)
        text = self._text[start : min(end, start + _LONGEST_TYPE)]
        return text if "\n" not in text else ";".join(map(str.strip, text.split("\n")))


def _position(node: ts.Node) -> int:
    """In its list, which may hold it in a wrapper."""
    if node.parent and node.parent.type.endswith("_parameter"):
        node = node.parent
    siblings = node.parent.named_children if node.parent else []
    return next((index for index, each in enumerate(siblings) if each.id == node.id), 0)


def _worth(local: Local) -> tuple[bool, ...]:
    return bool(local.type), bool(local.value), local.kind == "parameter"
