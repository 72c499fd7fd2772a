"""Types for what no declaration explains: from a name, or from the members used on it."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise

from ifly_ls.syntax.inference.names import Meaning, Names
from ifly_ls.syntax.inference.sites import MAX_LINE
from ifly_ls.syntax.language import pattern
from ifly_ls.syntax.outline import Kind
from ifly_ls.syntax.project import Definition
from ifly_ls.syntax.resolvers.paths import distance, nearest_first

_MAX_NAMESAKES = 10  # a member name that more types share says nothing about its owner
_MAX_USES = 12
_MAX_EXTENDERS = 12

_DECORATION = re.compile(r"^(?:[ms](?=[A-Z])|[ms]_|[_$#]+)|_+$")
_WORD_START = re.compile(r"_(?=[a-z])|(?<=[a-z0-9])(?=[A-Z])")
_NAME = re.compile(r"[\w$]+")


def by_name(names: Names, name: str, type_of: Callable[[Definition], Meaning] | None) -> Meaning:
    """`chunk_graph` is a ChunkGraph, or what its namesakes are, or else a Graph."""
    words = [word[:1].upper() + word[1:] for word in _WORD_START.split(_DECORATION.sub("", name))]
    if found := _class_called(names, "".join(words)):
        return found
    if type_of is None or len(name) < 3:
        return Meaning()
    typed = (each for each in _namesakes(names, name) if names.symbol(each).type)
    for meaning, _ in Counter(filter(None, map(type_of, typed))).most_common(1):
        return meaning
    shorter = (_class_called(names, "".join(words[start:])) for start in (1, 2))
    return _like_file(names, name) or next(filter(None, shorter), Meaning())


def members_used(chain: str, lines: Sequence[str], row: int) -> list[str]:
    """What the file asks of the same variable elsewhere, nearest first."""
    last = chain.rpartition(".")[2].strip()
    sign, reach = f"{last}.", 1000 if len(last) > 2 else 30
    first = max(row - reach, 0)
    rows = [n for n, line in enumerate(lines[first : row + reach], first) if sign in line]
    used: dict[str, None] = {}
    for other in sorted(rows, key=lambda other: abs(other - row))[: 4 * _MAX_USES]:
        for before, after in pairwise(lines[other][:MAX_LINE].split(sign)):
            if not _NAME.match(before[-1:]) and (name := _NAME.match(after)):
                used[name[0]] = None
    return list(used)[:_MAX_USES]


def by_use(names: Names, used: list[str], rival: Meaning) -> Meaning:
    """The type that has most of these members, if it has more of them than the rival."""
    lacking = [name for name in used if not (rival and names.member(rival, name))]
    votes = Counter[Meaning]()
    for name in lacking:
        votes.update({o: 1 for each in _namesakes(names, name) for o in names.owners(*each)[:1]})

    def merit(owner: Meaning) -> tuple[int, int]:
        shared = distance(owner.definitions[0].path, names.path)[0]
        return sum(bool(names.member(owner, name)) for name in used), -shared

    best = max((owner for owner, _ in votes.most_common(4)), key=merit, default=Meaning())
    return best if best and merit(best)[0] > len(used) - len(lacking) else Meaning()


def extenders(names: Names, type_names: set[str]) -> list[Definition]:
    """The visible classes whose extension methods take one of these types."""
    table = names.table
    files = sorted(filter(pattern(table.extension_files).search, names.visible(names.path)))
    return list(
        dict.fromkeys(
            Definition(path, symbol.parent)
            for path in files[:_MAX_EXTENDERS]
            for symbol in names.outline(path).symbols
            if symbol.parent >= 0
            and (taken := pattern(table.extended_type).search(symbol.signature))
            and (not type_names or taken[1] in type_names)
        )
    )


def extending_types(names: Names, types: list[Definition]) -> list[Definition]:
    """The imported types that add to one of these, as Rust's `trait ReadExt: Read` does."""
    known = {name for s in map(names.symbol, types) for name in (s.name, *s.bases)}
    imported = names.resolver.bound(names.path, names.outline(names.path))
    return [
        each
        for name in imported
        if name[0].isupper() and name not in known
        for each in names.lookup(name, names.path, -1, (Kind.CLASS,)).definitions[:1]
        if pattern(names.table.extending_type).match(names.symbol(each).signature)
        if known.intersection(names.symbol(each).bases)
    ]


def _class_called(names: Names, title: str) -> Meaning:
    found = names.lookup(title, names.path, -1, (Kind.CLASS,)) if len(title) > 2 else Meaning()
    return Meaning(tuple(e for e in found.definitions if names.symbol(e).kind == Kind.CLASS))


def _like_file(names: Names, name: str) -> Meaning:
    """The class in the nearest file that is called like a variable: `response.py`."""
    files = names.project.named(f"{name}.{names.path.rpartition('.')[2]}")
    for path in nearest_first(files, names.path)[:1] if names.table.untyped else ():
        for index, symbol in enumerate(names.outline(path).symbols):
            if symbol.kind == Kind.CLASS and symbol.name.lower().endswith(name.replace("_", "")):
                return Meaning((Definition(path, index),))
    return Meaning()


def _namesakes(names: Names, name: str) -> list[Definition]:
    places = names.project.defining(name)
    return names.checked(places, name) if len(places) <= _MAX_NAMESAKES else []
