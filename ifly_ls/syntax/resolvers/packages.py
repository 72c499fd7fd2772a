"""Imports of a declared package or of a name in one, as in Java."""

import re

from ifly_ls.syntax.outline import Outline
from ifly_ls.syntax.project import Project
from ifly_ls.syntax.resolvers.paths import name_of, nearest_first

_LAST_PART = re.compile(r"(.+)[.\\](\w+)")


def locate(path: str, module: str, project: Project) -> list[str]:
    if whole := project.in_namespace(module):
        return [other for other in whole if other != path]
    # The rest is a type, then perhaps a nested type or a static member.
    while parts := _LAST_PART.fullmatch(module):
        module, name = parts.groups()
        if files := project.in_namespace(module):
            found = [other for other in files if name_of(other).startswith(f"{name}.")]
            found = found or list({place.path for place in project.defining(name)} & set(files))
            return nearest_first(found, path)
    return []


def implicit(path: str, outline: Outline, project: Project) -> dict[str, list[str]]:
    if outline.namespace:
        files = project.in_namespace(outline.namespace)
    else:
        files = project.in_folder(path.rpartition("/")[0])
    ending = "." + path.rpartition(".")[2]
    return {outline.namespace: [other for other in files if other.endswith(ending)]}
