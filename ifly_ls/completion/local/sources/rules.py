"""Idioms in which one token is plainly meant. Each rule names that token, or nothing."""

import re
from collections.abc import Mapping, Sequence
from itertools import chain, takewhile

import numpy as np

from ifly_ls.completion.local.arguments import open_call
from ifly_ls.completion.local.corpus import Corpus
from ifly_ls.completion.local.sources.evidence import Evidence, TokenSource
from ifly_ls.completion.local.sources.members import members_at
from ifly_ls.completion.local.step import Line, Step, per_line
from ifly_ls.completion.local.swaps import with_swaps
from ifly_ls.completion.local.tokens import (
    bare,
    is_name,
    parts_of,
    tokenize,
    tokens_of,
)
from ifly_ls.index.arrays import Array

_FEWEST_LETTERS = 3  # that must be typed of a name or a line
_SHORT_FILE = 40  # lines
_FEW_ROWS = 400  # at hand
_LEAST_FOR_LINE = 0.3  # of the ranker's chance; many lines only begin as a known one does
_LEAST_FOR_NAME = 0.5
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


def _name_just_written(step: Step) -> str:
    """Only one name at hand begins so, and the person has just written it."""
    if not (token := _only_name(step)):
        return ""
    corpus = step.line.nearby
    rows = corpus.row_of[corpus.among({bare(token)}).take(corpus.ids)]
    return token if corpus.recency.take(rows).any() else ""


def _only_name(step: Step) -> str:
    corpora, typed = (step.line.nearby, step.line.related), bare(step.typed)
    if len(typed) < _FEWEST_LETTERS or not is_name(typed):
        return ""
    names = {n for c in corpora for n in c.vocabulary[slice(*c.starting(typed))]}
    return step.fitting(list(names))[0] if len(names) == 1 else ""


def _known_line(step: Step) -> str:
    """Only one line begins so, of those just typed, repeated, or below the same two lines."""
    if len("".join(step.done) + step.typed) < _FEWEST_LETTERS:
        return ""
    found: set[str] = set()
    for corpus in (step.line.nearby, step.line.related):
        places = _known_starts(step.line, corpus)
        for spelling in corpus.spellings_of(step.done):
            places = places[corpus.spellings.take(places) == spelling] + 1
        spellings = corpus.spellings.take(corpus.fitting(step.typed, places))
        found.update(map(corpus.spelled, set(spellings.tolist())))
    return found.pop() if len(found) == 1 else ""


@per_line
def _known_starts(line: Line, corpus: Corpus) -> Array:
    above, second = (corpus.hashes == hash(t.strip()) for t in [*line.above, "", ""][:2])
    # Lines that the person has just typed one below the other begin alike, and then differ.
    is_fresh = (corpus.recency > 0) & ~above
    follows = np.roll(above, 1) & np.roll(second, 2)
    starts: Array = corpus.row_starts[is_fresh | (corpus.row_copies > 1) | follows]
    return starts


_RULES = (
    _known_line,
    _only_member,
    _arguments_in_scope,
    _field_from_parameter,
    _member_named_as_key,
    _same_call,
    _parallel_line,
    _name_just_written,
)
_SURE_RULES = (_only_member, _field_from_parameter, _same_call, _name_just_written)


def plainly_meant(step: Step, chances: Mapping[str, float]) -> str:
    """The token of an idiom that decides, or nothing.

    The ranker doubts idioms that commits seldom hold or often break, yet people expect them. The
    less sure ones decide only where there is little text for the ranker to know better by.
    """
    has_little = _has_little(step.line)
    for rule, token in zip(_RULES, _meant_by(step), strict=True):
        is_doubted = rule is _known_line and chances.get(token, 0) < _LEAST_FOR_LINE
        if token and token in chances and (has_little or rule in _SURE_RULES) and not is_doubted:
            return token
    return ""


def name_meant(step: Step, chances: Mapping[str, float]) -> str:
    """Without a model, and with little text: the only name that begins so, if it is likely."""
    token = _only_name(step) if _has_little(step.line) else ""
    return token if token and chances.get(token, 0) >= _LEAST_FOR_NAME else ""


def _has_little(line: Line) -> bool:
    rows = len(line.nearby.rows) + len(line.related.rows)
    return len(line.lines) <= _SHORT_FILE or rows <= _FEW_ROWS


def _meant_by(step: Step) -> list[str]:
    """The token of each rule."""
    return step.line.remember(
        ("meant", step.done, step.typed),
        lambda: [token if (token := rule(step)).startswith(step.typed) else "" for rule in _RULES],
    )


def _consult(step: Step) -> Evidence:
    meant = _meant_by(step)
    return Evidence(
        list(filter(None, meant)),
        lambda tokens: np.array([[bool(t) and t == m for m in meant] for t in tokens], np.float32),
    )


RULES = TokenSource("rules", {rule.__name__[1:]: rule.__doc__ or "" for rule in _RULES}, _consult)
