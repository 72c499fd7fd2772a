"""An index as the names layer's text search, and a symbol's name as what it looks for."""

import re
from collections.abc import Iterator

import numpy as np

from ifly_ls.core.errors import InputError
from ifly_ls.index.reader import IndexReader
from ifly_ls.index.roles import PROSE_AND_DATA
from ifly_ls.search.filters import Filters
from ifly_ls.syntax.inference.names import Meaning
from ifly_ls.syntax.project import Definition
from ifly_ls.syntax.references import Target

_QUALIFIED = re.compile(r"(?:([\w$]+)(?:\.|::|#|->|:|\\))*(#?[\w$]+[?!]?)(?:\(\))?")
_NAME = re.compile(r"[\w$]+")
_LONGEST_SYMBOL = 300


def files_with(index: IndexReader, filters: Filters, word: str) -> Iterator[str]:
    """The files of code that hold a word."""
    data = word.encode()
    whole = re.compile(rb"%s\b(?<!\w%s)" % (re.escape(data), b"." * len(data)))
    for number in np.flatnonzero(index.may_hold([data])).tolist():
        file = index.file(number)
        if file.language not in PROSE_AND_DATA and filters.admit(file.path, file.language):
            text = index.data(number)
            if whole.search(text) if word.isascii() and word.isidentifier() else data in text:
                yield file.path


def split_symbol(symbol: str) -> tuple[str, str]:
    """The owner, if any, and the name."""
    if len(symbol) > _LONGEST_SYMBOL or not (parts := _QUALIFIED.fullmatch(symbol.strip())):
        raise InputError(
            "symbol: expected a name or Type.name. For other text, use Find Text or grep."
        )
    return parts[1] or "", parts[2]


def target_named(index: IndexReader, owner: str, name: str) -> Target:
    """A module may stand for the owner. Without one, all of the project's namesakes are meant."""
    codebase = index.codebase
    found = tuple(e for e in codebase.project.defining(name) if not codebase.symbol(e).inherited)
    if not owner:
        return Target(name, found)

    def is_its(definition: Definition) -> bool:
        if holder := codebase.symbol(definition).owner:
            return owner in _NAME.findall(holder)[-1:]
        namespace = codebase.outline(definition.path).namespace
        return owner in _NAME.findall(f"{namespace} {definition.path}")

    own = list(filter(is_its, found))
    with codebase.lock:
        for holder in () if own else codebase.project.defining(owner):  # it may be inherited
            own += codebase.names(holder.path).member(Meaning((holder,)), name).definitions
    return Target(name, tuple(own))
