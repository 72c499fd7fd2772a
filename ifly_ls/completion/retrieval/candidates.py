"""The chunks most like the code at the cursor, by keywords and by vectors, and their cache."""

import itertools
import threading
from typing import NamedTuple

import numpy as np
from cachetools import TTLCache

from ifly_ls.completion.retrieval.site import Site
from ifly_ls.index import words
from ifly_ls.index.arrays import Array, best, rarest
from ifly_ls.index.model import Model, quantized
from ifly_ls.index.segment import TIMES
from ifly_ls.index.shards import Shards
from ifly_ls.search.ranking import rarity
from ifly_ls.workspace.workspace import Workspace

_BY_KEYWORDS, _BY_VECTORS = 30, 20
_REUSE = 0.8


class Candidate(NamedTuple):
    path: str
    digest: str
    first: int
    last: int
    keyword_score: float  # up to 1
    cosine: float


class SimilarCodeCache:
    """Holds candidates, not excerpts, so that each cursor still gets its own."""

    def __init__(self, workspace: Workspace) -> None:
        self._entries: TTLCache[int, tuple[str, set[str], list[Candidate]]] = TTLCache(10, 30)
        self._numbers, self._lock = itertools.count(), threading.Lock()

    def get(self, uri: str, query: str) -> list[Candidate] | None:
        asked = set(words.names_in(query))
        with self._lock:
            for number in sorted(self._entries, reverse=True):
                known_uri, known, candidates = self._entries.get(number) or ("", asked, [])
                if known_uri == uri and len(asked & known) >= _REUSE * len(asked | known):
                    return candidates
        return None

    def put(self, uri: str, query: str, candidates: list[Candidate]) -> None:
        with self._lock:
            self._entries[next(self._numbers)] = uri, set(words.names_in(query)), candidates


def locate(shards: Shards, candidates: list[Candidate]) -> list[tuple[int, Candidate]]:
    """The file of each candidate whose code has not changed or gone since."""
    found = ((shards.find(c.path, c.digest), c) for c in candidates)
    return [(file, candidate) for file, candidate in found if file is not None]


def find(site: Site, model: Model | None) -> list[Candidate]:
    shards = site.scene.shards
    elsewhere = shards.live_chunks & (shards.chunk_file != site.scene.file)
    spelled, rows = site.spoken_words
    if not spelled or not elsewhere.any():
        return []
    weights = rows.values[:, 6] ** 0.5 + rows.values[:, 4]
    by_keywords = _keyword_scores(shards, words.term_keys(spelled), weights) * elsewhere
    by_keywords /= max(by_keywords.max(), 1e-9)
    cosines = np.zeros(len(elsewhere), np.float32)
    if model:
        chunks, closeness = _nearest(
            shards, quantized(weights @ model.word_vectors(spelled)), elsewhere
        )
        cosines[chunks] = closeness
    chunks = np.union1d(best(by_keywords, _BY_KEYWORDS), best(cosines, _BY_VECTORS))
    files = map(shards.file, shards.chunk_file[chunks].tolist())
    columns = (shards.column("chunk_rows"), by_keywords, cosines)
    return [
        Candidate(file.path, file.digest, first, last, score, cosine)
        for file, (first, last), score, cosine in zip(
            files, *(c[chunks].tolist() for c in columns), strict=True
        )
    ]


def _keyword_scores(shards: Shards, terms: Array, weights: Array) -> Array:
    scores = np.zeros(shards.size("chunk"), np.float32)
    lengths = shards.column("chunk_length")
    counts = shards.count("symbol_words", words.short_keys(terms).astype(np.uint32))
    for at in rarest(counts, 30_000)[:40]:
        chunks, marks = shards.postings(terms[at])
        times = marks & TIMES
        damping = 0.4 + 0.8 / shards.mean_length * lengths[chunks]
        scores[chunks] += (
            weights[at] * rarity(len(chunks), shards.chunk_count) * times / (times + damping)
        )
    return scores


def _nearest(shards: Shards, vector: Array, allowed: Array) -> tuple[Array, Array]:
    from usearch.index import MetricKind, search

    chunks, cosines = [np.zeros(0, np.int64)], [np.zeros(0, np.float32)]
    for shard, offset in zip(shards.parts, shards.offsets["chunk"], strict=False):
        vectors = shard.segment.columns["chunk_vector"]
        barred = int((~allowed[offset : offset + len(vectors)]).sum())
        if barred < len(vectors) and vectors.shape[1] == len(vector):
            # usearch's exact scan has no filter, so ask for as many more as it may waste.
            count = min(3 * _BY_VECTORS + min(barred, 2000), len(vectors))
            matches = search(vectors, vector, count, MetricKind.Cos, exact=True, threads=1)
            chunks.append(matches.keys.astype(np.int64) + offset)
            cosines.append(1 - matches.distances)
    found, closeness = np.concatenate(chunks), np.concatenate(cosines)
    kept = best(closeness * allowed[found], 3 * _BY_VECTORS - 1)
    return found[kept], closeness[kept]
