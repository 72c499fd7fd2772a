"""The ranker's last stage: it weighs the repository's chances against the model's.

It is a network of its own because a line with the model costs a hundred times as much to fit on.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from ifly_ls.completion.builtin.questions import Chances, OutOfTime
from ifly_ls.completion.local import ranker, tokens, vetoes
from ifly_ls.completion.local.decoding import from_repository
from ifly_ls.completion.local.sources.members import members_at
from ifly_ls.completion.local.sources.rules import plainly_meant
from ifly_ls.completion.local.step import Step
from ifly_ls.completion.local.tokens import NEWLINE, UNKNOWN, bare, is_name
from ifly_ls.index.arrays import Array
from ifly_ls.ranking.network import Network

Ask = Callable[[Step, list[str], str], Chances]  # with the repository's tokens and its draft
_FROM_EACH = 4  # candidates
_DRAFT_TOKENS = 10
_DRAFT_CHANCE = 0.25  # a less likely draft mostly wastes its share of the pass
_FLOOR = 1e-4

FEATURES = {
    "unknown": "It stands for every token that is no candidate.",
    "repository": "The repository's chance for it.",
    "repository_odds": "The same as log odds.",
    "repository_best": "The repository's chance for its best token, as log odds.",
    "repository_unknown": "Its chance that none of its tokens is right, as log odds.",
    "idiom": "An idiom plainly means it.",
    "model": "The model's chance for it.",
    "model_odds": "The same as log odds.",
    "model_at_most": "With the chances of its beginnings that were not followed, as log odds.",
    "model_begun": "The chance that the token begins with all of it, as log odds.",
    "model_best": "The model's chance for its best token, as log odds.",
    "nearby": "How often the text nearby has it.",
    "related": "How often related files have it.",
    "text_at_hand": "How many rows those two have.",
    "known_type": "The receiver's type is known.",
    "member": "It is a member of that type.",
    "typed": "How much of it is typed.",
    "left": "How much of it is left to type.",
    "position": "How many tokens stand before it.",
    "in_string": "It stands in a string or a comment.",
    **{f"kind {number}": f"It is {kind}." for number, kind in enumerate(tokens.KINDS)},
}
NETWORK = Network(Path(__file__).with_name("fitted") / "mixing.npz", FEATURES)


def likeliest(ask: Ask, step: Step) -> tuple[str, float]:
    """The next token, and the chance that it is right. The repository goes on when time is up."""
    try:
        found, features = candidates(ask, step)
    except OutOfTime:
        return from_repository(step)
    return ranker.best_of(found, NETWORK.scores(features)) if len(found) > 1 else (UNKNOWN, 0.0)


def candidates(ask: Ask, step: Step) -> tuple[list[str], Array]:
    """The best tokens of both, after the unknown one, and a row of features for each."""
    idiom = plainly_meant(step, repository := ranker.chances(step))
    own = list(dict.fromkeys(filter(None, [idiom, *_best(repository)])))
    model = ask(step, own, _draft(step))
    seen = {
        token: model.whole.get(token, 0) + model.begun.get(token, 0) for token in model.begun
    } | model.whole
    theirs = [token for token in _best(seen) if tokens.is_token(token)]
    found = [UNKNOWN, *(t for t in dict.fromkeys(own + theirs) if not vetoes.forbids(step, t))]
    line, members = step.line, members_at(step)

    def left_over(chances: list[float]) -> Array:
        return np.array([max(1 - sum(chances), 0), *chances])

    by_repository = left_over([repository.get(token, 0) for token in found[1:]])
    by_model = left_over([model.whole.get(token, 0) for token in found[1:]])
    names, kinds = list(map(bare, found)), np.array([tokens.kind_of(bare(t)) for t in found])
    shared = {
        "repository_best": _odds(by_repository[1:].max(initial=0)),
        "repository_unknown": _odds(repository.get(UNKNOWN, 1)),
        "model_best": _odds(by_model[1:].max(initial=0)),
        "text_at_hand": np.log1p(len(line.nearby.rows) + len(line.related.rows)),
        "known_type": bool(members.kinds) and not members.is_guessed,
        "typed": np.log1p(len(bare(step.typed))),
        "position": np.log1p(len(step.done)),
        "in_string": bool(step.nesting.quote or step.nesting.in_comment),
    }
    features = {
        "unknown": [token == UNKNOWN for token in found],
        "repository": by_repository,
        "repository_odds": _odds(by_repository),
        "idiom": [bool(token) and token == idiom for token in found],
        "model": by_model,
        "model_odds": _odds(by_model),
        "model_at_most": _odds([model.at_most(token) if token else 0 for token in found]),
        "model_begun": _odds([model.begun.get(token, 0) if token else 0 for token in found]),
        "nearby": np.log1p([line.nearby.count(name) if is_name(name) else 0 for name in names]),
        "related": np.log1p([line.related.count(name) if is_name(name) else 0 for name in names]),
        "member": [name in members.kinds for name in names],
        "left": np.log1p([max(len(token) - len(step.typed), 0) for token in found]),
        **{f"kind {number}": kinds == number for number in range(len(tokens.KINDS))},
        **{name: np.full(len(found), value) for name, value in shared.items()},
    }
    return found, NETWORK.table(features)


def _best(chances: dict[str, float]) -> list[str]:
    return sorted(filter(None, chances), key=lambda token: -chances[token])[:_FROM_EACH]


def _draft(step: Step) -> str:
    """The repository's likely tokens from here on, which the model can check in one pass."""
    text, chance = "", 1.0
    for _ in range(_DRAFT_TOKENS):
        token, share = ranker.likeliest(step)
        if (chance := chance * share) < _DRAFT_CHANCE or token == NEWLINE:
            break
        text, step = text + token, step.then(token)
    return text


def _odds(chances: Array | list[float] | float) -> Array:
    held = np.clip(chances, _FLOOR, 1 - _FLOOR)
    odds: Array = np.log(held / (1 - held))
    return odds
