"""Idioms in which one token is plainly meant. Each rule names that token, or nothing."""

import re
from collections.abc import Sequence
from itertools import chain, takewhile

import numpy as np

from ifly_ls.completion.local.sources.arguments import open_call
from ifly_ls.completion.local.sources.evidence import Evidence, TokenSource
from ifly_ls.completion.local.sources.members import members_at
from ifly_ls.completion.local.step import Step
from ifly_ls.completion.local.swaps import with_swaps
from ifly_ls.completion.local.tokens import (
    bare,
    is_name,
    parts_of,
    tokenize,
    tokens_of,
)

_FIELD = re.compile(r"(?:(?:self|this)(?:\.|->)|_|@|(?=\w+_ ?=))(\w+) ?=")
_KEY = re.compile(r"""(?<![\w.])(\w+)["']?(?:: ?|=| = )([a-z_]\w*)\.$""")
_CALL = re.compile(r"(?:[\w$]+(?:\.|->))+[\w$]+\(")


def _only_member(step: Step) -> str:
    """`order.to`, where the type has one such member."""
    members = members_at(step)
    fitting = step.fitting(list(members.kinds))
    return fitting[0] if bare(step.typed) and len(fitting) == 1 and not members.is_guessed else ""


def _arguments_in_scope(step: Step) -> str:
    """`send(`, where the parameters so far have been passed by their own names, and there is a
    variable of the next one's name."""
    overloads, given = open_call(step)
    if len(overloads) != 1:
        return ""
    (names,) = overloads
    passed = list(takewhile(step.line.variables.__contains__, names))
    marks = [mark for name in passed for mark in (",", name)][1:] + [")"] * (passed == names)
    if given != marks[: len(given)] or len(given) == len(marks) or 2 * len(passed) < len(names):
        return ""
    mark = marks[len(given)]
    return step.space + mark if is_name(mark) else mark


def _field_from_parameter(step: Step) -> str:
    """`self.total = `, in a function with that parameter."""
    if not (field := _FIELD.fullmatch("".join(step.done))):
        return ""
    same = sorted(name for name in step.line.parameters if parts_of(name) == parts_of(field[1]))
    return " " * step.done[-1].startswith(" ") + same[-1] if same else ""


def _member_named_as_key(step: Step) -> str:
    """`maxSize: opts.`, where the receiver has that member, or is a variable of unknown type."""
    if step.context[-1] != "." or not (found := _KEY.search("".join(step.done))):
        return ""
    key, receiver = found.groups()
    members = members_at(step)
    if members.kinds and not members.is_guessed:
        return next((name for name in members.kinds if parts_of(name) == parts_of(key)), "")
    is_entry = " = " not in found[0] and receiver not in ("self", "this")
    return key if is_entry and receiver in step.line.variables else ""


def _same_call(step: Step) -> str:
    """Among statements that all begin `group.add_argument(`."""

    def make() -> list[str]:
        above, below = step.line.siblings_above, step.line.siblings_below
        starts = [found[0] if (found := _CALL.match(t)) else "" for t in [*above[:2], *below[:1]]]
        is_run = len(starts) > 1 and starts[0] and starts.count(starts[0]) > 1
        return tokenize(starts[:1])[:-1] if above and is_run else []

    tokens = step.line.remember("same call", make)
    is_begun = list(step.done) == tokens[: len(step.done)]
    return tokens[len(step.done)] if is_begun and len(step.done) < len(tokens) else ""


def _parallel_line(step: Step) -> str:
    """`"blue": ` next to `"red": Colour.RED,`, whose own word comes again later in the line."""
    if all(map(is_name, step.done)):
        return ""
    models = map(tokens_of, [*step.line.siblings_above[:2], *step.line.siblings_below[:2]])
    found = {token for model in models if (token := _after_model(step.done, model))}
    return found.pop() if len(found) == 1 else ""


def _after_model(done: Sequence[str], model: Sequence[str]) -> str:
    pairs = [(old, new) for old, new in zip(model, done, strict=False) if old != new]
    if not pairs or len(model) <= len(done) or not all(map(is_name, chain(*pairs))):
        return ""
    swap = [(bare(pairs[0][0]), bare(pairs[0][1]))]
    whole = [with_swaps(token, swap) for token in model]
    is_repeated = sum(a != b for a, b in zip(model, whole, strict=True)) > 1
    return whole[len(done)] if is_repeated and whole[: len(done)] == list(done) else ""


_RULES = (
    _only_member,
    _arguments_in_scope,
    _field_from_parameter,
    _member_named_as_key,
    _same_call,
    _parallel_line,
)


def meant_by(step: Step) -> list[str]:
    """The token of each rule."""
    return [token if (token := rule(step)).startswith(step.typed) else "" for rule in _RULES]


def _consult(step: Step) -> Evidence:
    meant = meant_by(step)
    return Evidence(
        list(filter(None, meant)),
        lambda tokens: np.array([[bool(t) and t == m for m in meant] for t in tokens], np.float32),
    )


RULES = TokenSource("rules", {rule.__name__[1:]: rule.__doc__ or "" for rule in _RULES}, _consult)
