"""The whole project's names: those that it defines, and how often it uses each."""

from collections.abc import Sequence

import numpy as np

from ifly_ls.completion.context.file import FileContext
from ifly_ls.completion.local.sources.evidence import Evidence, TokenSource
from ifly_ls.completion.local.step import Line, Step
from ifly_ls.completion.local.tokens import bare, is_name
from ifly_ls.index import words
from ifly_ls.index.arrays import Array, Tally

_SHORTEST_BEGINNING = 2  # one letter begins too many names to choose among
_MOST_DEFINITIONS, _SPELLED, _MOST_PROPOSALS = 3000, 16, 5
_MOST_USES = 4000  # of the last name, whose followers are counted
_FEATURES = {
    "uses": "How often the project has the name.",
    "after_last_name": "How often it is the next name there after the line's last.",
    "after_last_name_share": "Its share of those next names.",
    "defined_rank": "How high it ranks among the defined names that begin as typed.",
    "defined_rivals": "How many defined names begin as typed.",
}


def _consult(step: Step) -> Evidence:
    line, typed = step.line, bare(step.typed)
    defined: list[str] = []
    if len(typed) >= _SHORTEST_BEGINNING and is_name(typed):
        defined = line.remember(("defined", typed[:4]), lambda: _defined(line, typed[:4]))
    fitting = step.fitting(defined)
    ranks = {token: 1 / rank for rank, token in enumerate(fitting, 1)}
    last = step.names[-1] if step.names else ""
    followers = line.remember(("followers", last), lambda: _followers(line.file, last))
    uses: dict[int, int] = line.remember("uses in the project", dict)

    def describe(tokens: Sequence[str]) -> Array:
        keys = words.keys(bare(token) if is_name(token) else "" for token in tokens).tolist()
        if new := [key for key in keys if key not in uses]:
            found = line.file.index.count("token_name", np.array(new, np.uint32))
            uses.update(zip(new, found.tolist(), strict=True))
        table = np.zeros((len(tokens), len(_FEATURES)), np.float32)
        table[:, 0] = np.log1p([uses[key] for key in keys]) / 2
        counts = np.array([followers.get(key, 0) for key in keys])
        counts[0] = total = followers.get(-1, 0)
        table[:, 1] = np.log1p(counts)
        table[:, 2] = counts / (total + 0.5)
        table[:, 3] = [ranks.get(token, 0) for token in tokens]
        table[:, 4] = np.log1p(len(fitting))
        return table

    return Evidence(fitting[:_MOST_PROPOSALS], describe)


def _defined(line: Line, beginning: str) -> list[str]:
    """Defined names that begin so in either letter case: the much used and the visible first."""
    file, index = line.file, line.file.index
    symbols = index.holding("symbol_head", *words.head_range(beginning))[0][-_MOST_DEFINITIONS:]
    if not len(symbols):
        return []
    keys, files = index.take("symbol_name", symbols), index.file_of("symbol", symbols)
    family = index.column("file_family")
    scores = np.log1p(index.count("token_name", keys)) / 2 + 3 * file.related.likeness[files]
    scores += (file.visibility[files] > 0) * 2 + (family[files] == family[file.number]) * 3
    order = np.argsort(-scores, kind="stable")
    best = order[np.sort(np.unique(keys[order], return_index=True)[1])][:_SPELLED]
    rows = index.take("symbol_row", symbols[best])
    # The index has only the hashes of names. Most are spelled at hand, and for the others a line
    # is quicker to unpack than an outline.
    spelled = {
        words.key(name): name
        for corpus in (line.nearby, line.related)
        for start in (beginning, beginning[0].swapcase() + beginning[1:])
        for name in corpus.vocabulary[slice(*corpus.starting(start))]
    }
    wanted = keys[best].tolist()
    for key, number, row in zip(wanted, files[best].tolist(), rows.tolist(), strict=True):
        if key not in spelled:
            spelled |= {words.key(n): n for n in words.names_in(index.lines(number)[row][:500])}
    return [spelled[key] for key in wanted if key in spelled]


def _followers(file: FileContext, name: str) -> dict[int, float]:
    """How often each name comes next after this one, by its key; under -1, all together."""
    index, key = file.index, words.keys([name])
    if not name or not 0 < index.count("token_name", key)[0] <= _MOST_USES:
        return {}
    tokens = np.minimum(index.holding("token_name", key)[0] + 1, index.size("token") - 1)
    tally = Tally(index.take("token_name", tokens))
    return dict(zip(tally.keys.tolist(), tally.values.tolist(), strict=True)) | {-1: len(tokens)}


PROJECT = TokenSource("project", _FEATURES, _consult)
