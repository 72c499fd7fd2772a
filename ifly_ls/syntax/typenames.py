"""Types as they are written, and the names in them."""

import re
from collections.abc import Iterable
from functools import lru_cache

from ifly_ls.syntax.language import Language, pattern
from ifly_ls.syntax.lexing import split
from ifly_ls.syntax.outline import Symbol

MAX_LENGTH = 160

_PATH = r"[^\W\d][\w$]*(?:(?:\.|::|\\)[^\W\d][\w$]*)*"
_NAME = re.compile(rf"(?<![@\w'])({_PATH})\s*([<\[])?|(?<=')({_PATH})(?=')")
# The name in `(count int, …)`, and types that have no name.
_RESULT_NAME = re.compile(r"^\(\w+ (?=[\w*\[])|^\{.*|^\(.*\) =>.*")
_TUPLE = re.compile(r"(?:^|<)\(|\b[Tt]uple\[")
_PART_NAME = re.compile(r"^[a-z]\w* ")
_SEPARATOR = re.compile(r"\.|::|\\")
_LIST = re.compile(r"^\(?\*?(?:\[[\w +.]*\](?=[\w*\[])|map\[[^\]]*\]|\.\.\.)|\[\](?=$| ?\|)")
_ANONYMOUS = re.compile(r"(?:struct ?)?\{|func\(|\(.*\) =>")
_RESULT = re.compile(r"(?:func\((?:[^()]|\([^()]*\))*\)|\(.*\) =>)(.*)")
_MAP = re.compile(r"(?i)map|dict|record|cache")
_BOUND = re.compile(rf"(?:<|, |where )(\w+) ?(?:extends|[:=]) (?:class, |typeof )?({_PATH})")
_LAST = re.compile(r"[\w$]*$")
_BRACKETS = re.compile(r"<[^<>]*>|\([^()]*\)|(?<=\w)\[[^\[\]]*\]|(?<=\w )\{[^{}]*\}")
_BASE = re.compile(rf"(?<![\w=])(?<!= ){_PATH}(?!\w| ?=)")
_LINKS = {"extends", "implements", "public", "protected", "private", "virtual", "with", "by", "use"}


@lru_cache(maxsize=8192)
def bare(written: str, table: Language) -> str:
    """`const std::shared_ptr<ui::View> &` gives `View`."""
    return last_part(qualified(written, table))


@lru_cache(maxsize=8192)
def qualified(written: str, table: Language) -> str:
    """`const std::shared_ptr<ui::View> &` gives `ui::View`."""
    for found in _NAME.finditer(_RESULT_NAME.sub("", written)):
        name = found[1] or found[3]
        if name not in table.qualifiers and not (found[2] and last_part(name) in table.wrappers):
            return name
    return ""


def last_part(name: str) -> str:
    found = None if name.isidentifier() else _LAST.search(name)
    return found[0] if found else name


def bases(clauses: Iterable[str], table: Language) -> tuple[str, ...]:
    """The types that clauses such as `extends A<T> implements b.C` name."""
    names: list[str] = []
    for clause in clauses:
        text, changes = clause.strip().removeprefix("(").replace("=>", ""), 1
        while changes:
            text, changes = _BRACKETS.subn("", text)
        names += _BASE.findall(text)
    return tuple(dict.fromkeys(n for n in names if n not in _LINKS and n not in table.qualifiers))


def documented(comment: str, tag: str) -> str:
    """The type in braces after the last such tag of a doc comment."""
    tags = list(pattern(tag).finditer(comment, max(comment.rfind("/**"), 0)))
    if not tags:
        return ""
    start, depth = tags[-1].end(), 1
    for offset, character in enumerate(comment[start : start + MAX_LENGTH]):
        depth += (character == "{") - (character == "}")
        if not depth:
            return " ".join(comment[start : start + offset].split())
    return ""


def parts(name: str) -> list[str]:
    return _SEPARATOR.split(name)


def is_list(written: str) -> bool:
    """Whether it is a collection in the language's own syntax: `Foo[]`, `[]Foo`, `map[K]Foo`."""
    return _LIST.search(written) is not None


def is_anonymous(written: str) -> bool:
    """As `{ a: A }` and Go's `struct { a A }` are, and the type of a function."""
    return _ANONYMOUS.match(written) is not None


def result(written: str) -> str:
    """Of a function's type."""
    found = _RESULT.match(written)
    return found[1].strip() if found else ""


def element(written: str, table: Language) -> str:
    """The type of what a collection holds, or nothing."""
    if written.startswith("[") and written.endswith("]"):  # a tuple
        return split(written[1:], ",")[0]
    if is_list(written):
        return _LIST.sub("", written, count=1)
    name = qualified(written, table)
    given = arguments(written, name) or [""]
    return given[-1] if _MAP.search(name) else given[0]


def arguments(text: str, name: str) -> list[str]:
    """The type arguments that follow a name in a text."""
    found = re.search(rf"(?<!\w){re.escape(name)}[<\[]", text) if name and name in text else None
    return split(text[found.end() :], ",") if found else []


def parameters(symbol: Symbol) -> list[str]:
    """The names of a generic type's parameters."""
    if given := arguments(symbol.signature, "template "):
        return [last_part(each.partition("=")[0].strip()) for each in given]
    given = arguments(symbol.signature, symbol.name) or arguments(symbol.signature, "Generic")
    return [each.partition(" ")[0].rstrip(":") for each in given]


def part(written: str, position: int) -> str:
    """One type of a tuple: `(A, B)`, `tuple[A, B]`, Go's `(a A, b B)`."""
    opener = _TUPLE.search(written)
    listed = split(written[opener.end() :], ",") if opener else []
    return _PART_NAME.sub("", listed[position]) if position < len(listed) else ""


def bound(parameter: str, symbol: Symbol) -> str:
    """The type that a symbol's type parameter must at least be."""
    found = _BOUND.finditer(symbol.signature) if parameter in symbol.signature else ()
    return next((each[2] for each in found if each[1] == parameter), "")


def alternatives(written: str) -> list[str]:
    """The types in `A & B` or `A | B`, and the outcomes of `T extends U ? A : B`."""
    if "|" not in written and "&" not in written[1:-1] and " ? " not in written:
        return [written]
    return split(written.partition(" ? ")[2] or written, "|&:" if " ? " in written else "|&")[:8]


def field(written: str, name: str) -> str:
    """The type of a field in a type without a name: `{ a: A }`, Go's `struct { a A }`."""
    for declaration in split(written.partition("{")[2], ";,"):
        if found := re.fullmatch(rf"(?:readonly )?{re.escape(name)}\??:?\s+(.+)", declaration):
            return found[1]
    return ""
