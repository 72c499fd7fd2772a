"""C and C++ headers. The build's include path is unknown, so the nearest match serves."""

import posixpath

from ifly_ls.syntax.outline import Kind, Outline
from ifly_ls.syntax.project import Definition, Project, is_library
from ifly_ls.syntax.resolvers.base import Resolver, Target
from ifly_ls.syntax.resolvers.paths import folder_of, join, name_of, nearest_first

_HEADERS = (".h", ".hpp", ".hh", ".hxx")
_MAX_INCLUDED = 200  # headers reached through other headers
_MAX_INSTALLED = 40  # the same from a library's header, if it does not itself include more


class IncludeResolver(Resolver):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._asked: set[str] = set()
        self._headers: dict[str, None] = {}

    def find(self, path: str, module: str) -> list[str]:
        module = module.replace("\\", "/")
        beside = join(folder_of(path), module)
        if beside != path and self.project.exists(beside):
            return [beside]
        found = [] if is_library(path) else self._in_project(path, module)
        installed = (join(each.folder, module) for each in self.project.libraries(path))
        return (
            found or [each for each in installed if each != path and self.project.exists(each)][:1]
        )

    def implicit(self, path: str, outline: Outline) -> dict[str, list[str]]:
        stem, extension = posixpath.splitext(name_of(path))
        if extension.lower() in _HEADERS or is_library(path):
            return {}
        headers = [other for ending in _HEADERS for other in self.project.named(stem + ending)]
        return {name_of(header): [header] for header in nearest_first(headers, path)[:1]}

    def included(self, path: str, outline: Outline) -> list[str]:
        """A project's headers lead to the project's; a library's header to all that it includes."""
        direct = self._direct(path, outline)
        queue = [each for each in direct if is_library(each) == is_library(path)]
        start, seen = len(queue), {path, *direct}
        end = _MAX_INSTALLED if is_library(path) else start + _MAX_INCLUDED
        for header in queue:
            for each in self.imports(header) if len(queue) < end else ():
                found = self.locate(header, each.module)
                queue += [f for f in found if f not in seen and is_library(f) == is_library(path)]
                seen.update(found)
        return queue[: max(start, end)] if is_library(path) else queue[start:end]

    def unbound(self, path: str, outline: Outline, name: str) -> Target | None:
        whole, name = name.lower().replace("stringstream", "sstream"), name.rpartition("::")[2]
        for header in self._installed_headers(path, outline):
            # C++'s standard headers are huge, so each is read only for names like its own.
            if "." not in name_of(header) and name_of(header) not in whole:
                continue
            places = self.project.library_symbols((header,)).by_name.get(name, ())
            files = [each.path for each in places if self._stands_alone(each)]
            if files:
                return Target(tuple(dict.fromkeys(files)), name)
        return None

    def _stands_alone(self, place: Definition) -> bool:
        outline = self.project.outline(place.path)
        symbols = outline.symbols[place.symbol : place.symbol + 1] if outline else ()
        return any(not each.owner and each.kind != Kind.NAMESPACE for each in symbols)

    def _installed_headers(self, path: str, outline: Outline) -> list[str]:
        """Those that a file includes, itself or by way of its own headers. A library's header
        relies on what was included before it, so it sees all that any file has asked for."""
        if path not in self._asked:
            self._asked.add(path)
            direct = [path] if is_library(path) else self._direct(path, outline)
            own = [each for each in direct if not is_library(each)]
            further = [f for h in own for i in self.imports(h) for f in self.locate(h, i.module)]
            self._headers |= dict.fromkeys(filter(is_library, direct + further))
        return list(self._headers)

    def _direct(self, path: str, outline: Outline) -> list[str]:
        return list(dict.fromkeys(p for d in self.dependencies(path, outline) for p in d.paths))

    def _in_project(self, path: str, module: str) -> list[str]:
        tail = "/" + join("", module).replace("../", "")
        others = [other for other in self.project.named(name_of(module)) if other != path]
        found = [other for other in others if f"/{other}".endswith(tail)]
        # Or the project's own folder is part of the name.
        found = found or [other for other in others if "/" in other and tail.endswith(f"/{other}")]
        return nearest_first(found, path)[:1]
