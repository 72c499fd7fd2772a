"""Text as tokens: names, runs of operators, other marks and line ends.

A token keeps the one space before it, so tokens join back into a line. Without that space it is
called *bare*.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import chain
from operator import methodcaller
from sys import intern
from typing import NamedTuple

from ifly_ls.core.names import WORD

NEWLINE = "\n"
BREAK = "\0"  # stands between two passages and in place of a credential; never suggested
UNKNOWN = ""  # the candidate that stands for every token that no source has proposed
LONGEST_LINE = 240  # longer lines are data, which nobody types
CLOSER_OF = {"(": ")", "[": "]", "{": "}"}
QUOTES = ('"', "'", "`")
MEMBER_MARKS = (".", "->", "::")
COMMENT_STARTS = ("#", "//", "/*", "/**", "///", "--")

_MARKS = {
    "a member's dot": MEMBER_MARKS,
    "an opening parenthesis": ("(",),
    "another opening bracket": ("[", "{"),
    "a closing bracket": (")", "]", "}"),
    "a comma": (",",),
    "a semicolon": (";",),
    "a colon": (":",),
    "an assignment": ("=", ":="),
    "a quote": QUOTES,
    "a line's end": (NEWLINE,),
    "the unknown token": (UNKNOWN,),
}
_NAMES = ("a name in lower case", "a capitalised name", "a name in capitals", "a number")
KINDS = (*_MARKS, "an operator", *_NAMES)
_OPERATOR, LOWER, _CAPITALISED, _UPPER, _NUMBER = range(len(_MARKS), len(KINDS))
_KIND_OF = {mark: kind for kind, marks in enumerate(_MARKS.values()) for mark in marks}

_OPEN_ENDED = r"[\w$]+|[-+*/=!<>&|:]{1,3}"
_TOKEN = re.compile(rf" ?(?:{_OPEN_ENDED}|\S)")
_UNFINISHED = re.compile(rf" ?(?:{_OPEN_ENDED})")


@lru_cache(maxsize=16_000)  # the rows that one file's suggestions are drawn from, and a few more
def tokens_of(row: str) -> tuple[str, ...]:
    """With the line's end; nothing for a blank row."""
    tokens = _TOKEN.findall(" ".join(row.split()))
    return (*map(intern, tokens), NEWLINE) if tokens else ()


def tokenize(rows: Iterable[str]) -> list[str]:
    return list(chain.from_iterable(map(tokens_of, rows)))


def split_typed(head: str) -> tuple[tuple[str, ...], str]:
    """The finished tokens of a line that is being typed, and the beginning of the next."""
    tokens = _TOKEN.findall(" ".join(head.split()))
    if tokens and head[-1].isspace():
        return tuple(tokens), " "
    if tokens and _UNFINISHED.fullmatch(tokens[-1]):
        return tuple(tokens[:-1]), tokens[-1]
    return tuple(tokens), ""


def first_token(text: str) -> str:
    """That with which a text begins, or nothing if it may go on. Odd white space is unknown."""
    if text.lstrip(" ").startswith(NEWLINE):
        return NEWLINE
    if not (token := _TOKEN.match(text)):
        return "" if text == " " else BREAK
    return "" if token.end() == len(text) and _UNFINISHED.fullmatch(text) else token[0]


def is_token(text: str) -> bool:
    return text == NEWLINE or (BREAK not in text and _TOKEN.fullmatch(text) is not None)


def runs_on(before: str, text: str) -> bool:
    """Whether a text would lengthen the token that another ends with."""
    return _UNFINISHED.fullmatch(before[-1:] + text[0]) is not None and before[-1:].strip() != ""


bare: Callable[[str], str] = methodcaller("lstrip", " ")  # called too often for a function of ours


@lru_cache(maxsize=20_000)
def is_name(token: str) -> bool:
    """Numbers and keywords too."""
    return token[-1:].isalnum() or token[-1:] in ("_", "$")


@lru_cache(maxsize=20_000)
def kind_of(mark: str) -> int:
    """A bare token's place in `KINDS`. Names are `LOWER` and above."""
    if not is_name(mark):
        return _KIND_OF.get(mark, _OPERATOR)
    if mark[0].isdigit():
        return _NUMBER
    if mark[0].isupper():
        return _UPPER if mark.isupper() else _CAPITALISED
    return LOWER


@lru_cache(maxsize=5000)
def parts_of(name: str) -> tuple[str, ...]:
    """The words and numbers of a name, in lower case."""
    return tuple(part.lower() for part in WORD.findall(name))


def part_spans(name: str) -> list[tuple[int, int]]:
    return [match.span() for match in WORD.finditer(name)]


class Nesting(NamedTuple):
    """What is open after some tokens of a line."""

    brackets: tuple[int, ...]  # the places of the open ones, the innermost last
    quote: str
    in_comment: bool

    @classmethod
    def after(cls, tokens: Sequence[str]) -> "Nesting":
        brackets: list[int] = []
        quote, previous = "", ""
        in_comment = bool(tokens) and tokens[0] == "*"
        for place, token in enumerate(tokens):
            mark = bare(token)
            if quote:
                quote = "" if mark == quote and previous != "\\" else quote
            elif mark in QUOTES:
                is_apostrophe = token == "'" and len(previous) > 2 and is_name(previous)
                quote = "" if is_apostrophe else mark
            elif mark in CLOSER_OF:
                brackets.append(place)
            elif mark in ")]}" and brackets:
                brackets.pop()
            elif mark in COMMENT_STARTS and (place == 0 or token != mark):
                in_comment = True
            previous = "" if previous == mark == "\\" else mark
        return cls(tuple(brackets), quote, in_comment)
