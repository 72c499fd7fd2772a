"""The one ranking, for every store.

A prescore picks some hundred candidates. Their features, in a weighted sum, are the log odds
that each is the answer; `scripts/fit/search.py` fits the weights.
"""

import json
import math
import re
from functools import cache
from pathlib import Path

import numpy as np

from ifly_ls.embedding import vectors
from ifly_ls.index.arrays import Array, ranks_in_runs, run_starts
from ifly_ls.index.reader import IndexReader
from ifly_ls.search.features import Features
from ifly_ls.search.keywords import Keywords
from ifly_ls.search.query import ConceptKind, Query

Weights = dict[str, list[float]]  # per feature, its weight for a sentence and for a bug report

WEIGHTS = Path(__file__).with_name("data") / "weights.json"
_SENTENCE, _REPORT = 10, 60  # words; the weights for each apply fully up to and from so many
# No example has Chinese in its code, or its answer outside the sources, so these are not fitted.
_CHINESE = 10.0
_BY_ROLE = np.array([0.0, -3.0, -2.0, -2.0])  # in the order of index.roles.Role
_ASKS_FOR_ROLE = {
    1: re.compile(r"\btests?\b|\bspecs?\b|测试", re.IGNORECASE),
    2: re.compile(r"\b(?:examples?|samples?|generated)\b|示例", re.IGNORECASE),
    3: re.compile(r"\b(?:docs?|documentation|readme|changelog|guide)\b|文档", re.IGNORECASE),
}
# Similar code shares a selection's words; that it defines them, or is long, does not make it so.
_LIKENESS = {"words": 5.0, "word_count": 5.0, "compounds": 4.0, "cosine": 4.0, "length": -2.0}
FOR_SIMILAR = {goal: {name: [w, w] for name, w in _LIKENESS.items()} for goal in ("chunk", "file")}
_FILE_ODDS = 2.0  # that a query is after a whole file
_FEW_FILES = 20  # what so few have in common may well be what is asked for, so half of it stays
_REPEAT, _REPEAT_GROWTH = 1.0, 0.25  # what a hit loses for each better one in its file
_PRESCORE_COSINE, _PRESCORE_FILE, _PRESCORE_ROLE = 0.5, 0.4, 0.07


def query_vector(keywords: Keywords) -> Array | None:
    """The words by their rarity, less what they share with all files of the index."""
    query, index = keywords.query, keywords.index
    if query.vectors is None:
        return None
    # A word that no file has counts like the rarest.
    rarity = np.where(keywords.is_known, keywords.idf, keywords.idf.max(initial=1)) ** 0.5
    vector = keywords.shares(ConceptKind.WORD, rarity)[: len(query.vectors)] @ query.vectors
    sums = [part.vector_sum for part in index.parts if len(part.vector_sum) == len(vector)]
    usual, files = np.array(sums, np.float64).sum(0), np.count_nonzero(index.live)
    if usual.any():
        vector -= files / (files + _FEW_FILES) * (vector @ usual) / (usual @ usual) * usual
    return vectors.quantized(vector)


def cosines_of(index: IndexReader, level: str, vector: Array) -> Array:
    """An exact scan: ranking needs every cosine, not the best few."""
    cosines = np.zeros(index.size(level), np.float32)
    for part, offset in zip(index.parts, index.offsets[level], strict=False):
        stored = part.segment.columns[f"{level}_vector"]
        if len(stored) and stored.shape[1] == len(vector):
            cosines[offset : offset + len(stored)] = vectors.cosines(vector, stored)
    return cosines


def prescores(
    keywords: Keywords, by_words: Array, cosines: Array | None, file_cosines: Array | None
) -> Array:
    """Per chunk, from its words and its vector, and those of its file."""
    index = keywords.index
    scores, by_file = _scaled(by_words), _PRESCORE_FILE * _scaled(keywords.by_file["file_bm25"])
    if cosines is not None and file_cosines is not None:
        scores += np.float32(_PRESCORE_COSINE) * _scaled(cosines * index.live_chunks)
        by_file += _PRESCORE_FILE * _scaled(file_cosines * index.live)
    by_file += _PRESCORE_ROLE * role_gains(index, keywords.query)
    scores += by_file.astype(np.float32).repeat(index.column("file_chunk"))
    return scores


def role_gains(index: IndexReader, query: Query) -> Array:
    """Per file: tests, documents and borrowed code rank lower, unless a sentence asks for them."""
    gains = _BY_ROLE.copy()
    for role in _ASKS_FOR_ROLE if query.word_count <= _SENTENCE else ():
        gains[role] *= not asks_for(role, query.text)
    by_file: Array = gains[index.column("file_role")]
    return by_file


def asks_for(role: int, text: str) -> bool:
    return bool(_ASKS_FOR_ROLE[role].search(text))


def length_of(query: Query) -> float:
    """From 0 for a sentence to 1 for a bug report."""
    ratio = max(query.word_count, _SENTENCE) / _SENTENCE
    return min(math.log(ratio, _REPORT / _SENTENCE), 1.0)


def log_odds(length: float, features: Features, weights: Weights) -> Array:
    total: Array = _CHINESE * features["chinese"]
    for name, (short, long) in weights.items():
        total += (short + length * (long - short)) * features[name]
    return total


def mixed(for_chunk: Array, for_file: Array, files: Array) -> Array:
    """One score from both log odds. Chunks must come in the order of their files and rows.

    A query is after one function, or after a whole file. A file's best chunk answers both; its
    others answer only the first, and lose by their rank, so that a page shows different places.
    """
    order = np.lexsort((-(for_chunk + for_file), files))
    scores, starts = for_chunk[order], run_starts(files[order])
    whole = np.logaddexp.reduceat(for_file[order], starts)
    whole += np.logaddexp.reduce(scores) - np.logaddexp.reduce(whole) + math.log(_FILE_ODDS)
    better = ranks_in_runs(files[order])
    scores -= better * (_REPEAT + _REPEAT_GROWTH * (better - 1))
    scores[starts] = np.logaddexp(scores[starts], whole)
    unsorted = np.empty_like(scores)
    unsorted[order] = scores
    return unsorted


def _scaled(values: Array) -> Array:
    """From -1 to 1. In a tiny index every cosine may be negative."""
    scaled: Array = values / max(values.max(), -values.min(), 1e-9)
    return scaled


@cache
def fitted() -> dict[str, Weights]:
    """The weights for a query that is after a `chunk`, and for one that is after a `file`."""
    weights: dict[str, Weights] = json.loads(WEIGHTS.read_text("utf-8"))
    return weights
