"""The files that resemble the one being edited, and those that define what it uses."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ifly_ls.index.arrays import Array, Tally, distinct, rarest, top_k
from ifly_ls.index.reader import IndexReader

# Both keep the first prompt in a file to a few milliseconds in a repository of any size.
_MOST_LIKENESS_TOKENS = 30_000
_MOST_RELATIVE_TOKENS = 40_000


class Prior(NamedTuple):
    """Weights on files, and on types by their names."""

    files: Array
    owners: Tally

    def on_members(self, owners: Array, files: Array) -> Array:
        return np.maximum(self.owners[owners], 0.4 * self.files[files])


class RelatedFiles:
    def __init__(self, index: IndexReader, own: int, own_names: Tally) -> None:
        """`own_names` has the idf of each name in the file being edited."""
        self._index, self._own, self._own_names = index, own, own_names

    @cached_property
    def likeness(self) -> Array:
        """Per file, up to 1: how many of this file's rarer names it shares."""
        index, keys = self._index, self._own_names.keys
        keys = keys[rarest(index.count("token_name", keys), _MOST_LIKENESS_TOKENS)]
        tokens, which = index.holding("token_name", keys)
        size = index.size("file")
        name, file = np.divmod(
            distinct(which.astype(np.int64) * size + index.file_of("token", tokens)), size
        )
        weight = 1 / np.sqrt(np.bincount(name)[name])
        likeness = np.bincount(file, weight, size) / (index.column("file_token") + 300.0) ** 0.4
        likeness[self._own] = 0
        return (likeness / max(likeness.max(), 1e-9)).astype(np.float32)

    @cached_property
    def files(self) -> Array:
        """The files most like this one, the closest first."""
        files = top_k(self.likeness, 24)
        files = files[np.argsort(-self.likeness[files], kind="stable")]
        return files[np.cumsum(self._index.column("file_token")[files]) < _MOST_RELATIVE_TOKENS]

    @cached_property
    def close_tokens(self) -> tuple[Array, Array]:
        """The tokens of the file and then of the related ones, and their names."""
        tokens = self._index.items_of("token", np.append(self._own, self.files))
        return tokens, self._index.take("token_name", tokens)

    @cached_property
    def names(self) -> Tally:
        """What files like this one use, as a share of them."""
        index, files = self._index, self.files
        names = self.close_tokens[1][index.column("file_token")[self._own] :].astype(np.int64)
        place = np.repeat(np.arange(len(files)), index.column("file_token")[files])
        pairs = distinct(names << 8 | place)
        weight = self.likeness[files] ** 2
        return Tally(
            (pairs >> 8).astype(np.uint32), (weight / max(weight.sum(), 1e-9))[pairs & 255]
        )

    @cached_property
    def suppliers(self) -> Prior:
        """How much of what this file uses each file, and each type, defines."""
        return self.defining(self._own_names)

    def defining(self, names: Tally, most: int = 4000) -> Prior:
        """The names' weights, each shared out among its definitions."""
        index = self._index
        counts = index.count("symbol_name", names.keys)
        chosen = rarest(counts, most)
        symbols, which = index.holding("symbol_name", names.keys[chosen])
        weight = (names.values[chosen] / counts[chosen] ** 0.75)[which]
        by_file = np.bincount(index.file_of("symbol", symbols), weight, index.size("file"))
        owner = index.take("symbol_owner", symbols)
        return Prior(by_file.astype(np.float32), Tally(owner, weight * (owner != 0)))
