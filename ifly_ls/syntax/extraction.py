"""A syntax tree to an outline, as a language's outline.scm directs (see docs/languages.md).

The query is tried on one node at a time and says where to go on, so that the bodies of functions,
which are most of a tree, are never walked.
"""

import re
from pathlib import PurePosixPath
from typing import NamedTuple

import tree_sitter as ts
from msgspec.structs import replace

from ifly_ls.syntax import signatures, typenames
from ifly_ls.syntax.language import Language, byte_pattern, pattern
from ifly_ls.syntax.outline import Import, Kind, Outline, Span, Symbol, Unparsable

MAX_DEPTH = 200  # definitions within definitions

Captures = dict[str, list[ts.Node]]
Settings = dict[str, str | None]
Match = tuple[int, Captures]

_KINDS = {kind.name.lower(): kind for kind in Kind}
_NAME = re.compile(r"[\w$]+")
_QUALIFIED = re.compile(r"(?:.*?([\w$]+)(?:<.*>)?\s*(?:::|[.:])\s*)?(.+)", re.DOTALL)


class Patterns:
    def __init__(self, query: ts.Query) -> None:
        self.query = query
        self.settings = [query.pattern_settings(index) for index in range(query.pattern_count)]


class _Place(NamedTuple):
    """Where a node stands, and what its surroundings lend to a definition in it."""

    parent: int = -1
    owner: str = ""
    depth: int = 0
    private: bool = False
    lead: str = ""  # the words of its wrappers: `export const`
    start: ts.Node | None = None  # the wrapper with which it begins
    preamble: ts.Node | None = None  # the first of the comments above it


def extract(
    root: ts.Node, source: bytes, patterns: Patterns, table: Language, path: str
) -> Outline:
    walk = _Walk(source, patterns, table, PurePosixPath(path))
    walk.scope(root, _Place())
    return walk.outline()


class _Walk:
    def __init__(self, source: bytes, patterns: Patterns, table: Language, path: PurePosixPath):
        self.source, self.table, self.path = source, table, path
        self.ascii = source.isascii()
        self.settings = patterns.settings
        self.cursor = ts.QueryCursor(patterns.query)
        self.cursor.set_max_start_depth(0)
        self.symbols: list[Symbol] = []
        self.imports: dict[tuple[int, str], Import] = {}
        self.fields: set[tuple[str, str]] = set()
        self.exports: set[str] = set()
        self.package = self.default = ""

    def outline(self) -> Outline:
        symbols = self.symbols
        if self.table.explicit_exports and self.exports:
            symbols = [
                replace(s, private=True)
                if s.parent < 0 and (s.owner or s.name) not in self.exports
                else s
                for s in symbols
            ]
        imports = tuple(self.imports.values())
        return Outline(self.table.id, self._namespace(), tuple(symbols), imports, self.default)

    def scope(self, scope: ts.Node, place: _Place, wrapper: bool = False) -> None:
        """Visit a node's children. Those of a wrapper share the words before the first."""
        if place.depth > MAX_DEPTH:
            raise Unparsable(f"nested more than {MAX_DEPTH} levels deep")
        plain = _Place(place.parent, place.owner, place.depth + 1, place.private)
        preamble, last_row, skipped = None, -1, self.table.preamble
        for node in scope.named_children:
            if node.type in skipped:
                row = node.start_point[0]
                if preamble is None or row > last_row + 1:
                    preamble = node if row > last_row else None
                last_row, column = node.end_point
                last_row -= not column
                continue
            matches = [(0, {"scope": [node]})] if node.is_error else self.cursor.matches(node)
            if matches:
                here = plain
                if preamble is not None and node.start_point[0] <= last_row + 1:
                    here = _Place(*plain[:6], preamble)
                if wrapper:
                    wrapper = False
                    words = self._compact(scope.start_byte, node.start_byte)
                    lead = f"{place.lead} {words.removesuffix('(')}".strip()
                    plain = _Place(*plain[:4], lead)
                    if words.endswith("("):
                        here = _Place(*plain[:6], here.preamble)
                    else:
                        here = _Place(*plain[:5], place.start or scope, place.preamble)
                if "section" in matches[0][1]:
                    plain = plain._replace(private="private" in self._text(node))
                else:
                    self._visit(matches, here)
            preamble = None
            last_row, column = node.end_point
            last_row -= not column

    def _visit(self, matches: list[Match], place: _Place) -> None:
        """Of the patterns that define one name, the first in the file counts."""
        if len(matches) > 1:
            matches = _merged(matches)
        imported = False
        for index, captures in matches:
            settings = self.settings[index]
            if "module" in captures:
                self._import(captures, settings)
                imported = True
            elif role := next((name for name in captures if name in _KINDS), None):
                if not imported:
                    self._define(_KINDS[role], captures[role][0], captures, settings, place)
            elif "wrapper" in captures:
                before = len(self.symbols)
                self.scope(captures["wrapper"][0], place, wrapper=True)
                self._export(self.symbols[before:], place, settings)
            elif "package" in captures:
                self.package = self.package or self._text(captures["package"][0])
            for node in captures.get("scope", ()):
                before = len(self.symbols)
                self.scope(node, place)
                self._export(self.symbols[before:], place, settings)
            for node in captures.get("export", ()):
                self.exports.update(_NAME.findall(self._text(node)))
            if "default" in captures:
                self.default = self._text(captures["default"][0])
                self.exports.add(self.default)

    def _export(self, symbols: list[Symbol], place: _Place, settings: Settings) -> None:
        if "exported" in settings or "default" in settings:
            names = [symbol.name for symbol in symbols if symbol.parent == place.parent]
            self.exports.update(names)
            if names and "default" in settings:
                self.default = names[0]

    def _define(
        self, kind: Kind, node: ts.Node, captures: Captures, settings: Settings, place: _Place
    ) -> None:
        table, owner = self.table, place.owner
        if "declarator" in captures:
            named, called = _declared(captures["declarator"][0])
            kind = Kind.FUNCTION if called and kind == Kind.VARIABLE else kind
        else:
            named = captures["name"][0] if "name" in captures else node
        name = self._text(named).strip("'\":") if "unnamed" not in settings else self._file_name()
        if not name.isidentifier() and kind != Kind.NAMESPACE:
            parts = _QUALIFIED.fullmatch(name)
            if not parts:
                return
            name = " ".join(parts[2].split()).lstrip("*")
            owner = owner if "inherited" in captures else parts[1] or owner
        if "owner" in captures:
            owner = typenames.bare(self._text(captures["owner"][0]), table)
        if kind in (Kind.FIELD, Kind.VARIABLE):
            kind = Kind.FIELD if owner else Kind.VARIABLE
            if "once" in settings and (owner, name) in self.fields:
                return
            self.fields.add((owner, name))

        members = captures.get("members", ())
        body = captures["body"][0] if "body" in captures else members[0] if members else None
        words = self._compact(node.start_byte, body.start_byte if body else node.end_byte)
        if body and "around" in settings:
            words += " {…} " + self._compact(body.end_byte, node.end_byte)
        if place.lead:
            words = f"{place.lead} {words}"
        signature = signatures.finish(words, name, kind, table)
        written = self._type(kind, node, captures, place)
        bare = typenames.bare(written, table) if written else ""
        bases = [self._compact(n.start_byte, n.end_byte) for n in captures.get("bases", ())]
        span = self._span(place.start or node, node)
        private = (
            place.private
            or pattern(table.private_name).match(name)
            or pattern(table.private_words).search(signature, 0, max(signature.rfind(name), 0))
        )
        symbol = Symbol(
            name,
            kind,
            signature,
            named.start_point[0],
            place.preamble.start_point[0] if place.preamble else span[0],
            span,
            self._span(body, body if body.is_named else node) if body else None,
            place.parent,
            owner,
            bare,
            typenames.bases(bases, table) if bases else (),
            bool(private),
            written if bare and written != bare else "",
        )
        self.symbols.append(symbol)
        if "inherited" in captures and place.parent >= 0:
            heir = self.symbols[place.parent]
            more = typenames.bases([self._text(captures["inherited"][0])], table)
            self.symbols[place.parent] = replace(heir, bases=heir.bases + more)
        if settings:
            self._export([symbol], place, settings)
        if members:
            inner = "" if kind == Kind.NAMESPACE else name if kind == Kind.CLASS else owner or name
            within = _Place(len(self.symbols) - 1, inner, place.depth, "closed" in settings)
            for scope in members:
                self.scope(scope, within)
        elif body and table.inner and kind == Kind.FUNCTION:
            # A function that is no method may be a constructor: `function Point() { this.x = 0 }`.
            builds = not owner and name[:1].isupper()
            parent = len(self.symbols) - 1 if builds else place.parent
            self._look_inside(body, _Place(parent, name if builds else owner))

    def _look_inside(self, body: ts.Node, place: _Place) -> None:
        """Find the imports and the assignments to fields in a function."""
        start = self.source.rfind(b"\n", 0, body.start_byte)
        for sign in byte_pattern(self.table.inner).finditer(self.source, start, body.end_byte):
            at, node, above = sign.end(), body, None
            while (child := node.first_named_child_for_byte(at)) and child.start_byte <= at:
                node = child
                wanted = [
                    (index, captures)
                    for index, captures in (
                        self.cursor.matches(node) if at == node.start_byte else ()
                    )
                    if "module" in captures or (place.owner and "once" in self.settings[index])
                ]
                if wanted:
                    if self.table.documented and (above := node.prev_named_sibling):
                        above = above if above.type in self.table.preamble else None
                    self._visit(wanted, place._replace(preamble=above))
                    break

    def _type(self, kind: Kind, node: ts.Node, captures: Captures, place: _Place) -> str:
        """The type as written: declared, else documented, else that of a plain initialiser."""
        if "type" in captures:
            written = captures["type"][0]
            end = min(written.end_byte, written.start_byte + typenames.MAX_LENGTH)
            return self._compact(written.start_byte, end).lstrip(": ")
        if place.preamble and self.table.documented and kind != Kind.CLASS:
            comment = self._slice(place.preamble.start_byte, node.start_byte)
            if found := typenames.documented(comment, self.table.documented):
                return found
        if "value" in captures:
            start, end = captures["value"][0].byte_range
            value = self._slice(start, min(end, start + typenames.MAX_LENGTH))
            if made := pattern(self.table.constructed).match(value):
                return made.group(made.lastindex or 0) or ""
        return ""

    def _import(self, captures: Captures, settings: Settings) -> None:
        def text(capture: str) -> str:
            return self._text(captures[capture][0]) if capture in captures else ""

        node = captures["module"][0]
        module = "".join(self._text(node).strip("'\"`<>").split())
        key = node.start_byte, module
        old = self.imports.get(key) or Import(module, node.start_point[0])
        names = old.names
        if there := settings.get("imported") or text("imported"):
            names += ((there, text("as") or there),)
        exported = old.exported or "exported" in settings
        if module:
            self.imports[key] = Import(module, old.row, names, text("here") or old.alias, exported)

    def _namespace(self) -> str:
        if self.table.namespace == "path":
            parts = [*self.path.parent.parts, self.path.stem]
            parts = parts[parts.index("src") + 1 :] if "src" in parts[:-1] else parts
            return ".".join(part for part in parts if part not in ("__init__", "/"))
        if self.package or self.table.namespace == "none":
            return self.package
        # The namespace blocks around the first type, or else around the last definition.
        symbols, parts = self.symbols, []
        chosen = [s for s in symbols if s.kind == Kind.CLASS][:1] or symbols[-1:]
        while chosen:
            symbol = chosen.pop()
            parts += [symbol.name] if symbol.kind == Kind.NAMESPACE else []
            chosen += [symbols[symbol.parent]] if symbol.parent >= 0 else []
        return self.table.separator.join(reversed(parts))

    def _file_name(self) -> str:
        """What to call a default export that has no name."""
        stem = self.path.stem.partition(".")[0]
        stem = self.path.parent.name if stem == "index" else stem
        first, *rest = _NAME.findall(stem) or ["default"]
        return first + "".join(word[0].upper() + word[1:] for word in rest)

    def _span(self, first: ts.Node, last: ts.Node) -> Span:
        (row, column), (end_row, end_column) = first.start_point, last.end_point
        end = last.end_byte
        if not end_column and end_row > row:  # the node took its line end along
            end, end_row = end - 1, end_row - 1
            end_column = end - self.source.rfind(b"\n", 0, end) - 1
        if not self.ascii:
            column = len(self._slice(first.start_byte - column, first.start_byte))
            end_column = len(self._slice(end - end_column, end))
        return row, column, end_row, end_column

    def _compact(self, start: int, end: int) -> str:
        text = self._slice(start, min(end, start + signatures.MAX_SOURCE))
        return signatures.compact(text, self.table)

    def _text(self, node: ts.Node) -> str:
        return self._slice(node.start_byte, node.end_byte)

    def _slice(self, start: int, end: int) -> str:
        return self.source[start:end].decode(errors="ignore")


def _merged(matches: list[Match]) -> list[Match]:
    """One match for each defined name, imports first; repeats of a pattern add their bases."""
    kept: dict[object, Match] = {}
    matches = sorted(matches, key=lambda match: match[0])
    for index, captures in matches:
        named = captures.get("name") or captures.get("declarator")
        if not named and "members" in captures and "name" in matches[0][1]:
            continue
        if named:
            key: object = named[0].start_byte
        else:
            key = len(kept) - 1e9 if "module" in captures or "export" in captures else None
        if key not in kept:
            kept[key] = index, captures
        elif kept[key][0] == index or "bases" in captures:
            first = kept[key][1]
            for name, nodes in captures.items():
                if name == "bases" or (name not in first and name not in _KINDS):
                    first[name] = list(dict.fromkeys([*first.get(name, ()), *nodes]))
    return sorted(kept.values(), key=lambda match: "module" not in match[1])


def _declared(node: ts.Node) -> tuple[ts.Node, bool]:
    """The name inside a C declarator, and whether it is a function's and not a pointer's to one."""
    called = False
    while node.type.endswith("declarator"):
        inner = node.child_by_field_name("declarator") or next(iter(node.named_children), None)
        if inner is None:
            break
        if "parenthesized" not in node.type:
            called = "function" in node.type
        node = inner
    return node, called
