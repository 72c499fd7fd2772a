"""The names that a file does not simply spell out."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from ifly_ls.syntax.outline import Kind, Symbol

WORD = re.compile(r"[\w$]+")

_MAX_LENGTH = 160
_SPECIALISED = re.compile(r"^(?!operator)(\w+)<(?!.*>\s*::\s*[~\w][^<>]*$).*>$", re.DOTALL)
_QUALIFIED = re.compile(r"(?:.*?([\w$]+)(?:<.*>)?\s*(?:::|[.:])\s*)?(.*)", re.DOTALL)
_TREE_PART = re.compile(r"[{}]|[^{},]+(?P<opens>(?=\{))?")
_RENAMED = re.compile(r" (?:as|=>) ")


def owner_and_name(written: str) -> tuple[str, str]:
    """`ui::Room<T>::open` gives `Room` and `open`; `hash<Room>` gives only `hash`."""
    parts = _QUALIFIED.fullmatch(_SPECIALISED.sub(r"\1", written[:_MAX_LENGTH]))
    return (parts[1] or "", " ".join(parts[2].split()).lstrip("*")) if parts else ("", "")


def import_tree(text: str, separator: str) -> Iterator[tuple[str, str, str]]:
    """Each module in `a::{self, b::C as D}`, a name in it ("" for itself), and that name here."""
    prefixes = [""]
    for part in _TREE_PART.finditer(text.removeprefix(separator)):
        path, *alias = _RENAMED.split(part[0].strip())
        if part["opens"] is not None:
            prefixes.append(prefixes[-1] + path)
        elif path == "}":
            prefixes = prefixes[:-1] or [""]
        elif path not in ("", "{"):
            module, _, name = (prefixes[-1] + path).rpartition(separator)
            if not module or name == "self":
                module = module or name
                yield module, "", alias[0] if alias else module.rpartition(separator)[2]
            else:
                name = "*" if name == "_" else name
                yield module, name, alias[0] if alias else name


def after_file(path: PurePosixPath) -> str:
    """What to call a default export that has no name."""
    stem = path.stem.partition(".")[0]
    first, *rest = WORD.findall(path.parent.name if stem == "index" else stem) or ["default"]
    return "".join([first, *(word[0].upper() + word[1:] for word in rest)])


def dotted_module(path: PurePosixPath) -> str:
    parts = [*path.parent.parts, path.stem]
    parts = parts[parts.index("src") + 1 :] if "src" in parts[:-1] else parts
    return ".".join(part for part in parts if part not in ("__init__", "/"))


def main_namespace(symbols: Sequence[Symbol], separator: str) -> str:
    """The namespace blocks that hold the most definitions; none if most stand outside any."""
    held = Counter(
        symbol.parent
        for symbol in symbols
        if symbol.kind != Kind.NAMESPACE
        and (symbol.parent < 0 or symbols[symbol.parent].kind == Kind.NAMESPACE)
    )
    index, parts = max(held, key=held.__getitem__, default=len(symbols) - 1), []
    while index >= 0:
        if symbols[index].kind == Kind.NAMESPACE:
            parts.append(symbols[index].name)
        index = symbols[index].parent
    return separator.join(reversed(parts))
