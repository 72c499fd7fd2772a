"""N-grams: how often each token has followed the last few, and how often that token was new."""

from collections.abc import Sequence

import numpy as np

from ifly_ls.completion.local.corpus import WINDOW, Corpus
from ifly_ls.completion.local.sources.evidence import Evidence, TokenSource, silence
from ifly_ls.completion.local.step import Step
from ifly_ls.index.arrays import Array, run_starts

_ORDERS = (1, 2, 3, 5)
_MOST_PROPOSALS = 3
_MOST_PLACES = 600  # of those with only the last token in common; more are sampled
_CONTEXTS = {f"order_{n}": f"the last {n} of the tokens before" for n in _ORDERS}
_CONTEXTS["line"] = "all of the line so far"
_FEATURES = {
    **{name: f"How often the token follows {what}." for name, what in _CONTEXTS.items()},
    **{f"{name}_share": f"Its share of what follows {what}." for name, what in _CONTEXTS.items()},
    **{
        f"{name}_new": f"The share of the tokens that follow {what} only once."
        for name, what in _CONTEXTS.items()
    },
}


def _consult(step: Step, corpus: Corpus) -> Evidence:
    places = corpus.fitting(step.typed, step.following(corpus))
    if not len(places):
        return silence(_FEATURES)
    context = corpus.numbers(step.context[-WINDOW:])
    if len(places) > _MOST_PLACES:
        places = _sampled(corpus, places, context)
    places = places.take(corpus.spellings.take(places).argsort())
    same = (corpus.windows[places - WINDOW] == context)[:, ::-1]
    lengths = np.where(same.all(1), WINDOW, same.argmin(1))
    spellings = corpus.spellings.take(places)
    starts = run_starts(spellings)
    orders = np.array([*_ORDERS, min(len(step.done) + 1, WINDOW)])
    counts = np.add.reduceat(lengths[:, None] >= orders, starts, dtype=np.float32)
    totals = counts.sum(0)
    shares, voted = counts / (totals + 0.1), spellings.take(starts)

    def describe(tokens: Sequence[str]) -> Array:
        wanted = corpus.spellings_of(tokens)
        at = voted[:-1].searchsorted(wanted)
        own = counts.take(at, 0) * (voted.take(at) == wanted)[:, None]
        table = np.empty((len(tokens), 3, len(orders)), np.float32)
        table[:, 0], table[:, 1] = np.log1p(own), own / (totals + 0.1)
        table[:, 2] = (counts == 1).sum(0) / (totals + 0.1)
        table[0, :2] = np.log1p(totals), shares.max(0)
        return table.reshape(len(tokens), -1)

    leading = voted.take((-shares.sum(1)).argsort(kind="stable")[:_MOST_PROPOSALS])
    return Evidence(list(map(corpus.spelled, leading.tolist())), describe)


def _sampled(corpus: Corpus, places: Array, context: Array) -> Array:
    """A sample of the places, and all those that share a longer context."""
    kept = np.zeros(len(places), bool)
    kept[:: 2 * len(places) // _MOST_PLACES] = True
    closer = np.arange(len(places))
    for back in range(2, WINDOW):
        closer = closer[corpus.ids.take(places.take(closer) - back) == context[-back]]
        if len(closer) <= _MOST_PLACES:
            kept[closer] = True
            break
    return places[kept]


NEARBY_NGRAMS = TokenSource(
    "nearby n-grams", _FEATURES, lambda step: _consult(step, step.line.nearby)
)
RELATED_NGRAMS = TokenSource("related n-grams", _FEATURES, lambda s: _consult(s, s.line.related))
