"""`search.deep`: the best hits read again by a transformer, on ONNX Runtime."""

import threading
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from cachetools import LRUCache

from ifly_ls.core.names import WORD
from ifly_ls.index.arrays import Array
from ifly_ls.net import hub
from ifly_ls.search.engine import Match
from ifly_ls.search.query import Query

MODEL = "Xenova/all-MiniLM-L6-v2"
_DEPTH = 30
_TOKENS = 128
_WEIGHT = 2.5  # of the cosine squared: the model is seldom wrong where it is sure


class Reranker:
    def __init__(self) -> None:
        import onnxruntime as runtime
        from tokenizers import Tokenizer

        folder = hub.download(MODEL, ["config.json", "tokenizer.json", "onnx/model.onnx"])
        tokenizer, graph = folder / "tokenizer.json", folder / "onnx/model.onnx"
        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.enable_truncation(_TOKENS)
        self._tokenizer.no_padding()
        options = runtime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = runtime.InferenceSession(str(graph), options, ["CPUExecutionProvider"])
        self._vectors: LRUCache[str, Array] = LRUCache(4000)
        self._lock = threading.Lock()

    def rerank(self, query: Query, matches: Sequence[Match]) -> list[Match]:
        """Scores only rise, so the reranked hits stay ahead of the rest."""
        head, asked = matches[:_DEPTH], self._vector(query.english)
        closeness = [max(float(self._vector(_as_prose(m)) @ asked), 0.0) for m in head]
        rescored = [
            replace(m, score=m.score + _WEIGHT * c**2) for m, c in zip(head, closeness, strict=True)
        ]
        return [*sorted(rescored, key=lambda match: -match.score), *matches[_DEPTH:]]

    def _vector(self, text: str) -> Array:
        with self._lock:
            if text not in self._vectors:
                ids = np.array([self._tokenizer.encode(text).ids], np.int64)
                inputs = {
                    "input_ids": ids,
                    "attention_mask": 0 * ids + 1,
                    "token_type_ids": 0 * ids,
                }
                mean = self._session.run(None, inputs)[0][0].mean(0)
                self._vectors[text] = mean / np.linalg.norm(mean)
            return self._vectors[text]


def _as_prose(match: Match) -> str:
    """The model was trained on sentences, and its tokenizer does not know where humps part."""
    text = "\n".join([match.symbol, *map(str.strip, match.lines)])[:1500]
    return WORD.sub(r" \g<0>", text.replace("_", " "))
