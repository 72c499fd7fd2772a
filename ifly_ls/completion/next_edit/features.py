"""What the ranker knows about a candidate. All are counts, shares or truth values."""

from collections.abc import Sequence
from itertools import islice
from math import log1p
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import Postfix, Prefix

from ifly_ls.completion.context.line import indent_of
from ifly_ls.completion.next_edit.candidates import Candidate, File, Files, Match, Pattern
from ifly_ls.completion.next_edit.changes import Change, diff, tokenize, words
from ifly_ls.completion.next_edit.rules import Substitution

_EXAMPLES = 4  # of a pattern, that a line is compared with
_CONTEXT = 8  # tokens compared on each side of a change
_RECENT = 12  # edited lines
_MANY = 30  # files
_FAR = 2000  # rows to a line in another file

Features = dict[str, float]


class Situation(NamedTuple):
    files: Files
    path: str
    cursor: int
    changes: Sequence[Change]  # newest first, added and deleted lines too
    patterns: Sequence[Pattern]
    candidates: Sequence[Candidate]


def describe(candidate: Candidate, situation: Situation) -> Features:
    """On a logarithmic scale, since the first repeat says more than the tenth."""
    best = max(candidate.matches, key=lambda m: (len(m.pattern.support), -len(m.behind)))
    examples = best.pattern.support[:_EXAMPLES]
    features = {
        **_support(candidate, best.pattern.support, situation),
        **_likeness(candidate, examples, situation),
        **_words(candidate, examples[0], situation.files),
        **_place(candidate, best, situation),
    }
    return {name: log1p(value) for name, value in features.items()}


def is_habit(features: Features) -> bool:
    """The person has just made this change again, and has made it at every line that it fits."""
    is_repeated = features["exact"] > log1p(1) and features["exact_share"] == log1p(1)
    return is_repeated and not features["age"] and not features["passed_over"]


def _support(candidate: Candidate, support: list[Change], situation: Situation) -> Features:
    patterns = [match.pattern for match in candidate.matches]
    last = [change for change in situation.changes if change.before and change.after][:8]
    repeats = {change for each in situation.patterns for change in each.support[:-1]}
    same_line = (c for c in situation.candidates if c.row == candidate.row)
    rivals = [c for c in same_line if c.file is candidate.file and c is not candidate]
    return {
        "substitution": any(isinstance(each.rule, Substitution) for each in patterns),
        "line_analogy": any(not each.rule.anchor for each in patterns),
        "anchor_length": max(len(each.rule.anchor) for each in patterns),
        "exact": max(each.exact for each in patterns),
        "exact_share": max(e.exact / (len(e.support) + e.contradictions) for e in patterns),
        "support_files": len({example.path for example in support}),
        "age": support[0].age,
        "repetition": sum(change in repeats for change in last) / len(last),
        "added_lines": sum(not change.before for change in situation.changes[:_RECENT]),
        "rivals": len(rivals),
        "rival_support": max(
            (len(m.pattern.support) for c in rivals for m in c.matches), default=0
        ),
    }


def _likeness(candidate: Candidate, examples: list[Change], situation: Situation) -> Features:
    """How the line and its surroundings compare with those of the examples."""
    file, row, newest = candidate.file, candidate.row, examples[0]
    line = file.lines[row]
    own = _Site.of(line, candidate.text, file)
    sites = [_Site.of(example.before, example.after, file) for example in examples]
    left, right = map(max, zip(*map(own.shared, sites), strict=True))
    among = [sites[0].shared(site) for site in sites[1:]] or [(0, 0)]
    usual_left, usual_right = map(min, zip(*among, strict=True))
    above = (situation.files.file(example.path).line(example.row - 1) for example in examples)
    rows = (change.row for change in situation.changes if change.path == newest.path)
    return {
        "left": left,
        "right": right,
        "lacks_usual": max(min(usual_left, 4) - left, min(usual_right, 4) - right, 0),
        "similarity": max(_ratio(line, example.before) for example in examples),
        "similarity_above": max(_ratio(file.line(row - 1), other) for other in above),
        "same_change": any(own.hunks == site.hunks for site in sites),
        "example_hunks": len(sites[0].hunks),
        "example_kept": _ratio(newest.before, newest.after),
        "example_reindented": indent_of(newest.before) != indent_of(newest.after),
        "example_neighbours": sum(abs(other - newest.row) <= 2 for other in rows),
        "length": len(line.strip()),
    }


def _words(candidate: Candidate, newest: Change, files: Files) -> Features:
    """The words that go and come, and how widely they are in use."""
    old, new = words(candidate.offer.line), words(candidate.text)
    gone, added = old - new, new - old
    was, now = words(newest.before), words(newest.after)

    def users(word: str) -> int:
        return len(list(islice(files.holding(word), _MANY)))

    return {
        "gone": len(gone),
        "added": len(added),
        "gone_unlike_example": len(gone ^ (was - now)),
        "added_unlike_example": len(added ^ (now - was)),
        "gone_files": min(map(users, gone), default=_MANY),
        "added_files": min(map(users, added), default=_MANY),
        "name_likeness": _ratio(" ".join(sorted(gone)).lower(), " ".join(sorted(added)).lower()),
    }


def _place(candidate: Candidate, best: Match, situation: Situation) -> Features:
    """A rule that fits lines which the person has passed over is too wide."""
    file, row, cursor = candidate.file, candidate.row, situation.cursor
    is_current = file.path == situation.path
    rows = [example.row for example in best.pattern.support if example.path == file.path]
    visited = range(min([*rows, cursor]), max([*rows, cursor]))
    low, high = sorted((rows[0] if rows else 0, row))
    between = (indent_of(line) for line in file.lines[low + 1 : high][:200] if line.strip())
    least = min(between, default=_FAR)
    return {
        "is_current": is_current,
        "distance": abs(row - cursor) if is_current else _FAR,
        "examples_here": len(rows),
        "examples_span": max(rows) - min(rows) if rows else 0,
        "same_block": bool(rows) and least >= indent_of(file.line(rows[0])),
        "same_definition": bool(rows) and least > 0,
        "passed_over": min(sum(r in visited for r in m.behind) for m in candidate.matches),
        "behind": len(best.behind),
        "like_behind": max((_ratio(file.line(row), file.line(r)) for r in best.behind), default=0),
    }


class _Site(NamedTuple):
    """The tokens on both sides of a line's first change. An end of the line counts as two."""

    left: tuple[str, ...]
    right: tuple[str, ...]
    hunks: list[tuple[str, str]]  # each one's old and new text

    @classmethod
    def of(cls, before: str, after: str, file: File) -> "_Site":
        old, new = (tokenize(text.strip(), file.table) for text in (before, after))
        found = diff(before.strip(), after.strip(), file.table)
        start, end = found[0].old if found else (0, 0)
        hunks = [(old.text(*hunk.old), new.text(*hunk.new)) for hunk in found]
        return cls(("", "", *old.texts[:start]), (*old.texts[end:], "", ""), hunks)

    def shared(self, other: "_Site") -> tuple[int, int]:
        left = Postfix.similarity(self.left, other.left)
        return min(left, _CONTEXT), min(Prefix.similarity(self.right, other.right), _CONTEXT)


def _ratio(one: str, other: str) -> float:
    return fuzz.ratio(one.strip(), other.strip()) / 100
