"""Names at hand, whatever stood before them: how near and how recent they are, and how they are
usually used."""

from collections.abc import Sequence

import numpy as np

from ifly_ls.completion.local.corpus import Corpus
from ifly_ls.completion.local.rows import COLUMN, row_features
from ifly_ls.completion.local.sources.evidence import Evidence, Features, TokenSource
from ifly_ls.completion.local.step import Line, Step, per_line
from ifly_ls.completion.local.tokens import bare
from ifly_ls.index.arrays import Array, top_k

_NEARBY_PROPOSALS, _RELATED_PROPOSALS = 5, 3
_HABITS = {
    "as_member": "The share of its uses after a member's dot.",
    "called": "The share of its uses before a parenthesis.",
    "starts_line": "The share of its uses at a line's start.",
    "after_name": "The share of its uses after a name.",
    "after_quote": "The share of its uses after a quote.",
    "assigned": "The share of its uses before an assignment.",
}
_ROWS = {
    "uses": "in all",
    "near_above": "shortly above the cursor",
    "edited": "in lately edited rows",
    "near_below": "shortly below the cursor",
    "same_block": "in the cursor's block",
    "in_scope": "above, in blocks that are still open",
    "retrieved": "in retrieved rows",
    "removed": "in lately removed rows",
}


def _features(rows: Features) -> Features:
    return {
        **{name: f"How often the token stands {where}." for name, where in rows.items()},
        **{
            f"{name}_share": f"Its share of the fitting names {where}."
            for name, where in rows.items()
        },
        **_HABITS,
    }


@per_line
def salient(line: Line, count: int) -> list[str]:
    """The names that the lines around the cursor are about, the foremost first."""
    corpus = line.nearby
    above, edited, below = _uses_nearby(line).T[1:4]
    scores = (above + 0.3 * edited + 0.5 * below) * corpus.rarity[:-1] * corpus.is_name
    order = np.argsort(-scores, kind="stable")
    return [corpus.vocabulary[number] for number in order[scores[order] > 0][:count].tolist()]


def _nearby(step: Step) -> Evidence:
    return _evidence(step, step.line.nearby, _uses_nearby(step.line), _NEARBY_PROPOSALS)


def _related(step: Step) -> Evidence:
    corpus = step.line.related
    count = _RELATED_PROPOSALS if bare(step.typed) else 0
    return _evidence(step, corpus, corpus.counts[:, None], count)


def _evidence(step: Step, corpus: Corpus, uses: Array, count: int) -> Evidence:
    first, end = corpus.starting(bare(step.typed))
    fitting, is_name = uses[first:end], corpus.is_name[first:end].astype(np.float32)
    totals = is_name @ fitting
    best = top_k(fitting @ (1 / (totals + 0.02)) * is_name, count).tolist() if count else []
    names = [corpus.vocabulary[first + at] for at in best[:count]]

    def describe(tokens: Sequence[str]) -> Array:
        numbers = corpus.numbers(map(bare, tokens))
        own = uses.take(numbers, 0, mode="clip")
        shares = np.minimum(own / (totals + 0.02), 1)
        habits = corpus.habits.take(numbers, 0, mode="clip")
        table = np.concatenate([np.log1p(own), shares, habits], axis=1)
        table[numbers == corpus.size] = 0
        table[0, : len(totals)] = np.log1p(totals)
        return table

    return Evidence(step.fitting(names), describe)


@per_line
def _uses_nearby(line: Line) -> Array:
    """Per token: its uses in each kind of `_ROWS`."""
    corpus = line.nearby
    of = dict(zip(COLUMN, row_features(line, corpus).T, strict=True))
    weights = [
        of["above"] * of["nearness"] ** 2,
        of["recency"],
        of["below"] * of["nearness"] ** 2,
        of["same_block"],
        of["in_scope"],
        of["similar"] * of["nearness"],
        of["removed"] * of["nearness"],
    ]
    sums = [np.bincount(corpus.ids, w.take(corpus.row_of), corpus.size) for w in weights]
    return np.stack([corpus.counts, *sums], axis=1, dtype=np.float32)


NEARBY_NAMES = TokenSource("nearby names", _features(_ROWS), _nearby)
RELATED_NAMES = TokenSource("related names", _features({"uses": "in related files"}), _related)
