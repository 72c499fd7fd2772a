"""What sort of answer a question wants, told from its words by a fitted linear model."""

import re
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ifly_ls.index.words import HAN, normalized
from ifly_ls.ranking.network import Network

WEIGHTS = Path(__file__).with_name("fitted") / "intent.npz"
_WORD = re.compile(f"[a-z]+|[{HAN}]")
_LONGEST = 300  # characters; what follows is pasted text


class Intent(NamedTuple):
    """The chance of each."""

    behaviour: float  # "How long does it wait by default?"
    flow: float  # "How does a request reach my handler?"
    where: float
    usage: float  # "How do I ...?"
    project: float  # its licence, versions and dependencies
    other: float  # its outline, its changes or its history


def intent_of(question: str) -> Intent:
    network, grams = _network(), grams_of(question)
    table = network.table({gram: [gram in grams] for gram in network.features})
    odds = np.exp(network.weights.scores(table)[0])
    return Intent(*(odds / odds.sum()).tolist())


def grams_of(question: str) -> set[str]:
    """Words and their pairs; in Chinese, characters."""
    words = ["^", *_WORD.findall(normalized(question[:_LONGEST]).lower())]
    return {*words, *map(" ".join, pairwise(words))}


@cache
def _network() -> Network:
    with np.load(WEIGHTS) as stored:
        return Network(WEIGHTS, stored["features"].tolist())
