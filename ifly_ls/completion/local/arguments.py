"""The call that is open at the cursor: its parameters, and its arguments so far."""

from collections.abc import Sequence

from ifly_ls.completion.context.line import indent_of
from ifly_ls.completion.local.step import Line, Step
from ifly_ls.completion.local.tokens import CLOSER_OF, bare
from ifly_ls.syntax import catalogue, signatures
from ifly_ls.syntax.outline import Kind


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
