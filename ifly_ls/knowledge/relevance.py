"""One measure of what a piece is worth, since the scores of different sources do not compare."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import compress

import numpy as np

from ifly_ls.index import words
from ifly_ls.index.arrays import Array
from ifly_ls.knowledge.pieces import Piece
from ifly_ls.knowledge.request import KnowledgeRequest
from ifly_ls.search.query import Query

WELL = 0.4  # the coverage from which a text may answer the question
_LEAST, _MOST_IF_UNKNOWN = 0.2, 0.55  # between these, a word that no file has decides
_LARGE = 500  # chunks: a smaller workspace lacks many an ordinary word
_FLOOR = 0.25  # a source's own ranking counts for something even where no word matches
_DECAY = 0.15
_TRUSTED, _WEAKEST = 3, 0.4  # after so many results, one needs this much of the best match
_NAMED = 1.2  # the user pointed at this text
_WHOLE = 2.0


def ranked(request: KnowledgeRequest, pieces: Sequence[Piece]) -> list[Piece]:
    """Values for search results, in the order that they came in and without the stragglers."""
    scores = _matches(request, list(map(_text, pieces)))
    kept = [p for n, p in enumerate(pieces) if n < _TRUSTED or scores[n] >= _WEAKEST * max(scores)]
    shares = coverage(request.topic_query, [_text(piece) for piece in kept])
    return [
        replace(piece, value=value_of(match, rank), match=shares[rank])
        for rank, (piece, match) in enumerate(zip(kept, sorted(scores)[::-1], strict=False))
    ]


def best_parts(request: KnowledgeRequest, pieces: Sequence[Piece]) -> list[Piece]:
    """Values for the parts of texts that were asked for: all if they fit, else the best first."""
    scores = _matches(request, list(map(_text, pieces)))
    fits = sum(len(piece.text) for piece in pieces) < 0.8 * request.limit
    order = sorted(range(len(pieces)), key=lambda number: -scores[number])
    return [
        replace(pieces[n], value=_NAMED * value_of(scores[n], rank) + _WHOLE * fits, expected=True)
        for rank, n in enumerate(order)
    ]


def coverage(query: Query, texts: Sequence[str]) -> list[float]:
    """For each text, the share of the query's words that it has; the rare ones count more."""
    found = presence(query, texts)
    weights = rarity(found) * (found.any(0) | _has_meaning(query))
    shares: list[float] = (np.sqrt(found) @ weights / max(weights.sum(), 1e-9)).tolist()
    return shares


def answers_well(request: KnowledgeRequest, pieces: Sequence[Piece]) -> bool:
    """An answer may be in other words than the question, unless the code has never heard of one."""
    best, query = max((piece.match for piece in pieces), default=0), request.topic_query
    if not _LEAST <= best < _MOST_IF_UNKNOWN:
        return best >= _LEAST
    indexes = [source.index for source in request.view.sources]
    if sum(index.chunk_count for index in indexes) < _LARGE:
        return best >= WELL
    is_missing = _has_meaning(query) & ~presence(query, [_text(p) for p in pieces]).any(0)
    return all(
        any(len(index.postings(key)[0]) for index in indexes for key in concept)
        for concept in compress(query.concepts, is_missing)
    )


def _has_meaning(query: Query) -> Array:
    """False for the bare characters of a Chinese question, which English code cannot have."""
    characters = {words.key(word) for word in words.words_in(query.text) if not word.isascii()}
    return np.array([not concept.keys() <= characters for concept in query.concepts], bool)


def presence(query: Query, texts: Sequence[str]) -> Array:
    """For each text and each of the query's concepts, how surely the text has it."""
    found = np.zeros((len(texts), len(query.concepts)))
    for row, terms in enumerate(map(_terms_in, texts)):
        for column, concept in enumerate(query.concepts):
            found[row, column] = max((w for term, w in concept.items() if term in terms), default=0)
    return found


def word_shares(query: Query, texts: Sequence[str]) -> Array:
    """For ranking texts against each other. `coverage` is kinder, and says how good one is."""
    found = presence(query, texts)
    weights = rarity(found)
    shares: Array = found @ weights / max(weights.sum(), 1e-9)
    return shares


def rarity(found: Array) -> Array:
    """Each concept's weight: the fewer texts have it, the more it tells."""
    weights: Array = np.log(1 + (len(found) + 1) / ((found > 0).sum(0) + 1))
    return weights


@lru_cache(maxsize=1000)  # a question's passages are judged again in each round
def _terms_in(text: str) -> frozenset[int]:
    return frozenset(term for name in set(words.names_in(text)) for term in _terms(name))


@lru_cache(maxsize=20_000)
def _terms(name: str) -> tuple[int, ...]:
    return words.key(words.whole(name)), *words.term_keys(words.words_in(name)).tolist()


def _text(piece: Piece) -> str:
    return f"{piece.origin.header} {piece.origin.place} {piece.text}"


def value_of(match: float, rank: float) -> float:
    return (_FLOOR + match) / (1 + _DECAY * rank)


def _matches(request: KnowledgeRequest, texts: Sequence[str]) -> list[float]:
    """From 0 to 1: the share of the question's words that a text has, and its likeness."""
    query, model = request.query, request.model
    scores = word_shares(query, texts)
    if model and texts and query.vector is not None and query.vector.any():
        bags = [sorted(set(words.words_in(text))) for text in texts]
        numbers = {word: n for n, word in enumerate(sorted({w for bag in bags for w in bag}))}
        flat = np.array([numbers[word] for bag in bags for word in bag], np.intp)
        sizes = np.array([len(bag) for bag in bags])
        vectors = model.embed(list(numbers), sizes, flat, np.ones(len(flat), np.float32))
        asked = query.vector.astype(np.float32)
        scores = 0.7 * scores + 0.3 * (vectors @ asked / (asked @ asked)).clip(0, 1)
    return [float(score) for score in scores]
