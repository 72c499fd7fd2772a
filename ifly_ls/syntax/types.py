"""The types of expressions at the cursor, from outlines and the live text. A guess, not a check."""

import re
from collections.abc import Sequence
from threading import Lock
from typing import NamedTuple

from msgspec.structs import replace

from ifly_ls.syntax import docs, signatures, typenames
from ifly_ls.syntax.inference import access, calls, expected, expressions, guesses
from ifly_ls.syntax.inference.evaluation import Evaluator
from ifly_ls.syntax.inference.names import Names
from ifly_ls.syntax.inference.sites import MAX_LINE, Site, excerpt
from ifly_ls.syntax.inference.values import Value
from ifly_ls.syntax.language import pattern
from ifly_ls.syntax.outline import Kind, Outline, Symbol
from ifly_ls.syntax.project import Definition, Overlay, Project

_MOST_VARIABLES = 10
_CHAIN_ROWS = 12  # that the names of an import may run over
_NEW_ROWS = 40  # that may have been added to a block since it was parsed
_UNNAMED = ("constructor", signatures.CALL)  # members that code does not name
_STAND_INS = (Kind.MACRO, Kind.NAMESPACE)  # a function of the same name says more

_VARIABLE = re.compile(r"(?<![\w$.>:])(?:(?:this|self)(?:\.|->))?[^\W\d][\w$]*+(?!\()")
_KEYWORD = re.compile(
    "if|else|for|while|return|const|let|var|auto|new|this|self|true|false|null|nil|None|True|False"
    "|in|of|not|and|or|is|def|func|function|public|private|protected|static|final|void|int"
)


class Receiver(NamedTuple):
    types: list[Definition]  # its type, then the ancestors
    files: list[str]  # if it is a module, a package or a namespace
    guessed: bool = False  # from its name or the members used on it, for want of a declaration
    module: tuple[str, ...] = ()  # those of the files that are the module itself


class Types:
    """Answers for one parsed version of a document. Its lines may be a little newer."""

    def __init__(self, path: str, outline: Outline, project: Project) -> None:
        self._path, self._outline, self._symbols = path, outline, outline.symbols
        if project.outline(path) != outline:
            project = Overlay(project, {path: outline})
        self._names = Names(project, outline.language, path)
        self._table = self._names.table
        self._evaluator = Evaluator(self._names, expected.callback_parameter, guessing=True)
        self._offered: dict[tuple[object, ...], list[Symbol]] = {}
        self._lock = Lock()  # the caches hold half-made answers while a call runs

    def parents(self, row: int) -> list[Definition]:
        """The ancestors of the class around a row, or else of the file's classes, nearest first."""
        with self._lock:
            heirs = [each.definitions for each in self._names.owners(*self._scope_at(row))]
            if not heirs:
                with_bases = [index for index, each in enumerate(self._symbols) if each.bases]
                with_bases.sort(key=lambda index: abs(self._symbols[index].row - row))
                heirs = [(Definition(self._path, index),) for index in with_bases[:8]]
            found = (each for own in heirs for each in self._names.lineage(own)[len(own) :])
            return list(dict.fromkeys(found))

    def receiver(self, lines: Sequence[str], row: int, column: int) -> Receiver | None:
        """What stands before the `.`, `?.`, `->` or `::` that ends at the column."""
        if not self._table.grammar:
            return None
        site = self._site(lines, row, lines[row][:column])
        code, end = site.code, site.code.access_before(site.offset)
        chain = code.text[expressions.chain_start(code, end) : end].strip() if end > 0 else ""
        if not chain:
            return None
        with self._lock:
            value = self._evaluator.before(site.at(end))
            if not value.meaning and "." in chain and (files := self._names.package(chain)):
                return Receiver([], files, module=tuple(files))
            if self._is_doubtful(value, chain):
                used = guesses.members_used(chain, lines, row)
                if better := guesses.by_use(self._names, used, value.meaning):
                    value = Value(better).as_guess()
            return self._receiver(value)

    def imported_from(self, lines: Sequence[str], row: int, column: int) -> Receiver | None:
        """The module, if the cursor stands among the names that an import takes."""
        here = f"{lines[row][:column]}§{lines[row][column:]}"
        near = [*lines[max(row - _CHAIN_ROWS, 0) : row], here, *lines[row + 1 : row + _CHAIN_ROWS]]
        found = pattern(self._table.importing).search("\n".join(s[:MAX_LINE] for s in near))
        with self._lock:
            files = self._names.resolver.locate(self._path, found["module"]) if found else ()
        return Receiver([], list(files), module=files) if files else None

    def callee(self, lines: Sequence[str], row: int, column: int) -> list[Definition]:
        """What the open `(` before the column calls: overloads, or a type and its constructors."""
        if not self._table.grammar:
            return []
        site = self._site(lines, row, lines[row][:column])
        if (opener := expressions.call_around(site.code, site.offset)) < 0:
            return []
        # Up to the bracket, the text is the same for every key that is typed after it.
        above, column = site.code.raw.count("\n", opener), site.code.place(opener)[1]
        site = self._site(lines, row - above, lines[row - above][: column + 1])
        with self._lock:
            found = self._evaluator.callee(site.at(site.offset - 1))[0]
            called = sorted(
                found.definitions, key=lambda e: self._names.symbol(e).kind in _STAND_INS
            )
            return [*called, *calls.constructors(self._names, found).definitions]

    def variables(self, lines: Sequence[str], first: int, row: int) -> list[Definition]:
        """The types of the variables from the first row up to the other, the last one's first."""
        if not self._table.grammar:
            return []
        site = self._site(lines, row, "")
        start = site.offset - sum(min(len(line), MAX_LINE) + 1 for line in lines[first:row])
        named = {each[0]: each for each in _VARIABLE.finditer(site.code.text, max(start, 0))}
        last = sorted(named.values(), key=lambda each: -each.start())
        last = [each for each in last if not _KEYWORD.fullmatch(each[0])][:_MOST_VARIABLES]
        with self._lock:
            values = [self._evaluator.evaluate(site.at(each.start()), each.end()) for each in last]
            own = {each for owner in self._names.owners(*site.scope) for each in owner.definitions}
        found = dict.fromkeys(each for value in values for each in value.meaning.definitions)
        return [each for each in found if each not in own]

    def members(self, definition: Definition) -> list[Definition]:
        """A type's own members, with those that other files add to it."""
        with self._lock:
            return self._names.members(definition)

    def lineage(self, definition: Definition) -> list[Definition]:
        """A type, then its ancestors."""
        with self._lock:
            return list(self._names.lineage((definition,)))

    def may_use(self, definition: Definition, row: int) -> bool:
        """False for what is private or protected, unless the code at the row is let in."""
        with self._lock:
            return access.may_use(self._names, definition, self._scope_at(row))

    def offered(self, receiver: Receiver, row: int) -> list[Symbol]:
        """What the code at a row may write after the receiver: one symbol for each name."""
        scope = self._scope_at(row)
        key = scope, receiver.module, *receiver.types
        with self._lock:
            if key not in self._offered:
                self._offered[key] = self._usable(receiver, scope)
            return self._offered[key]

    def is_complete(self, receiver: Receiver) -> bool:
        """Whether it has no members but those that are offered, and those that all types have."""
        if receiver.guessed or receiver.files or not self._table.universal_members:
            return False
        with self._lock:
            names = self._names
            symbols = [names.symbol(each) for each in receiver.types]
            known = {each.name for each in symbols}
            bases = {typenames.last_part(base) for each in symbols for base in each.bases}
            members = [names.symbol(m).name for each in receiver.types for m in names.members(each)]
        is_declared = all(
            each.kind == Kind.CLASS and "enum " not in each.signature for each in symbols
        )
        return is_declared and bases <= known and "__getattr__" not in members

    def doc(self, definition: Definition) -> str:
        """The first sentence of its doc comment, if it has one."""
        with self._lock:
            symbol, lines = self._names.symbol(definition), self._names.lines(definition.path)
        return docs.summary(symbol, lines, self._table)

    def _usable(self, receiver: Receiver, scope: Definition) -> list[Symbol]:
        names = self._names
        members = [each for holder in receiver.types for each in names.members(holder)]
        named = [(names.symbol(each).name, each) for each in members]
        exports = names.exports(receiver.module) if receiver.module else ()
        found: dict[str, Symbol] = {}
        for name, each in (*named, *exports):
            if each is None:
                found.setdefault(name, Symbol(name, Kind.NAMESPACE, name, 0, 0, (0, 0, 0, 0)))
            elif name not in found and access.may_use(names, each, scope):
                found[name] = replace(names.symbol(each), name=name)
        usable = (each for each in found.values() if each.name not in (*_UNNAMED, each.owner))
        return sorted(usable, key=lambda each: each.name.startswith("__"))

    def _is_doubtful(self, value: Value, chain: str) -> bool:
        if not value or value.meaning.guessed:
            return True
        is_declared = value.written or value.meaning.files or chain in self._table.selves
        return self._table.untyped and not is_declared and not chain[0].isupper()

    def _receiver(self, value: Value) -> Receiver | None:
        names, guessed = self._names, value.meaning.guessed
        types = list(names.lineage(value.meaning.definitions))
        if self._table.extension_files:
            known = {names.symbol(each).name for each in types}
            known |= {typenames.bare(value.written, self._table)}
            types += guesses.extenders(names, known)
            if not types and not value.meaning:  # what a foreign type inherits from is unknown
                types, guessed = guesses.extenders(names, set()), True
        if self._table.extending_type and types:
            types += guesses.extending_types(names, types)
        spaces = [each.path for each in types if names.symbol(each).kind == Kind.NAMESPACE]
        files = [each for path in value.meaning.files for each in names.resolver.behind(path)]
        files = list(dict.fromkeys(files + spaces))
        return Receiver(types, files, guessed, value.meaning.files) if types or files else None

    def _scope_at(self, row: int) -> Definition:
        return self._names.scope_at(self._path, row)

    def _site(self, lines: Sequence[str], row: int, last: str) -> Site:
        """In the innermost symbol with a body around the row, after `last` in its place."""
        by_indent = self._table.blocks == "indentation" and row < len(lines)
        scope = -1
        for index, symbol in enumerate(self._symbols):
            first, column, end, _ = symbol.span
            if first > row or not symbol.body:
                continue
            # New lines at a block's end lie past its last known row.
            if row <= end or (
                by_indent
                and row - end < _NEW_ROWS
                and len(lines[row]) > column
                and not any(line[: column + 1].strip() for line in lines[end + 1 : row + 1])
            ):
                # Lines that were added above it have moved it away.
                is_moved = lines and symbol.row <= row and not lines[symbol.row].strip()
                scope = scope if is_moved else index
        return excerpt(self._outline, Definition(self._path, scope), lines, row, last)
