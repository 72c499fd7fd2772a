"""The uses of a definition.

A text search finds each place that has its name, or a name that an import gave it. Each is then
resolved: it is a sure use, a possible one if its receiver's type is unknown, or a mere namesake.
"""

import posixpath
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from msgspec.structs import replace

from ifly_ls.syntax import catalogue, reading, typenames
from ifly_ls.syntax.codebase import Codebase, Resolution
from ifly_ls.syntax.inference import expressions, hierarchy
from ifly_ls.syntax.inference.names import TYPES, Meaning, Names
from ifly_ls.syntax.inference.values import UNKNOWN, Value
from ifly_ls.syntax.outline import Kind
from ifly_ls.syntax.project import Definition
from ifly_ls.syntax.scopes import Local, Role

UseKind = Literal["call", "import", "other"]
FilesWith = Callable[[str], Iterable[str]]  # the paths whose text may hold a word


class Target(NamedTuple):
    """What is looked for. With neither definitions nor a local, every use of the name."""

    name: str
    definitions: tuple[Definition, ...] = ()
    local: tuple[str, Local] | None = None  # and its file


class Use(NamedTuple):
    path: str
    row: int
    column: int
    name: str  # as it stands there: an import may have renamed it
    kind: UseKind = "other"
    sure: bool = True
    role: Role = "declaration"


def target_at(codebase: Codebase, path: str, offset: int) -> Target | None:
    """For the name that an offset is in or just after. Without definitions if it is unknown."""
    code = codebase.code(path)
    if not (span := code.name_at(offset)):
        return None
    with codebase.lock:
        found = codebase.resolve(path, span[0])
        if field := _embedded_at(codebase, path, code.raw[slice(*span)], code.place(offset)[0]):
            found = Resolution((field,))
    if found.definitions:
        return Target(codebase.symbol(found.definitions[0]).name, found.definitions)
    return Target(code.raw[slice(*span)], local=(path, found.local) if found.local else None)


def _embedded_at(codebase: Codebase, path: str, name: str, row: int) -> Definition | None:
    """In a Go struct, the name of an embedded type also declares a field."""
    for field in codebase.names(path).in_file(path, name, (Kind.FIELD,)):
        symbol = codebase.symbol(field)
        if symbol.inherited and symbol.row == row:
            holder = codebase.symbol(Definition(path, symbol.parent))
            return field if holder.signature.endswith(" struct") else None
    return None


def declarations(codebase: Codebase, target: Target) -> list[Use]:
    if target.local:
        path, local = target.local
        return [Use(path, *codebase.code(path).place(local.at), target.name)]
    with codebase.lock:
        return _places(codebase, target.definitions)


def uses(
    codebase: Codebase,
    target: Target,
    files_with: FilesWith,
    check: Callable[[], None] = lambda: None,
) -> list[Use]:
    """By path and place. `check` is called often, and may raise to stop the search."""
    with codebase.lock:
        return sorted(_Search(codebase, target, files_with, check).uses())


def implementations(codebase: Codebase, target: Target, files_with: FilesWith) -> list[Use]:
    """The types that extend or implement a type, and the members that override a member."""
    with codebase.lock:
        found = {
            heir
            for each in target.definitions
            for heir in _heirs(codebase, each, files_with)
            if heir not in target.definitions
        }
        local = {
            use
            for each in target.definitions
            for use in _local_overrides(codebase, each, files_with)
        }
        return sorted([*_places(codebase, found), *local])


def with_relatives(codebase: Codebase, target: Target) -> Target:
    """With all that must keep its name: other declarations of it, and overrides either way."""
    with codebase.lock:
        search = _Search(codebase, target, lambda _: (), lambda: None)
        related = filter(search.is_related, codebase.project.defining(target.name))
        wider = target._replace(definitions=tuple(dict.fromkeys([*target.definitions, *related])))
    return target if wider == target else with_relatives(codebase, wider)


def _heirs(codebase: Codebase, base: Definition, files_with: FilesWith) -> Iterator[Definition]:
    names, symbol = codebase.names(base.path), codebase.symbol(base)
    if symbol.kind not in TYPES:
        namesakes = names.checked(codebase.project.defining(symbol.name), symbol.name)
        yield from (e for e in namesakes if symbol.owner and hierarchy.overrides(names, e, base))
        return
    # An heir's file has the name of its parent or, in Go, of one of its methods.
    members = (codebase.symbol(e) for part in names.lineage((base,)) for e in names.members(part))
    method = next((each.name for each in members if each.kind == Kind.FUNCTION), "")
    words, seen = [method if names.table.structural else symbol.name], {base}
    for word in filter(None, words):
        for path in files_with(word):
            for number, each in enumerate(codebase.outline(path).symbols):
                heir = Definition(path, number)
                if names.table.structural and each.name == method and each.owner:
                    heir = next(iter(hierarchy.owner_of(names, heir).definitions), base)
                elif each.kind != Kind.CLASS or not each.bases:
                    continue
                if heir not in seen and hierarchy.is_subtype(
                    names, Meaning((heir,)), Meaning((base,))
                ):
                    seen.add(heir)
                    words += [name] if (name := codebase.symbol(heir).name) not in words else []
                    yield heir


def _local_overrides(codebase: Codebase, base: Definition, files_with: FilesWith) -> Iterator[Use]:
    """In anonymous classes and those inside functions, which no outline has."""
    names, symbol = codebase.names(base.path), codebase.symbol(base)
    if symbol.kind != Kind.FUNCTION or not (owner := hierarchy.owner_of(names, base)):
        return
    codes = {path: codebase.code(path) for path in files_with(symbol.name)}
    codes = {p: c for p, c in codes.items() if c.table is names.table and c.may_have_local_class}
    reading.parse_all(list(codes.values()))
    for path, code in codes.items():
        for at in code.occurrences(symbol.name):
            if code.role(at) != "declaration" or at in codebase.declarations(path, symbol.name):
                continue
            around = [each for each in code.scopes.classes if each[0] <= at < each[1]]
            written = typenames.bases([max(around)[2]], code.table) if around else ()
            scope = names.scope_at(path, code.place(at)[0])
            end = code.brackets.partner.get(expressions.call_after(code, at + len(symbol.name)), at)
            method = replace(symbol, signature=" ".join(code.raw[at : end + 1].split()))
            if hierarchy.may_override(names, method, symbol) and any(
                hierarchy.is_subtype(names, names.type(each, *scope), owner) for each in written
            ):
                yield Use(path, *code.place(at), symbol.name)


def _places(codebase: Codebase, definitions: Iterable[Definition]) -> list[Use]:
    found = []
    for each in sorted(definitions):
        symbol, code = codebase.symbol(each), codebase.code(each.path)
        declared = codebase.declarations(each.path, symbol.name)
        places = (code.place(at) for at, definition in declared.items() if definition == each)
        found.append(Use(each.path, *next(places, (symbol.row, 0)), symbol.name))
    return found


def _may_reach(names: Names, receiver: Value, heir: Meaning) -> bool:
    """A call on a sibling of the heir, or on `super`, never gets to the heir's method."""
    if receiver.written in names.table.supers:
        return False
    is_declared = names.table.structural or not receiver.meaning
    return is_declared or hierarchy.is_subtype(names, heir, receiver.meaning)


class _Search:
    def __init__(
        self, codebase: Codebase, target: Target, files_with: FilesWith, check: Callable[[], None]
    ) -> None:
        self._codebase, self._target = codebase, target
        self._files_with, self._check = files_with, check
        self._symbols = [codebase.symbol(each) for each in target.definitions]
        self._runtimes = {self._runtime(path) for path, _ in target.definitions}
        self._related: dict[object, bool] = {}

    def uses(self) -> Iterator[Use]:
        codebase, target = self._codebase, self._target
        if target.local:
            yield from self._uses_in(target.local[0], target.name)
            return
        searched = set[tuple[str, str]]()
        words = [target.name, *self._module_names(target.definitions, target.name)]
        for word in words:  # it grows as exports give the definition other names
            paths = [path for path in self._files_with(word) if self._may_use(path)]
            reading.parse_all([codebase.code(path) for path in paths if word == target.name])
            for path in paths:
                self._check()
                spellings, exported = self._spellings(path, words)
                words += [each for each in exported if each not in words]
                for name in spellings:
                    if (path, name) not in searched:
                        searched.add((path, name))
                        yield from self._uses_in(path, name)

    def _may_use(self, path: str) -> bool:
        return not self._runtimes or self._runtime(path) in self._runtimes

    def _runtime(self, path: str) -> str:
        """The same for languages that call one another without a binding."""
        family = catalogue.family(self._codebase.outline(path).language)
        return catalogue.table(family).runtime or family

    def _module_names(self, definitions: Iterable[Definition], name: str) -> Iterator[str]:
        """What is imported by default has any name there, so its module's name is looked for."""
        for path, _ in definitions:
            if self._codebase.outline(path).default == name:
                folder, file = posixpath.split(path)
                stem = file.partition(".")[0]
                yield posixpath.basename(folder) if stem == "index" and folder else stem

    def _spellings(self, path: str, words: list[str]) -> tuple[list[str], list[str]]:
        """The target's names in a file, and the words by which its importers may be found."""
        target, outline = self._target, self._codebase.outline(path)
        names, spellings, exported = self._codebase.names(path), [target.name], []
        if not self._are_members:
            for here, (statement, there) in names.resolver.bound(path, outline).items():
                if here != target.name and (there in ("default", "", *words) or here in words):
                    found = names.imported(names.resolver.target(path, statement, there), None)
                    if not set(found.definitions).isdisjoint(target.definitions):
                        spellings += [here, there] if there in words else [here]
                        exported.append(here)
        exported += [outside for outside, here in outline.renamed if here in spellings]
        if outline.default in spellings or "default" in exported:
            exported += self._module_names([Definition(path, 0)], outline.default)
        return spellings, [each for each in exported if each != "default"]

    def _uses_in(self, path: str, name: str) -> Iterator[Use]:
        code = self._codebase.code(path)
        for offset in code.occurrences(name):
            self._check()
            role = code.role(offset)
            sure = self._judge(path, name, offset, role)
            if sure is not None:
                is_called = expressions.call_after(code, offset + len(name)) >= 0
                kind: UseKind = "import" if role == "import" else "call" if is_called else "other"
                yield Use(path, *code.place(offset), name, kind, sure, role)

    def _judge(self, path: str, name: str, offset: int, role: Role) -> bool | None:
        """True for a sure use, False for a possible one, and None for a namesake."""
        codebase, target = self._codebase, self._target
        if target.local:
            is_use = offset != target.local[1].at and role != "member"
            found = codebase.resolve(path, offset).local if is_use else None
            return True if found and found.at == target.local[1].at else None
        if offset in codebase.declarations(path, name) or role == "declaration":
            return None
        if role == "shorthand" and self._are_members:
            role, found_here = "key", codebase.resolve_key(path, offset)
        else:
            found_here = codebase.resolve(path, offset)
        if not target.definitions:
            return None if found_here.local or role == "key" else False
        related = [e for e in found_here.definitions if self.is_related(e, found_here.receiver)]
        if related:
            # The arguments' types may leave a choice among overloads.
            is_open = codebase.code(path).table.overloads and role != "import"
            if is_open and len(related) < len(found_here.definitions):
                return False
            return found_here.is_known and not all(map(self._replaces_target, related))
        if found_here.local or (found_here.is_known and found_here.definitions):
            return None
        return False if self._may_be(found_here, role, path) else None

    def _may_be(self, found: Resolution, role: Role, path: str) -> bool:
        """For a name that resolves to nothing."""
        names = self._codebase.names(path)
        if found.is_known:
            return role == "member" and any(
                self._may_be_a(o, found.receiver, path) for o in self._owners
            )
        if role == "key":
            return any(s.owner and (s.kind == Kind.FIELD or not s.body) for s in self._symbols)
        if role == "member":
            return any(s.owner for s in self._symbols) or not names.table.structural
        return not self._are_members or names.table.implicit_self or not names.table.resolver

    def _may_be_a(self, owner: Meaning, receiver: Value, path: str) -> bool:
        """Whether the target's type may stand behind a receiver whose own type lacks the member."""
        names = self._codebase.names(path)
        if receiver.meaning and names.table.untyped:
            return hierarchy.is_subtype(names, owner, receiver.meaning)
        if not (receiver.foreign and receiver.at.path) or typenames.is_list(receiver.written):
            return False
        if names.table.structural:  # a library's type may be an interface, but no pointer is
            return "." in receiver.written and "*" not in receiver.written and self._are_methods
        wanted = typenames.bare(receiver.written, names.table)
        bases = (
            base for each in names.lineage(owner.definitions) for base in names.symbol(each).bases
        )
        return bool(wanted) and any(base.endswith(wanted) for base in bases)

    def is_related(self, definition: Definition, receiver: Value = UNKNOWN) -> bool:
        """Whether it is the target, overrides it, or may stand for it behind this receiver."""
        key = definition, receiver.meaning, receiver.written == "super"
        if key not in self._related:
            names = self._codebase.names(definition.path)
            self._related[key] = any(
                self._is_same(definition, each)
                or hierarchy.overrides(names, definition, each)
                or (
                    hierarchy.overrides(names, each, definition)
                    and _may_reach(names, receiver, owner)
                )
                for each, owner in zip(self._target.definitions, self._owners, strict=True)
            )
        return self._related[key]

    def _replaces_target(self, definition: Definition) -> bool:
        """An override of a method that has a body runs in its place, and only may call it."""
        names = self._codebase.names(definition.path)
        return all(
            symbol.body and hierarchy.overrides(names, definition, each)
            for each, symbol in zip(self._target.definitions, self._symbols, strict=True)
        )

    def _is_same(self, one: Definition, other: Definition) -> bool:
        """Also for a declaration in a header and its body, and for two assignments to one name."""
        first, second = self._codebase.symbol(one), self._codebase.symbol(other)
        table = self._codebase.names(one.path).table
        if one == other or (first.owner, first.name) != (second.owner, second.name):
            return one == other
        if table.resolver == "includes":
            return one.path == other.path or not (first.private or second.private)
        if one.path != other.path:  # Go's files for different platforms
            return table.structural and posixpath.dirname(one.path) == posixpath.dirname(other.path)
        return not table.overloads and first.parent == second.parent

    @cached_property
    def _are_members(self) -> bool:
        return bool(self._symbols) and all(s.owner and s.kind not in TYPES for s in self._symbols)

    @cached_property
    def _are_methods(self) -> bool:
        return self._are_members and all(each.kind == Kind.FUNCTION for each in self._symbols)

    @cached_property
    def _owners(self) -> list[Meaning]:
        names = self._codebase.names
        return [hierarchy.owner_of(names(each.path), each) for each in self._target.definitions]
