"""What the server asks the model's worker, and what it gets back."""

from typing import NamedTuple


class Question(NamedTuple):
    prompt: str  # up to the cursor's line
    done: str  # that line's finished tokens
    typed: str  # the beginning of the next one
    tokens: list[str]  # the repository's guesses at it, the best first
    draft: str  # and at what follows from its beginning on


class Chances(NamedTuple):
    """They add up to 1."""

    whole: dict[str, float]  # of tokens
    begun: dict[str, float]  # of beginnings that were not followed to their end

    def at_most(self, token: str) -> float:
        beginnings = (self.begun.get(token[:end], 0) for end in range(len(token) + 1))
        return self.whole.get(token, 0) + sum(beginnings)


class OutOfTime(Exception):
    """The model has not answered by the request's deadline, or has gone on to another line."""
