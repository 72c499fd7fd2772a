"""Python modules: relative, from any source root, and with the project as the package itself."""

import sys

from ifly_ls.syntax.outline import Outline
from ifly_ls.syntax.project import Project
from ifly_ls.syntax.resolvers.paths import folders_above, join, name_of, nearest_first

_ENDINGS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi")


def locate(path: str, module: str, project: Project) -> list[str]:
    above = list(folders_above(path))
    stem = module.lstrip(".").replace(".", "/")
    if dots := len(module) - len(module.lstrip(".")):
        return file_at(join(above[dots - 1], stem), project) if dots <= len(above) else []
    for root in (*(folder for folder in above if _is_root(folder, project)), "", "src"):
        if found := file_at(join(root, stem), project):
            return found
    top, _, rest = stem.partition("/")
    if top in sys.stdlib_module_names:
        return []
    elsewhere = [
        other
        for ending in _ENDINGS[:2]
        for other in project.named(name_of(stem + ending))
        if other.endswith(tail := f"/{stem}{ending}") and _is_root(other[: -len(tail)], project)
    ]
    if elsewhere or not rest or _is_root("", project):
        return nearest_first(elsewhere, path)[:1]
    return file_at(rest, project)


def implicit(path: str, outline: Outline, project: Project) -> dict[str, list[str]]:
    return {}


def file_at(stem: str, project: Project) -> list[str]:
    candidates = (f"{stem}{ending}".lstrip("/") for ending in _ENDINGS)
    return next(([path] for path in candidates if project.exists(path)), [])


def _is_root(folder: str, project: Project) -> bool:
    return not project.exists(join(folder, "__init__.py"))
