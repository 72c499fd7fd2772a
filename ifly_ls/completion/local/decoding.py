"""From the ranker's next tokens to a suggestion: the continuation that is worth most."""

from collections.abc import Callable, Iterator
from itertools import takewhile
from typing import NamedTuple

from ifly_ls.completion.context.line import indent_of
from ifly_ls.completion.local import ranker, stopping, vetoes
from ifly_ls.completion.local.sources import rules
from ifly_ls.completion.local.step import Line, Step
from ifly_ls.completion.local.tokens import (
    BREAK,
    CLOSER_OF,
    NEWLINE,
    QUOTES,
    UNKNOWN,
    Nesting,
    bare,
    is_name,
    split_typed,
)

SHORTEST = 3  # characters; fewer are typed sooner than they are read
_IDIOM_CHANCE = 0.99  # of an idiom's token, so that a whole line of them stays likely enough
_MOST_TOKENS = 24  # of one line; each costs about a millisecond
_MOST_FURTHER_LINES = 3
_CLOSERS = "".join(CLOSER_OF.values())
# All that may follow in a line that is still open.
_CLOSING = f"{_CLOSERS}{''.join(QUOTES)};,:>{{ \t"


Predict = Callable[[Step], tuple[str, float]]  # the next token, and the chance that it is right


class _Guess(NamedTuple):
    step: Step
    token: str
    chance: float  # once the tokens before it are right
    joint: float  # the chance of all the tokens so far


def from_repository(step: Step) -> tuple[str, float]:
    chances = ranker.chances(step)
    meant = rules.plainly_meant(step, chances) or rules.name_meant(step, chances)
    if meant and not vetoes.forbids(step, meant):
        return meant, _IDIOM_CHANCE
    return ranker.likeliest(step)


def suggestion(line: Line, head: str, tail: str, predict: Predict, min_confidence: float) -> str:
    step = Step(line, *split_typed(head))
    guesses = _guesses(step, predict)
    if tail.strip(_CLOSING):
        text = _rest_of_name(step, guesses, tail, min_confidence)
    elif tail.strip():
        text = _up_to_closers(step, _likely(guesses, min_confidence), tail.strip())
    else:
        text = _rest_of_lines(step, _likely(guesses, min_confidence), head, min_confidence)
    is_copy = not head.strip() and text.partition(NEWLINE)[0] in map(str.strip, line.below[:1])
    return text if len(text) >= SHORTEST and not is_copy else ""


def _guesses(step: Step, predict: Predict) -> Iterator[_Guess]:
    """The likeliest tokens, one after another, up to the line's end."""
    joint = 1.0
    for _ in range(_MOST_TOKENS):
        token, chance = predict(step)
        if token == UNKNOWN or _makes_call_a_definition(step, token):
            return
        yield _Guess(step, token, chance, joint := joint * chance)
        if token == NEWLINE:
            return
        step = step.then(token)


def _likely(found: Iterator[_Guess], min_confidence: float) -> list[_Guess]:
    """The guesses that are worth showing now."""
    least = min(stopping.LEAST_CHANCE, min_confidence)
    guesses = list(takewhile(lambda guess: guess.joint >= least, found))
    tokens = [(guess.token[len(guess.step.typed) :], guess.chance) for guess in guesses]
    return guesses[: stopping.tokens_to_show(tokens, min_confidence)]


def _makes_call_a_definition(step: Step, token: str) -> bool:
    """A function that has no caller yet is known only from its definition, where a block follows.
    A line that does open a block has a keyword or a type before a space."""
    if bare(token) not in ("{", ":") or step.context[-1] != ")" or step.nesting.brackets:
        return False
    return any(not t.startswith(" ") or bare(t) in ("=", ":=") for t in step.done[1:2])


def _rest_of_name(step: Step, guesses: Iterator[_Guess], tail: str, min_confidence: float) -> str:
    """In the middle of a line, more than that would run into what is there."""
    if not is_name(step.typed) or is_name(tail[0]):
        return ""
    guess = next(guesses, None)
    rest = guess.token[len(step.typed) :] if guess else ""
    return rest if guess and stopping.gain(len(rest), guess.joint, min_confidence) > 0 else ""


def _up_to_closers(step: Step, found: list[_Guess], tail: str) -> str:
    """Stop at what the editor has already closed. Nothing new is left open, or the editor's
    bracket would close that instead."""
    closed = sum(map(tail.count, _CLOSERS))
    start, kept = step.nesting, step.done
    for each, token, *_ in found:
        tokens = (*each.done, token)
        after = Nesting.after(tokens)
        if start.quote and start.quote in tail:
            is_there = not after.quote
        elif bare(token) in _CLOSERS:
            is_there = not each.nesting.quote and len(each.nesting.brackets) <= closed
        else:
            is_there = not closed and len(each.nesting.brackets) == 0 and bare(token)[0] == tail[0]
        if is_there or token == NEWLINE:
            break
        if set(after.brackets) <= set(start.brackets) and after.quote in ("", start.quote):
            kept = tokens
    return "".join(kept[len(step.done) :])[len(step.typed) :]


def _rest_of_lines(step: Step, found: list[_Guess], head: str, min_confidence: float) -> str:
    """Further lines are only ever repeats, so the repository alone judges them."""
    line = step.line
    text = "".join(guess.token for guess in found)[len(step.typed) :]
    if not text.endswith(NEWLINE):
        return text
    text, chance = text.removesuffix(NEWLINE), found[-1].joint
    whole = (head + text).strip()
    for following in _repeated(line, whole) if text else ():
        if following in (each.rstrip() for each in line.below[:1]):
            break
        line = line.next(whole, following[: indent_of(following)])
        whole = following.strip()
        found = _as_sure_as(min_confidence, Step(line, (), ""))
        if "".join(guess.token for guess in found) != " ".join(whole.split()) + NEWLINE:
            break
        chance *= found[-1].joint
        if stopping.gain(len(text + following), chance, min_confidence) <= 0:
            break
        text += NEWLINE + following
    return text


def _as_sure_as(least: float, step: Step) -> list[_Guess]:
    return list(takewhile(lambda guess: guess.joint >= least, _guesses(step, from_repository)))


def _repeated(line: Line, text: str) -> Iterator[str]:
    """The lines that follow where this line stands just so, at best below the same line, indented
    for here. They end with their paragraph or block."""
    rows, is_after_blank = line.nearby.rows, line.nearby.is_after_blank
    above = "".join(line.above[:1]).strip()
    if not (places := [at for at, row in enumerate(rows) if row.strip() == text]):
        return
    at = max(places, key=lambda at: (rows[at - 1].strip() == above, line.nearby.nearness[at]))
    margin = rows[at][: indent_of(rows[at])]
    for number, row in enumerate(rows[at + 1 : at + 1 + _MOST_FURTHER_LINES], at + 1):
        if row == BREAK or is_after_blank[number] or not row.startswith(margin):
            return
        yield line.indent + row.removeprefix(margin).rstrip()
