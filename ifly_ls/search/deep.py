"""The reranker: a transformer on ONNX Runtime, for questions and for `search.deep`."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import groupby

import numpy as np
from cachetools import LRUCache, cachedmethod

from ifly_ls.core.names import WORD
from ifly_ls.core.workers import usable_cores
from ifly_ls.index.arrays import Array
from ifly_ls.net import hub
from ifly_ls.search.engine import Match
from ifly_ls.search.query import Query

MODEL = "Xenova/all-MiniLM-L6-v2"
_GRAPH = "onnx/model_quantized.onnx"
_DEPTH = 30
_TOKENS, _CHARACTERS = 112, 1500
_MOST_THREADS = 4
_WEIGHT = 2.5  # of the cosine squared: the model is seldom wrong where it is sure


class Reranker:
    def __init__(self) -> None:
        import onnxruntime as runtime
        from tokenizers import Tokenizer

        folder = hub.download(MODEL, ["config.json", "tokenizer.json", _GRAPH])
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.enable_truncation(_TOKENS)
        self._tokenizer.no_padding()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1  # texts this short are quicker side by side
        graph = str(folder / _GRAPH)
        self._session = runtime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._known: LRUCache[str, Array] = LRUCache(4000)
        self._lock = threading.Lock()

    def rerank(self, query: Query, matches: Sequence[Match]) -> list[Match]:
        """Scores only rise, so the reranked hits stay ahead of the rest."""
        head = matches[:_DEPTH]
        asked, *read = self.vectors(
            [query.english, *("\n".join([m.symbol, *m.lines]) for m in head)]
        )
        rescored = [
            replace(match, score=match.score + _WEIGHT * max(float(vector @ asked), 0) ** 2)
            for match, vector in zip(head, read, strict=True)
        ]
        return [*sorted(rescored, key=lambda match: -match.score), *matches[_DEPTH:]]

    def vectors(self, texts: Sequence[str]) -> list[Array]:
        """Of length 1."""
        with _threads() as threads:
            return list(threads.map(self._vector, map(_as_prose, texts)))

    def word_vectors(self, words: Sequence[str]) -> Array:
        """Words of equally many tokens are read together, which is six times as quick."""
        ids = [self._tokenizer.encode(word).ids for word in words]
        order = sorted(range(len(ids)), key=lambda at: len(ids[at]))
        batches = [list(batch) for _, batch in groupby((ids[at] for at in order), len)]
        with _threads() as threads:
            return np.vstack(list(threads.map(self._read, batches)))[np.argsort(order)]

    @cachedmethod(lambda self: self._known, key=lambda _, text: text, lock=lambda self: self._lock)
    def _vector(self, text: str) -> Array:
        vector: Array = self._read([self._tokenizer.encode(text).ids])[0]
        return vector

    def _read(self, batch: Sequence[list[int]]) -> Array:
        ids = np.array(batch, np.int64)
        inputs = {"input_ids": ids, "attention_mask": 0 * ids + 1, "token_type_ids": 0 * ids}
        means: Array = self._session.run(None, inputs)[0].mean(1)
        means /= np.linalg.norm(means, axis=1, keepdims=True)
        return means


def _threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(min(usable_cores(), _MOST_THREADS))


def _as_prose(text: str) -> str:
    """The model was trained on sentences, and its tokenizer does not know where humps part."""
    return " ".join(WORD.findall(text[:_CHARACTERS]))
