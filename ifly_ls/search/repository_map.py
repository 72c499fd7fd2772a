"""A repository at a glance: its most used files and their main signatures."""

import re
from collections import Counter

import numpy as np

from ifly_ls.index import words
from ifly_ls.index.arrays import Array, Postings, distinct, owners
from ifly_ls.index.reader import IndexReader
from ifly_ls.index.roles import Role
from ifly_ls.search.filters import Filters
from ifly_ls.syntax.outline import Kind, Outline, Symbol

_MOST_NAMESAKES = 8  # a name with more definitions says nothing about which is used
_CHARACTERS_PER_FILE = 300  # of the budget: room for a path and about four signatures
_LONGEST_SIGNATURE = 140
_MEMBER_WEIGHT, _VALUE_WEIGHT = 0.5, 0.3  # beside a type or function that is used as often
_SECONDARY_WEIGHT = 0.05  # of tests, examples, and vendored or generated code
_STEM = re.compile(r"(\w+)\W*?(?:\.\w+)*$")


def repository_map(index: IndexReader, budget: int, filters: Filters | None = None) -> str:
    """At most `budget` characters. A file is ranked by how many others use what it defines."""
    admitted = (filters or Filters()).files(index)
    if not admitted.any():
        return ""
    symbols, users = _uses(index)
    symbol_users = np.bincount(symbols, minlength=index.size("symbol"))
    pairs = distinct(index.file_of("symbol", symbols) << 32 | users)
    # A file that nothing uses still ranks by how much it defines.
    sizes = index.column("file_symbol")
    worth = np.bincount(pairs >> 32, minlength=len(admitted)) + sizes / (sizes + 10.0)
    worth *= np.where(index.column("file_role") == Role.SOURCE, 1, _SECONDARY_WEIGHT)
    paths = {file: index.file(file).path for file in np.flatnonzero(admitted).tolist()}
    ranked = sorted(paths, key=lambda file: (-worth[file], paths[file]))

    # Each line competes by its file's worth, shared among the file's lines so far.
    offers: list[tuple[float, int, int]] = []
    outlines = {file: index.outline(file) for file in ranked[: budget // _CHARACTERS_PER_FILE + 1]}
    for file, outline in outlines.items():
        first, end = index.starts("symbol")[file : file + 2]
        main = _main_symbols(outline, symbol_users[first:end])[:budget]
        offers += [(worth[file] ** 0.5 / (1 + n), file, symbol) for n, symbol in enumerate(main)]
    offers.sort(key=lambda offer: -offer[0])
    offers += [(0.0, file, -1) for file in ranked[: budget // 10]]  # then bare paths

    shown: dict[int, dict[int, str]] = {}
    left = budget + 1  # the last line has no end
    for _, file, symbol in offers:
        lines = {-1: paths[file]} | (_lines(outlines[file], symbol) if symbol >= 0 else {})
        size = sum(len(line) + 1 for n, line in lines.items() if n not in shown.get(file, ()))
        if size <= left:
            shown[file], left = shown.get(file, {}) | lines, left - size
    return "\n".join(line for file in ranked for _, line in sorted(shown.get(file, {}).items()))


def _uses(index: IndexReader) -> tuple[Array, Array]:
    """Symbols, each with another file that uses it.

    A file uses a symbol if it has its name and says where that is from, as an import would: by the
    symbol's type, file or folder. A name of several words, or of a type, needs no such word.
    """
    symbols = index.items_of("symbol", np.flatnonzero(index.live))
    names = index.take("symbol_name", symbols)
    kept = index.count("symbol_name", names) <= _MOST_NAMESAKES
    kept &= ~index.take("symbol_private", symbols)
    kept &= index.take("symbol_kind", symbols) != Kind.NAMESPACE
    symbols, names = symbols[kept], names[kept]
    mentions = _mentions(index)
    found, which = Postings.of(mentions >> 32, mentions.astype(np.uint32)).find(names)
    symbols, users = symbols[which], found.astype(np.int64)
    homes = index.file_of("symbol", symbols)

    def mentioned(keys: Array) -> Array:
        wanted = keys.astype(np.uint64) << 32 | users.astype(np.uint64)
        is_there: Array = mentions.take(mentions.searchsorted(wanted), mode="clip") == wanted
        return is_there

    paths = [index.file(file).path.split("/") for file in range(index.size("file"))]
    stems = words.keys(_last_name(steps[-1]) for steps in paths)
    folders = words.keys(_last_name("".join(steps[-2:-1])) for steps in paths)
    owner, families = index.take("symbol_owner", symbols), index.column("file_family")
    is_telling = index.take("symbol_words", symbols)[:, 1] > 0
    is_telling |= index.take("symbol_kind", symbols) == Kind.CLASS
    is_telling &= index.count("symbol_name", names)[which] <= 2  # a declaration and its body
    by_file = mentioned(stems[homes]) & (stems[homes] != names[which])
    by_origin = is_telling | by_file | mentioned(folders[homes])
    is_use = np.where(owner > 0, mentioned(owner), by_origin)
    is_use &= (users != homes) & (families[users] == families[homes]) & index.live[users]
    return symbols[is_use], users[is_use]


def _mentions(index: IndexReader) -> Array:
    """Each name above the number of a file that has it, sorted."""
    names = np.concatenate([part.segment.columns["token_name"] for part in index.parts])
    files = owners(index.column("file_token")).astype(np.uint32)
    return distinct(names.astype(np.uint64) << 32 | files)


def _last_name(step: str) -> str:
    return found[1] if (found := _STEM.search(step)) else step


def _main_symbols(outline: Outline, users: Array) -> list[int]:
    """The most used first, each name and each declaration once."""

    def weight(symbol: Symbol) -> float:
        if symbol.kind not in (Kind.CLASS, Kind.FUNCTION):
            return _VALUE_WEIGHT * (_MEMBER_WEIGHT if symbol.owner else 1)
        return _MEMBER_WEIGHT if symbol.owner else 1

    worth: Counter[int] = Counter()
    seen: set[object] = set()
    for number, symbol in enumerate(outline.symbols):
        is_local = symbol.parent >= 0 and outline.symbols[symbol.parent].kind == Kind.FUNCTION
        is_hidden = symbol.private or is_local or symbol.kind == Kind.NAMESPACE
        if not is_hidden and not seen & (keys := {(symbol.owner, symbol.name), symbol.span}):
            seen |= keys
            worth[number] = round(100 * weight(symbol) * (users[number] + 1))
    return [number for number, _ in worth.most_common()]


def _lines(outline: Outline, number: int) -> dict[int, str]:
    """A symbol's signature under those of the types around it, by their numbers."""
    chain: list[int] = []
    while number >= 0:
        if outline.symbols[number].kind != Kind.NAMESPACE:
            chain.insert(0, number)
        number = outline.symbols[number].parent
    signatures = (outline.symbols[number].signature for number in chain)
    cut = (s if len(s) <= _LONGEST_SIGNATURE else f"{s[:_LONGEST_SIGNATURE]}…" for s in signatures)
    return {n: "  " * (depth + 1) + s for depth, (n, s) in enumerate(zip(chain, cut, strict=True))}
