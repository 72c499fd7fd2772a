"""How much of a likely continuation to show now.

To show nothing, or less, is no loss of all the rest: after the next key or the next Tab it can be
offered again, and with less doubt. So the choice is planned backwards from the end, key by key.
"""

from collections.abc import Sequence
from itertools import accumulate

from ifly_ls.completion.local.tokens import NEWLINE

LEAST_CHANCE = 0.5  # of a continuation; what is less likely changes no choice
_READING = 3  # keys' worth of attention that any suggestion takes
_LINE_END = 2  # characters that it is worth to finish a line
_WRONG = 2  # keys that a wrong suggestion costs, for each unit of the odds of `minConfidence`
_FIRST_LETTER = 0.7  # the share of a token's doubt that its first letter settles


def gain(length: float, chance: float, min_confidence: float) -> float:
    """The keys that a suggestion is expected to save. One key accepts it."""
    odds = min_confidence / max(1 - min_confidence, 1e-9)
    return chance * (length - 1 - _READING) - (1 - chance) * _WRONG * odds


def tokens_to_show(tokens: Sequence[tuple[str, float]], min_confidence: float) -> int:
    """Each token is what is left to type of it, with its chance once those before it are right."""
    keys = [_keys_of(*token) for token in tokens]
    if not (chances := [chance for token in keys for chance in token]):
        return 0
    if not keys[0]:  # a name that is typed, and in doubt only because it may go on
        chances[0] *= tokens[0][1]
    tokens_until = {end: count for count, end in enumerate(accumulate(map(len, keys)), 1)}
    saved, shown = [0.0] * (len(chances) + 1), 0  # from each key on, by the best choices
    for start in reversed(range(len(chances))):
        saved[start], shown, chance = chances[start] * saved[start + 1], 0, 1.0
        for end in range(start + 1, len(chances) + 1):
            chance *= chances[end - 1]
            if end in tokens_until:
                value = gain(end - start + saved[end], chance, min_confidence)
                if value > saved[start]:
                    saved[start], shown = value, tokens_until[end]
    return shown


def _keys_of(text: str, chance: float) -> list[float]:
    """The chance of each key."""
    if keys := [1.0] * (_LINE_END if text == NEWLINE else len(text)):
        keys[text.startswith(" ")] *= chance**_FIRST_LETTER
        keys[-1] *= chance ** (1 - _FIRST_LETTER)
    return keys
