"""A syntax tree to an outline, as a language's outline.scm directs (see docs/languages.md).

The query is tried on one node at a time and says where to go on, so that the bodies of functions,
which are most of a tree, are never walked.
"""

from pathlib import PurePosixPath
from typing import NamedTuple

import tree_sitter as ts
from msgspec.structs import replace

from ifly_ls.syntax import generated, naming, signatures, typenames
from ifly_ls.syntax.language import Language, byte_pattern, pattern
from ifly_ls.syntax.outline import Import, Kind, Outline, Symbol, Unparsable
from ifly_ls.syntax.queries import KINDS, Captures, Match, Patterns, Settings, declared, merged
from ifly_ls.syntax.source import Source

MAX_DEPTH = 200  # definitions within definitions
_VALUES = (Kind.FIELD, Kind.VARIABLE)


class _Place(NamedTuple):
    """Where a node stands, and what its surroundings lend to a definition in it."""

    parent: int = -1
    owner: str = ""
    depth: int = 0
    access: str = ""  # "private", "protected" or "public", if it holds for all that stands there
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
        self.source, self.table, self.path = Source(source, table), table, path
        self.settings = patterns.settings
        self.private_name = pattern(table.private_name).match
        self.private_words = pattern(table.private_words).search
        self.cursor = ts.QueryCursor(patterns.query)
        self.cursor.set_max_start_depth(0)
        self.symbols: list[Symbol] = []
        self.imports: dict[tuple[int, str], Import] = {}
        self.fields: set[tuple[str, str]] = set()
        self.exports: set[str] = set()
        self.renamed: dict[str, str] = {}
        self.heads: dict[int, str] = {}  # each symbol's annotations, if any generates members
        self.generates = any(byte_pattern(each.by).search(source) for each in table.generated)
        self.package = self.default = ""

    def outline(self) -> Outline:
        symbols = self.symbols
        # What a file of declarations holds is there to be used, whether it says so or not.
        if self.table.explicit_exports and self.exports and ".d." not in self.path.name:
            symbols = [
                replace(s, private=True)
                if s.parent < 0 and (s.owner or s.name) not in self.exports
                else s
                for s in symbols
            ]
        imports = tuple(self.imports.values())
        default, renamed = self.renamed.pop("default", self.default), tuple(self.renamed.items())
        return Outline(self.table.id, self._namespace(), tuple(symbols), imports, default, renamed)

    def scope(self, scope: ts.Node, place: _Place, wrapper: bool = False) -> None:
        """Visit a node's children. Those of a wrapper share the words before the first."""
        if place.depth > MAX_DEPTH:
            raise Unparsable(f"nested more than {MAX_DEPTH} levels deep")
        plain = _Place(place.parent, place.owner, place.depth + 1, place.access)
        preamble, last_row, skipped = None, -1, self.table.preamble
        for node in scope.named_children:
            is_preamble = node.type in skipped
            matches = [] if is_preamble else self._matches(node)
            if is_preamble or (matches and "preamble" in matches[0][1]):
                row = node.start_point[0]
                if preamble is None or row > last_row + 1:
                    preamble = node if row > last_row else None
                last_row, column = node.end_point
                last_row -= not column
                continue
            if matches:
                here = plain
                if preamble is not None and node.start_point[0] <= last_row + 1:
                    here = _Place(*plain[:6], preamble)
                if wrapper:
                    wrapper = False
                    words = self.source.compact(scope.start_byte, node.start_byte)
                    lead = f"{place.lead} {words.removesuffix('(')}".strip()
                    plain = _Place(*plain[:4], lead)
                    if words.endswith("("):
                        here = _Place(*plain[:6], here.preamble)
                    else:
                        here = _Place(*plain[:5], place.start or scope, place.preamble)
                if "section" in matches[0][1]:
                    plain = plain._replace(access=self.source.text(node).strip())
                else:
                    self._visit(matches, here)
            preamble = None
            last_row, column = node.end_point
            last_row -= not column

    def _matches(self, node: ts.Node) -> list[Match]:
        return [(0, {"scope": [node]})] if node.is_error else self.cursor.matches(node)

    def _visit(self, matches: list[Match], place: _Place) -> None:
        """Of the patterns that define one name, the first in the file counts."""
        if len(matches) > 1:
            matches = merged(matches)
        imported = False
        for index, captures in matches:
            settings = self.settings[index]
            if "module" in captures:
                self._import(captures, settings)
                imported = True
            elif "tree" in captures:
                self._import_tree(captures["tree"][0], settings, place)
            elif roles := KINDS.keys() & captures.keys():
                if not imported:
                    role = roles.pop()
                    self._define(KINDS[role], captures[role][0], captures, settings, place)
            elif "wrapper" in captures:
                before = len(self.symbols)
                self.scope(captures["wrapper"][0], place, wrapper=True)
                self._export(self.symbols[before:], place, settings)
            elif "package" in captures:
                self.package = self.package or self.source.text(captures["package"][0])
            for node in captures.get("scope", ()):
                before = len(self.symbols)
                self.scope(node, place)
                self._export(self.symbols[before:], place, settings)
            for node in captures.get("export", ()):
                self.exports.update(naming.WORD.findall(self.source.text(node)))
            if "local" in captures:
                outside, here = (self.source.text(captures[c][0]) for c in ("as", "local"))
                self.renamed[outside] = here
            if "default" in captures:
                self.default = self.source.text(captures["default"][0])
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
            named, called = declared(captures["declarator"][0])
            kind = Kind.FUNCTION if called and kind == Kind.VARIABLE else kind
        else:
            named = captures["name"][0] if "name" in captures else node
        name = (
            self.source.text(named).strip("'\":")
            if "unnamed" not in settings
            else naming.after_file(self.path)
        )
        if "name" in settings:
            name = settings["name"] or ""
        elif not name.isidentifier() and kind != Kind.NAMESPACE:
            qualifier, name = naming.owner_and_name(name)
            owner = owner if "inherited" in captures else qualifier or owner
        if not name:
            return
        if "owner" in captures:
            owner = typenames.bare(self.source.text(captures["owner"][0]), table)
        if kind in _VALUES:
            kind = Kind.FIELD if owner else Kind.VARIABLE
        if kind in _VALUES or "once" in settings:
            if "once" in settings and (owner, name) in self.fields:
                return
            self.fields.add((owner, name))

        members = captures.get("members", ())
        body = captures["body"][0] if "body" in captures else members[0] if members else None
        last, after = node, node.next_named_sibling if "body" in settings else None
        if after and after.type == settings["body"]:
            body = last = after
        end = body.start_byte if body else node.end_byte
        limit = signatures.MAX_SOURCE * (8 if kind == Kind.FUNCTION else 1)
        words = self.source.compact(node.start_byte, end, limit)
        if body and "around" in settings:
            words += " {…} " + self.source.compact(body.end_byte, node.end_byte)
        if place.lead:
            words = f"{place.lead} {words}"
        signature = signatures.finish(words, name, kind, table) + (settings.get("suffix") or "")
        written = self._type(kind, node, captures, place)
        bare = typenames.bare(written, table) if written else ""
        bases = captures.get("bases")
        span = self.source.span(place.start or node, last)
        modifiers = signature[: max(signature.rfind(name), 0)]
        symbol = Symbol(
            name,
            kind,
            signature,
            named.start_point[0],
            place.preamble.start_point[0] if place.preamble else span[0],
            span,
            self.source.span(body, body if body.is_named else node) if body else None,
            place.parent,
            owner,
            bare,
            self._bases(bases) if bases else (),
            self._is_private(name, modifiers, place),
            written if bare and written != bare else "",
            place.access == "protected" or "protected " in modifiers.partition("(")[0],
            "inherited" in captures,
        )
        index = len(self.symbols)
        self.symbols.append(symbol)
        if self.generates:
            head = self.heads[index] = self.source.slice(node.start_byte, named.start_byte)
            outer = self.heads.get(place.parent, "")
            self.symbols += generated.members(symbol, index, head, outer, table)
        if "inherited" in captures and place.parent >= 0:
            heir = self.symbols[place.parent]
            more = self._bases(captures["inherited"])
            self.symbols[place.parent] = replace(heir, bases=heir.bases + more)
        if settings:
            self._export([symbol], place, settings)
        if members := [*captures.get("parameters", ()), *members]:
            inner = "" if kind == Kind.NAMESPACE else name if kind == Kind.CLASS else owner or name
            within = _Place(index, inner, place.depth, settings.get("members") or "")
            for scope in members:
                self.scope(scope, within)
        elif body and table.inner and kind == Kind.FUNCTION:
            # A function that is no method may be a constructor: `function Point() { this.x = 0 }`.
            builds = not owner and name[:1].isupper()
            parent = index if builds else place.parent
            self._look_inside(body, _Place(parent, name if builds else owner))

    def _is_private(self, name: str, modifiers: str, place: _Place) -> bool:
        if self.table.public_words and place.access != "public":
            return not pattern(self.table.public_words).match(modifiers)
        is_marked = self.private_name(name) or self.private_words(modifiers)
        return place.access == "private" or bool(is_marked)

    def _bases(self, clauses: list[ts.Node]) -> tuple[str, ...]:
        return typenames.bases((self.source.compact(*n.byte_range) for n in clauses), self.table)

    def _look_inside(self, body: ts.Node, place: _Place) -> None:
        """Find the imports and the assignments to fields in a function."""
        start = self.source.data.rfind(b"\n", 0, body.start_byte)
        for sign in byte_pattern(self.table.inner).finditer(self.source.data, start, body.end_byte):
            at, node, above = sign.end(), body, None
            while (child := node.first_named_child_for_byte(at)) and child.start_byte <= at:
                node = child
                matches = self.cursor.matches(node) if at == node.start_byte else []
                wanted = [
                    (index, captures)
                    for index, captures in matches
                    if captures.keys() & {"module", "tree"}
                    or (place.owner and "once" in self.settings[index])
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
            return self.source.compact(*written.byte_range, typenames.MAX_LENGTH).lstrip(": ")
        if place.preamble and self.table.documented and kind != Kind.CLASS:
            comment = self.source.slice(place.preamble.start_byte, node.start_byte)
            if found := typenames.documented(comment, self.table.documented):
                return found
        if "value" in captures:
            start, end = captures["value"][0].byte_range
            value = self.source.slice(start, min(end, start + typenames.MAX_LENGTH))
            if made := pattern(self.table.constructed).match(value):
                return made.group(made.lastindex or 0) or ""
        return ""

    def _import(self, captures: Captures, settings: Settings) -> None:
        def text(capture: str) -> str:
            return self.source.text(captures[capture][0]) if capture in captures else ""

        node = captures["module"][0]
        module = "".join(self.source.text(node).strip("'\"`<>").split())
        key = node.start_byte, module
        old = self.imports.get(key) or Import(module, node.start_point[0])
        names = old.names
        if there := settings.get("imported") or text("imported"):
            names += ((there, text("as") or there),)
        exported = old.exported or "exported" in settings
        if module:
            self.imports[key] = Import(module, old.row, names, text("here") or old.alias, exported)

    def _import_tree(self, node: ts.Node, settings: Settings, place: _Place) -> None:
        """`a::{b, c::{d as e, *}}` is one import for each module that it names."""
        text = self.source.compact(*node.byte_range).removeprefix(settings.get("keyword") or "")
        if place.parent >= 0 and self.symbols[place.parent].kind == Kind.NAMESPACE:
            text = pattern(r"^super\b").sub("self", text)  # the file around an inline module
        for module, there, here in naming.import_tree(text, self.table.separator):
            key = node.start_byte, module
            old = self.imports.get(key) or Import(module, node.start_point[0])
            names, alias = ((*old.names, (there, here)), old.alias) if there else (old.names, here)
            self.imports[key] = Import(
                module, old.row, names, alias, old.exported or "exported" in settings
            )

    def _namespace(self) -> str:
        if self.table.namespace == "path":
            return naming.dotted_module(self.path)
        if self.package or self.table.namespace == "none":
            return self.package
        return naming.main_namespace(self.symbols, self.table.separator)
