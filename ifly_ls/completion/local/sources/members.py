"""The members of the type or module before a dot, inherited ones too."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ifly_ls.completion.local.sources.evidence import Evidence, TokenSource, silence
from ifly_ls.completion.local.step import Step
from ifly_ls.completion.local.tokens import MEMBER_MARKS, bare, parts_of
from ifly_ls.index.arrays import Array
from ifly_ls.syntax.outline import Kind

_MOST_PROPOSALS = 12
_FEATURES = {
    "known": "The receiver's type is known.",
    "guessed": "That type is a guess from how the receiver is used.",
    "rivals": "How many of its members begin as typed.",
    "is_member": "The token is one of its members.",
    "share": "The same, shared out among those that begin as typed.",
    "is_function": "The token is one of its functions.",
    "is_field": "The token is one of its fields.",
    "is_next": "The token is declared right after a member that the line above uses.",
}


class Members(NamedTuple):
    kinds: dict[str, Kind]  # by name, the likelier first
    is_guessed: bool  # the receiver's type
    successors: set[str]  # those declared right after one that the line above uses
    is_complete: bool = False  # the type can have no other member


_NONE = Members({}, False, set())


def _consult(step: Step) -> Evidence:
    kinds, is_guessed, successors, _ = members_at(step)
    if not kinds:
        return silence(_FEATURES)
    fitting = step.fitting(list(kinds))
    shared = 1, is_guessed, np.log1p(len(fitting))

    def describe(tokens: Sequence[str]) -> Array:
        table = np.zeros((len(tokens), len(_FEATURES)), np.float32)
        table[:, :3] = shared
        for row, name in zip(table, map(bare, tokens), strict=True):
            if (kind := kinds.get(name)) is not None:
                share = 1 / max(len(fitting), 1)
                row[3:] = 1, share, kind == Kind.FUNCTION, kind == Kind.FIELD, name in successors
        return table

    return Evidence(fitting[:_MOST_PROPOSALS], describe)


def members_at(step: Step) -> Members:
    if step.context[-1] not in MEMBER_MARKS or step.nesting.in_comment:
        return _NONE
    return step.line.remember(("members", step.done), lambda: _looked_up(step))


def _looked_up(step: Step) -> Members:
    line, text = step.line, "".join(step.done)
    types = line.file.types
    receiver = types.receiver(line.with_text(text), line.row, len(line.indent + text))
    if receiver is None:
        return _NONE
    symbols = types.offered(receiver, line.row)
    names = [symbol.name for symbol in symbols]
    above = "".join(line.above[:1])
    successors = {b for a, b in pairwise(names) if f".{a}" in above}
    words = {word for name in step.names[:-1] for word in parts_of(name)}

    def likelihood(name: str) -> float:
        uses = 4 * line.nearby.count(name) + line.related.count(name)
        return uses + 10 * (name in successors) + 20 * len(words.intersection(parts_of(name)))

    ranked = sorted(symbols, key=lambda symbol: -likelihood(symbol.name))
    return Members(
        {s.name: s.kind for s in ranked}, receiver.guessed, successors, types.is_complete(receiver)
    )


MEMBERS = TokenSource("members", _FEATURES, _consult)
