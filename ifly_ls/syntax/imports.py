"""The files that a file depends on, and what each imported name stands for."""

from typing import NamedTuple, Protocol

from ifly_ls.syntax import catalogue, typenames
from ifly_ls.syntax.outline import Import, Outline
from ifly_ls.syntax.project import Project
from ifly_ls.syntax.resolvers import go, includes, namespaces, node, packages, python
from ifly_ls.syntax.resolvers.paths import folder_of, join, name_of

MAX_INCLUDED = 200
_MAX_HOPS = 10  # from re-export to re-export
_MAX_PASSED_ON = 300  # files behind one index file


class Dependency(NamedTuple):
    module: str
    paths: tuple[str, ...]  # the best first; none if it is not in the project
    names: tuple[str, ...] = ()  # what it binds here
    implicit: bool = False  # visible without an import


class Target(NamedTuple):
    """What an imported name stands for: a name in some files or, without a name, their module."""

    paths: tuple[str, ...]
    name: str = ""


class _Resolver(Protocol):
    def locate(self, path: str, module: str, project: Project) -> list[str]: ...

    def implicit(self, path: str, outline: Outline, project: Project) -> dict[str, list[str]]: ...


_RESOLVERS: dict[str, _Resolver] = {
    "go": go,
    "includes": includes,
    "namespaces": namespaces,
    "node": node,
    "packages": packages,
    "python": python,
}


def resolve(path: str, outline: Outline, project: Project) -> list[Dependency]:
    """One dependency for each import, in order, and then the implicit ones."""
    modules = Modules(project, outline.language)
    found = [modules.dependency(path, each) for each in outline.imports]
    if modules.resolver:
        for name, files in modules.resolver.implicit(path, outline, project).items():
            if others := tuple(other for other in files if other != path):
                found.append(Dependency(name, others, implicit=True))
    return found


def included(path: str, outline: Outline, project: Project) -> list[str]:
    """The headers that only other headers include, nearest first."""
    modules = Modules(project, outline.language)
    if modules.resolver is not includes:
        return []
    queue = list(dict.fromkeys(p for each in resolve(path, outline, project) for p in each.paths))
    direct, seen = len(queue), {path, *queue}
    for header in queue:
        inner = project.outline(header) if len(queue) < direct + MAX_INCLUDED else None
        for each in inner.imports if inner else ():
            queue += [other for other in modules.locate(header, each.module) if other not in seen]
            seen.update(queue[-1:])
    return queue[direct : direct + MAX_INCLUDED]


class Modules:
    """Follows imports and re-exports in one language, and remembers what it has found."""

    def __init__(self, project: Project, language: str) -> None:
        self.project = project
        self.resolver = _RESOLVERS.get(catalogue.table(language).resolver)
        self._located: dict[tuple[str, str], tuple[str, ...]] = {}
        self._passed_on: dict[str, list[str]] = {}
        self._exported: dict[tuple[str, str], Target | None] = {}
        self._bound: dict[str, dict[str, tuple[Import, str]]] = {}

    def locate(self, path: str, module: str) -> tuple[str, ...]:
        if (path, module) not in self._located:
            found = self.resolver.locate(path, module, self.project) if self.resolver else ()
            self._located[path, module] = tuple(found)
        return self._located[path, module]

    def dependency(self, path: str, statement: Import) -> Dependency:
        names = self.names(path, statement)
        defining: list[str] = []
        for there in names.values():
            defining += self.target(path, statement, there).paths if there else ()
        files = self.locate(path, statement.module)
        if self.resolver in (node, python) and files and not defining:
            defining = self.with_passed_on(files[0]) if "*" in dict(statement.names) else []
        paths = (other for other in (*defining, *files) if other != path)
        return Dependency(statement.module, tuple(dict.fromkeys(paths)), tuple(names))

    def names(self, path: str, statement: Import) -> dict[str, str]:
        """The names that an import binds, each with its name there; "" for the module itself."""
        names = {here: there for there, here in statement.names if there != "*"}
        last = typenames.last_part(statement.module)
        if self.resolver in (packages, namespaces):
            is_whole = statement.names or (self.resolver is namespaces and not statement.alias)
            return {} if is_whole else {statement.alias or last: last}
        if statement.alias:
            return names | {statement.alias: ""}
        if self.resolver is go:
            files = self.locate(path, statement.module)
            outline = self.project.outline(files[0]) if files else None
            return {outline.namespace if outline else last: ""}
        if self.resolver is python and not statement.names:
            return {statement.module.partition(".")[0]: ""}
        return names

    def bound(self, path: str, outline: Outline) -> dict[str, tuple[Import, str]]:
        """Every name that a file imports, with its import and its name there."""
        if path not in self._bound:
            self._bound[path] = {
                here: (statement, there)
                for statement in reversed(outline.imports)
                for here, there in self.names(path, statement).items()
            }
        return self._bound[path]

    def target(self, path: str, statement: Import, there: str, depth: int = 0) -> Target:
        module = statement.module
        if self.resolver is python and not there and not statement.alias:
            module = module.partition(".")[0]
        files = self.locate(path, module)
        if not there or self.resolver not in (node, python):
            return Target(files, there)
        found = self.exported(files[0], there, depth) if files and files[0] != path else None
        if not found and self.resolver is python:  # a package needs no __init__.py
            below = self.locate(
                path, module + there if module.endswith(".") else f"{module}.{there}"
            )
            found = Target(below) if below else None
        return found or Target(files, there)

    def exported(self, path: str, name: str, depth: int = 0) -> Target | None:
        """Where a name that a module offers is defined."""
        if (path, name) not in self._exported and depth < _MAX_HOPS:
            self._exported[path, name] = None  # modules may import each other
            self._exported[path, name] = self._follow(path, name, depth + 1)
        return self._exported.get((path, name))

    def _follow(self, path: str, name: str, depth: int) -> Target | None:
        outline = self.project.outline(path)
        if not outline:
            return None
        name = outline.default if name == "default" and outline.default else name
        if any(s.name == name and s.parent < 0 for s in outline.symbols):
            return Target((path,), name)
        if binding := self.bound(path, outline).get(name):
            found = self.target(path, *binding, depth)
            if found.paths:
                return found
        is_package = self.resolver is python and name_of(path).startswith("__init__.")
        if is_package and (below := python.file_at(join(folder_of(path), name), self.project)):
            return Target(tuple(below))
        behind = self.with_passed_on(path)[1:]
        defining = {place.path for place in self.project.defining(name)} if behind else set()
        for other in sorted(
            behind, key=lambda other: (other not in defining, not _is_index(other))
        ):
            if offered := self.exported(other, name, depth):
                return offered
        return None

    def behind(self, path: str) -> list[str]:
        """A module's file, and the files that define what it offers."""
        files = list(self.with_passed_on(path))
        for file in filter(_is_index, self.with_passed_on(path)):
            outline = self.project.outline(file)
            for each in outline.imports[:_MAX_PASSED_ON] if outline else ():
                if each.exported or self.resolver is python:
                    files += self.locate(file, each.module)
        return list(dict.fromkeys(files))[:_MAX_PASSED_ON]

    def with_passed_on(self, path: str) -> list[str]:
        """A file, and those all of whose names it passes on."""
        if path not in self._passed_on:
            files = self._passed_on[path] = [path]
            for file in files:
                outline = self.project.outline(file) if file == path or _is_index(file) else None
                for each in outline.imports if outline and len(files) < _MAX_PASSED_ON else ():
                    if ("*", "*") in each.names and (each.exported or self.resolver is python):
                        files += [f for f in self.locate(file, each.module) if f not in files]
        return self._passed_on[path]


def _is_index(path: str) -> bool:
    """Only such files are opened to look for further re-exports: there may be hundreds."""
    return name_of(path).startswith(("index.", "__init__.", "public", "exports.", "api.", "mod."))
