"""Names that no line defines, since an annotation or the compiler makes them from another."""

import re

from ifly_ls.index import words
from ifly_ls.index.reader import IndexReader
from ifly_ls.syntax.outline import Kind, Symbol
from ifly_ls.syntax.project import Definition

# A generated name, the prefixes that its origin may have, and the kinds of that origin.
_PATTERNS = (
    # Accessors, as from Lombok, Kotlin or Rust's derives: `getName` from `name` or `mName`.
    (r"(?:get|set|is|has|with|add|clear)(?:_|(?=[A-Z]))(\w+)", ("", "m", "is"), (Kind.FIELD,)),
    (r"On(\w+)Chang(?:ed|ing)", ("", "m"), (Kind.FIELD,)),
    (r"(\w+)Command", ("", "on"), (Kind.FUNCTION,)),
    (r"(\w+?)(?:Builder|Impl|_?Factory|_)", ("",), (Kind.CLASS,)),
    (r"(?:AutoValue_|Immutable|Dagger|Q|_\$)([A-Z]\w*)", ("",), (Kind.CLASS,)),
)
_ANNOTATION = re.compile(r"(?:^|\s)(?:@[A-Za-z]|#?\[[A-Za-z])")
_MOST_READ = 200  # symbols


def origins(index: IndexReader, name: str, owner: str = "") -> list[Definition]:
    """The symbols that a name may be generated from."""
    found = []
    for pattern, prefixes, kinds in _PATTERNS:
        if not (parts := re.fullmatch(pattern, name)):
            continue
        keys = words.keys(words.whole(prefix + parts[1]) for prefix in prefixes)
        symbols, _ = index.holding("symbol_folded", keys)
        if owner and len(symbols):
            symbols = symbols[index.take("symbol_owner", symbols) == words.key(owner)]
        files = index.file_of("symbol", symbols)
        numbers = symbols - index.starts("symbol")[files]
        places = zip(files.tolist(), numbers.tolist(), strict=True)
        nearest = sorted(places, key=lambda place: (index.file(place[0]).path, place))[:_MOST_READ]
        index.prefetch([file for file, _ in nearest])
        found += [
            Definition(index.file(file).path, number)
            for file, number in nearest
            if (symbol := index.outline(file).symbols[number]).kind in kinds
            and _generates(index, file, symbol)
        ]
    return found


def _generates(index: IndexReader, file: int, symbol: Symbol) -> bool:
    """Whether it, or for a field its type, is annotated. Kotlin needs no annotation for that."""
    outline, lines = index.outline(file), index.lines(file)
    heads = [symbol]
    if symbol.kind == Kind.FIELD and symbol.parent >= 0:
        if outline.language in ("kotlin", "groovy"):
            return True
        heads.append(outline.symbols[symbol.parent])
    rows = (line for head in heads for line in lines[head.top : head.row + 1])
    return any(_ANNOTATION.search(row) for row in rows if not row.lstrip().startswith(("*", "/")))
