"""Namespaces as in C#: packages that also see those around them, and types in several parts."""

from ifly_ls.syntax.outline import Kind, Outline
from ifly_ls.syntax.project import Project
from ifly_ls.syntax.resolvers import packages


def locate(path: str, module: str, project: Project) -> list[str]:
    if found := packages.locate(path, module, project):
        return found
    outline = project.outline(path)
    within = (f"{outer}.{module}" for outer in _outwards(outline.namespace if outline else ""))
    return list(next(filter(None, map(project.in_namespace, within)), ()))


def implicit(path: str, outline: Outline, project: Project) -> dict[str, list[str]]:
    own = packages.implicit(path, outline, project)
    neighbours = set(own[outline.namespace])
    parts = {
        symbol.name: sorted({place.path for place in project.defining(symbol.name)} & neighbours)
        for symbol in outline.symbols
        if symbol.kind == Kind.CLASS and "partial " in symbol.signature
    }
    outer = {name: list(project.in_namespace(name)) for name in _outwards(outline.namespace)[1:]}
    return parts | own | outer


def _outwards(namespace: str) -> list[str]:
    parts = namespace.split(".")
    return [".".join(parts[:end]) for end in range(len(parts), 0, -1)]
