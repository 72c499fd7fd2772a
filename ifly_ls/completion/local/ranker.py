"""One small network turns the sources' features into the chance of each proposed token.

The chances of a step add up to 1 with that of the unknown token, and are calibrated: of the tokens
that are given 0.8, eight in ten are right. `scripts/fit/grey_text.py` fits the weights.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ifly_ls.completion.local import vetoes
from ifly_ls.completion.local.sources import (
    copies,
    echoes,
    grammar,
    names,
    ngrams,
    parallels,
    project,
    rules,
)
from ifly_ls.completion.local.sources.evidence import Evidence
from ifly_ls.completion.local.step import Step
from ifly_ls.completion.local.tokens import BREAK, UNKNOWN
from ifly_ls.index.arrays import Array
from ifly_ls.ranking.network import Network

SOURCES = (
    copies.COPIES,
    ngrams.NEARBY_NGRAMS,
    ngrams.RELATED_NGRAMS,
    parallels.PARALLELS,
    names.NEARBY_NAMES,
    names.RELATED_NAMES,
    echoes.ECHOES,
    project.PROJECT,
    grammar.GRAMMAR,
    rules.RULES,
)
FEATURES = {f"{s.name}: {name}": text for s in SOURCES for name, text in s.features.items()}
NETWORK = Network(Path(__file__).with_name("fitted") / "ranker.npz", FEATURES)


def candidates(evidence: Sequence[Evidence]) -> tuple[list[str], Array]:
    """The proposed tokens, the unknown one first, and a row of features for each."""
    proposed = (token for each in evidence for token in each.proposals if BREAK not in token)
    tokens = list(dict.fromkeys([UNKNOWN, *proposed]))
    return tokens, np.concatenate([each.describe(tokens) for each in evidence], 1, dtype=np.float32)


def chances(step: Step) -> dict[str, float]:
    """Of each proposed token, and of the unknown one."""

    def rank() -> dict[str, float]:
        tokens, features = candidates([source.consult(step) for source in SOURCES])
        scores = NETWORK.scores(features)
        shares = np.exp(scores - scores.max())
        return dict(zip(tokens, (shares / shares.sum()).tolist(), strict=True))

    return step.line.remember(("chances", step.done, step.typed), rank)


def likeliest(step: Step) -> tuple[str, float]:
    """The next token, and the chance that it is right."""
    ranked = sorted(chances(step).items(), key=lambda each: -each[1])
    allowed = (each for each in ranked if each[0] and not vetoes.forbids(step, each[0]))
    return next(allowed, (UNKNOWN, 0.0))


def best_of(tokens: list[str], scores: Array) -> tuple[str, float]:
    """The unknown token, which is the first, only takes its share of the chances."""
    chances = np.exp(scores - scores.max())
    best = int(chances[1:].argmax()) + 1
    return tokens[best], float(chances[best] / chances.sum())
