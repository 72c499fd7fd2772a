"""The question that sources answer: after these tokens, which comes next?"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise, takewhile
from typing import Any, NamedTuple, TypeVar, TypeVarTuple

from ifly_ls.completion.context.file import FileContext
from ifly_ls.completion.context.line import indent_of
from ifly_ls.completion.local.corpus import Corpus
from ifly_ls.completion.local.tokens import (
    BREAK,
    LONGEST_LINE,
    MEMBER_MARKS,
    NEWLINE,
    Nesting,
    bare,
    is_name,
    tokenize,
)
from ifly_ls.index.arrays import Array
from ifly_ls.privacy.credentials import HIDDEN

T = TypeVar("T")
Keys = TypeVarTuple("Keys")
_CONTEXT_ROWS, _CONTEXT_TOKENS = 12, 96
_MOST_REMEMBERED = 400  # results; some are as long as the nearby corpus
_SIBLING_ROWS = 60  # how far other statements of the cursor's block are looked for
_BLOCK_ROWS = 200  # how far up the start of the enclosing block is looked for


class Deleted(NamedTuple):
    """The line as it was before the person deleted its end, and how much of that they kept."""

    text: str = ""
    kept: int = 0


@dataclass(frozen=True, eq=False)
class Line:
    """What the keystrokes of one line share."""

    file: FileContext
    lines: Sequence[str]  # without their credentials
    row: int
    indent: str
    nearby: Corpus  # the file, recent edits, and places like the cursor's
    related: Corpus  # open files, imported files, and files like this one
    deleted: Deleted = field(default_factory=Deleted)
    _memory: dict[Hashable, Any] = field(default_factory=dict, init=False)

    def remember(self, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self._memory:
            made = make()
            if len(self._memory) > _MOST_REMEMBERED:
                self._memory.clear()
            self._memory[key] = made
        value: T = self._memory[key]
        return value

    def recall(self, key: Hashable) -> Any:
        return self._memory.get(key)

    def next(self, text: str, indent: str) -> "Line":
        """The line that would follow, once this one reads so."""
        lines = [*self.lines[: self.row], self.indent + text, indent, *self.lines[self.row + 1 :]]
        return replace(self, lines=lines, row=self.row + 1, indent=indent, deleted=Deleted())

    def with_text(self, text: str) -> list[str]:
        return [*self.lines[: self.row], self.indent + text, *self.lines[self.row + 1 :]]

    @cached_property
    def above(self) -> list[str]:
        """The nearest lines that are not blank, the nearest first."""
        return _filled(self.lines[max(self.row - _CONTEXT_ROWS, 0) : self.row][::-1])

    @cached_property
    def below(self) -> list[str]:
        return _filled(self.lines[self.row + 1 : self.row + _CONTEXT_ROWS])

    @cached_property
    def tokens_above(self) -> tuple[str, ...]:
        tokens = tokenize(self.above[::-1])[-_CONTEXT_TOKENS:]
        return (NEWLINE,) * (_CONTEXT_TOKENS - len(tokens)) + tuple(map(bare, tokens))

    @cached_property
    def rows_above(self) -> list[list[str]]:
        """The bare tokens of each line of `above`."""
        return [list(map(bare, tokenize([text]))) for text in self.above]

    @cached_property
    def siblings_above(self) -> list[str]:
        """The first lines of the statements of the cursor's block, the nearest first."""
        return self._siblings(self.lines[max(self.row - _SIBLING_ROWS, 0) : self.row][::-1])

    @cached_property
    def siblings_below(self) -> list[str]:
        return self._siblings(self.lines[self.row + 1 : self.row + _SIBLING_ROWS])

    @property
    def is_after_blank(self) -> bool:
        return self.row > 0 and not self.lines[self.row - 1].strip()

    @cached_property
    def opener_rows(self) -> list[int]:
        """Where the blocks around this line start, the innermost first."""
        found, indent = [], len(self.indent)
        for row in range(self.row - 1, max(self.row - _BLOCK_ROWS, -1), -1):
            if indent_of(self.lines[row]) < indent and self.lines[row].strip():
                found.append(row)
                indent = indent_of(self.lines[row])
        return found

    @cached_property
    def openers(self) -> list[str]:
        return [self.lines[row][:LONGEST_LINE].strip() for row in self.opener_rows]

    @cached_property
    def parameters(self) -> set[str]:
        """The names in the first lines of the blocks around, which may each run over several."""
        texts: list[str] = []
        for last in self.opener_rows:
            first = last - (self.lines[last].strip() == "{")
            if self.lines[last].lstrip().startswith(")"):
                first -= 1
                while first > 0 and indent_of(self.lines[first]) > indent_of(self.lines[last]):
                    first -= 1
            texts += self.lines[max(first, 0) : last + 1]
        return _plain_names(texts)

    @cached_property
    def variables(self) -> set[str]:
        """The parameters, and the names that the lines above assign in blocks that are open."""
        texts, indent = [], len(self.indent)
        for text in self.lines[max(self.row - _BLOCK_ROWS, 0) : self.row][::-1]:
            if indent_of(text) <= indent and text.strip():
                indent = indent_of(text)
                target, is_assigned, _ = text.partition("=")
                texts += [target] * bool(is_assigned and "(" not in target)
        return self.parameters | _plain_names(texts)

    def _siblings(self, texts: Sequence[str]) -> list[str]:
        block = takewhile(lambda text: indent_of(text) >= len(self.indent), _filled(texts))
        level = (text.strip() for text in block if indent_of(text) == len(self.indent))
        return [text for text in level if text[0] not in ")]}#/"]


@dataclass(frozen=True)
class Step:
    line: Line
    done: tuple[str, ...]  # the finished tokens of the line
    typed: str  # the beginning of the next one

    def then(self, token: str) -> "Step":
        return Step(self.line, (*self.done, token), "")

    @cached_property
    def context(self) -> tuple[str, ...]:
        """The bare tokens before the one in question."""
        return self.line.tokens_above + tuple(map(bare, self.done))

    @cached_property
    def names(self) -> list[str]:
        """Those of the line so far."""
        return [bare(token) for token in self.done if is_name(token)]

    @cached_property
    def nesting(self) -> Nesting:
        return Nesting.after(self.done)

    @cached_property
    def space(self) -> str:
        """What stands before a name here."""
        if self.typed or not self.done:
            return " " * self.typed.startswith(" ")
        if is_name(self.done[-1]):
            return " "
        for corpus in (self.line.nearby, self.line.related):
            places = self.following(corpus)
            places = places[corpus.is_name.take(corpus.ids.take(places))]
            if len(places):
                return " " * int(corpus.spellings[places[len(places) // 2]] >= corpus.size)
        return " " * (self.done[-1] == "," or self.done[-1].startswith(" "))

    def following(self, corpus: Corpus) -> Array:
        """The places after the last token."""
        last = self.context[-1]
        return self.line.remember(("following", corpus, last), lambda: corpus.following(last))

    def fitting(self, names: Sequence[str]) -> list[str]:
        """The names that begin as typed, as tokens."""
        beginning = bare(self.typed)
        return [self.space + name for name in names if name.startswith(beginning)]


def per_line(make: Callable[[Line, *Keys], T]) -> Callable[[Line, *Keys], T]:
    """Has a line remember what a function gives for it."""
    return lambda line, *keys: line.remember((make, *keys), lambda: make(line, *keys))


def _plain_names(lines: Sequence[str]) -> set[str]:
    """Those that are not members."""
    tokens = map(bare, [NEWLINE, *tokenize(_filled(lines))])
    return {b for a, b in pairwise(tokens) if is_name(b) and a not in MEMBER_MARKS}


def _filled(lines: Sequence[str]) -> list[str]:
    return [
        line[:LONGEST_LINE].replace(HIDDEN, BREAK) for line in lines if line[:LONGEST_LINE].strip()
    ]
