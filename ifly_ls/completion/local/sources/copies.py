"""Copying: each place at hand votes for its own token, with a weight that a small network gives
it for how like the cursor's place it is (a pointer network, Vinyals et al., 2015)."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ifly_ls.completion.local.places import PLACE_FEATURES, places_for
from ifly_ls.completion.local.sources.evidence import Evidence, TokenSource, silence
from ifly_ls.completion.local.step import Step
from ifly_ls.index.arrays import Array
from ifly_ls.ranking.network import Network

UNKNOWN_SCORE = 3.0  # a place with this score has one vote, as the unknown token does
_MOST_PROPOSALS = 8
_SLIGHTEST = 0.003  # a token with a smaller share of the votes is not proposed
_FEATURES = {
    "share": "The token's share of the votes, of which the unknown token has one.",
    "log_share": "The logarithm of that share.",
    "votes": "The logarithm of the token's votes.",
    "voters": "Over how many places those votes are spread.",
    **{name: f"Mean over its voters: {sentence}" for name, sentence in PLACE_FEATURES.items()},
}
NETWORK = Network(Path(__file__).parents[1] / "fitted" / "places.npz", PLACE_FEATURES)


def _consult(step: Step) -> Evidence:
    held, features = places_for(step)
    if not held:
        return silence(_FEATURES)
    numbers: dict[str, int] = {}
    voted = np.array([numbers.setdefault(token, len(numbers)) for token in held])
    votes = np.exp(NETWORK.scores(features) - UNKNOWN_SCORE)
    total = 1 + votes.sum()

    def describe(tokens: Sequence[str]) -> Array:
        ballots = (np.array([numbers.get(token, -1) for token in tokens])[:, None] == voted) * votes
        ballots[0] = votes  # the unknown token is described by all the places together
        sums = ballots.sum(1) + 1e-9
        shares = sums / total
        shares[0] = 1 / total
        voters = np.log1p(sums / (ballots.max(1) + 1e-6))
        own = np.array([shares, np.log1p(1000 * shares) / 3, np.log1p(100 * sums) / 4, voters])
        return np.concatenate([own.T, ballots @ features / sums[:, None]], axis=1)

    by_token, spelled = np.bincount(voted, votes), list(numbers)
    leading = (-by_token).argsort(kind="stable")[:_MOST_PROPOSALS]
    leading = leading[by_token[leading] > _SLIGHTEST * (total - 1)]
    return Evidence([spelled[number] for number in leading.tolist()], describe)


COPIES = TokenSource("copies", _FEATURES, _consult)
