"""Declarations on one short line: each character of a signature costs room in the prompt."""

import re

from ifly_ls.syntax.language import Language, literals, pattern
from ifly_ls.syntax.lexing import split
from ifly_ls.syntax.outline import Kind, Symbol

CALL = "()"  # the name of a call signature in an interface
MAX_SOURCE = 4000  # bytes of a declaration that are read; more of a function's
_MAX_VALUE = {Kind.FIELD: 48, Kind.VARIABLE: 48, Kind.MACRO: 32, Kind.ALIAS: 200}
_MAX_LENGTH = 240  # of anything but a function or a class, whose signatures stay whole

_PADDING = re.compile(r"(?<=[(\[])\s|(?<=\w<)\s|,?\s(?=[)\]])|\s(?=,)")
_ASSIGNMENT = re.compile(r"(?<![=!<>])=(?![=>]) ?")
_AFTER_NAME = re.compile(r"""["']?(?:\([^()]*\))?:? ?""")
_UNPACKED = re.compile(r"(?:export )?(?:const|let|var) \{.*?\}(?= =)")
_PARAMETERS = re.compile(r"\((?=(?:\.\.\.)?\w+\??:)")
_CLOSER = {"(": ")", "[": "]", "{": "}"}


def compact(text: str, table: Language) -> str:
    """Without comments, line breaks and the padding that they leave."""
    if table.comment in text or "/*" in text:
        text = literals(table).sub(lambda match: match["string"] or " ", text)
    if "\n" not in text:
        return " ".join(text.split())
    return _PADDING.sub("", " ".join(text.replace("\\\n", " ").split()))


def finish(words: str, name: str, kind: Kind, table: Language) -> str:
    """A compact declaration without noise, a long initialiser or closing punctuation."""
    if table.noise:
        words = pattern(table.noise).sub("", words)
    words = words.rstrip(" ;,{:=")
    limit = _MAX_VALUE.get(kind)
    if limit is None or len(words) <= limit:
        return words
    unpacked = _UNPACKED.match(words, 0, _MAX_LENGTH)
    after = unpacked.end() if unpacked else words.find(name) + len(name)
    assignment = _ASSIGNMENT.search(words, after, after + _MAX_LENGTH)
    if kind == Kind.MACRO or (not assignment and words.startswith(("{", ": {", ": ["), after)):
        assignment = _AFTER_NAME.match(words, after)
    if assignment:
        return words[: assignment.end()] + _cut(words[assignment.end() :], limit)
    return words if len(words) <= _MAX_LENGTH else words[:after] + _cut(words[after:], limit)


def parameters(symbol: Symbol, table: Language) -> list[str]:
    """The names of a function's parameters, without the one that stands for its receiver."""
    return [name for name, _ in declared(symbol, table)]


def declared(symbol: Symbol, table: Language) -> list[tuple[str, str]]:
    """The same, each with its declaration."""
    opener = re.search(rf"(?<!\w){re.escape(symbol.name)}(?!\w)[^()]*\(", symbol.signature)
    text = literals(table).sub('""', symbol.signature[opener.end() :]) if opener else ""
    written = split(text, ",")
    found = filter(None, map(pattern(table.parameter).search, written))
    return [(each[1], each.string) for each in found if each[1] not in (*table.selves, "void")]


def parameter_type(name: str, declaration: str) -> str:
    """`a?: T = x`, `a T` and `final T a` all give `T`."""
    if declaration.startswith(("{", "[")) and len(parts := split(declaration, ":")) > 1:
        return parts[1].partition(" = ")[0]  # of a pattern that takes the argument apart
    words = re.sub(r"=(?!>).*|@\w+ ", "", declaration)
    before, *after = re.split(rf"(?<![\w$]){re.escape(name)}(?![\w$])", words, maxsplit=1)
    return "".join(after).lstrip("?: ").strip() or before.strip()


def in_brackets(signature: str) -> list[str]:
    """The parameters of a TypeScript signature or function type, as they are declared."""
    opener = _PARAMETERS.search(signature)
    listed = split(signature[opener.end() :], ",") if opener else []
    return [each for each in listed if each and not each.startswith("this:")]


def _cut(value: str, limit: int) -> str:
    if len(value) <= limit:
        return value
    opener = pattern(r"""^[^"'`(\[{]*([(\[{])""").match(value, 0, limit)
    if opener and limit < _MAX_VALUE[Kind.ALIAS]:
        return f"{opener[0]}…{_CLOSER[opener[1]]}"
    return value[:limit].rpartition(" ")[0] + "…"
