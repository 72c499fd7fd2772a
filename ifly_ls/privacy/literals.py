"""Where values stand in a row: in quotes, or bare as in configuration, commands and prose."""

import re
from collections.abc import Iterator
from typing import NamedTuple


class Literal(NamedTuple):
    start: int
    end: int
    is_quoted: bool = False
    may_be_code: bool = False


# An apostrophe inside a word opens nothing. A string that is still being typed ends with its row.
_STRING = re.compile(
    r"""(?=["'`\\]) (?: (?<![A-Za-z0-9]) | (?<=\W[bBfrRuLNE]) | (?<=-[a-zA-Z]) )
    (?P<quote>"{3}|'{3}|``|\\?["'`]) (?P<value>.*?) (?: (?<!\\)(?P=quote) | $ )
    | [“‘「](?P<cited>[^”’」]*)""",
    re.VERBOSE,
)
# ASCII between spaces and quotes. The words inside a template are code.
_RUN = re.compile(r"(?P<template>\$?\{\{[^{}]{0,200}\}\})|[!#-&(-_a-~]{4,}+(?![À-ɏ])")
# What ends one value and begins the next: `&name=`, a tag, a table's rule, Markdown's bold.
_SEPARATOR = re.compile(
    r"(?:^|[;&,?]+|/:)[\w.-]+=(?!=*$)|</?\w+>|^[^<]*>(?=[^<]*</)|^\*\*|\*\*$|\||\\[rn]$"
)
# What may be part of a value, or stand before it: `-p`, `name:`, `user/`, `${NAME:-`, `(`.
_PREFIX = re.compile(
    r"-[a-zA-Z]|\$\{[\w.]+:[-=]?|/?[\w.@-]*[:=]|[a-z]{2,16},(?!.*,)|[(\[]"
    r"|[a-z][a-z_.-]{1,15}(\d[a-z]?)?(/(?!.*/)|%(?!.*%))|\{noop\}"
)
_ADDRESS = re.compile(r"\w+://|(arn|urn|h1):")
_MOST_PREFIXES = 5
_COMMENT = re.compile(r"(?:^|\s)(?://|#|/?\*|--)\s")


def literals(row: str, is_source: bool, start: int, end: int) -> Iterator[Literal]:
    """Each comes before the smaller ones inside it."""
    for string in _STRING.finditer(row, start, end):
        yield from _bare(row, is_source, start, string.start())
        span = string.span(string.lastgroup or 0)
        yield Literal(*span, is_quoted=True)
        yield from (part for part in literals(row, False, *span) if part[:2] != span)
        start = string.end()
    yield from _bare(row, is_source, start, end)


def _bare(row: str, is_source: bool, start: int, end: int) -> Iterator[Literal]:
    # In source these are variables, unless the row is a comment or part of a long string.
    is_code = is_source and not _COMMENT.search(row, 0, min(end, 200))
    if is_code and ('"' in row or "'" in row):
        return
    for run in _RUN.finditer(row, start, end):
        if run["template"]:
            continue
        first = 0
        for cut in [*_SEPARATOR.finditer(run[0]), None]:
            part = run[0][first : cut.start() if cut else None]
            yield from _readings(part, run.start() + first, is_code)
            first = cut.end() if cut else 0


def _readings(text: str, offset: int, is_code: bool, depth: int = 0) -> Iterator[Literal]:
    value = text.rstrip(".,;:\\")
    for opener, closer in ("()", "[]", "{}"):
        if value.endswith(closer) and value.count(opener) < value.count(closer):
            value = value[:-1]
    if len(value) < 4:
        return
    yield Literal(offset, offset + len(value), may_be_code=is_code)
    if depth < _MOST_PREFIXES and (prefix := _PREFIX.match(value)) and not _ADDRESS.match(value):
        yield from _readings(value[prefix.end() :], offset + prefix.end(), is_code, depth + 1)
