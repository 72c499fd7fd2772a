"""The one ranking. A store gathers Evidence about its candidates; `scores` weighs it."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ifly_ls.index import words
from ifly_ls.index.arrays import Array
from ifly_ls.search.query import Query
from ifly_ls.syntax.outline import Kind

_ROLE_FACTORS = np.array([1.0, 0.7, 0.85], np.float32)  # by index.roles.Role
_KIND_FACTORS = np.full(256, 0.85, np.float32)
_KIND_FACTORS[[Kind.FUNCTION, Kind.CLASS]] = 1.0, 0.92


@dataclass(frozen=True)
class Evidence:
    """Arrays have one value per candidate chunk, and `postings` numbers the candidates."""

    # For a term: the candidates that hold it, how often, and how many of all chunks hold it.
    # Asked for each of `Query.terms` and for their `words.title_keys`.
    postings: Callable[[int], tuple[Array, Array, int]]
    chunk_count: int  # of all that is searched, like the mean
    mean_length: float
    length: Array  # the column `chunk_length`
    kind: Array  # the column `chunk_kind`
    file: Array  # a number for the chunk's file, from 0
    role: Array  # its file's `file_role`
    cosine: Array | None
    defines: Array  # the best of `definition_scores` among the symbols in the chunk


def scores(query: Query, evidence: Evidence) -> Array:
    """Higher is better; 0 is no match at all."""
    count, files = len(evidence.kind), int(evidence.file.max(initial=0)) + 1
    text, title, titled = (np.zeros(count, np.float32) for _ in range(3))
    in_file = np.zeros(files, np.float32)
    length = evidence.length[:, 0]
    damping = 1.2 * (0.35 + np.float32(0.65 / max(evidence.mean_length, 1)) * length)
    for concept in query.concepts:
        found = []
        for term, weight in concept.items():
            chunks, times, frequency = evidence.postings(term)
            if len(chunks):
                found.append(
                    (term, weight * rarity(frequency, evidence.chunk_count), chunks, times)
                )
        _add_best(text, [(c, w * t / (t + damping[c])) for _, w, c, t in found])
        in_titles = [(evidence.postings(_title_key(term))[0], w) for term, w, _, _ in found]
        _add_best(title, in_titles)
        _add_best(titled, [(chunks, 1.0) for chunks, _ in in_titles])
        per_file = [(w, np.bincount(evidence.file[c], t, files)) for _, w, c, t in found]
        if per_file:
            in_file += np.max([w * times / (times + 3) for w, times in per_file], axis=0)

    title *= np.minimum(titled / np.maximum(evidence.length[:, 1], 1), 1) ** 0.5
    total = _unit(text) + 0.15 * _unit(title) + 0.3 * _unit(in_file)[evidence.file] * (text > 0)
    if evidence.cosine is not None:
        total += 1.2 * np.maximum(evidence.cosine - 0.1, 0)
    total *= _KIND_FACTORS[evidence.kind]
    total += 4 * evidence.defines
    total *= _ROLE_FACTORS[evidence.role]
    return total


def definition_scores(query: Query, name: Array, owner: Array, kind: Array, bodied: Array) -> Array:
    """How well symbols answer a query that is their name, in some case or spelling.

    Takes the `symbol_` columns of those whose `symbol_folded` is the key of the whole name.
    """
    exact = name == words.key(query.name)
    meant = (owner == words.key(query.owner)) & bool(query.owner)
    stature = (
        0.4 * (kind == Kind.CLASS) + 0.2 * (kind == Kind.FUNCTION) + 0.1 * (kind == Kind.ALIAS)
    )
    score: Array = 0.6 + 1.5 * exact + 2 * meant + stature + 0.3 * bodied
    return score


def rarity(frequency: int, count: int) -> float:
    return math.log(1 + max(count - frequency + 0.5, 0.5) / (frequency + 0.5))


def _title_key(term: int) -> int:
    return int(words.title_keys(np.array([term], np.uint32))[0])


def _add_best(total: Array, options: list[tuple[Array, Array | float]]) -> None:
    """A chunk gains from the best of a concept's terms, not from all of them."""
    if len(options) == 1:
        total[options[0][0]] += options[0][1]
    elif options:
        best = np.zeros_like(total)
        for chunks, gains in options:
            best[chunks] = np.maximum(best[chunks], gains)
        total += best


def _unit(values: Array) -> Array:
    scaled: Array = values / max(float(values.max(initial=0)), 1e-9)
    return scaled
