"""Small networks that turn features into likelihoods. `scripts/bench/train.py` fits them."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from ifly_ls.index.arrays import Array

FOLDER = Path(__file__).with_name("fitted")


def as_table(columns: Sequence[Array], constants: Sequence[float] = ()) -> Array:
    """Features side by side, and last those that are the same in every row."""
    same = np.broadcast_to(np.array(constants, np.float32), (len(columns[0]), len(constants)))
    blocks = [column if column.ndim > 1 else column[:, None] for column in columns]
    return np.concatenate([*blocks, same], axis=1, dtype=np.float32)


def likelihoods(name: str, features: Array) -> Array:
    """A row of features to a row of likelihoods."""
    *hidden, (weights, bias) = _layers(name)
    for inner, shift in hidden:
        features = features @ inner
        features += shift
        np.maximum(features, 0, out=features)
    likely: Array = 1 / (1 + np.exp(-np.clip(features @ weights + bias, -30, 30)))
    return likely


@cache
def _layers(name: str) -> list[tuple[Array, Array]]:
    layers = json.loads((FOLDER / f"{name}.json").read_text("utf-8"))
    return [(np.array(weights, np.float32), np.array(bias, np.float32)) for weights, bias in layers]
