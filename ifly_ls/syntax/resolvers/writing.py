"""An import as a file would write it: the module's name from there, and the statement."""

import posixpath
import re
from typing import NamedTuple

from ifly_ls.syntax.language import Language
from ifly_ls.syntax.outline import Outline
from ifly_ls.syntax.resolvers.base import Resolver

_SCRIPT_ENDING = re.compile(r"\.[cm]?[jt]sx?$")
HEADER_ENDING = re.compile(r"\.h\w*$")


class Origin(NamedTuple):
    """Where a name comes from: a file of the project, or else a module as others write it."""

    module: str
    file: str = ""
    there: str = ""  # the name in the module; empty if it stands for the module
    alias: str = ""


class NewImport(NamedTuple):
    name: str
    module: str  # as the importing file writes it
    origin: Origin

    @property
    def item(self) -> str:
        """Its entry in a list of imported names."""
        there = self.origin.there
        return self.name if there == self.name else f"{there} as {self.name}"

    @property
    def is_whole_module(self) -> bool:
        return self.origin.there in ("", "default")


def module_name(
    name: str, origin: Origin, path: str, outline: Outline, table: Language, resolver: Resolver
) -> str:
    """As a file would name the module; empty if it cannot."""
    if not origin.file or table.resolver == "namespaces":
        return origin.module
    if table.resolver == "packages":
        return origin.module and origin.module + table.separator + name
    relative = posixpath.relpath(origin.file, posixpath.dirname(path) or ".")
    stem, written = posixpath.splitext(relative)[0], [each.module for each in outline.imports]
    neighbours = [module for module in written if module.startswith(".")]
    if table.resolver == "node":
        ending = next(filter(None, map(_SCRIPT_ENDING.search, neighbours)), None)
        stem = stem + ending[0] if ending else stem.removesuffix("/index")
        spellings = [stem if stem.startswith(".") else f"./{stem}"]
    elif table.resolver == "python":
        dotted = "." + stem.replace("../", ".").replace("/", ".").removesuffix("__init__")
        spellings = [dotted.rstrip(".") or dotted, origin.module] if neighbours else [origin.module]
    elif table.resolver == "includes" and HEADER_ENDING.search(origin.file):
        parts = origin.file.split("/")
        shortest = 2 if any("/" in m and resolver.locate(path, m) for m in written) else 1
        spellings = [*("/".join(parts[-n:]) for n in range(shortest, len(parts) + 1)), relative]
    else:
        return ""
    return next((each for each in spellings if origin.file in resolver.locate(path, each)), "")


def statement(new: NewImport, table: Language, like: str) -> str:
    """Without indentation. `like` is text of the file whose style it follows."""
    name, module, origin = new
    match table.resolver:
        case "python" if origin.there:
            return f"from {module} import {new.item}"
        case "python":
            return f"import {module} as {name}" if origin.alias else f"import {module}"
        case "node":
            return _script_statement(new, like)
        case "go":
            return f'import {name} "{module}"' if origin.alias else f'import "{module}"'
        case "includes":
            return f'#include "{module}"'
        case "namespaces":
            return f"using {module};"
        case "rust":
            return f"use {module}::{new.item};" if origin.there else f"use {module};"
    if table.id == "php":
        return f"use {module};"
    owner = module.rpartition(".")[0].rpartition(".")[2]
    is_static = owner[:1].isupper() and (name[0].islower() or name.isupper())
    return f"import static {module};" if is_static else f"import {module};"


def _script_statement(new: NewImport, like: str) -> str:
    module = f'"{new.module}"' if like.count('"') > like.count("'") else f"'{new.module}'"
    end = ";" if re.search(r"(?m);$", like) else ""
    pad = "" if re.search(r"(?:import|const) \{\w", like) else " "
    listed = f"{{{pad}{new.item}{pad}}}"
    if "require(" in like and not re.search(r"(?m)^\s*import ", like):
        bound = new.name if new.is_whole_module else listed.replace(" as ", ": ")
        return f"const {bound} = require({module}){end}"
    bound = {"": f"* as {new.name}", "default": new.name}.get(new.origin.there, listed)
    return f"import {bound} from {module}{end}"
