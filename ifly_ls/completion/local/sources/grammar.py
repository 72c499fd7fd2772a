"""What kind of token fits: open brackets and quotes, the kind of the tokens before, and the shape
of the lines around. It knows no language; the ranker has learnt what they have in common."""

from collections.abc import Sequence
from math import log1p

import numpy as np

from ifly_ls.completion.context.line import indent_of
from ifly_ls.completion.local.sources.evidence import Evidence, TokenSource
from ifly_ls.completion.local.step import Line, Step, per_line
from ifly_ls.completion.local.tokens import (
    CLOSER_OF,
    KINDS,
    NEWLINE,
    bare,
    kind_of,
    parts_of,
)
from ifly_ls.index.arrays import Array, top_k

_ONE_HOT = np.eye(len(KINDS), dtype=np.float32)
_MOST_BY_SHAPE = 3
_LATELY = 5  # lines
_FEW_ROWS = 50


def _each_kind(name: str, subject: str) -> dict[str, str]:
    return {f"{name} {kind}": f"{subject} is {kind}." for kind in KINDS}


_FEATURES = {
    "length": "How long the token is.",
    "words": "How many words it has.",
    "spaced": "A space stands before it.",
    "is_typed": "It is typed in full.",
    "closes": "It closes the innermost open bracket or quote.",
    "closes_wrongly": "It closes another kind of bracket.",
    "equals_line_below": "The line below goes on so.",
    "after_kind": "Its share of what follows tokens of the last one's kind.",
    "after_two_kinds": "The same for the kinds of the last two.",
    "kind_after_kinds": "Its kind's share of what follows those two kinds.",
    "kind_after_token": "Its kind's share of what follows the last token.",
    **_each_kind("is", "The token"),
    **_each_kind("after", "The last token"),
    **_each_kind("second after", "The second last token"),
    "in_list": "The cursor's block is a list or a call.",
    "in_block": "The cursor's block opens with a brace or a colon.",
    "after_blank": "The line above is blank.",
    "deeper": "The line is indented deeper than the one above.",
    "shallower": "It is indented less.",
    "below_deeper": "The line below is indented deeper.",
    "below_closes": "The line below closes a bracket.",
    "below_closes_this": "It does, and is indented as this line is.",
    "copied_above": "The line above has a copy at hand.",
    "copied_lately": "The share of the last few lines that have one.",
    "rows_nearby": "How much text is at hand nearby.",
    "rows_related": "How much text the related files have.",
    "little_nearby": "Near 1 where there is hardly any text nearby.",
    "little_at_hand": "The same, with the related files.",
    "nothing_typed": "Nothing of the token is typed.",
    "typed_space": "Only its space is typed.",
    "typed_one": "One letter of it is typed.",
    "typed_length": "How many letters of it are typed.",
    "typed_words": "How many words of it are typed.",
    "tokens": "How many tokens of the line have come.",
    "width": "How wide the line is so far.",
    "in_call": "The innermost open bracket is a parenthesis.",
    "in_bracket": "It is another bracket.",
    "depth": "How many brackets are open.",
    "in_string": "A quote is open.",
    "in_comment": "The cursor is in a comment.",
    "last_name_is_new": "The line's last name stands nowhere nearby.",
    "new_names": "The share of the line's names that stand nowhere nearby.",
}


def _consult(step: Step) -> Evidence:
    line, nesting, typed, corpus = step.line, step.nesting, bare(step.typed), step.line.nearby
    opener = bare(step.done[nesting.brackets[-1]]) if nesting.brackets else ""
    closer = nesting.quote or CLOSER_OF.get(opener, "")
    last, second = kind_of(step.context[-1]), kind_of(step.context[-2])
    after_one, after_two, kinds_after = _after_kinds(line, second, last)
    followers = corpus.kinds.take(step.following(corpus))
    kinds_after_token = np.bincount(followers, minlength=len(KINDS)) / (len(followers) + 1)
    rest_below = "".join(line.below[:1]).strip().removeprefix("".join(step.done))
    shared = [
        *_ONE_HOT[last].tolist(),
        *_ONE_HOT[second].tolist(),
        *_layout(line),
        not typed,
        step.typed == " ",
        len(typed) == 1,
        log1p(len(typed)),
        log1p(len(parts_of(typed))),
        log1p(len(step.done)),
        (len(line.indent) + sum(map(len, step.done))) / 80,
        opener == "(",
        opener in ("[", "{"),
        log1p(len(nesting.brackets)),
        bool(nesting.quote),
        nesting.in_comment,
        bool(step.names) and step.names[-1] not in corpus.number,
        sum(name not in corpus.number for name in step.names) / (len(step.names) or 1),
    ]

    def describe(tokens: Sequence[str]) -> Array:
        marks = list(map(bare, tokens))
        own = [
            (
                len(mark) ** 0.5 / 2,
                len(parts_of(mark)) / 2,
                token != mark,
                bool(typed) and mark == typed,
                bool(closer) and mark == closer,
                mark in (")", "]", "}") and mark != closer,
                bool(token) and rest_below.startswith(token),
            )
            for token, mark in zip(tokens, marks, strict=True)
        ]
        kinds = np.array(list(map(kind_of, marks)))
        spellings = corpus.spellings_of(tokens)
        table = np.empty((len(tokens), len(_FEATURES)), np.float32)
        shapes = after_one[spellings], after_two[spellings], kinds_after[kinds]
        parts = [
            np.array(own),
            np.array([*shapes, kinds_after_token.take(kinds)]).T,
            _ONE_HOT.take(kinds, 0),
        ]
        table[:, : -len(shared)] = np.concatenate(parts, axis=1)
        table[:, -len(shared) :] = shared
        return table

    usual = top_k(after_two + after_one, _MOST_BY_SHAPE).tolist()
    marks = [closer, NEWLINE, step.typed * bool(typed), *map(corpus.spelled, usual)]
    return Evidence([mark for mark in marks if mark.startswith(step.typed)], describe)


@per_line
def _after_kinds(line: Line, second: int, last: int) -> tuple[Array, Array, Array]:
    """What follows tokens of the last kind, and of the last two: roots of each spelling's share.
    Then each kind's share."""
    corpus, kinds = line.nearby, line.nearby.kinds
    one = np.flatnonzero(kinds[1:-1] == last) + 2
    two = one[kinds.take(one - 2) == second]
    after_one, after_two = (
        np.sqrt(np.bincount(corpus.spellings.take(p), minlength=2 * corpus.size + 1) / (len(p) + 1))
        for p in (one, two)
    )
    by_kind = np.bincount(kinds.take(two), minlength=len(KINDS)) / (len(two) + 1)
    return after_one, after_two, by_kind


@per_line
def _layout(line: Line) -> list[float]:
    opener, above, below = ("".join(side[:1]) for side in (line.openers, line.above, line.below))
    indent, closes = len(line.indent), below.lstrip().startswith((")", "]", "}"))
    lately = map(str.strip, line.above[:_LATELY])
    copied = [line.nearby.copies[text] + line.related.copies[text] > 1 for text in lately]
    return [
        opener.endswith(("(", "[")),
        opener.endswith(("{", ":")),
        line.is_after_blank,
        indent > indent_of(above),
        indent < indent_of(above),
        indent_of(below) > indent,
        closes,
        closes and indent_of(below) == indent,
        any(copied[:1]),
        sum(copied) / (len(copied) or 1),
        log1p(len(line.nearby.rows)) / 4,
        log1p(len(line.related.rows)) / 4,
        _FEW_ROWS / (_FEW_ROWS + len(line.nearby.rows)),
        _FEW_ROWS / (_FEW_ROWS + len(line.nearby.rows) + len(line.related.rows)),
    ]


GRAMMAR = TokenSource("grammar", _FEATURES, _consult)
