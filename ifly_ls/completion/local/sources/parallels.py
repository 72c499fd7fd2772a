"""Parallel lines: what follows the best aligned places, with the words that differ swapped."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from math import exp
from typing import NamedTuple

import numpy as np

from ifly_ls.completion.local.alignment import alignment
from ifly_ls.completion.local.places import prescores
from ifly_ls.completion.local.sources.evidence import Evidence, TokenSource
from ifly_ls.completion.local.step import Step
from ifly_ls.completion.local.swaps import differences, with_swaps
from ifly_ls.completion.local.tokens import bare, is_name, parts_of
from ifly_ls.index.arrays import Array

_RIVALRY = 5  # a place that scores this much less than the best is no model
_MODELS = 4
_COMPARED_ROWS = 6  # above, in which differing words are looked for
_LAST_NUMBER = re.compile(r"[0-9]{1,6}(?=[^0-9]*$)")

_REASONS = {
    "swapped_by_line": "has a word swapped that differs earlier in the line",
    "swapped_by_above": "has a word swapped that differs in the lines above",
    "counted_on": "has its number counted on",
    "counts_on_again": "has its number counted on, as happened from the line before",
}
_FEATURES = {
    **{name: f"The token is a parallel line's, but {how}." for name, how in _REASONS.items()},
    **{f"{name}_away": f"A token comes from it that {how}." for name, how in _REASONS.items()},
    "score": "How well the best such line aligns.",
    "models": "How many parallel lines lead to the token.",
    "best": "How well the best line of all aligns.",
}
_SCORE, _COUNT, _BEST = range(len(_FEATURES))[-3:]


class _Change(NamedTuple):
    score: float
    old: str
    new: str
    reason: int  # its place in `_REASONS`


def _consult(step: Step) -> Evidence:
    best, changes = step.line.remember(("changes", step.done), lambda: _changes(step))

    def describe(tokens: Sequence[str]) -> Array:
        table = np.zeros((len(tokens), len(_FEATURES)), np.float32)
        for score, old, new, reason in changes[::-1]:  # the best place has the last word
            lead = exp((score - best) / 3)
            if old in tokens:
                table[tokens.index(old), len(_REASONS) + reason] = lead
            if new in tokens:
                row = table[tokens.index(new)]
                row[reason], row[_SCORE] = lead, score / 5
                row[_COUNT] += lead / 2
        table[:, _BEST] = best / 5
        return table

    return Evidence([c.new for c in changes if c.new.startswith(step.typed)], describe)


def _changes(step: Step) -> tuple[float, list[_Change]]:
    """The best score of all, and the changes at the best places, the best first."""
    scores = alignment(step) + prescores(step.line, step.line.nearby)
    best = float(scores.max())
    places = np.flatnonzero(scores > best - _RIVALRY)
    models = places[np.argsort(-scores[places], kind="stable")[:_MODELS]].tolist()
    return best, [change for at in models for change in _changed(step, at, float(scores[at]))]


def _changed(step: Step, place: int, score: float) -> Iterator[_Change]:
    corpus = step.line.nearby
    token, row = corpus.tokens[place], corpus.row_of[place]
    if not is_name(token):
        return
    words = set(parts_of(token))
    ours = [step.context[len(step.line.tokens_above) :], *step.line.rows_above[:_COMPARED_ROWS]]
    edges = [place, *corpus.row_starts[max(row - _COMPARED_ROWS, 0) : row + 1][::-1].tolist()]
    for back, (own, (end, first)) in enumerate(zip(ours, pairwise(edges), strict=False)):
        theirs = list(map(bare, corpus.tokens[first:end]))
        if words.isdisjoint(chain.from_iterable(map(parts_of, theirs))):
            continue
        if (changed := with_swaps(token, differences(theirs, own))) != token:
            yield _Change(score, token, changed, min(back, 1))
            break
    if following := _counted(token, 1):
        is_again = _counted(token, -1) in corpus.tokens[edges[-1] : edges[1]]
        yield _Change(score, token, following, 2 + is_again)


def _counted(token: str, by: int) -> str:
    if not (number := _LAST_NUMBER.search(token)):
        return ""
    digits = str(int(number[0]) + by).zfill(len(number[0]))
    return token[: number.start()] + digits + token[number.end() :]


PARALLELS = TokenSource("parallels", _FEATURES, _consult)
