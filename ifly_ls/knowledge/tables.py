"""Which of a database's tables a question is about, and which those join to."""

import heapq
import math
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ifly_ls.core.stop_words import STOP_WORDS
from ifly_ls.embedding.model import EmbeddingModel
from ifly_ls.index import words
from ifly_ls.index.arrays import Array
from ifly_ls.knowledge.relevance import presence, rarity
from ifly_ls.readers.schemas.table import Table
from ifly_ls.search.query import Query

# What a table is worth, by how it relates to the question.
SUBJECT = 1.0
_ON_THE_WAY = 0.9  # between two subjects
_REFERRED = ESSENTIAL = 0.7
_MENTIONED = 0.6
_REFERRING = 0.5
_FURTHER = 0.35
_REST = 0.1
_MOST_SUBJECTS = 6
_LONGEST_JOIN = 4
_SYNONYM = 0.4  # cosine between two words

Graph = list[set[int]]


def choose(
    query: Query, model: EmbeddingModel | None, tables: Sequence[Table], room: int
) -> list[tuple[Table, float]]:
    """The tables worth showing with their values, best first. A small schema is shown whole."""
    evidence, named = _evidence(_with_synonyms(query, model, tables), tables)
    scores = evidence.sum(1) / max(evidence.sum(1).max(initial=0), 1e-9)
    subjects, mentioned = _subjects(query, tables, evidence, named)
    referred = _references(tables)
    joined: Graph = [set(targets) for targets in referred]
    for number, targets in enumerate(referred):
        for target in targets:
            joined[target].add(number)

    values = {int(n): 0.6 * float(scores[n]) for n in np.flatnonzero(scores > 0.4)}

    def lift(numbers: set[int], value: float) -> None:
        for number in numbers:
            values[number] = max(values.get(number, 0), value + 0.09 * float(scores[number]))

    lift(set(mentioned), _MENTIONED)
    for place, subject in enumerate(subjects):
        way = _way(joined, subject, set(subjects[:place]))
        referring = joined[subject] - referred[subject]
        lift({subject}, SUBJECT)
        lift(way, _ON_THE_WAY)
        lift(referred[subject], _REFERRED)
        # That a table refers to `users`, like a hundred others, says little.
        lift(referring, _REFERRING - 0.05 * math.log2(1 + len(referring) / 4))
        lift(
            {far for near in way | referring | referred[subject] for far in referred[near]},
            _FURTHER - 0.2 * (len(referring) > 8),
        )
    if sum(len(table.sql()) + 1 for table in tables) <= room:
        lift(set(range(len(tables))), _REST)
    elif not subjects:
        lift(set(sorted(range(len(tables)), key=lambda n: -len(joined[n]))[:20]), _REST)
    return [(tables[n], values[n]) for n in sorted(values, key=lambda n: (-values[n], n))][:200]


def narrowed(query: Query, table: Table, width: int) -> Table:
    """A table too wide for its share, with its keys and the columns that were asked about."""
    if len(table.sql()) <= width:
        return table
    keys = {*table.primary_key, *(name for key in table.foreign_keys for name in key.columns)}
    found = presence(query, [f"{column.name} {column.comment}" for column in table.columns])
    worth = found @ rarity(found) + [100 * (column.name in keys) for column in table.columns]
    order = np.argsort(-worth, kind="stable").tolist()

    def first(count: int) -> Table:
        left_out = f" ({len(order) - count} more columns)" if count < len(order) else ""
        columns = [table.columns[number] for number in sorted(order[:count])]
        return replace(table, columns=columns, constraints=[], comment=table.comment + left_out)

    fitting = bisect_right(range(1, len(order) + 1), width, key=lambda n: len(first(n).sql()))
    return first(max(fitting, len(keys) + 1))


def _evidence(query: Query, tables: Sequence[Table]) -> tuple[Array, Array]:
    """For each table, how much it has of each concept, and whether its whole name was said.

    A name counts most, and the more the less else it says.
    """
    names = presence(query, [table.name for table in tables])
    comments = presence(query, [table.comment for table in tables])
    columns = presence(query, [_described_columns(table) for table in tables])
    asked = {term for concept in query.concepts for term, sure in concept.items() if sure > 0.5}
    own = [[words.key(stem) for stem in stems] for stems in _own_names(tables)]
    unasked = np.array([len(terms) - len(asked.intersection(terms)) for terms in own])
    brevity = np.array([[1 / (1 + len(words.words_in(table.comment)) / 12)] for table in tables])
    strength = np.maximum(
        names * 3 / (1 + 0.6 * unasked[:, None]), comments * (1.2 + 1.2 * brevity)
    )
    evidence = strength * rarity(np.maximum(names, comments))
    evidence = np.maximum(evidence, 0.8 * columns * (rarity(columns) - math.log(2)))
    return evidence, (unasked == 0) & names.any(1)


def _own_names(tables: Sequence[Table]) -> list[tuple[str, ...]]:
    """Each name's stems, without its schema or a prefix like `oms_` that many names carry."""
    names = [re.split("[_ ]", table.name.rpartition(".")[2], maxsplit=1) for table in tables]
    whole = {stem for name in names if not name[1:] for stem in words.stems([name[0].lower()])}
    counts = Counter(name[0] for name in names)

    def is_prefix(word: str) -> bool:
        is_shared = counts[word] >= min(4, len(names))
        return 1 < len(word) <= 3 and is_shared and words.stems([word.lower()])[0] not in whole

    return [
        tuple(words.stems(words.words_in(name[-1] if is_prefix(name[0]) else " ".join(name))))
        for name in names
    ]


def _described_columns(table: Table) -> str:
    """Without foreign keys, whose names are about other tables."""
    foreign = {name for key in table.foreign_keys for name in key.columns}
    own = [column for column in table.columns if column.name not in foreign]
    return " ".join(f"{column.name} {column.comment}" for column in own)


def _with_synonyms(query: Query, model: EmbeddingModel | None, tables: Sequence[Table]) -> Query:
    """A word that no table has, like "clients", may mean one that some table's name has."""
    known = sorted({word for table in tables for word in words.words_in(table.name)})
    texts = " ".join(f"{t.name} {t.comment} {_described_columns(t)}" for t in tables)
    present = set(words.stems(list(set(words.words_in(texts)))))
    spoken = [w for w in dict.fromkeys(words.words_in(query.english)) if w not in STOP_WORDS]
    absent = [w for w, stem in zip(spoken, words.stems(spoken), strict=True) if stem not in present]
    if not (model and known and absent):
        return query
    ours, theirs = (model.word_vectors(side) for side in (absent, known))
    lengths = np.outer(np.linalg.norm(ours, axis=1), np.linalg.norm(theirs, axis=1))
    cosines = ours @ theirs.T / np.maximum(lengths, 1e-9)
    near = [
        {int(words.term_keys([known[row.argmax()]])[0]): 0.8 * float(row.max())}
        for row in cosines
        if row.max() > _SYNONYM
    ]
    return replace(query, concepts=query.concepts + near)


def _subjects(
    query: Query, tables: Sequence[Table], evidence: Array, named: Array
) -> tuple[list[int], list[int]]:
    """The tables that are named, then the best for each concept left; apart, the weak of those."""
    spelled = {name.lower() for name in words.names_in(query.text) if words.words_of(name)[1:]}
    subjects = [n for n, t in enumerate(tables) if t.name.rpartition(".")[2].lower() in spelled]
    if subjects:  # `order_items` does not name `items`
        named = named & (evidence[:, ~evidence[subjects].any(0)].any(1))
    ranking = np.lexsort((-evidence.sum(1), [len(table.name) for table in tables])).tolist()
    subjects = list(dict.fromkeys(subjects + [n for n in ranking if named[n]][:_MOST_SUBJECTS]))
    mentioned: list[int] = []
    best = min(evidence.sum(1).max(initial=0), 1.5 * evidence.max(initial=0))
    while len(subjects + mentioned) < _MOST_SUBJECTS:
        covered = evidence[subjects + mentioned].max(0, initial=0)
        gains = np.maximum(evidence - covered, 0).sum(1)
        if gains.max() <= 0.2 * best:
            break
        (subjects if gains.max() > 0.55 * best else mentioned).append(int(gains.argmax()))
    return subjects, mentioned


def _references(tables: Sequence[Table]) -> Graph:
    """By foreign keys, and by names like `customer_id` where a schema declares none."""
    numbers = {table.name.lower(): number for number, table in enumerate(tables)}
    by_stems = {stems: number for number, stems in enumerate(_own_names(tables))}
    graph: Graph = []
    for number, table in enumerate(tables):
        targets = {numbers.get(key.table.lower()) for key in table.foreign_keys}
        declared = {name for key in table.foreign_keys for name in key.columns}
        for column in table.columns:
            parts = words.words_in(column.name)
            if len(parts) > 1 and parts[-1] == "id" and column.name not in declared:
                targets.add(by_stems.get(tuple(words.stems(parts[:-1]))))
        graph.append({target for target in targets if target is not None and target != number})
    return graph


def _way(joined: Graph, start: int, goals: set[int]) -> set[int]:
    """The tables between one and the nearest goal. A table that all join to is a poor way."""
    pending: list[tuple[float, int, tuple[int, ...]]] = [(0.0, start, ())]
    seen = set()
    while pending and goals:
        cost, number, way = heapq.heappop(pending)
        if number in goals:
            return set(way[1:])
        if number not in seen and len(way) < _LONGEST_JOIN:
            seen.add(number)
            cost += 1 + (len(joined[number]) / 8 if way else 0)
            for other in joined[number]:
                heapq.heappush(pending, (cost, other, (*way, number)))
    return set()
