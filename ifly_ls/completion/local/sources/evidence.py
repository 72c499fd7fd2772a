"""What a source gives for one step."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ifly_ls.completion.local.step import Step
from ifly_ls.index.arrays import Array

Features = Mapping[str, str]  # each name with its sentence, in the order of the columns


class Evidence(NamedTuple):
    proposals: Sequence[str]
    # From the unknown token and then every source's proposals, to a row of features for each.
    describe: Callable[[Sequence[str]], Array]


class TokenSource(NamedTuple):
    name: str
    features: Features
    consult: Callable[[Step], Evidence]


def silence(features: Features) -> Evidence:
    return Evidence((), lambda tokens: np.zeros((len(tokens), len(features)), np.float32))
