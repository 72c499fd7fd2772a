"""The types of expressions at the cursor, from outlines and the live text. A guess, not a check."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ifly_ls.syntax import expressions, typenames, variables
from ifly_ls.syntax.expressions import Step
from ifly_ls.syntax.imports import Dependency
from ifly_ls.syntax.names import TYPES, Meaning, Names
from ifly_ls.syntax.outline import Kind, Outline
from ifly_ls.syntax.project import Definition, Project

NEARBY_ROWS = 5
_CHAIN_ROWS = 12  # that the expression before the cursor may run over
_SCOPE_ROWS = 600  # above the cursor, searched for declarations
_MAX_EVALUATIONS = 40  # expressions followed for one answer
_MAX_NAMESAKES = 10  # a member name that more types share says nothing about its owner

_NAMED = re.compile(r"(?<![\w$.>:])(?:(?:this|self)(?:\.|->))?[^\W\d][\w$]*(?![\w$(])")
_DECORATION = re.compile(r"^(?:[ms](?=[A-Z])|[ms]_|[_$#]+)|_+$")
_WORD_START = re.compile(r"_(?=[a-z])|(?<=[a-z0-9])(?=[A-Z])")
_INITIALISER = re.compile(r"(?<![=!<>])= (.*)")


class Receiver(NamedTuple):
    types: list[Definition]  # its type, then the ancestors
    files: list[str]  # if it is a module, a package or a namespace
    guessed: bool = False  # from its name or the members used on it, for want of a declaration


class _Value(NamedTuple):
    """What an expression gives."""

    meaning: Meaning = Meaning()
    written: str = ""  # its type as written, which may name no type of the project
    at: Definition = Definition("", -1)  # where that text stands
    guessed: bool = False

    def __bool__(self) -> bool:
        return bool(self.meaning or self.written)


class _Site(NamedTuple):
    """Where an expression stands."""

    lines: Sequence[str]
    row: int
    scope: Definition  # the symbol around it, or -1 in its file


class Types:
    """Answers for one parsed version of a document. Its lines may be a little newer."""

    def __init__(
        self, path: str, outline: Outline, dependencies: Sequence[Dependency], project: Project
    ) -> None:
        self._path, self._outline, self._project = path, outline, project
        self._names = Names(path, outline, dependencies, project)
        self._table = self._names.table
        self._declared: dict[Definition, _Value] = {}
        self._evaluations = 0

    def parents(self, row: int) -> list[Definition]:
        """The ancestors of the class around a row, or else of the file's classes, nearest first."""
        heirs = self._names.owners(self._path, self._scope_at(row, ()))
        if not heirs:
            symbols = self._outline.symbols
            with_bases = [index for index, symbol in enumerate(symbols) if symbol.bases]
            with_bases.sort(key=lambda index: abs(symbols[index].row - row))
            heirs = [Meaning((Definition(self._path, index),)) for index in with_bases[:8]]
        lineages = (self._names.lineage(h.definitions)[len(h.definitions) :] for h in heirs)
        return list(dict.fromkeys(each for lineage in lineages for each in lineage))

    def receiver(self, lines: Sequence[str], row: int, column: int) -> Receiver | None:
        """What stands before the `.`, `?.`, `->` or `::` that ends at the column."""
        above = [line[: variables.MAX_LINE] for line in lines[max(row - _CHAIN_ROWS, 0) : row]]
        line = lines[row][max(column - variables.MAX_LINE, 0) : column]
        site = self._site(lines, row)
        # Inside a string's placeholder, the line is better read as it is.
        masked = expressions.without_literals("\n".join([*above, line]), self._table)
        chain = expressions.chain_before(masked) or expressions.chain_before(line)
        if not chain:
            return None
        self._evaluations = 0
        value = self._evaluate(chain, site)
        if not value.meaning and (package := self._project.in_namespace(chain)) and "." in chain:
            return Receiver([], list(package))
        if not value:
            value = self._by_use(chain, lines, row)
        types = self._names.lineage(value.meaning.definitions)
        spaces = [each.path for each in types if self._names.symbol(each).kind == Kind.NAMESPACE]
        files = list(value.meaning.files or dict.fromkeys(spaces))
        return Receiver(list(types), files, value.guessed) if types or files else None

    def nearby(self, lines: Sequence[str], row: int) -> list[Definition]:
        """The types of the variables in this row and the few above, nearest first."""
        site = self._site(lines, row)
        text = "\n".join(
            line[: variables.MAX_LINE] for line in lines[max(row - NEARBY_ROWS, 0) : row + 1]
        )
        names = _NAMED.findall(expressions.without_literals(text, self._table))
        found: list[Definition] = []
        for name in [n for n in dict.fromkeys(reversed(names)) if n not in _SKIPPED][:10]:
            self._evaluations = _MAX_EVALUATIONS * 3 // 4
            found += self._evaluate(name, site).meaning.definitions
        own = {d for o in self._names.owners(*site.scope) for d in o.definitions}
        return [each for each in dict.fromkeys(found) if each not in own]

    def members(self, definition: Definition) -> list[Definition]:
        """A type's own members, with those that other files add to it."""
        return self._names.members(definition)

    def _site(self, lines: Sequence[str], row: int) -> _Site:
        return _Site(lines, row, Definition(self._path, self._scope_at(row, lines)))

    def _scope_at(self, row: int, lines: Sequence[str]) -> int:
        """The innermost symbol with a body around a row."""
        symbols, found = self._outline.symbols, -1
        indent = len(lines[row]) - len(lines[row].lstrip()) if lines else -1
        for index, symbol in enumerate(symbols):
            first, column, last, _ = symbol.span
            if first <= row and symbol.body:
                # New lines at a block's end lie past its last known row.
                goes_on = indent > column and self._table.blocks == "indentation"
                if row <= last or (goes_on and _is_indented(lines, last + 1, row, column)):
                    found = index
        return found

    def _evaluate(self, text: str, site: _Site) -> _Value:
        self._evaluations += 1
        if self._evaluations > _MAX_EVALUATIONS:
            return _Value()
        steps = expressions.steps(text)
        value = _Value()
        for position, step in enumerate(steps):
            call = next((s for s in steps[position + 1 : position + 2] if s.what == "call"), None)
            if step.what == "cast":
                value = self._written(step.text, site.scope)
            elif step.what == "group":
                value = self._evaluate(step.text, site)
            elif step.what == "index":
                value = self._element(value)
            elif step.what == "name":
                if position:
                    value = self._member(value, step.text, call is not None)
                else:
                    value = self._first(step.text, call is not None, site)
                if call and (
                    not value.meaning
                    or (call.generic and value.guessed)
                    or call.generic == value.written
                    or len(value.written) == 1
                ):
                    value = self._asked_for(call, site) or value
        return value

    def _first(self, name: str, called: bool, site: _Site) -> _Value:
        names, table = self._names, self._table
        owners = names.owners(*site.scope)
        if name in table.selves and owners:
            return _Value(owners[0])
        if name in table.supers and owners:
            own = owners[0].definitions
            return _Value(Meaning(tuple(names.lineage(own)[len(own) :])), name)
        declared, value = (False, _Value()) if called else self._local(name, site)
        if not declared:
            fields = (names.member(owner, name) for owner in owners if table.implicit_self)
            found = next(filter(None, fields), None) or names.lookup(name, *site.scope, None)
            value = self._held(found)
            if not found and (name[0].isupper() or names.is_imported(name, site.scope.path)):
                return _Value(written=name)  # from outside the project
            value = value or self._held(names.field_in_file(name, site.scope.path))
        return value or self._by_name(name, called)

    def _local(self, name: str, site: _Site) -> tuple[bool, _Value]:
        """Whether the code above declares a variable, and what it holds."""
        lines, row, (path, scope) = site
        around = (
            self._names.symbol(Definition(path, i)) for i in self._names.enclosing(path, scope)
        )
        tops = [each.top for each in around if each.kind not in TYPES]
        top = max(min(tops, default=row - 40 if scope < 0 else row), row - _SCOPE_ROWS, 0)
        declared = False
        for clue in variables.clues(
            name, lines, range(min(row, len(lines) - 1), top - 1, -1), self._table
        ):
            if clue.what == "type":
                value = self._written(clue.text, site.scope)
            else:
                # `node = node.parent` speaks of the node above.
                again = name in clue.text.partition("\n")[0] and clue.what == "value"
                value = self._evaluate(clue.text, site._replace(row=clue.row - again))
            if clue.what == "each":
                value = self._element(value)
            elif clue.what == "from":
                value = self._member(value, name, called=False)
            if value:
                return True, value
            declared = declared or not self._table.implicit_self
        return declared, _Value()

    def _member(self, of: _Value, name: str, called: bool) -> _Value:
        found = self._names.member(of.meaning, name) if of.meaning else Meaning()
        if value := self._held(found):
            return self._substituted(value, of)._replace(guessed=of.guessed)
        if not found and name in self._table.inherited_members:
            position = self._table.inherited_members.index(name)
            for each in self._names.lineage(of.meaning.definitions):
                symbol = self._names.symbol(each)
                for base in symbol.bases[:1]:
                    if given := typenames.arguments(symbol.signature, base)[position:]:
                        return self._written(given[0], each)
        if not found and name in self._table.accessors:
            return self._element(of) or (of if of.meaning else _Value())
        if not found and name in self._table.views and of:
            return of
        if found or not of.written or of.meaning:
            return self._by_name(name, called, member=True)
        return _Value(written=name)  # a member of a type from outside

    def _substituted(self, value: _Value, of: _Value) -> _Value:
        """A member of `Box<Foo>` that is declared as a T is a Foo."""
        if value.written.isidentifier() and of.meaning.definitions:
            owner = self._names.symbol(of.meaning.definitions[0])
            given = typenames.arguments(of.written, owner.name)
            for name, argument in zip(typenames.parameters(owner), given, strict=False):
                if name == value.written:
                    return self._written(argument, of.at)
        return value

    def _held(self, found: Meaning) -> _Value:
        """A type or a module stands for itself, a variable for its type, a function for its result."""
        symbols = [self._names.symbol(each) for each in found.definitions]
        holders = tuple(
            each
            for each, symbol in zip(found.definitions, symbols, strict=True)
            if symbol.kind in TYPES or (symbol.kind == Kind.VARIABLE and symbol.body)
        )
        if holders or found.files:
            return _Value(Meaning(holders, found.files))
        return next(filter(None, map(self._type_of, found.definitions[:4])), _Value())

    def _type_of(self, definition: Definition) -> _Value:
        if definition not in self._declared:
            self._declared[definition] = _Value()
            symbol = self._names.symbol(definition)
            written = symbol.annotation or symbol.type
            if written in ("this", "Self"):
                value = _Value(*self._names.owners(*definition)[:1])
            elif written:
                value = self._written(written, definition)
            else:
                # The answer is kept, so it must not depend on how much was spent before.
                spent, self._evaluations = self._evaluations, max(self._evaluations // 2, 8)
                value = self._initialised(definition) if spent < _MAX_EVALUATIONS else _Value()
                self._evaluations = spent + 4
            self._declared[definition] = value
        return self._declared[definition]

    def _initialised(self, definition: Definition) -> _Value:
        """The type of what an undeclared variable is first given, or a function returns."""
        symbol, path = self._names.symbol(definition), definition.path
        if symbol.kind == Kind.FUNCTION:
            if symbol.name[:1].isupper() and self._table.selves and not symbol.owner:
                return _Value(Meaning((definition,)))  # a constructor function
            returns = symbol.body is not None and self._table.untyped
            lines = (self._project.text(path) or "").split("\n") if returns else []
            for row in range(min(symbol.span[2], len(lines) - 1), symbol.row, -1)[:8]:
                if (line := lines[row].strip()).startswith("return "):
                    return self._evaluate(line[7:], _Site(lines, row, definition))
            return _Value()
        initialiser = _INITIALISER.search(symbol.signature)
        if not initialiser:
            return _Value()
        symbols = self._names.outline(path).symbols
        above = range(definition.symbol - 1, -1, -1)
        method = next((i for i in above if symbols[i].kind != Kind.FIELD), -1)
        if (
            method < 0
            or symbols[method].kind != Kind.FUNCTION
            or symbols[method].span[2] < symbol.row
        ):
            return self._evaluate(initialiser[1], _Site((), -1, Definition(path, symbol.parent)))
        lines = (self._project.text(path) or "").split("\n")
        return self._evaluate(initialiser[1], _Site(lines, symbol.row, Definition(path, method)))

    def _written(self, written: str, at: Definition) -> _Value:
        if typenames.is_list(written):
            return _Value(Meaning(), written, at)
        found = self._names.type(written, *at)
        if found and not any(self._names.symbol(e).kind in TYPES for e in found.definitions):
            return self._held(found)
        if not found and (bound := self._bound(typenames.bare(written, self._table), at)):
            found = self._names.type(bound, *at)
        if not found and self._table.untyped and typenames.bare(written, self._table) in _VAGUE:
            return _Value()
        return _Value(found, written, at)

    def _bound(self, parameter: str, at: Definition) -> str:
        around = (Definition(at.path, index) for index in self._names.enclosing(*at))
        bounds = (typenames.bound(parameter, self._names.symbol(each)) for each in around)
        return next(filter(None, bounds), "")

    def _element(self, of: _Value) -> _Value:
        """What a collection holds. A pointer is its own collection."""
        sources = [(of.written, of.at)]
        for each in self._names.lineage(of.meaning.definitions):
            if (symbol := self._names.symbol(each)).kind == Kind.ALIAS:
                sources.append((symbol.annotation, each))
        for written, at in sources:
            if inner := typenames.element(written, self._table):
                return self._written(inner, at)
        return of if of.meaning and self._table.pointers else _Value()

    def _asked_for(self, call: Step, site: _Site) -> _Value:
        """`get<Foo>()`, `get(Foo.class)` and `get(Foo)` mostly give a Foo."""
        wanted = call.generic or call.text.partition(",")[0].strip().removesuffix(".class")
        if not call.generic and not (wanted[:1].isupper() and wanted.isidentifier()):
            return _Value()
        found = self._names.type(wanted, *site.scope)
        is_type = any(self._names.symbol(each).kind in TYPES for each in found.definitions)
        return _Value(found, wanted, site.scope) if is_type else _Value()

    def _by_name(self, name: str, called: bool, member: bool = False) -> _Value:
        """Without a declaration: `chunk_graph` is a ChunkGraph, or what its namesakes are."""
        words = _WORD_START.split(_DECORATION.sub("", name))
        for start in range(min(len(words), 3)):
            title = "".join(word[:1].upper() + word[1:] for word in words[start:])
            found = self._names.lookup(title, self._path, -1, (Kind.CLASS,)) if title else None
            if found and found.definitions and len(title) > 2:
                return self._held(found)._replace(guessed=True)
            if not start and (value := self._as_namesakes(name, called, member)):
                return value
            if not start and self._table.untyped and (found := self._names.like_file(name)):
                return _Value(found, guessed=True)
        return _Value()

    def _as_namesakes(self, name: str, called: bool, member: bool) -> _Value:
        if len(name) < 3 or not (member or self._table.untyped):
            return _Value()
        votes: Counter[Meaning] = Counter()
        for each in self._names.namesakes(name, _MAX_NAMESAKES):
            symbol = self._names.symbol(each)
            if symbol.type and (symbol.kind == Kind.FUNCTION) == called:
                votes[self._type_of(each).meaning] += 1
        best = next((meaning for meaning, _ in votes.most_common() if meaning), Meaning())
        return _Value(best, guessed=True)

    def _by_use(self, chain: str, lines: Sequence[str], row: int) -> _Value:
        """The type that has most of the members which the file uses on the same expression."""
        last = " ".join(chain.split()).rpartition(".")[2]
        sign, used = f"{last}.", dict[str, None]()
        if len(last) < 3:
            lines = lines[max(row - 30, 0) : row + 30]
        for line in lines[max(row - 2000, 0) : row + 2000] if len(last) > 2 else lines:
            if sign in line:
                for before, after in _pairs(line[: variables.MAX_LINE].split(sign)):
                    if not before[-1:].isalnum() and (name := _NAMED_MEMBER.match(after)):
                        used[name[0]] = None
        votes: dict[Definition, float] = {}
        for name in list(used)[:12]:
            namesakes = self._names.namesakes(name, _MAX_NAMESAKES)
            owners = {o.definitions[0] for e in namesakes for o in self._names.owners(*e)[:1]}
            for owner in sorted(owners):
                votes[owner] = votes.get(owner, 0) + len(owners) ** -0.25
        best = max(
            votes, key=lambda each: (votes[each], not self._names.symbol(each).bases), default=None
        )
        return _Value(Meaning((best,)), guessed=True) if best else _Value()


_NAMED_MEMBER = re.compile(r"[\w$]+")
_VAGUE = ("any", "Any", "unknown", "Object", "object", "")
_SKIPPED = frozenset(
    "if else for while return const let var new this self true false null nil None True False in "
    "of not and or is def func function public private protected static final void int auto".split()
)


def _pairs(pieces: list[str]) -> list[tuple[str, str]]:
    return list(zip(pieces, pieces[1:], strict=False))


def _is_indented(lines: Sequence[str], first: int, last: int, column: int) -> bool:
    rows = range(first, last) if last - first < 40 else None
    return rows is not None and not any(lines[row][: column + 1].strip() for row in rows)
