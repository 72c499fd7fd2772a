"""Putting found code into another file, indented as its new place is."""

from collections.abc import Sequence
from itertools import pairwise

from ifly_ls.completion.request import opens_block
from ifly_ls.core.positions import Encoding, Position, Range
from ifly_ls.core.records import Record
from ifly_ls.core.text import indentation

_USUAL_STEP = "    "


class Insertion(Record, frozen=True):
    range: Range
    new_text: str


def insertion(lines: Sequence[str], line: int, code: str, encoding: Encoding) -> Insertion:
    """The code takes the place of a blank line, and goes below any other."""
    line = min(line, len(lines) - 1)
    here, end = lines[line], Position(line, encoding.width(lines[line]))
    below = indentation(next((text for text in lines[line + 1 :] if text.strip()), ""))
    above = next((text for text in reversed(lines[: line + 1]) if text.strip()), "")
    step = _step(lines)
    if opens_block(above) and len(below) <= len(indentation(above)):  # it has no body yet
        below = indentation(above) + (step or _USUAL_STEP)
    if here.strip():
        margin = max(indentation(here), below, key=len)
        return Insertion(Range(end, end), "\n" + _reindented(code, margin, step))
    return Insertion(Range(Position(line, 0), end), _reindented(code, here or below, step))


def _reindented(code: str, margin: str, step: str) -> str:
    lines = code.strip("\n").split("\n")
    old_margin, old_step = indentation(lines[0]), _step(lines) or _USUAL_STEP
    swaps_tabs = bool(step) and (step == "\t") != (old_step == "\t")

    def moved(line: str) -> str:
        indent = indentation(line)
        if not line.strip():
            return ""
        if old_margin and not indent:  # inside a string, or a preprocessor's line
            return line
        inner = indent[len(old_margin) :]
        return (
            margin + (inner.replace(old_step, step) if swaps_tabs else inner) + line.lstrip(" \t")
        )

    return "\n".join(map(moved, lines))


def _step(lines: Sequence[str]) -> str:
    """One level of indentation: the commonest increase from a line to the next."""
    indents = (indentation(line) for line in lines if line.strip())
    steps = [deep[len(flat) :] for flat, deep in pairwise(indents) if len(deep) > len(flat)]
    return max(sorted(set(steps)), key=steps.count, default="")
