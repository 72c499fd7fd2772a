"""How programmers spell, as counted by `scripts/fit/spelling.py`: their words and letter pairs."""

import math
import re
from functools import cache
from itertools import pairwise
from pathlib import Path

from ifly_ls.core.names import WORD

WORDS_FILE = Path(__file__).with_name("fitted") / "words.txt"
COSTS_FILE = WORDS_FILE.with_name("letter_pairs.bin")
CHARACTERS = "".join(map(chr, range(32, 127)))
STEPS_PER_BIT = 10

# What generators draw from, and from how many characters.
_ALPHABETS = [
    (re.compile(r"[0-9a-f-]+|[0-9A-F-]+"), 17),
    (re.compile(r"[0-9a-z]+|[0-9A-Z]+"), 36),
    (re.compile(r"[\w+/=-]+"), 64),
    (re.compile(r".+"), 76),
]


def words(text: str) -> list[str]:
    return [word.lower() for word in WORD.findall(text)]


def is_common(word: str) -> bool:
    return word in _common_words()


def randomness(value: str) -> float:
    """The odds, in bits, that a generator made this printable ASCII and not a programmer."""
    costs, width = _costs(), len(CHARACTERS)
    codes = [0, *(ord(character) - 32 for character in value)]
    written = sum(costs[a * width + b] for a, b in pairwise(codes))
    size = next(size for alphabet, size in _ALPHABETS if alphabet.fullmatch(value))
    return written / STEPS_PER_BIT - len(value) * math.log2(size)


@cache
def _common_words() -> frozenset[str]:
    return frozenset(WORDS_FILE.read_text("ascii").split())


@cache
def _costs() -> bytes:
    return COSTS_FILE.read_bytes()
