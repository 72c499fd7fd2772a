"""From one changed line to the rules that could have made the change, narrow and wide ones."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import Indel, Postfix, Prefix

from ifly_ls.completion.next_edit.changes import (
    Hunk,
    Tokens,
    diff,
    hunks,
    swapped_names,
    tokenize,
    words,
)
from ifly_ls.index.words import words_of
from ifly_ls.syntax.language import Language

_MAX_HUNKS = 3  # a line with more separate changes was rewritten, and teaches only as a whole
_CONTEXT = 4  # tokens within which a word must stand, to anchor a change that has none
_ALIKE = 45  # percent: a line that is less like the example is not compared with it


class Substitution(NamedTuple):
    """`fetch` becomes `load`, wherever it stands in a line."""

    old: str
    new: str

    @property
    def anchor(self) -> str:
        return self.old

    def apply(self, line: str) -> str:
        return _replace(line, {self.new: self.new, self.old: self.new})


class Recasing(NamedTuple):
    """`user name` becomes `login name` in any letter case, and within longer names."""

    old: tuple[str, ...]
    new: tuple[str, ...]

    @property
    def anchor(self) -> str:
        return max(self.old, key=len)

    def apply(self, line: str) -> str:
        spellings = dict(zip(_spellings(self.old), _spellings(self.new), strict=True))
        found = rf"(?:(?<![A-Za-z])|(?=[A-Z][a-z]))(?:{'|'.join(spellings)})(?![a-z])"
        is_done = any(new in line and new not in spellings for new in spellings.values())
        return line if is_done else re.sub(found, lambda old: spellings[old[0]], line)


class Analogy(NamedTuple):
    """The change of a line, or of a call in it, carried over to one with other operands."""

    before: str
    after: str
    anchor: str  # the call up to its opening bracket; empty for a whole line
    table: Language

    def apply(self, line: str) -> str:
        if self.anchor:
            start, end = self._call_in(tokenize(line, self.table))
        elif fuzz.ratio(self.before, line.strip()) >= _ALIKE:
            start, end = len(line) - len(line.lstrip()), len(line.rstrip())
        else:
            return line
        return line[:start] + self._merge(line[start:end]) + line[end:] if end else line

    def _call_in(self, tokens: Tokens) -> tuple[int, int]:
        head = tokenize(self.anchor, self.table).texts
        for opener, closer in sorted(tokens.partners.items()):
            if tokens.texts[max(opener + 1 - len(head), 0) : opener + 1] == head:
                start = len(tokens.text(0, opener + 1)) - len(self.anchor)
                return start, len(tokens.text(0, closer + 1))
        return 0, 0

    def _merge(self, other: str) -> str:
        """A three-way merge, with the example's old text as the base. A conflict changes nothing.

        Where the example moved or copied an operand, the other text's operand takes its place.
        """
        old, new, theirs = (tokenize(t, self.table) for t in (self.before, self.after, other))
        changed = diff(self.before, self.after, self.table)
        differing = _differences(old, theirs)
        if is_between(self.before, self.after, other):
            return other
        operands = {old.text(*h.old): theirs.text(*h.new) for h in differing}
        edits = [(h.start, h.end, _replace(new.text(*h.new), operands)) for h in changed]
        for hunk in differing:
            touched = [h for h in changed if h.start < hunk.end and hunk.start < h.end]
            if not touched:
                edits.append((hunk.start, hunk.end, theirs.text(*hunk.new)))
            elif not touched[0].start <= hunk.start <= hunk.end <= touched[0].end:
                return other
        merged = list(old.texts)
        for start, end, text in sorted(edits, reverse=True):
            merged[start:end] = [text]
        return "".join(merged)


Rule = Substitution | Recasing | Analogy


@lru_cache(maxsize=20_000)
def apply(rule: Rule, line: str) -> str:
    return rule.apply(line) if rule.anchor.lower() in line.lower() else line


def is_between(first: str, middle: str, last: str) -> bool:
    """Whether a shortest way from the first text to the last leads through the middle one."""
    return Indel.distance(first, middle) + Indel.distance(middle, last) <= Indel.distance(
        first, last
    )


@lru_cache(maxsize=256)
def generalise(before: str, after: str, table: Language) -> tuple[Rule, ...]:
    old, new = tokenize(before, table), tokenize(after, table)
    if not (changed := diff(before, after, table)):
        return ()
    whole = changed[0].through(changed[-1])
    rules: list[Rule] = []
    for hunk in (*changed, whole) if len(changed) <= _MAX_HUNKS else (whole,):
        if old.unpaired(*hunk.old) == new.unpaired(*hunk.new):
            rules += (
                Substitution(old.text(*h.old), new.text(*h.new)) for h in _anchored(old, hunk)
            )
    for call, head in _calls_around(old, whole)[-2:]:
        rules.append(Analogy(old.text(*call.old), new.text(*call.new), head, table))
    for was, now, _ in swapped_names(before, after, table):
        rules += [Substitution(was, now), *_recasings(words_of(was), words_of(now))]
    return tuple(dict.fromkeys([*rules, Analogy(before, after, "", table)]))


def _anchored(old: Tokens, hunk: Hunk) -> Iterator[Hunk]:
    """The hunk if it holds a word; else with the nearest word on its left, and on its right."""
    if words(old.text(*hunk.old)):
        yield hunk
        return
    left = range(hunk.start - 1, hunk.start - 1 - _CONTEXT, -1)
    right = range(hunk.end, hunk.end + _CONTEXT)
    if (at := next(filter(old.is_word, left), None)) is not None:
        yield hunk.widened(at, hunk.end if old.is_word(hunk.end) else hunk.end + 1)
    if (at := next(filter(old.is_word, right), None)) is not None:
        yield hunk.widened(hunk.start, at + 1)


def _calls_around(old: Tokens, hunk: Hunk) -> list[tuple[Hunk, str]]:
    """Outermost first, each with its text up to the opening bracket."""
    calls = []
    for opener, closer in sorted(old.partners.items()):
        if opener < closer and opener <= hunk.end <= closer + 1 and old.is_word(opener - 1):
            start = min(hunk.start, opener - 1)
            calls.append((hunk.widened(start, closer + 1), old.text(start, opener + 1)))
    return calls


def _recasings(old: tuple[str, ...], new: tuple[str, ...]) -> Iterator[Recasing]:
    """Of the words that differ between two names, with a neighbour if either has none."""
    head = Prefix.similarity(old, new)
    tail = Postfix.similarity(old[head:], new[head:])
    if head + tail == min(len(old), len(new)):
        head, tail = max(head - 1, 0), max(tail - 1, 0)
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    if old != new and "".join(old).isalnum() and new:
        yield Recasing(old, new)


def _spellings(name: tuple[str, ...]) -> list[str]:
    pascal, snake = "".join(map(str.capitalize, name)), "_".join(name)
    return [snake, snake.upper(), pascal, pascal[0].lower() + pascal[1:]]


def _differences(old: Tokens, other: Tokens) -> list[Hunk]:
    """Between two like texts. Added tokens go with their neighbour: `a` differs from `a.b`."""
    found: list[Hunk] = []
    for hunk in hunks(old, _by_depth(old), _by_depth(other)):
        if hunk.start == hunk.end:
            is_suffix = old.is_word(hunk.start - 1) or not old.is_word(hunk.start)
            start = hunk.start - 1 if is_suffix and hunk.start else hunk.start
            hunk = hunk.widened(start, start + 1)
        found.append(found.pop().through(hunk) if found and found[-1].end > hunk.start else hunk)
    return found


def _by_depth(tokens: Tokens) -> list[str]:
    """So that the comma between two arguments is not matched with one inside an argument."""
    keys, depth = [], 0
    for at, text in enumerate(tokens.texts):
        if tokens.partners.get(at, at) < at:
            depth -= 1
        keys.append(f"{depth} {tokens.is_code[at]} {text}")
        if tokens.partners.get(at, at) > at:
            depth += 1
    return keys


def _replace(text: str, replacements: dict[str, str]) -> str:
    """In whole words, the longest first."""
    olds = sorted((old for old in replacements if old in text and words(old)), key=len)
    if not olds:
        return text
    found = rf"(?:(?<!\w)|(?!\w))(?:{'|'.join(map(re.escape, olds[::-1]))})(?:(?<!\w)|(?!\w))"
    return re.sub(found, lambda old: replacements[old[0]], text)
