"""The chunks most like the code at the cursor, by keywords and by vectors, and their cache."""

import itertools
import threading
from typing import NamedTuple

import numpy as np
from cachetools import TTLCache

from ifly_ls.completion.context.cursor import CursorContext
from ifly_ls.completion.context.line import FUNCTION, NEARNESS
from ifly_ls.embedding.model import EmbeddingModel
from ifly_ls.embedding.vectors import nearest, quantized
from ifly_ls.index import words
from ifly_ls.index.arrays import Array, Tally, rarest, top_k
from ifly_ls.index.reader import IndexReader
from ifly_ls.index.segment import TIMES
from ifly_ls.search.keywords import idf
from ifly_ls.search.ranking import cosines_of

_BY_KEYWORDS, _BY_VECTORS = 50, 30
_MOST_POSTINGS = 60_000
_MOST_SCANNED = 6000  # chunks, of the files whose own vectors are nearest
_REUSE = 0.8


class Chunk(NamedTuple):
    path: str
    digest: str
    first: int
    last: int
    cosine: float


class SimilarCodeCache:
    """Holds candidates, not excerpts, so that each cursor still gets its own."""

    def __init__(self) -> None:
        self._entries: TTLCache[int, tuple[str, set[str], list[Chunk]]] = TTLCache(10, 30)
        self._numbers, self._lock = itertools.count(), threading.Lock()

    def get(self, uri: str, query: str) -> list[Chunk] | None:
        asked = set(words.names_in(query))
        with self._lock:
            for number in sorted(self._entries, reverse=True):
                known_uri, known, candidates = self._entries.get(number) or ("", asked, [])
                if known_uri == uri and len(asked & known) >= _REUSE * len(asked | known):
                    return candidates
        return None

    def put(self, uri: str, query: str, candidates: list[Chunk]) -> None:
        with self._lock:
            self._entries[next(self._numbers)] = uri, set(words.names_in(query)), candidates


def locate(index: IndexReader, candidates: list[Chunk]) -> list[tuple[int, Chunk]]:
    """The file of each candidate whose code has not changed or gone since."""
    found = ((index.find(c.path, c.digest), c) for c in candidates)
    return [(file, candidate) for file, candidate in found if file is not None]


def find(cursor: CursorContext, model: EmbeddingModel | None) -> list[Chunk]:
    index = cursor.file.index
    elsewhere = index.live_chunks & (index.chunk_file != cursor.file.number)
    around = cursor.line.words
    spoken = around.spelled + cursor.words.spelled
    if not spoken or not elsewhere.any():
        return []
    numbers = {word: number for number, word in enumerate(dict.fromkeys(spoken))}
    weights = np.append(
        around.weights[:, NEARNESS] ** 0.5 + around.weights[:, FUNCTION],
        cursor.words.weights.sum(1),
    )
    weights = Tally(np.array([numbers[word] for word in spoken]), weights, np.maximum).values
    spelled = list(numbers)
    by_keywords = _keyword_scores(index, words.term_keys(spelled), weights) * elsewhere
    cosines = np.zeros(len(elsewhere), np.float32)
    if model:
        vector = quantized(weights @ model.word_vectors(spelled))
        chunks, closeness = _nearest(index, vector, cursor.file.number)
        cosines[chunks] = closeness
    chunks = np.union1d(top_k(by_keywords, _BY_KEYWORDS), top_k(cosines, _BY_VECTORS))
    files = map(index.file, index.chunk_file[chunks].tolist())
    found = zip(
        files, index.column("chunk_rows")[chunks].tolist(), cosines[chunks].tolist(), strict=True
    )
    return [
        Chunk(file.path, file.digest, first, last, cosine) for file, (first, last), cosine in found
    ]


def _keyword_scores(index: IndexReader, terms: Array, weights: Array) -> Array:
    scores = np.zeros(index.size("chunk"), np.float32)
    lengths = index.column("chunk_length")
    counts = index.count("symbol_words", words.short_keys(terms).astype(np.uint32))
    allowance = _MOST_POSTINGS
    for at in rarest(counts, 30_000)[:40]:
        chunks, marks = index.postings(terms[at])
        if (allowance := allowance - len(chunks)) < 0:
            break
        times = marks & TIMES
        damping = 0.4 + 0.8 / index.mean_length * lengths[chunks]
        scores[chunks] += (
            weights[at] * idf(len(chunks), index.chunk_count) * times / (times + damping)
        )
    return scores


def _nearest(index: IndexReader, vector: Array, own: int) -> tuple[Array, Array]:
    closeness = (2 + cosines_of(index, "file", vector)) * index.live
    closeness[own] = 0
    files, sizes = top_k(closeness, _MOST_SCANNED), index.column("file_chunk")
    files = files[np.argsort(-closeness[files], kind="stable")]
    chunks = index.items_of("chunk", files[np.cumsum(sizes[files]) - sizes[files] < _MOST_SCANNED])
    widths = {part.segment.columns["chunk_vector"].shape[1] for part in index.parts}
    if not len(chunks) or widths != {len(vector)}:  # a folder may still be without its vectors
        return chunks[:0], closeness[:0]
    rows, cosines = nearest(vector, index.take("chunk_vector", chunks), 3 * _BY_VECTORS)
    return chunks[rows], cosines
