"""The one loader and the one forward pass of every fitted network.

Weights are stored with their features' names and read by them, so features can be reordered, and
their descriptions reworded, without a refit.
"""

from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Features = dict[str, Array]  # by name; each has a value for each candidate


class Layer(NamedTuple):
    matrix: Array
    bias: Array


class Weights(NamedTuple):
    """A perceptron with ReLU between its layers."""

    layers: list[Layer]
    # With these, the second layer also sees the first's maximum over all candidates.
    rivals: Array | None = None

    def scores(self, table: Array) -> Array:
        """From a row of features for each candidate, to a row of logits for each."""
        first, *others = self.layers
        values: Array = table @ first.matrix + first.bias
        for number, (matrix, bias) in enumerate(others):
            values = np.maximum(values, 0)
            if number == 0 and self.rivals is not None:
                bias = values.max(0) @ self.rivals + bias
            values = values @ matrix + bias
        return values

    def probabilities(self, table: Array) -> Array:
        """A row for each output, with a column for each candidate."""
        found: Array = 1 / (1 + np.exp(-np.clip(self.scores(table).T, -30, 30)))
        return found


class Network:
    def __init__(self, file: Path, features: Iterable[str]) -> None:
        """`features` names the columns of the tables that will be scored."""
        self.file = file
        self.features = list(features)

    def table(self, features: Mapping[str, ArrayLike]) -> Array:
        """A row for each candidate."""
        return np.array([features[name] for name in self.features], np.float32).T

    def scores(self, table: Array) -> Array:
        """The first output's logit for each candidate."""
        return self.weights.scores(table)[:, 0]

    def probabilities(self, features: Mapping[str, ArrayLike]) -> Array:
        """A row for each output, with a column for each candidate."""
        return self.weights.probabilities(self.table(features))

    @cached_property
    def weights(self) -> Weights:
        with np.load(self.file) as stored:
            names = stored["features"].tolist()
            arrays = {key: stored[key].astype(np.float32) for key in stored if key != "features"}
        if unmatched := sorted(set(names) ^ set(self.features)):
            raise ValueError(f"{self.file} must be fitted again, for {', '.join(unmatched)}.")
        rivals = arrays.pop("rivals", None)
        arrays["matrix_0"] = arrays["matrix_0"][[names.index(name) for name in self.features]]
        layers = [
            Layer(arrays[f"matrix_{n}"], arrays[f"bias_{n}"]) for n in range(len(arrays) // 2)
        ]
        return Weights(layers, rivals)

    def save(self, weights: Weights, precision: type[np.floating[Any]] = np.float32) -> None:
        arrays = {} if weights.rivals is None else {"rivals": weights.rivals}
        for number, (matrix, bias) in enumerate(weights.layers):
            arrays |= {f"matrix_{number}": matrix, f"bias_{number}": bias}
        rounded: dict[str, Any] = {key: each.astype(precision) for key, each in arrays.items()}
        np.savez_compressed(self.file, features=self.features, **rounded)
        self.weights = weights
