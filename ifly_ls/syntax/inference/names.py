"""What a name means in a file: types, their ancestors and their members, across files."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from ifly_ls.core.memo import Memo
from ifly_ls.syntax import catalogue, typenames
from ifly_ls.syntax.imports import resolver_for
from ifly_ls.syntax.language import pattern
from ifly_ls.syntax.outline import Kind, Outline, Symbol
from ifly_ls.syntax.project import Definition, Project, is_library
from ifly_ls.syntax.resolvers.base import Target
from ifly_ls.syntax.resolvers.paths import distance

TYPES = (Kind.CLASS, Kind.ALIAS, Kind.NAMESPACE)
_MAX_ANCESTORS = 24
_MAX_OPENED = 12  # outlines read to choose among the definitions of one name


class Meaning(NamedTuple):
    """Definitions that together make one thing, or the files of a module; neither if unknown."""

    definitions: tuple[Definition, ...] = ()
    files: tuple[str, ...] = ()
    guessed: bool = False  # nothing that the language's rules let the file see has the name

    def __bool__(self) -> bool:
        return bool(self.definitions or self.files)


class Names:
    """Looks names up in the files of one language. `path` is the file being edited, if any."""

    def __init__(self, project: Project, language: str, path: str = "") -> None:
        self.path, self.project = path, project
        self.table = catalogue.table(language)
        self.resolver = resolver_for(language, project)
        self._outlines = Memo[str, Outline](lambda path: project.outline(path) or Outline("text"))
        self._lines = Memo[str, list[str]](lambda path: (project.text(path) or "").split("\n"))
        self._visible: dict[str, set[str]] = {}
        self._by_name: dict[str, dict[str, list[int]]] = {}
        self._types: dict[tuple[str, str, int], Meaning] = {}
        self._members: dict[tuple[object, ...], Meaning] = {}
        self._additions: dict[tuple[str, str], list[Definition]] = {}
        self._lineages: dict[tuple[Definition, ...], list[Definition]] = {}
        self._scopes: dict[str, list[int]] = {}

    def visible(self, path: str) -> set[str]:
        """The files whose names a file may use."""
        if path not in self._visible:
            outline = self.outline(path)
            found = {p for each in self.resolver.dependencies(path, outline) for p in each.paths}
            self._visible[path] = found | set(self.resolver.included(path, outline))
        return self._visible[path]

    def scope_at(self, path: str, row: int) -> Definition:
        """The innermost symbol with a body around a row, or -1."""
        if path not in self._scopes:
            symbols = self.outline(path).symbols
            rows = self._scopes[path] = [-1] * (max((s.span[2] for s in symbols), default=0) + 1)
            for index, symbol in enumerate(symbols):
                if symbol.body:
                    first, _, last, _ = symbol.span
                    rows[first : last + 1] = [index] * (last + 1 - first)
        rows = self._scopes[path]
        return Definition(path, rows[row] if row < len(rows) else -1)

    def outline(self, path: str) -> Outline:
        return self._outlines[path]

    def lines(self, path: str) -> list[str]:
        return self._lines[path]

    def symbol(self, definition: Definition) -> Symbol:
        return self.outline(definition.path).symbols[definition.symbol]

    def type(self, written: str, path: str, scope: int = -1) -> Meaning:
        """The type that a text names, as read inside one of a file's symbols."""
        key = written, path, scope
        if key not in self._types:
            self._types[key] = Meaning()  # a type may be defined by itself
            first, *rest = typenames.parts(typenames.qualified(written, self.table))
            found = self.lookup(first, path, scope, TYPES if not rest else None)
            for name in rest:
                found = self.member(found, name, TYPES) or self.member(found, name)
            if not found and rest and not self.is_imported(first, path):
                if first == "std":
                    found = self._unbound("::".join(rest), path, TYPES)
                else:
                    found = self.lookup(rest[-1], path, -1, TYPES)
            self._types[key] = found
        return self._types[key]

    def lookup(self, name: str, path: str, scope: int, kinds: Sequence[Kind] | None) -> Meaning:
        """A name that stands alone: nested nearby, in this file, imported, or anywhere."""
        if not name:
            return Meaning()
        here = self.in_file(path, name, kinds)
        around = [*self.enclosing(path, scope), -1]
        for outer in around:
            nested = [each for each in here if self.symbol(each).parent == outer]
            if found := [each for each in nested if self._stands_alone(each, outer)]:
                return Meaning(self._with_parts(self._with_original(found)))
        if target := self._import_of(name, path):
            return self.imported(target, kinds)
        if self.table.implicit_self:
            for owner in self.owners(path, scope):
                if inherited := self.member(owner, name, kinds or TYPES):
                    return inherited
        return self.anywhere(name, path, kinds) or self._unbound(name, path, kinds)

    def anywhere(self, name: str, path: str, kinds: Sequence[Kind] | None) -> Meaning:
        """The likeliest definition: visible, then near, and a type before its other names."""
        places = [] if is_library(path) else self._elsewhere(self.project.defining(name), path)
        places = [each for each in places if self.resolver.may_see(path, each.path)]
        visible = self.visible(path) if places else set()
        places.sort(key=lambda each: (each.path not in visible, distance(each.path, path)))
        found = [
            each
            for each in self._valid(places[:_MAX_OPENED], name)
            if self.symbol(each).kind in TYPES or not (kinds or self.symbol(each).owner)
            if not self.symbol(each).owner or each.path in visible
        ]
        if not found:
            return Meaning()
        found.sort(key=lambda each: (bool(self.symbol(each).owner), self._is_other_name(each)))
        if self.symbol(found[0]).kind == Kind.NAMESPACE:
            return Meaning(tuple(e for e in found if self.symbol(e).kind == Kind.NAMESPACE))
        is_seen = found[0].path in visible or not self.table.resolver
        is_global = self.table.resolver == "includes" and not self.symbol(found[0]).private
        if self.table.resolver == "namespaces":  # a `global using` may stand in any file
            is_global = len({self.outline(each.path).namespace for each in found}) == 1
        guessed = self.table.imports_each_name or not (is_seen or is_global)
        own = [each for each in found if each.path == found[0].path]
        return Meaning(self._with_parts(own), guessed=guessed)

    def is_foreign(self, name: str, path: str) -> bool:
        """For a name that resolves to nothing: whether it is surely a library's or built in."""
        binding = self.resolver.bound(path, self.outline(path)).get(name)
        if not binding:
            return bool(self.table.resolver) and not self.table.implicit_self
        is_own = binding[0].module.startswith((".", "@/", "~", "#"))
        return not is_own and not self.resolver.target(path, *binding).paths

    def is_closed(self, of: Meaning) -> bool:
        """Whether a member that these types lack cannot be another of the project's."""
        symbols = map(self.symbol, self.lineage(of.definitions))
        return not (self.table.untyped and any(each.kind != Kind.CLASS for each in symbols))

    def extension(self, of: Meaning, written: str, name: str, path: str) -> Meaning:
        """The visible extension methods that take this type."""
        known = {self.symbol(each).name for each in self.lineage(of.definitions)}
        known.add(typenames.bare(written, self.table))
        places = (e for e in self.project.defining(name) if e.path in self.visible(path) | {path})
        taken = (
            (e, pattern(self.table.extended_type).search(self.symbol(e).signature)) for e in places
        )
        return Meaning(tuple(e for e, of in taken if of and (of[1] in known or len(of[1]) < 3)))

    def package(self, name: str) -> list[str]:
        return [
            each for path in self.project.in_namespace(name) for each in self.resolver.behind(path)
        ]

    def checked(self, places: Iterable[Definition], name: str) -> list[Definition]:
        """Those of the project's definitions that lie outside the document and are sound."""
        return self._valid(self._elsewhere(places, self.path), name)

    def field_in_file(self, name: str, path: str) -> Meaning:
        """Where a macro hides which class the code belongs to, its fields are still in the file."""
        fields = self.in_file(path, name, (Kind.FIELD,)) if self.table.implicit_self else []
        return Meaning(tuple(fields))

    def is_imported(self, name: str, path: str) -> bool:
        return name in self.resolver.bound(path, self.outline(path))

    def member(self, of: Meaning, name: str, kinds: Sequence[Kind] | None = None) -> Meaning:
        key = of, name, kinds
        if key not in self._members:
            self._members[key] = self._member(of, name, kinds)
        return self._members[key]

    def _member(self, of: Meaning, name: str, kinds: Sequence[Kind] | None) -> Meaning:
        if of.files:
            return self.imported(self.resolver.member(of.files, name), kinds)
        if len(options := self._options(of)) > 1:
            members = (self.member(option, name, kinds).definitions for option in options)
            return Meaning(tuple(dict.fromkeys(each for found in members for each in found)))
        # The blocks of one type count together: a field may have a method's name.
        lineage, found = self.lineage(of.definitions), list[Definition]()
        for (path, _), (*blocks,) in groupby(lineage, lambda e: (e.path, self.symbol(e).name)):
            named = self.in_file(path, name, kinds)
            own = [each for each in named if any(self._holds(b, each) for b in blocks)]
            if not own and not kinds:
                own = [e for e in self._scattered(blocks[0]) if self.symbol(e).name == name]
            found += own
            is_overloaded = self.table.overloads and all(
                self.symbol(e).kind != Kind.CLASS for e in found
            )
            if found and not is_overloaded:  # else an ancestor may have more of them
                break
        return Meaning(tuple(found))

    def _options(self, of: Meaning) -> list[Meaning]:
        """The types of a union, where any of them may be the one."""
        found: dict[str, list[Definition]] = {}
        waiting = list(of.definitions) if self.table.untyped else []
        for each in waiting:
            symbol = self.symbol(each)
            if symbol.kind != Kind.ALIAS:
                found.setdefault(symbol.name, []).append(each)
            for base in self._bases(symbol) if symbol.kind == Kind.ALIAS else ():
                named = self.type(base, each.path, symbol.parent).definitions
                waiting += [other for other in named if other not in waiting]
        return [Meaning(tuple(parts)) for parts in found.values()]

    def exports(self, files: tuple[str, ...]) -> Iterator[tuple[str, Definition | None]]:
        """What a module offers, each by the name that it has there; None for another module."""
        whole, named = self.resolver.offers(files)
        for path in whole:
            outside = {here: name for name, here in self.outline(path).renamed}
            for index, symbol in enumerate(self.outline(path).symbols):
                if symbol.parent < 0 and not symbol.owner:
                    yield outside.get(symbol.name, symbol.name), Definition(path, index)
        for name, target in named.items():
            if found := self.imported(target, None):
                yield name, next(iter(found.definitions), None)

    def members(self, holder: Definition) -> list[Definition]:
        """A type's own members, wherever they are written."""
        name = self.symbol(holder).name
        likely = (
            Definition(holder.path, index)
            for index, symbol in enumerate(self.outline(holder.path).symbols)
            if symbol.parent == holder.symbol or symbol.owner == name
        )
        return [each for each in likely if self._holds(holder, each)] + self._scattered(holder)

    def lineage(self, definitions: tuple[Definition, ...]) -> list[Definition]:
        """Types, then what they stand for or inherit from, nearest first."""
        if definitions not in self._lineages:
            found = self._lineages[definitions] = list(definitions)
            for each in found:
                symbol = self.symbol(each)
                for base in self._bases(symbol) if len(found) < _MAX_ANCESTORS else ():
                    named = self.type(base, each.path, symbol.parent)
                    is_global = named.guessed and self.outline(each.path).imports
                    parents = () if is_global else named.definitions
                    if each in parents or not parents:  # `class Model(Model)`, or a mixin object
                        parents = self._other(base, each)
                    if not parents and base in typenames.parameters(symbol):
                        parents = self._argument(base, symbol, found)
                    found += [parent for parent in parents if parent not in found]
        return self._lineages[definitions]

    def enclosing(self, path: str, scope: int) -> list[int]:
        symbols, found = self.outline(path).symbols, []
        while scope >= 0:
            found.append(scope)
            scope = symbols[scope].parent
        return found

    def owners(self, path: str, scope: int) -> list[Meaning]:
        """The types around a symbol, innermost first; itself too if it is one."""
        found: list[Meaning] = []
        for index in self.enclosing(path, scope):
            here = Definition(path, index)
            symbol = self.symbol(here)
            if symbol.kind in (Kind.CLASS, Kind.VARIABLE) and symbol.body:
                found.append(Meaning(self._with_parts(self._blocks(here))))
            elif symbol.owner and not self._is_nested(here):
                own = [e for e in self.in_file(path, symbol.owner, None) if self._stands_alone(e)]
                found.append(Meaning(tuple(own)) or self.anywhere(symbol.owner, path, TYPES))
        return [each for each in found if each]

    def _blocks(self, block: Definition) -> list[Definition]:
        """A type; for a block that adds to one, that type with all of its blocks in the file."""
        symbol = self.symbol(block)
        if not pattern(self.table.reopens).match(symbol.signature):
            return [block]
        return list(self.lookup(symbol.name, block.path, symbol.parent, TYPES).definitions)

    def _bases(self, symbol: Symbol) -> Sequence[str]:
        if symbol.kind != Kind.ALIAS:
            return symbol.bases
        written = symbol.annotation or symbol.type
        return [] if typenames.is_list(written) else typenames.alternatives(written)

    def _argument(self, name: str, of: Symbol, heirs: list[Definition]) -> tuple[Definition, ...]:
        """What the heirs of a template give for the type parameter that it inherits from."""
        position = typenames.parameters(of).index(name)
        for heir in heirs:
            symbol = self.symbol(heir)
            given = typenames.arguments(symbol.signature, of.name)[position:]
            if symbol is not of and given:
                return self.type(given[0], heir.path, symbol.parent).definitions
        return ()

    def _other(self, base: str, heir: Definition) -> tuple[Definition, ...]:
        if target := self._import_of(base, heir.path):
            return self.imported(target, None).definitions
        is_self = base == self.symbol(heir).name
        return self.anywhere(base, heir.path, TYPES).definitions if is_self else ()

    def _import_of(self, name: str, path: str) -> Target | None:
        binding = self.resolver.bound(path, self.outline(path)).get(name)
        return binding and self.resolver.target(path, *binding)

    def _unbound(self, name: str, path: str, kinds: Sequence[Kind] | None) -> Meaning:
        target = self.resolver.unbound(path, self.outline(path), name)
        return self.imported(target, kinds) if target else Meaning()

    def _with_original(self, found: list[Definition]) -> list[Definition]:
        """If these are only blocks that add to a type, the type comes before them."""
        if not all(pattern(self.table.reopens).match(self.symbol(e).signature) for e in found):
            return found
        name, path = self.symbol(found[0]).name, found[0].path
        target = self._import_of(name, path)
        original = self.imported(target, TYPES) if target else self._unbound(name, path, TYPES)
        return list(dict.fromkeys([*original.definitions, *found]))

    def _defining(self, name: str, files: tuple[str, ...]) -> Sequence[Definition]:
        if is_library(files[0]):
            return self.project.library_symbols(files).by_name.get(name, ())
        return self.project.defining(name)

    def imported(self, target: Target, kinds: Sequence[Kind] | None) -> Meaning:
        files, name = target
        if not name:
            # `require` gives what the module set as its exports.
            default = self.outline(files[0]).default if len(files) == 1 else ""
            whole = self.in_file(files[0], default, None) if default else []
            return Meaning(tuple(filter(self._stands_alone, whole))) or Meaning((), files)
        if len(files) > 2:
            defining = {each.path for each in self._defining(name, files)}
            files = tuple(path for path in files if path in defining)
        found = [each for path in files for each in self.in_file(path, name, None)]
        found = [each for each in found if not self.symbol(each).owner] or (
            found if self.table.implicit_self else []
        )
        wanted = [each for each in found if kinds and self.symbol(each).kind in kinds]
        return Meaning(tuple(wanted or found))

    def in_file(self, path: str, name: str, kinds: Sequence[Kind] | None) -> list[Definition]:
        symbols = self.outline(path).symbols
        if path not in self._by_name:
            by_name = self._by_name[path] = {}
            for index, symbol in enumerate(symbols):
                by_name.setdefault(symbol.name, []).append(index)
        found = self._by_name[path].get(name, ())
        return [Definition(path, i) for i in found if not kinds or symbols[i].kind in kinds]

    def _stands_alone(self, definition: Definition, outer: int = -1) -> bool:
        """Whether code can name it without its owner."""
        symbol = self.symbol(definition)
        return not symbol.owner or (outer >= 0 and symbol.kind in TYPES)

    def _is_nested(self, definition: Definition) -> bool:
        symbol, symbols = self.symbol(definition), self.outline(definition.path).symbols
        return symbol.parent >= 0 and symbols[symbol.parent].kind != Kind.NAMESPACE

    def _is_other_name(self, definition: Definition) -> bool:
        symbol = self.symbol(definition)
        return symbol.kind == Kind.ALIAS and symbol.type == symbol.name

    def _holds(self, holder: Definition, member: Definition) -> bool:
        symbol = self.symbol(member)
        if symbol.parent == holder.symbol:
            return True
        if symbol.owner != self.symbol(holder).name or member == holder:
            return False
        above = self.enclosing(member.path, symbol.parent)
        return holder.symbol in above or not self._is_nested(member)

    def _scattered(self, holder: Definition) -> list[Definition]:
        """Members that are written in the package's other files."""
        name = self.symbol(holder).name
        if (holder.path, name) in self._additions:
            return self._additions[holder.path, name]
        places = self.resolver.members_of(holder.path, name)
        found = [each for each in self._valid(places) if each.path != holder.path]
        return self._additions.setdefault((holder.path, name), found)

    def _with_parts(self, found: list[Definition]) -> tuple[Definition, ...]:
        """With the other parts of a partial class."""
        if not found or "partial " not in (symbol := self.symbol(found[0])).signature:
            return tuple(found)
        places = self._elsewhere(self.project.defining(symbol.name), found[0].path)
        namespace = self.outline(found[0].path).namespace
        return tuple(found) + tuple(
            each
            for each in self._valid(places[:_MAX_OPENED], symbol.name)
            if self.symbol(each).kind == Kind.CLASS
            and self.outline(each.path).namespace == namespace
        )

    def _elsewhere(self, places: Iterable[Definition], path: str) -> list[Definition]:
        return [each for each in places if each.path != path]

    def _valid(self, places: Iterable[Definition], name: str = "") -> list[Definition]:
        """Those in a related language that still are what the project took them for."""
        return [
            each
            for each in places
            if each.symbol < len((outline := self.outline(each.path)).symbols)
            and catalogue.table(outline.language).resolver == self.table.resolver
            and name in ("", outline.symbols[each.symbol].name)
        ]
