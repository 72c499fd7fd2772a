"""What the name at a place means. This is where a name is resolved."""

import re
import threading
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

from cachetools import LRUCache

from ifly_ls.syntax import catalogue, reading, typenames
from ifly_ls.syntax.code import Code
from ifly_ls.syntax.inference import expected, expressions, hierarchy
from ifly_ls.syntax.inference.evaluation import Evaluator
from ifly_ls.syntax.inference.names import Meaning, Names
from ifly_ls.syntax.inference.sites import Site
from ifly_ls.syntax.inference.values import UNKNOWN, Value
from ifly_ls.syntax.outline import Kind, Outline, Symbol
from ifly_ls.syntax.project import Definition, Overlay, Project
from ifly_ls.syntax.resolvers.base import Target
from ifly_ls.syntax.scopes import FILE, Local

_LONGEST_TYPE = 200
_INDEXED = re.compile(r"""(?<![\w.])([\w.]+(?:\[["']\w+["']\])*)\[["']\Z""")  # `Options["name"]`


class Resolution(NamedTuple):
    """With neither definitions nor a local, the name is a library's, or else not `is_known`."""

    definitions: tuple[Definition, ...] = ()
    local: Local | None = None
    is_known: bool = True  # False if its receiver's type is unknown, or its meaning a guess
    receiver: Value = UNKNOWN


class Codebase:
    """One state of a project, and all that was found out about it. Hold `lock` while asking.

    `texts` stand in for the project's files.
    """

    def __init__(self, project: Project, texts: Mapping[str, str] = {}) -> None:
        outlines = {
            path: reading.outline(text, _language(project, path, text), path)
            for path, text in texts.items()
        }
        self.project: Project = Overlay(project, outlines, texts) if texts else project
        self.lock = threading.RLock()
        self.searches: LRUCache[object, Any] = LRUCache(16)
        self._evaluators: dict[str, Evaluator] = {}
        self._declarations: dict[tuple[str, str], dict[int, Definition]] = {}
        self._codes: dict[str, Code] = {}

    def outline(self, path: str) -> Outline:
        return self.project.outline(path) or Outline(catalogue.language_of(path))

    def symbol(self, definition: Definition) -> Symbol:
        return self.outline(definition.path).symbols[definition.symbol]

    def code(self, path: str) -> Code:
        if path not in self._codes:
            text = self.project.text(path) or ""
            self._codes[path] = reading.read(text, self.outline(path).language)
        return self._codes[path]

    def names(self, path: str) -> Names:
        """Those of a file's language."""
        return self._evaluator(path).names

    def declarations(self, path: str, name: str) -> dict[int, Definition]:
        """The offsets at which a file's outline has symbols of this name."""
        if (path, name) not in self._declarations:
            code, found = self.code(path), self._declarations.setdefault((path, name), {})
            for each in self.names(path).in_file(path, name, None):
                symbol = self.symbol(each)
                if symbol.inherited:
                    continue
                start = code.offset(
                    symbol.row, symbol.span[1] if symbol.span[0] == symbol.row else 0
                )
                offsets = list(code.occurrences(name, start, code.offset(symbol.row + 1, 0)))
                # In `Row Row()` the first is a type; in `row: row` and `(r Row) Row()` it is not.
                called = [at for at in offsets if code.text.startswith("(", at + len(name))]
                for at in (called if symbol.kind == Kind.FUNCTION and called else offsets)[:1]:
                    found.setdefault(at, each)
        return self._declarations[path, name]

    def resolve(self, path: str, offset: int) -> Resolution:
        """For the name that starts there. A shorthand is read as the variable."""
        code, site, name = self._site(path, offset)
        declared = self.declarations(path, name)
        if offset in declared:
            return Resolution((declared[offset],))
        role = code.role(offset)
        if role == "import":
            return self._imported(name, site)
        if role == "key":
            return self.resolve_key(path, offset)
        is_quoted = code.text[offset] != code.raw[offset] and code.table.indexed_types
        if is_quoted and (indexed := _INDEXED.search(code.raw[:offset][-_LONGEST_TYPE:])):
            holder = self._evaluator(path).values.written(indexed[1], site.scope)
            return self._member(holder, name, site)
        if role == "member":
            receiver = self._evaluator(path).before(site.at(code.access_before(offset)))
            return self._member(receiver, name, site)
        local = code.local(name, offset)
        if local and local.at in declared:
            if local.kind == "parameter":  # and a field too
                return Resolution((declared[local.at],))
            local = None
        if local and self._is_called_method(name, site):
            local = None
        if role == "declaration" or (local and local.scope[0] != FILE):
            return Resolution(local=local)
        found = self._alone(name, site)
        return Resolution(local=local) if local and not found.definitions else found

    def resolve_key(self, path: str, offset: int) -> Resolution:
        """As the name of a field. In Go, the key of a map is an ordinary name."""
        code, site, name = self._site(path, offset)
        holder = expected.holder_of_key(self._evaluator(path), site)
        is_label = code.table.overloads and code.text.endswith("case ", 0, offset)
        if (is_label and not holder.meaning) or (
            code.table.structural and self._is_collection(holder, path)
        ):
            local = code.local(name, offset)
            is_local = local and local.scope[0] != FILE
            return Resolution(local=local) if is_local else self._alone(name, site)
        return self._member(holder, name, site)

    def _site(self, path: str, offset: int) -> tuple[Code, Site, str]:
        code = self.code(path)
        start, end = code.name_at(offset) or (offset, offset)
        scope = self.names(path).scope_at(path, code.place(offset)[0])
        return code, Site(code, start, scope), code.raw[start:end]

    def _evaluator(self, path: str) -> Evaluator:
        language = self.outline(path).language
        if language not in self._evaluators:
            names = Names(self.project, language)
            self._evaluators[language] = Evaluator(names, expected.callback_parameter)
        return self._evaluators[language]

    def _is_called_method(self, name: str, site: Site) -> bool:
        """In Java, `size()` is a method whatever variable is called `size`."""
        return site.code.table.id == "java" and self._call(name, site) is not None

    def _is_collection(self, value: Value, path: str) -> bool:
        names = self.names(path)
        aliases = (names.symbol(each).annotation for each in value.meaning.definitions)
        return any(map(typenames.is_list, (value.written, *aliases)))

    def _alone(self, name: str, site: Site) -> Resolution:
        evaluator, path = self._evaluator(site.scope.path), site.scope.path
        names = evaluator.names
        found = self._in_class_body(name, site) or evaluator.visible(name, site)
        if not found:
            return Resolution(is_known=names.is_foreign(name, path))
        return Resolution(self._fitting(found, name, site), is_known=not found.guessed)

    def _in_class_body(self, name: str, site: Site) -> Meaning:
        """Where a class's body is a scope, as in Python, it sees the members above."""
        code, names = site.code, self.names(site.scope.path)
        if not any(each.kind == "field" for each in code.scopes.bindings(name, site.offset)):
            return Meaning()
        return next((names.member(owner, name) for owner in names.owners(*site.scope)), Meaning())

    def _member(self, receiver: Value, name: str, site: Site) -> Resolution:
        names = self.names(site.scope.path)
        found = names.member(receiver.meaning, name)
        if not found and names.table.extension_files and (receiver.meaning or receiver.foreign):
            found = names.extension(receiver.meaning, receiver.written, name, site.scope.path)
        for each in found.definitions[:1]:
            if self.symbol(each).inherited:  # the field has its type's name, and goes with it
                found = Meaning(
                    (each, *self._evaluator(each.path).type_of(each).meaning.definitions)
                )
        is_known = receiver.is_sure or receiver.foreign
        if not found and receiver.meaning.definitions:
            is_known = is_known and names.is_closed(receiver.meaning)
        return Resolution(self._fitting(found, name, site), None, is_known, receiver)

    def _imported(self, name: str, site: Site) -> Resolution:
        code, path = site.code, site.scope.path
        names = self.names(path)
        span = next(each for each in code.imports if each[0] <= site.offset < each[1])
        rows = range(code.place(span[0])[0], code.place(span[1])[0] + 1)
        for statement in self.outline(path).imports:
            if statement.row not in rows:
                continue
            for here, there in names.resolver.names(path, statement).items():
                if name in (here, there):
                    found = names.imported(names.resolver.target(path, statement, there), None)
                    return Resolution(
                        found.definitions, is_known=bool(found) or names.is_foreign(here, path)
                    )
            if name in typenames.parts(statement.module) and not code.table.imports_each_name:
                files = names.resolver.locate(path, statement.module)
                found = names.imported(Target(files, name), None) if files else Meaning()
                return Resolution(found.definitions, is_known=bool(code.table.resolver))
        return Resolution(is_known=bool(code.table.resolver))

    def _fitting(self, found: Meaning, name: str, site: Site) -> tuple[Definition, ...]:
        if len(found.definitions) < 2 or not site.code.table.overloads:
            return found.definitions
        is_reference = site.code.text.endswith("::", 0, site.offset)
        call = self._call(name, site)
        if is_reference and not call:
            return found.definitions
        evaluator = self._evaluator(site.scope.path)
        best = evaluator.fitting(found.definitions, call)
        overrides = partial(hierarchy.overrides, evaluator.names)
        return tuple(each for each in best if not any(overrides(other, each) for other in best))

    def _call(self, name: str, site: Site) -> Site | None:
        opener = expressions.call_after(site.code, site.offset + len(name))
        return site.at(opener) if opener >= 0 else None


def _language(project: Project, path: str, text: str) -> str:
    outline = project.outline(path)
    return outline.language if outline else catalogue.language_of(path, text)
