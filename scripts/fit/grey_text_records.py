"""What grey text knows at each keystroke of a replayed line, as records to fit on."""

from __future__ import annotations

import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from ifly_ls.completion.local import ranker
from ifly_ls.completion.local.places import places_for
from ifly_ls.completion.local.step import Step
from ifly_ls.completion.local.tokens import UNKNOWN, split_typed, tokenize
from ifly_ls.index.arrays import Array
from scripts.fit.grey_text_replay import NewLine

# Once copying gives a token this share, anyone accepts it, so few of its later letters are typed.
SETTLED = 0.93
STILL_TYPED = 0.1
PLACES_KEPT = 0.7  # of the steps that start a token; fewer within it, where they are easy
SHARE = list(ranker.FEATURES).index("copies: share")


@dataclass
class Record:
    """One keystroke's rows of features: those of its candidates, or of its places."""

    features: Array
    is_right: Array
    tokens: list[str]
    proposers: Array | None = None  # per candidate, a bit for each source

    def only(self, sources: int, columns: Array) -> Record:
        """With the candidates of some sources, and some of the features."""
        assert self.proposers is not None
        kept = self.proposers & sources > 0
        kept[0] = True
        is_right = self.is_right[kept]
        is_right[0] = not is_right[1:].any()
        features = (self.features[kept].view(np.uint16) * columns).view(np.float16)
        return Record(features, is_right, list(compress(self.tokens, kept)))


@dataclass
class TypedLine:
    tokens: list[str]
    is_code: bool  # and so a line of the kind that keystrokes.py measures
    kind: str = ""  # as in `NewLine`
    records: dict[tuple[int, int], Record] = field(default_factory=dict)  # by token and letter


def record_places(lines: Iterable[NewLine]) -> Iterator[Record]:
    rng = random.Random(0)
    for line, text, *_ in lines:
        for number, token in enumerate(tokens := tokenize([text])):
            for letters in letters_of(token):
                if rng.random() < PLACES_KEPT / (1 + letters):
                    held, features = places_for(Step(line, tuple(tokens[:number]), token[:letters]))
                    if held:
                        yield Record(features.astype(np.float16), np.array(held) == token, [])


def record_candidates(lines: Iterable[NewLine]) -> Iterator[TypedLine]:
    rng = random.Random(0)
    for line, text, is_code, *_, kind in lines:
        typed = TypedLine(tokens := tokenize([text]), is_code, kind)
        for number, token in enumerate(tokens):
            is_settled = False
            for letters in letters_of(token):
                if not is_settled or letters == len(token) or rng.random() < STILL_TYPED:
                    step = Step(line, tuple(tokens[:number]), token[:letters])
                    found = typed.records[number, letters] = _candidates(step, token)
                    is_sure = found.features[1:, SHARE] @ found.is_right[1:] > SETTLED
                    is_settled |= bool(is_sure)
        yield typed


def letters_of(token: str) -> range:
    """How many may be typed while the token is still the one in question."""
    return range(len(token) + bool(split_typed(token)[1]))


def _candidates(step: Step, truth: str) -> Record:
    evidence = [source.consult(step) for source in ranker.SOURCES]
    tokens, features = ranker.candidates(evidence)
    proposers = dict.fromkeys(tokens, 0)
    for bit, each in enumerate(evidence):
        for token in proposers.keys() & each.proposals:
            proposers[token] |= 1 << bit
    return Record(
        features.astype(np.float16),
        np.arange(len(tokens)) == tokens.index(truth if truth in tokens else UNKNOWN),
        tokens,
        np.array([*proposers.values()]),
    )
