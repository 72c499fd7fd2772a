"""What is known of a passage as an answer. `scripts/fit/questions.py` fits the weights."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ifly_ls.index.arrays import Array
from ifly_ls.index.roles import Role
from ifly_ls.knowledge.answers.passages import Passage
from ifly_ls.knowledge.relevance import word_shares
from ifly_ls.knowledge.request import KnowledgeRequest
from ifly_ls.ranking.network import Features, Network
from ifly_ls.search.query import Query
from ifly_ls.search.ranking import asks_for
from ifly_ls.syntax.outline import Kind

_UNRANKED = 300
_LEAST_SPREAD = 0.07
_CLOSEST = 5  # passages
_PROSE = (".md", ".mdx", ".rst", ".txt", ".adoc")
_OF_THE_PAST = re.compile(r"(?i)change|history|news|release|migrat|versioned")
_NUMBER = re.compile(r"[=:] *[`'\"]*\d|define \w+ +\(?\d")

BY_WORDS = {
    "rank": "Its chunk's rank in the first search.",
    "second_rank": "The best in the later ones.",
    "words": "How much of the question it has.",
    "related": "How much of the related words.",
    "by_file": "The best of both in its file.",
    "led": "How much the best passages name what it defines.",
    "prose": "It is of a manual.",
    "data": "It is of some other text that is no code.",
    "test": "It is a test, an example or borrowed, and none is asked for.",
    "past": "Its file tells of earlier versions.",
    "first": "It begins its chunk.",
    "parts": "How many passages its chunk has.",
    "size": "Its length.",
    # Each of these is weighed by the chance of the intent.
    "behaviour_number": "It sets something to a number.",
    "behaviour_default": "It speaks of a default.",
    "flow_function": "It is of a function.",
    "flow_calls": "How many brackets its code opens.",
    "where_function": "It is of a function.",
    "usage_prose": "It is of a manual.",
    "usage_example": "It is an example, or borrowed.",
    "project_manifest": "It opens the README, the licence or a manifest.",
}
BY_MEANING = {
    "cosine": "The reranker's, with the question.",
    "chunk_cosine": "The best of its chunk's.",
    "like_best": "The reranker's, with the closest passages.",
}
_FITTED = Path(__file__).with_name("fitted")
WITH_WORDS = Network(_FITTED / "words.npz", BY_WORDS)
WITH_MEANING = Network(_FITTED / "meaning.npz", BY_WORDS | BY_MEANING)


@dataclass
class Evidence:
    """How a passage was found."""

    rank: int = _UNRANKED
    second_rank: int = _UNRANKED
    led: float = 0.0
    is_manifest: bool = False


def by_words(
    request: KnowledgeRequest, related: Query, found: Mapping[Passage, Evidence]
) -> Features:
    passages, evidence, intent = list(found), found.values(), request.intent
    own, alike = (_shares(query, passages) for query in (request.query, related))
    roles = np.array([p.role for p in passages])
    unasked = [role for role in (Role.TEST, Role.BORROWED) if not asks_for(role, request.question)]
    is_text, is_code = roles == Role.DOCUMENT, roles == Role.SOURCE
    is_prose = is_text & [p.path.lower().endswith(_PROSE) for p in passages]
    is_function = is_code & [bool(p.symbol and p.symbol.kind == Kind.FUNCTION) for p in passages]
    has_number = np.array([bool(_NUMBER.search(p.text)) for p in passages])
    has_default = np.array(["default" in p.text.lower() for p in passages])
    return {
        "rank": -np.log1p([each.rank for each in evidence]),
        "second_rank": -np.log1p([each.second_rank for each in evidence]),
        "words": own,
        "related": alike,
        "by_file": _best_of([p.uri for p in passages], own + alike),
        "led": np.log1p([each.led for each in evidence]),
        "prose": is_prose,
        "data": is_text & ~is_prose,
        "test": np.isin(roles, unasked),
        "past": is_text & [bool(_OF_THE_PAST.search(p.path)) for p in passages],
        "first": np.array([p.number == 0 for p in passages]),
        "parts": np.log([p.count for p in passages]),
        "size": np.log([min(len(p.text), 1000) + 50 for p in passages]),
        "behaviour_number": intent.behaviour * has_number,
        "behaviour_default": intent.behaviour * has_default,
        "flow_function": intent.flow * is_function,
        "flow_calls": intent.flow * is_code * np.log1p([p.text.count("(") for p in passages]),
        "where_function": intent.where * is_function,
        "usage_prose": intent.usage * is_prose,
        "usage_example": intent.usage * (roles == Role.BORROWED),
        "project_manifest": intent.project * np.array([each.is_manifest for each in evidence]),
    }


def by_meaning(passages: Sequence[Passage], vectors: Array, asked: Array) -> Features:
    cosines = vectors @ asked
    closest = vectors[np.argsort(-cosines, kind="stable")[:_CLOSEST]].mean(0)
    return {
        "cosine": (scaled := _standardized(cosines)),
        "chunk_cosine": _best_of([(p.uri, p.chunk) for p in passages], scaled),
        "like_best": _standardized(vectors @ closest),
    }


def _shares(query: Query, passages: Sequence[Passage]) -> Array:
    return _standardized(word_shares(query, [passage.text for passage in passages]))


def _standardized(values: Array) -> Array:
    """Among many that are all alike, a small difference must not seem vast."""
    scaled: Array = (values - values.mean()) / max(values.std(), _LEAST_SPREAD)
    return scaled


def _best_of(groups: list[object], values: Array) -> Array:
    """For each value, the best of its group."""
    best = dict(sorted(zip(groups, values.tolist(), strict=True), key=lambda each: each[1]))
    return np.array([best[group] for group in groups])
