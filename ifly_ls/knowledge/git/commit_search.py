"""Ranking commits by a question's words."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ifly_ls.core.stop_words import STOP_WORDS
from ifly_ls.embedding.model import EmbeddingModel
from ifly_ls.index import words
from ifly_ls.index.arrays import Array
from ifly_ls.knowledge.git.commit_index import CommitIndex, Part
from ifly_ls.knowledge.question_kinds import asks, topic_of, without
from ifly_ls.search.query import Relation, parse_query

# What a word is worth in each part, and the number of keys at which the part is of usual length.
_WORTH = np.array([1.0, 0.8, 0.45, 0.35])
_WORTH_IF_RECENT = np.array([1.0, 0.8, 1.0, 0.6])  # "what changed in X?" wants all that touch it
_USUAL_SIZE = np.array([30, 80, 20, 150])
_DAMPING = 0.3  # the power by which a longer part counts for less
_PAIR_WEIGHT = 0.3  # of two neighbouring words as one name, on top of each of them
_SYNONYM_WEIGHT = 0.5
_MERGE_FACTOR = 0.6  # a merge mostly repeats a branch's name, and has no hunks
_WEAKEST_END = 0.3  # of the best score, for a first or last commit
_VERBS = {
    "added": "add introduce implement initial new support create",
    "removed": "remove drop delete stop rid disable longer replace",
}
_VERB_WEIGHT = 3.0  # about that of a word which one commit in twenty has
_OLDEST_GAIN = 0.25  # when the question is about an addition
_NEWEST_GAIN, _HALF_LIFE = 2.0, 200  # when it is about recent ones; in commits


class _Sign(NamedTuple):
    """A key in one part of commits, with what each of those commits gains by it."""

    part: Part
    key: int
    places: Array
    gains: Array


class CommitSearch:
    def __init__(self, index: CommitIndex, question: str, model: EmbeddingModel | None) -> None:
        self._index, self._count = index, len(index.order)
        topic = topic_of(question)
        verb = next((verb for verb in reversed(_VERBS) if asks(verb, question)), "")
        bare = topic_of(without("support", without(verb, question))) if verb else ""
        self.query = parse_query(bare or topic, model)
        is_recent = asks("recent", question)
        self._worth = _WORTH_IF_RECENT if is_recent else _WORTH
        self.weights: dict[int, float] = {}  # of each key, to choose files and hunks by
        self._words = [self._signs(keys) for keys in self._word_keys()]
        self._concepts = self._words + [self._signs(keys) for keys in self._pair_keys()]
        self._verb = self._verb_signs(verb)

        sizes, age = index.sizes[index.order], np.arange(self._count)
        self._factors: Array = np.where(sizes[:, Part.PATHS], 1, _MERGE_FACTOR)
        if is_recent:
            self._factors *= 1 + _NEWEST_GAIN / (1 + age / _HALF_LIFE)
        elif verb == "added":
            self._factors *= 1 + _OLDEST_GAIN * age / self._count
        self._ends = {"added": [-1], "removed": [0]}.get(verb, [0, -1])
        total = sum(map(self._gains, self._concepts), np.zeros(self._count))
        self.scores: Array = (total + self._gains(self._verb) * (total > 0)) * self._factors

    def best(self, most: int) -> list[int]:
        """The places of commits, counted from the newest."""
        places = np.argsort(-self.scores, kind="stable")[:most].tolist()
        return [place for place in places if self.scores[place]]

    def score(self, place: int, keys: Sequence[set[int]]) -> float:
        """One commit's, counting only these keys of each part."""

        def gain(signs: list[_Sign]) -> float:
            shown = (s.gains[s.places == place].sum() for s in signs if s.key in keys[s.part])
            return max(shown, default=0.0)

        total = sum(map(gain, self._concepts))
        return float(total and (total + gain(self._verb)) * self._factors[place])

    def turning_points(self) -> list[int]:
        """The first or last commit with a name of the question, or with all of its words.

        Whatever its message says, that is where a thing came or went.
        """
        names = (name for name in words.names_in(self.query.text) if words.words_of(name)[1:])
        keys = [words.key(words.whole(name)) for name in names if name.isascii()]
        holders = [self._index.holders(Part.LINES, key) for key in keys]
        for part in (Part.PATHS, Part.LINES) if self._verb and not keys else ():
            gains = [self._gains([s for s in signs if s.part == part]) for signs in self._words]
            held = [of_word for of_word in gains if of_word.any()]
            if held and (part == Part.PATHS or len(held) == 1):  # in lines, words meet by chance
                holders.append(np.all(held, 0).nonzero()[0])
        ends = (place for places in holders if len(places) for place in places[self._ends].tolist())
        return [p for p in ends if keys or self.scores[p] > _WEAKEST_END * self.scores.max()]

    def _word_keys(self) -> Iterator[dict[int, float]]:
        """For each concept, its keys with their sureness."""
        plain = words.words_in(self.query.text)
        # Changed lines are indexed by whole names, not by stems.
        unstemmed = dict(zip(words.term_keys(plain).tolist(), map(words.key, plain), strict=True))
        synonyms = [term for term in self.query.terms if term.relation == Relation.SYNONYM]
        for number, concept in enumerate(self.query.concepts):
            alike = {term.key: _SYNONYM_WEIGHT for term in synonyms if term.concept == number}
            whole = {unstemmed[key]: concept[key] for key in concept if key in unstemmed}
            yield alike | concept | whole

    def _pair_keys(self) -> Iterator[dict[int, float]]:
        for pair in pairwise(map(words.whole, words.names_in(self.query.english))):
            if not STOP_WORDS.intersection(pair):
                yield {words.key("".join(pair)): _PAIR_WEIGHT}

    def _signs(self, keys: dict[int, float]) -> list[_Sign]:
        found = {(part, key): self._index.holders(part, key) for key in keys for part in Part}
        surest, signs = max(keys, key=keys.__getitem__), []
        for (part, key), places in found.items():
            # A rare meaning of a Chinese word says no more than its usual one.
            count = max(len(found[p, k]) for p in (part, Part.SUBJECT) for k in (key, surest))
            weight = keys[key] * math.log(1 + (self._count + 0.5) / (count + 0.5))
            self.weights[key] = min(self.weights.get(key, weight), weight)
            sizes = self._index.sizes[self._index.order[places], part]
            shortness = np.minimum(_USUAL_SIZE[part] / np.maximum(sizes, 1), 1) ** _DAMPING
            signs.append(_Sign(part, key, places, weight * self._worth[part] * shortness))
        return signs

    def _verb_signs(self, verb: str) -> list[_Sign]:
        keys = words.term_keys(_VERBS.get(verb, "").split()).tolist()
        found = {key: self._index.holders(Part.SUBJECT, key) for key in keys}
        return [_Sign(Part.SUBJECT, k, p, np.full(len(p), _VERB_WEIGHT)) for k, p in found.items()]

    def _gains(self, signs: list[_Sign]) -> Array:
        """A concept counts once, by its best sign."""
        best = np.zeros(self._count)
        for sign in signs:
            best[sign.places] = np.maximum(best[sign.places], sign.gains)
        return best
