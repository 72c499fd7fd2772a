"""The rules that recent changes support, and the lines that those would change next."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, islice
from typing import NamedTuple, Protocol

from rapidfuzz.distance import Prefix

from ifly_ls.completion.next_edit.changes import Change, words
from ifly_ls.completion.next_edit.offer import IsRefused, Offer
from ifly_ls.completion.next_edit.rules import (
    Analogy,
    Rule,
    Substitution,
    apply,
    generalise,
    is_between,
)
from ifly_ls.syntax.language import Language

# These bound the work of one request. Further lines come up as the nearer ones are settled.
_MAX_EXAMPLES = 24
_MAX_RULES = 24
_FRESH = 3  # examples after which a rule with no second one is dropped, unless it substitutes
_ROWS_TRIED = 60  # per rule, file and direction
_ROWS_COUNTED = 6
_ROWS_PROPOSED = 2
_MAX_USERS = 30  # a word in more files says nothing about where to look
_OTHER_FILES = 4
_MAX_WIDTH = 300


class File:
    def __init__(self, path: str, lines: list[str], table: Language) -> None:
        self.path, self.lines, self.table = path, lines, table

    def line(self, row: int) -> str:
        return self.lines[row] if 0 <= row < len(self.lines) else ""

    @cached_property
    def text(self) -> str:
        return "\n".join(self.lines)

    @cached_property
    def _folded(self) -> tuple[str, list[int]]:
        """The text in lower case, and where each of its lines starts."""
        text = self.text.lower()
        return text, [0, *accumulate(len(line) + 1 for line in text.split("\n"))]

    def rows_with(self, anchor: str, row: int = 0, step: int = 1) -> Iterator[int]:
        """From a row on, down or up, in any letter case."""
        (text, starts), anchor = self._folded, anchor.lower()
        while 0 <= row < len(self.lines):
            if step > 0:
                at = text.find(anchor, starts[row])
            else:
                at = text.rfind(anchor, 0, starts[row + 1] - 1)
            if at < 0:
                return
            yield (row := bisect_right(starts, at) - 1)
            row += step


class Files(Protocol):
    """A project as the person sees it, unsaved text included."""

    def file(self, path: str) -> File: ...

    def holding(self, word: str) -> Iterable[str]: ...


class Pattern(NamedTuple):
    """A rule, and how it fares on the recent changes."""

    rule: Rule
    support: list[Change]  # those that it makes, wholly or in part; newest first
    exact: int  # those that it makes wholly
    contradictions: int  # the lines that it fits, and where the person did something else


class Match(NamedTuple):
    pattern: Pattern
    behind: list[int]  # the rows that it also fits in the other direction, nearest first


@dataclass
class Candidate:
    file: File
    row: int
    text: str  # what the line is to become
    matches: list[Match] = field(default_factory=list)

    @property
    def offer(self) -> Offer:
        return Offer(self.file.path, self.row, self.file.lines[self.row], self.text)


def learn(examples: Sequence[Change], files: Files) -> list[Pattern]:
    examples = [e for e in examples if max(len(e.before), len(e.after)) <= _MAX_WIDTH]
    pairs = [(e, e.before.strip(), e.after.strip()) for e in examples[:_MAX_EXAMPLES]]
    patterns: dict[Rule, Pattern] = {}
    for number, (example, *texts) in enumerate(pairs):
        for rule in generalise(*texts, files.file(example.path).table):
            is_alive = number < _FRESH or isinstance(rule, Substitution)
            if is_alive and rule not in patterns and len(patterns) < _MAX_RULES:
                made = [(e, old, apply(rule, old), new) for e, old, new in pairs]
                made = [each for each in made if each[1] != each[2]]
                support = [e for e, *way in made if is_between(*way)]
                exact = sum(result == new for *_, result, new in made)
                if support:
                    patterns[rule] = Pattern(rule, support, exact, len(made) - len(support))
    return list(patterns.values())


def refused_rows(
    patterns: Sequence[Pattern], file: File, cursor: int, is_refused: IsRefused
) -> set[int]:
    """Those around the cursor where the person has dismissed or undone a pattern's change."""
    offers = {
        Offer(file.path, row, file.lines[row], text)
        for pattern in patterns
        for row in (*_fitting(pattern, file, cursor, 1), *_fitting(pattern, file, cursor - 1, -1))
        for text in _results(pattern, patterns, file.lines[row])
    }
    return {offer.row for offer in offers if is_refused(offer)}


def propose(
    patterns: Sequence[Pattern], files: Files, path: str, cursor: int, refused: Set[int]
) -> list[Candidate]:
    """In the direction in which the person works; in other files, from the top."""
    found: dict[tuple[str, int, str], Candidate] = {}
    others: list[str] = []
    for pattern in patterns:
        places = [(path, cursor, _direction(pattern, path))]
        for other in _other_files(pattern, files, path):
            if other not in others and len(others) < _OTHER_FILES:
                others.append(other)
            if other in others:
                places.append((other, 0, 1))
        for place, start, step in places:
            file, skipped = files.file(place), refused if place == path else ()
            if ahead := _fitting(pattern, file, start, step, skipped):
                match = Match(pattern, _fitting(pattern, file, start - step, -step, skipped))
                for row in ahead[: _ROWS_PROPOSED if place == path else 1]:
                    for text in _results(pattern, patterns, file.lines[row]):
                        key = place, row, text
                        found.setdefault(key, Candidate(file, row, text)).matches.append(match)
    return list(found.values())


def _direction(pattern: Pattern, path: str) -> int:
    rows = [example.row for example in pattern.support[:2] if example.path == path]
    return -1 if rows != sorted(rows, reverse=True) else 1


def _other_files(pattern: Pattern, files: Files, path: str) -> list[str]:
    """Those with the rule's longest word that the person has not been through, nearest first."""
    word = max(sorted(words(pattern.rule.anchor)), key=len, default="")
    if not word or pattern.support[0].age > _FRESH:
        return []
    if len(users := list(islice(files.holding(word), _MAX_USERS + 1))) > _MAX_USERS:
        return []
    unseen = set(users) - {path, *(example.path for example in pattern.support)}
    return sorted(unseen, key=lambda other: (-Prefix.similarity(other, path), other))


def _fitting(
    pattern: Pattern, file: File, start: int, step: int, skipped: Iterable[int] = ()
) -> list[int]:
    rule, done = pattern.rule, {*skipped, *(e.row for e in pattern.support if e.path == file.path)}
    tried = islice(file.rows_with(rule.anchor, start, step), _ROWS_TRIED)
    lines = ((row, file.lines[row]) for row in tried if row not in done)
    rows = (row for row, line in lines if len(line) <= _MAX_WIDTH and apply(rule, line) != line)
    return list(islice(rows, _ROWS_COUNTED))


def _results(pattern: Pattern, patterns: Iterable[Pattern], line: str) -> list[str]:
    """The line after one rule, and after all the substitutions that go with it."""
    alone = combined = apply(pattern.rule, line)
    for other in patterns:
        is_sibling = other.support[0] in pattern.support  # which an analogy has taken in already
        is_related = not isinstance(pattern.rule, Analogy) if is_sibling else len(other.support) > 1
        if is_related and isinstance(other.rule, Substitution) and other.rule.old in line:
            combined = apply(other.rule, combined)
    return [text for text in dict.fromkeys([alone, combined]) if text != line]
