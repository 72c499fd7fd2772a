"""A callee's parameters against the names at hand, and how many arguments are still to come."""

from collections.abc import Sequence

import numpy as np

from ifly_ls.completion.context.line import indent_of
from ifly_ls.completion.local.sources.evidence import Evidence, TokenSource, silence
from ifly_ls.completion.local.sources.names import salient
from ifly_ls.completion.local.step import Line, Step
from ifly_ls.completion.local.tokens import CLOSER_OF, bare, is_name, parts_of
from ifly_ls.index.arrays import Array
from ifly_ls.syntax import catalogue, signatures
from ifly_ls.syntax.outline import Kind

_AT_HAND, _MOST_MATCHES, _MOST_KEYWORDS = 60, 3, 4
_FEATURES = {
    "known": "The open call's parameters are known.",
    "starts_argument": "An argument begins here.",
    "more_to_come": "Another parameter follows this one.",
    "too_many": "The parameters are used up.",
    "is_parameter": "The token is this parameter's name.",
    "is_at_hand": "It is that, and a variable in scope.",
    "like_parameter": "How many words it shares with this parameter's name.",
    "is_unused_parameter": "It names a parameter that has not been passed.",
    "fits_count": "It is a comma or a bracket that fits the number of parameters.",
    "next_is_at_hand": "A variable in scope has the next parameter's name.",
    "last_was_parameter": "The last token is this parameter's name.",
}


def _consult(step: Step) -> Evidence:
    overloads, given = open_call(step)
    if not overloads:
        return silence(_FEATURES)
    position = given.count(",")
    wanted, following = (
        [o[at] for o in overloads if at < len(o)] for at in (position, position + 1)
    )
    unused = [name for each in overloads for name in each if name not in given]
    wanted_words = [set(parts_of(name)) for name in wanted]
    at_hand = salient(step.line, _AT_HAND)
    may_end = any(len(each) == position + bool(given) for each in overloads)

    def likeness(name: str) -> float:
        words = set(parts_of(name))
        return max((len(words & w) / (len(words | w) or 1) for w in wanted_words), default=0)

    def features(mark: str) -> tuple[float, ...]:
        return (
            1,
            not given or given[-1] == ",",
            bool(following),
            not wanted,
            mark in wanted,
            mark in wanted and mark in step.line.variables,
            likeness(mark) if is_name(mark) else 0,
            mark in unused,
            (mark == "," and bool(following)) or (mark == ")" and may_end),
            not step.line.variables.isdisjoint(following),
            bool(given) and given[-1] in wanted,
        )

    def describe(tokens: Sequence[str]) -> Array:
        return np.array([features(bare(token)) for token in tokens], np.float32)

    matches = sorted(filter(likeness, at_hand), key=likeness, reverse=True)
    names = step.fitting(matches)[:_MOST_MATCHES] + step.fitting(wanted + unused)[:_MOST_KEYWORDS]
    return Evidence(names if step.typed else [*names, ","], describe)


def open_call(step: Step) -> tuple[list[list[str]], list[str]]:
    """The parameters of each overload of the innermost open call, and the bare tokens of its
    arguments so far, without those inside other brackets."""
    line, nesting = step.line, step.nesting
    if nesting.quote or nesting.in_comment:
        return [], []
    if nesting.brackets and bare(step.done[nesting.brackets[-1]]) == "(":
        start = nesting.brackets[-1] + 1
        row, text = line.row, line.indent + "".join(step.done[:start])
        given = _outermost(step.done[start:])
    elif not nesting.brackets and line.openers and line.openers[0].endswith("("):
        row = line.opener_rows[0]
        text = line.lines[row].rstrip()
        earlier = (t for t in line.lines[row + 1 : line.row] if indent_of(t) == len(line.indent))
        given = ["," for each in earlier if each.rstrip().endswith(",")] + _outermost(step.done)
    else:
        return [], []
    return line.remember(("callee", row, text), lambda: _parameters(line, row, text)), given


def _outermost(tokens: Sequence[str]) -> list[str]:
    kept, depth = [], 0
    for mark in map(bare, tokens):
        depth -= mark in CLOSER_OF.values()
        if depth <= 0:
            kept.append(mark)
        depth += mark in CLOSER_OF
    return kept


def _parameters(line: Line, row: int, text: str) -> list[list[str]]:
    lines = [*line.lines[:row], text, *line.lines[row + 1 :]]
    found = []
    for path, number in line.file.types.callee(lines, row, len(text)):
        outline = line.file.project.outline(path)
        if outline and outline.symbols[number].kind == Kind.FUNCTION:
            table = catalogue.table(outline.language)
            found.append(signatures.parameters(outline.symbols[number], table))
    return found


ARGUMENTS = TokenSource("arguments", _FEATURES, _consult)
