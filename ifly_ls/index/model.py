"""The embedding model: words to vectors, through model2vec."""

import hashlib
import threading
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ifly_ls.core.errors import IflyError
from ifly_ls.index.arrays import Array, starts_of


class Model:
    def __init__(self, name: str, path: Path) -> None:
        from model2vec import StaticModel

        self.name, self.path = name, path
        try:
            self._model = StaticModel.from_pretrained(path, force_download=False)
            probe = self.word_vectors(["parse", "a quick header of 42 bytes"])
        except Exception as error:  # its loaders raise plain Exception
            raise IflyError(f"{path} is not a model that model2vec loads ({error})") from error
        self.dimensions = probe.shape[1]
        size = sum(file.stat().st_size for file in path.glob("*.safetensors"))
        sample = self._model.embedding[::97].tobytes() + probe.round(3).tobytes()
        self.identity = hashlib.sha256(f"{size}".encode() + sample).hexdigest()[:16]

    def word_vectors(self, words: Sequence[str]) -> Array:
        """Not normalised: a vector's length is the model's weight for that word."""
        if not words:
            return np.zeros((0, self._model.dim), np.float32)
        vectors = self._model.encode(list(words), max_length=None, normalize=False)
        return np.asarray(vectors, np.float32)

    def embed(self, words: Sequence[str], sizes: Array, bags: Array, weights: Array) -> Array:
        """One int8 vector per bag of weighted words. Each distinct word is tokenised once."""
        table = self.word_vectors(words)
        sums = np.zeros((len(sizes), self.dimensions), np.float32)
        starts = starts_of(sizes).tolist()
        for row, (first, end) in enumerate(zip(starts, starts[1:], strict=False)):
            np.dot(weights[first:end], table.take(bags[first:end], 0), out=sums[row])
        return quantized(sums)


def quantized(vectors: Array) -> Array:
    norms = np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    scale = scale_for(vectors.shape[-1])
    small: Array = np.clip(np.rint(vectors / norms * scale), -127, 127).astype(np.int8)
    return small


def scale_for(dimensions: int) -> float:
    """The length of a stored vector: int8 then reaches four standard deviations of its parts."""
    return max(127.0, 127 / 4 * dimensions**0.5)


def load(setting: str, refresh: bool = False) -> Model | None:
    """The model that `embedding.model` names; None for `none`. Raises IflyError."""
    from ifly_ls.index import hub

    if setting == "none":
        return None
    with _loading:
        if refresh or setting not in _loaded:
            _loaded[setting] = hub.fetch(setting, refresh, Model)
        return _loaded[setting]


_loaded: dict[str, Model] = {}
_loading = threading.Lock()
