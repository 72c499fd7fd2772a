"""The places at hand whose token may come next, and how like the cursor's each one is."""

from itertools import chain, pairwise
from math import log1p
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz, process

from ifly_ls.completion.local import passages
from ifly_ls.completion.local.alignment import alignment
from ifly_ls.completion.local.corpus import WINDOW, Corpus, Setting
from ifly_ls.completion.local.rows import COLUMN, ROW_FEATURES, row_features
from ifly_ls.completion.local.step import Line, Step, per_line
from ifly_ls.completion.local.tokens import CLOSER_OF, LOWER, QUOTES, bare, is_name, kind_of
from ifly_ls.index.arrays import Array

_NEARBY, _RELATED, _USAGES = 96, 48, 24  # places that are looked at closely
_WELL_KNOWN = 12  # uses of a name at hand, beyond which the project's others add little
_FADING = 0.85 ** np.arange(WINDOW, dtype=np.float32)  # far tokens of a context count less
_ORDINALS = ("last", "second last", "third last", "fourth last", "fifth last", "sixth last")
# A prescore, which only chooses the places for a closer look.
_PRESCORE_ROW = {
    "nearness": 2.5,
    "above": 0.5,
    "recency": 0.7,
    "like_above": 1.5,
    "same_indent": 0.5,
}
_PRESCORE_TOKENS = (2.0, 1.5, 1.0)  # for the same last token, second last and third last

PLACE_FEATURES = {
    **{f"same_{n}": f"The {nth} token is the same." for n, nth in enumerate(_ORDINALS, 1)},
    **{
        f"rare_{n}": f"How rare the {nth} token is, if so."
        for n, nth in enumerate(_ORDINALS[:3], 1)
    },
    **{
        f"kind_{n}": f"The {nth} token is of the same kind."
        for n, nth in enumerate(_ORDINALS[:3], 1)
    },
    "same_last_name": "The last name is the same.",
    "same_callee": "The name before the innermost open bracket is the same.",
    "same_argument": "As many commas have come since that bracket.",
    "same_head": "The line begins with the same token.",
    "same_column": "As many tokens of the line have come.",
    "same_quoting": "Both are in a string, or neither is.",
    "rare_last_name": "How rare the last name is, if it is the same.",
    "rare_callee": "How rare the callee is, if it is the same.",
    "rare_head": "How rare the line's first token is, if it is the same.",
    "match": "How many tokens before it are the same without a break.",
    "whole_line": "All of the line so far is the same.",
    "rare_match": "The rarity of the tokens before it that are the same, the last counting most.",
    "like_last_name": "How alike the two last names are spelled.",
    "in_line": "Its token stands in the cursor's line already.",
    "like_line": "How many rare names its row shares with the cursor's line.",
    "aligned": "How well the text before it aligns with that before the cursor.",
    "aligned_best": "How near that comes to the best alignment.",
    "rarity": "How rare its token is.",
    "is_name": "Its token is a name.",
    "left_out": "How many more places of its corpus there are than were looked at.",
    **ROW_FEATURES,
    "typed": "How many letters of the token are typed.",
    "starts_line": "The token begins the line.",
    "column": "How many tokens of the line have come.",
    "is_quoted": "The cursor is in a string.",
    "after_name": "The last token is a name.",
    "after_rare": "How rare the last token is.",
}


class Places(NamedTuple):
    tokens: list[str]
    features: Array  # a row of `PLACE_FEATURES` for each


class _Found(NamedTuple):
    """What one corpus says of its chosen places."""

    tokens: list[str]
    last_names: list[str]
    same_tokens: Array  # the last first
    kinds: Array  # of the last three tokens
    same_setting: Array
    own: Array  # the features from `like_line` to `left_out`
    rows: Array


def places_for(step: Step) -> Places:
    line, setting = step.line, _setting(step)
    corpora = [(line.nearby, _NEARBY), (line.related, _RELATED)]
    corpora += [(usages, _USAGES)] if (usages := _usages(step)) else []
    found = [_look_up(step, setting, corpus, count) for corpus, count in corpora]
    tokens = list(chain.from_iterable(each.tokens for each in found))
    last_names = list(chain.from_iterable(each.last_names for each in found))
    same, kinds, same_setting, own, rows = map(np.concatenate, list(zip(*found, strict=True))[2:])

    before = step.context[: -WINDOW - 1 : -1]
    rarity = _rarity(line, [*before, setting.last_name, setting.callee, setting.head])
    lengths = np.where(same.all(1), WINDOW, same.argmin(1))
    in_line = set(step.names)
    singles = [
        np.log1p(lengths),
        lengths >= min(len(step.done) + 1, WINDOW),
        same @ (rarity[:WINDOW] * _FADING),
        (process.cdist([setting.last_name], last_names, scorer=fuzz.ratio)[0] / 100) ** 2,
        np.frombuffer(bytes(map(in_line.__contains__, map(bare, tokens))), bool),
    ]
    shared = [
        log1p(len(bare(step.typed))),
        not step.done,
        log1p(len(step.done)) / 2,
        setting.is_quoted,
        is_name(before[0]),
        rarity[0],
    ]
    columns = [
        same[:, : len(_ORDINALS)],
        same[:, :3] * rarity[:3],
        kinds == list(map(kind_of, before[:3])),
        same_setting,
        same_setting[:, [0, 1, 3]] * rarity[WINDOW:],
        np.array(singles, np.float32).T,
        own,
        rows,
        np.array([shared], np.float32).repeat(len(tokens), 0),
    ]
    return Places(tokens, np.concatenate(columns, axis=1, dtype=np.float32))


@per_line
def prescores(line: Line, corpus: Corpus) -> Array:
    """Per place, by its row alone."""
    columns = row_features(line, corpus)[:, [COLUMN[name] for name in _PRESCORE_ROW]]
    by_row: Array = columns @ np.array(list(_PRESCORE_ROW.values()), np.float32)
    return by_row.take(corpus.row_of)


def _look_up(step: Step, setting: Setting, corpus: Corpus, count: int) -> _Found:
    line, is_nearby = step.line, corpus is step.line.nearby
    # Far from the cursor, a place needs the same last token or the same first letter.
    among = None if is_nearby or bare(step.typed) else step.following(corpus)
    pool = places = corpus.fitting(step.typed, among)
    context = corpus.numbers(step.context[-WINDOW:])
    aligned = alignment(step) if is_nearby else None
    if len(pool) > count:
        prescore = prescores(line, corpus).take(pool)
        if aligned is not None:
            prescore += aligned.take(pool)
        for back, worth in enumerate(_PRESCORE_TOKENS[: 1 if is_nearby else None], 1):
            prescore += (corpus.ids.take(pool - back) == context[-back]) * np.float32(worth)
        places = pool.take(_highest(prescore, count))

    windows, settings = corpus.windows[places - WINDOW][:, ::-1], corpus.settings.take(places, 0)
    ids, rows = corpus.ids.take(places), corpus.row_of.take(places)
    own = np.zeros((6, len(places)), np.float32)
    own[0] = _like_line(step, corpus).take(rows)
    if aligned is not None:
        own[1] = aligned.take(places) / 5
        own[2] = np.exp(2 * (own[1] - aligned.max() / 5))
    own[3], own[4] = corpus.rarity.take(ids), corpus.kind.take(ids) >= LOWER
    own[5] = log1p((len(pool) - len(places)) / count) / 2
    numbered = [corpus.number.get(v, -2) if isinstance(v, str) else v for v in setting]
    return _Found(
        list(map(corpus.tokens.__getitem__, places.tolist())),
        list(map(corpus.vocabulary.__getitem__, settings[:, 0].tolist())),
        windows == context[::-1],
        corpus.kind.take(windows[:, :3]),
        settings == np.array(numbered, np.int32),
        own.T,
        row_features(line, corpus).take(rows, 0),
    )


def _highest(scores: Array, count: int) -> Array:
    """`argpartition` is many times slower where scores tie."""
    cut = np.partition(scores, -count)[-count]
    return np.concatenate([(scores > cut).nonzero()[0], (scores == cut).nonzero()[0]])[:count]


def _like_line(step: Step, corpus: Corpus) -> Array:
    """Per row: the rarity of the names that it shares with the cursor's line."""
    names = frozenset(step.names)
    return step.line.remember(("like line", corpus, names), lambda: corpus.likeness(names))


def _setting(step: Step) -> Setting:
    marks, depth, commas, callee = step.context[::-1], 0, 0, ""
    for back, mark in enumerate(marks):
        commas += mark == "," and not depth
        depth += (mark in ")]}") - (mark in CLOSER_OF)
        if depth < 0:
            callee = next(filter(is_name, marks[back:]), "")
            break
    return Setting(
        next(filter(is_name, marks), ""),
        callee,
        commas if callee else -1,
        bare(step.done[0]) if step.done else "",
        len(step.done),
        sum(mark in QUOTES for mark in marks[: len(step.done)]) % 2 == 1,
    )


def _rarity(line: Line, tokens: list[str]) -> Array:
    near, far = (each.rarity.take(each.numbers(tokens)) for each in (line.nearby, line.related))
    rarity: Array = np.sqrt(near * far)
    return rarity


def _usages(step: Step) -> Corpus | None:
    """The project's lines that hold the last name of this line that is rare at hand."""
    line = step.line
    for earlier, name in list(pairwise(["", *step.names]))[:-3:-1]:
        if len(name) > 2 and line.nearby.count(name) + line.related.count(name) < _WELL_KNOWN:
            return _usages_of(line, name, earlier)
    return None


@per_line
def _usages_of(line: Line, name: str, earlier: str) -> Corpus | None:
    found = list(passages.usages(line.file, name, earlier, line.row))
    return Corpus(found) if found else None
