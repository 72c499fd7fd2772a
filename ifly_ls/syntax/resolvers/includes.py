"""C and C++ headers. The build's include path is unknown, so the nearest match serves."""

import posixpath

from ifly_ls.syntax.outline import Outline
from ifly_ls.syntax.project import Project
from ifly_ls.syntax.resolvers.paths import folder_of, join, name_of, nearest_first

_HEADERS = (".h", ".hpp", ".hh", ".hxx")


def locate(path: str, module: str, project: Project) -> list[str]:
    module = module.replace("\\", "/")
    beside = join(folder_of(path), module)
    if beside != path and project.exists(beside):
        return [beside]
    tail = "/" + join("", module).replace("../", "")
    others = [other for other in project.named(name_of(module)) if other != path]
    found = [other for other in others if f"/{other}".endswith(tail)]
    # Or the project's own folder is part of the name.
    found = found or [other for other in others if "/" in other and tail.endswith(f"/{other}")]
    return nearest_first(found, path)[:1]


def implicit(path: str, outline: Outline, project: Project) -> dict[str, list[str]]:
    stem, extension = posixpath.splitext(name_of(path))
    if extension.lower() in _HEADERS:
        return {}
    headers = [other for ending in _HEADERS for other in project.named(stem + ending)]
    return {name_of(header): [header] for header in nearest_first(headers, path)[:1]}
