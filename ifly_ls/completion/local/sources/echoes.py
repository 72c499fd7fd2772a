"""Names that repeat the words of others: `self.total = total`, `Order order`, `getMaxSize`."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath

import numpy as np

from ifly_ls.completion.local.sources.evidence import Evidence, TokenSource
from ifly_ls.completion.local.sources.names import salient
from ifly_ls.completion.local.step import Line, Step, per_line
from ifly_ls.completion.local.tokens import bare, is_name, part_spans, parts_of, tokenize
from ifly_ls.index.arrays import Array

_SALIENT, _MOST_SHARING, _MOST_COMPOUNDS = 80, 4, 4
_FEATURES = {
    "is_last_name": "The token is the line's last name.",
    "is_name_before": "It is the name before that.",
    "is_first_name": "It is the line's first name.",
    "in_line": "It stands in the line.",
    "same_words_in_line": "It stands in the line, perhaps in another letter case.",
    "follows_so_in_line": "It has followed the last token earlier in the line.",
    "words_in_last_name": "The share of its words that the line's last name has.",
    "words_of_last_name": "The share of that name's words that it has.",
    "words_in_line": "The share of its words that the line has.",
    "in_line_above": "It stands in the line above.",
    "words_in_line_above": "The share of its words that the line above has.",
    "in_line_below": "It stands in the line below.",
    "in_opener": "It stands in the first line of the cursor's block.",
    "in_openers": "It stands in the first line of any block around.",
    "words_in_openers": "The share of its words that those lines have.",
    "words_in_file_name": "The share of its words that the file's name has.",
    "compound": "How high it ranks as a new name that ends as one at hand does.",
    "is_parameter": "It is a parameter of a block around.",
    "is_variable": "It is a variable in scope.",
}


def _consult(step: Step) -> Evidence:
    line, names = step.line, step.names
    last, before = ["", "", *names][:-3:-1]
    last_words, line_words = set(parts_of(last)), _words(names)
    folded = set(map(parts_of, names))
    marks = list(map(bare, step.done))
    repeats = {b for a, b in zip(marks, step.done[1:], strict=False) if a == marks[-1]}
    above, below, opener, openers, words_above, opener_words, file_words = _neighbours(line)
    at_hand = salient(line, _SALIENT)
    typed = bare(step.typed)
    fitting = [name for name in at_hand if name.startswith(typed)]
    sharing = [name for name in fitting if not line_words.isdisjoint(parts_of(name))]
    recased = [variant for name in (last, before) for variant in _recased(name)]
    compounds = dict.fromkeys(_compounds(step, [*names[::-1], *at_hand]))
    ranks = {name: 1 / rank for rank, name in enumerate(list(compounds)[:_MOST_COMPOUNDS], 1)}

    def features(token: str) -> tuple[float, ...]:
        if not is_name(token):
            return (0, 0, 0, 0, 0, token in repeats, *[0] * (len(_FEATURES) - 6))
        name = bare(token)
        words = parts_of(name)
        count = len(words) or 1
        return (
            name == last,
            name == before,
            name in names[:1],
            name in names,
            words in folded,
            token in repeats,
            len(last_words.intersection(words)) / count,
            len(last_words.intersection(words)) / (len(last_words) or 1),
            len(line_words.intersection(words)) / count,
            name in above,
            len(words_above.intersection(words)) / count,
            name in below,
            name in opener,
            name in openers,
            len(opener_words.intersection(words)) / count,
            len(file_words.intersection(words)) / count,
            ranks.get(name, 0),
            name in line.parameters,
            name in line.variables,
        )

    def describe(tokens: Sequence[str]) -> Array:
        return np.array(list(map(features, tokens)), np.float32)

    proposals = step.fitting([*names[-4:], *recased, *ranks, *sharing[:_MOST_SHARING]])
    proposals += [token for token in sorted(repeats) if token.startswith(step.typed)]
    return Evidence(proposals, describe)


@per_line
def _neighbours(line: Line) -> tuple[set[str], ...]:
    sides = (line.above[:1], line.below[:1], line.openers[:1], line.openers)
    names = [{bare(token) for token in tokenize(side) if is_name(token)} for side in sides]
    stem = PurePosixPath(line.file.parse.file.path).stem
    return (*names, _words(names[0]), _words(names[3]), _words([stem]))


def _words(names: Iterable[str]) -> set[str]:
    return {word for name in names for word in parts_of(name)}


def _recased(name: str) -> list[str]:
    name = name.lstrip("_")
    return [name[0].lower() + name[1:], name[0].upper() + name[1:]] if name else []


def _compounds(step: Step, names: Sequence[str]) -> Iterator[str]:
    """New names that go on from the typed one as a name at hand does: `getMa` and `maxSize`."""
    typed, known = bare(step.typed), step.line.nearby.number
    for start, _ in part_spans(typed):
        beginning = typed[start:]
        initial = beginning[0].swapcase()
        for name in names if len(typed) > 1 else ():
            name = name.lstrip("_")
            if name.startswith((beginning, initial + beginning[1:])) and len(name) > len(beginning):
                compound = typed + name[len(beginning) :]
                if compound not in known:
                    yield compound


ECHOES = TokenSource("echoes", _FEATURES, _consult)
