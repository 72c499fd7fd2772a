"""Find in the live text where a variable gets its type."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Literal, NamedTuple

from ifly_ls.syntax import typenames
from ifly_ls.syntax.expressions import without_literals
from ifly_ls.syntax.language import Language, pattern

MAX_LINE = 400  # characters of a line that are read
_VALUE_ROWS = 6  # that an initialiser may run over
_MAX_TRIED = 24  # lines that hold the name

_SHORTHANDS = {
    "{type}": r"(?P<type>(?<![\w.:])[A-Za-z_][\w.:]*+(?:<[^;=()]*>)?(?:::\w+)*+(?:\[\])*\??)",
    "{chain}": r"(?P<each>(?<![\w$.])[\w$]++(?:\??\.[\w$]+|\([^()]*\))*)",
}
_NOT_TYPES = frozenset(
    "return new else in is as case throw await yield goto delete typeof sizeof instanceof out ref "
    "range var let const auto using if for switch func go defer select struct class this".split()
)


class Clue(NamedTuple):
    """A variable is of a type, holds a value, holds each of its elements, or is a field of it."""

    what: Literal["type", "value", "each", "from"]
    text: str
    row: int


def clues(name: str, lines: Sequence[str], rows: range, table: Language) -> Iterator[Clue]:
    """What the rows say about a variable, in their order."""
    tried = 0
    for row in rows:
        if name not in lines[row] or "§" not in (line := _marked(lines[row][:MAX_LINE], name)):
            continue
        if (tried := tried + 1) > _MAX_TRIED:
            return
        code = without_literals(line, table) if '"' in line or table.comment in line else line
        if line.lstrip().startswith(("* ", "/*")):
            code = ""
        for declaration in _declarations(table):
            found = declaration.search(line if "@" in declaration.pattern else code)
            if found and (clue := _clue(found, name, lines, row, table)):
                yield clue
                break
        else:
            yield from _destructured(code, lines, row)


def _clue(
    found: re.Match[str], name: str, lines: Sequence[str], row: int, table: Language
) -> Clue | None:
    what = next(group for group, text in found.groupdict().items() if text is not None)
    text = found[what].replace("§", name)
    if what == "type":
        return None if text in _NOT_TYPES else Clue("type", text, row)
    if found.end(what) == len(found.string):
        below = (line[:MAX_LINE] for line in lines[row + 1 : row + _VALUE_ROWS])
        text = "\n".join([text, without_literals("\n".join(below), table)])
    if what == "value" and table.documented:
        above = lines[row - 1][:MAX_LINE] if row and "@type" in lines[row - 1] else ""
        near = f"{lines[row][:MAX_LINE]} {lines[row + 1] if row + 1 < len(lines) else ''}"
        near = near if found[what].strip() == "" else lines[row][:MAX_LINE]
        comment = above if above.rstrip().endswith("*/") else "".join(near.split("=", 1)[1:])
        cast = comment.lstrip().startswith("/**") and typenames.documented(comment, "@type \\{")
        if cast:
            return Clue("type", cast, row)
    return Clue("each" if what == "each" else "from" if what == "from" else "value", text, row)


def _destructured(code: str, lines: Sequence[str], row: int) -> Iterator[Clue]:
    """A name on a line of its own, in `const { … } = value`."""
    if code.strip() in ("§", "§,"):
        for below in range(row + 1, min(row + 20, len(lines))):
            line = lines[below].strip()
            if line.startswith("} = "):
                yield Clue("from", line[4:MAX_LINE], row)
            if line.startswith(("}", ")", "]")):
                return


def _marked(line: str, name: str) -> str:
    """With § for the name where it stands alone, so that patterns need not be built per name."""
    first, *rest = line.replace("§", " ").split(name)
    for after in rest:
        before = first[-1:]
        joined = before.isalnum() or before in ("_", "$") or after[:1].isalnum() or after[:1] == "_"
        is_member = (before == "." and not first.endswith("...")) or first.endswith(("->", "::"))
        first += (name if joined or is_member else "§") + after
    return first


@cache
def _declarations(table: Language) -> list[re.Pattern[str]]:
    sources = list(table.declarations)
    for shorthand, meaning in _SHORTHANDS.items():
        sources = [source.replace(shorthand, meaning) for source in sources]
    return [pattern(source) for source in sources]
