"""Where a query's terms stand in an index, and how much each of its concepts tells."""

from functools import cached_property

import numpy as np

from ifly_ls.index import words
from ifly_ls.index.arrays import Array, run_starts
from ifly_ls.index.reader import IndexReader
from ifly_ls.index.segment import IN_LEAD, IN_TITLE, TIMES
from ifly_ls.search.query import SHORT, ConceptKind, Query, Relation

_UNKNOWN_IDF = 4.0  # of a word that the index has only in related terms
_COMMON_SHARE, _NEVER_COMMON = 0.04, 300  # of chunks; a related term in more tells too little
_HEADLINE_SHARE = 0.3  # of a long query's weight, at the least
_K1, _B = 1.5, 0.7  # BM25's, for files
_PRESCORE = np.array([1.0, 0.4, 0.3, 0.3])  # what a term counts before the features, by Relation
_BITS = np.arange(256)
_BY_PLACE = (
    0.6 + 0.2 * (_BITS & TIMES > 1) + 0.2 * (_BITS & IN_LEAD > 0) + 0.3 * (_BITS & IN_TITLE > 0)
).astype(np.float32)


def idf(frequency: Array | int, count: int) -> Array:
    rarity: Array = np.log1p(np.maximum(count - frequency + 0.5, 0.5) / (frequency + 0.5))
    return rarity


class Keywords:
    def __init__(self, index: IndexReader, query: Query) -> None:
        self.index, self.query = index, query
        columns = list(zip(*query.terms, strict=True)) or [()] * 4
        # These four have a value per term.
        self.keys = np.array(columns[0], np.uint32)
        self.concept, self.relation = (np.array(columns[n], np.intp) for n in (1, 3))
        self._sureness = np.array(columns[2], np.float64)
        is_own, count = self.relation == Relation.SAME, len(query.concepts)

        self.frequency = index.frequencies(self.keys)
        is_telling = self.frequency <= max(_COMMON_SHARE * index.chunk_count, _NEVER_COMMON)
        self._own, self._related = np.flatnonzero(is_own), np.flatnonzero(~is_own & is_telling)
        self._own_postings = index.postings_of(self.keys[self._own])
        self._related_postings = index.postings_of(self.keys[self._related])

        held = np.bincount(self.concept, self.frequency * self._sureness * is_own, count)
        self.is_known = held > 0
        is_met = np.bincount(self.concept, self.frequency, count) > 0
        self.idf = np.where(self.is_known, idf(held, index.chunk_count), _UNKNOWN_IDF * is_met)
        # A term counts for less if it is more common than the concept that it may show.
        rarity = idf(self.frequency, index.chunk_count) / np.maximum(self.idf[self.concept], 1e-9)
        self.value = self._sureness * np.minimum(rarity, 1)

    def shares(self, kind: ConceptKind, rarity: Array | None = None) -> Array:
        """Per concept, its share among those of a kind."""
        weights = (self.idf if rarity is None else rarity) * self.query.emphasis
        weights = _normalized(weights * (self.query.kinds == kind))
        headline = _normalized(weights * self.query.in_headline)
        missing = max(_HEADLINE_SHARE - weights @ self.query.in_headline, 0)
        return _normalized(weights + missing * headline)

    def unknown_names(self) -> list[str]:
        """Those of a short query that no chunk has as a term."""
        query = self.query
        if query.word_count > SHORT or "\n" in query.text:
            return []
        unknown = set(self.keys[self.frequency == 0].tolist())

        def key_of(name: str) -> int | None:
            parts = words.stems(list(words.words_of(name)))
            return words.key(words.whole(name) if parts[1:] else parts[0]) if parts else None

        names = [query.name] if query.name else query.names
        return [name for name in names if name.isascii() and key_of(name) in unknown]

    def prescores(self) -> Array:
        """Per chunk, about the share of the query that it has."""
        shares = sum(map(self.shares, ConceptKind), np.zeros(len(self.idf)))
        weights = (shares[self.concept] * self.value * _PRESCORE[self.relation]).astype(np.float32)
        total = np.zeros(self.index.size("chunk"), np.float32)
        for terms, (chunks, bits, which) in self._both:
            np.add.at(total, chunks, weights[terms].take(which) * _BY_PLACE.take(bits))
        return total

    def postings_in(self, chunks: Array) -> tuple[Array, Array, Array]:
        """Those in some chunks: the place of each one's chunk among these, its bits, its term."""
        places = np.full(self.index.size("chunk"), -1, np.int32)
        places[chunks] = np.arange(len(chunks))
        parts = []
        for terms, (holders, bits, which) in self._both:
            at = np.flatnonzero(places.take(holders) >= 0)
            parts.append((places[holders[at]], bits[at], terms[which[at]]))
        place, bits, term = map(np.concatenate, zip(*parts, strict=True))
        return place, bits, term

    @cached_property
    def with_all_words(self) -> Array:
        """Per file: whether one of its chunks has every word of an English query."""
        chunks, _, which = self._own_postings
        is_word = (self.query.kinds == ConceptKind.WORD)[self.concept[self._own]]
        counts = np.bincount(chunks[is_word[which]], minlength=self.index.size("chunk"))
        found = np.zeros(self.index.size("file"), bool)
        found[self.index.chunk_file[counts >= self.query.word_count]] = True
        return found

    @cached_property
    def by_file(self) -> dict[str, Array]:
        """Per file, the query's share that it has, in several senses."""
        index, (chunks, bits, which) = self.index, self._own_postings
        files, count = index.chunk_file.take(chunks), index.size("file")
        starts = run_starts(which.astype(np.int64) << 32 | files)
        files, terms = files[starts], self._own[which[starts]]
        times = np.add.reduceat(bits & TIMES, starts, dtype=np.float32)
        is_name = np.bitwise_or.reduceat(bits, starts) & IN_TITLE > 0

        concepts = len(self.idf)
        holders = np.bincount(self.concept[terms], self._sureness[terms], concepts)
        live = int(index.live.sum())
        rarity = idf(np.minimum(holders, live), live) * self.is_known
        # The meanings of a Chinese word share its weight.
        is_held = (self.frequency > 0) & (self.relation == Relation.SAME)
        parts = np.bincount(self.concept, self._sureness * is_held, concepts)
        portion = self._sureness / np.maximum(parts[self.concept], 1) ** 0.5
        lengths = index.column("file_token")
        damping = _K1 * (1 - _B + _B * lengths / max(lengths[index.live].mean(), 1))
        saturation = times / (times + damping[files])

        def summed(shares: Array, gains: Array | float) -> Array:
            return np.bincount(files, (shares[self.concept] * portion)[terms] * gains, count)

        shares = self.shares(ConceptKind.WORD, rarity)
        return {
            "file_words": summed(shares, 1.0),
            "file_bm25": summed(shares, saturation),
            "file_headline": summed(_normalized(shares * self.query.in_headline), saturation),
            "file_symbols": summed(shares, is_name),
            "file_compounds": summed(self.shares(ConceptKind.COMPOUND, rarity), saturation),
        }

    @property
    def _both(self) -> list[tuple[Array, tuple[Array, Array, Array]]]:
        return [(self._own, self._own_postings), (self._related, self._related_postings)]


def _normalized(weights: Array) -> Array:
    shares: Array = weights / max(weights.sum(), 1e-9)
    return shares
