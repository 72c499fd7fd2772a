"""The embedding model: words to vectors, through model2vec."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ifly_ls.core import shelf
from ifly_ls.core.errors import IflyError
from ifly_ls.core.memo import once
from ifly_ls.core.stop_words import STOP_WORDS
from ifly_ls.embedding.vectors import PackedVectors, Vectors, quantized

if TYPE_CHECKING:
    from model2vec_rs import StaticModel

_SAMPLES = 200
_RELATED = 0.3  # the least cosine of two words that may stand for each other
# All code has these, so they would pull every vector the same way.
_COMMON = STOP_WORDS | frozenset(
    "def self return returns func function var let const public private protected static void "  # noqa: SIM905
    "final else elif nil null none true false param err python java javascript typescript".split()
)


class EmbeddingModel:
    """Its weights are read when a vector is first asked for, which many commands never do."""

    def __init__(self, name: str, path: Path) -> None:
        self.name, self.path = name, path
        self.stands_in_for: str | None = None
        self.identity = _identity(path)

    def load(self) -> None:
        """Now, and not at the first vector. Raises IflyError."""
        self.word_vectors(["header"])
        self.neighbours(["header"], 1)

    @property
    def dimensions(self) -> int:
        return self._model.dim

    def word_vectors(self, words: Sequence[str]) -> Vectors:
        """Of length 1, but for words that say little: those that the model itself makes short."""
        vectors = self._encode(words)
        lengths = np.maximum(np.linalg.norm(vectors, axis=1), self._shortest)
        telling = [word not in _COMMON and not word.isdigit() for word in words]
        weighted: Vectors = (
            vectors * (np.where(telling, 1, 0.05) / lengths).astype(np.float32)[:, None]
        )
        return weighted

    def neighbours(self, words: Sequence[str], count: int) -> list[dict[str, float]]:
        """For each word, the model's nearest whole words, with their cosines."""
        known, vectors = self._lexicon
        if not words or not vectors or len(known) <= count:
            return [{} for _ in words]
        found = []
        for cosines in vectors.cosines(quantized(self._encode(words))):
            near = (cosines > _RELATED).nonzero()[0]
            near = near[np.argsort(cosines[near], kind="stable")[-count:]]
            found.append({known[at]: float(cosines[at]) for at in near})
        return found

    def embed(
        self, words: Sequence[str], sizes: Vectors, bags: Vectors, weights: Vectors
    ) -> Vectors:
        """One int8 vector per bag of weighted words. Each distinct word is tokenised once."""
        table = self.word_vectors(words)
        sums = np.zeros((len(sizes), self.dimensions), np.float32)
        starts = [0, *sizes.cumsum().tolist()]
        for row, (first, end) in enumerate(pairwise(starts)):
            np.dot(weights[first:end], table.take(bags[first:end], 0), out=sums[row])
        return quantized(sums)

    @once
    def _model(self) -> "StaticModel":
        # model2vec's back end: its Python class would import the hub's client, at thrice the time.
        from model2vec_rs import StaticModel

        try:
            return StaticModel.from_pretrained(self.path, normalize=False, max_length=None)
        except Exception as error:  # it raises plain Exception
            raise IflyError(f"{self.path} is not a model that model2vec loads ({error})") from error

    @cached_property
    def _shortest(self) -> float:
        """Half the length of an ordinary word's vector."""
        probe = self._encode(["header", "socket", "window", "matrix", "invoice", "parser"])
        return max(float(np.sort(np.linalg.norm(probe, axis=1))[2:4].mean()) / 2, 1e-9)

    @cached_property
    def _lexicon(self) -> tuple[list[str], PackedVectors | None]:
        """The whole words of the model's vocabulary, and their vectors. Finding them is slow."""
        tokenizer = next(self.path.rglob("tokenizer.json")).read_bytes()

        def find() -> tuple[list[str], Vectors]:
            tokens = (t.lstrip("Ġ▁").lower() for t in dict(json.loads(tokenizer)["model"]["vocab"]))
            known = list(dict.fromkeys(t for t in tokens if t[2:] and t.isascii() and t.isalpha()))
            return known, quantized(self._encode(known))

        def store(folder: Path) -> None:
            known, vectors = find()
            (folder / "words").write_bytes(" ".join(known).encode())
            (folder / "vectors").write_bytes(vectors.tobytes())

        try:
            origin = tokenizer + Path(__file__).read_bytes()
            folder = shelf.keep(f"words-{self.identity}", ["words", "vectors"], store, origin)
            known = (folder / "words").read_text().split()
            vectors = np.fromfile(folder / "vectors", np.int8).reshape(len(known), self.dimensions)
        except (IflyError, OSError, ValueError):  # as when the folder cannot be written
            known, vectors = find()
        return known, PackedVectors(vectors) if known else None

    def _encode(self, words: Sequence[str]) -> Vectors:
        if not words:
            return np.zeros((0, self.dimensions), np.float32)
        return self._model.encode(list(words))


def _identity(folder: Path) -> str:
    """A hash of samples of the weights: hashing them all would slow every command."""
    digest = hashlib.sha256()
    with suppress(OSError):  # loading will say so
        for path in sorted(folder.rglob("*.safetensors")):
            with path.open("rb") as file:
                size = path.stat().st_size
                for offset in range(0, size, size // _SAMPLES + 1):
                    file.seek(offset)
                    digest.update(file.read(1024))
    return digest.hexdigest()[:16]
