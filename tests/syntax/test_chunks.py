import random

import pytest

from ifly_ls.syntax.chunks import MAX_ROWS, chunks
from ifly_ls.syntax.outline import Outline
from tests.syntax.samples import SAMPLES, outline_of


def checked(outline, lines):
    """The chunks, once they are known to be short, in order, apart and complete."""
    found = chunks(outline, lines)
    rows = [row for chunk in found for row in range(chunk.first, chunk.last + 1)]
    assert rows == sorted(set(rows))
    assert (
        set(range(len(lines))) >= set(rows) >= {n for n, line in enumerate(lines) if line.strip()}
    )
    assert all(0 <= chunk.last - chunk.first < MAX_ROWS for chunk in found)
    return found


@pytest.mark.parametrize("name", SAMPLES)
def test_no_line_is_lost_whatever_the_source(name):
    chance, lines = random.Random(name), SAMPLES[name].split("\n")
    for _ in range(12):
        checked(outline_of(name, "\n".join(lines)), lines)
        row = chance.randrange(len(lines))
        lines[row : row + 1] = chance.choice(lines).split("(") * chance.choice([0, 1, 1, 90])


def test_a_long_function_is_cut_at_calm_places_and_keeps_its_symbol():
    lines = ["def long():", *["    if a:", "        b()", "", "        c()", "    d()", ""] * 830]
    found = checked(outline_of("a.py", "\n".join(lines)), lines)
    assert {chunk.symbol for chunk in found} == {0}
    assert {lines[chunk.first] for chunk in found[1:]} == {"    if a:"}
    assert all(58 <= chunk.last - chunk.first <= 100 for chunk in found[:-1])


def test_markdown_breaks_at_headings_but_not_inside_fences():
    lines = ["# One", "text", "```", "# a comment", "```", "## Two", "more"]
    assert [chunk.first for chunk in checked(Outline("markdown"), lines)] == [0, 5]


def test_text_breaks_at_blank_lines_and_by_size():
    paragraphs = (["a line"] * 14 + [""]) * 6
    assert [chunk.first for chunk in checked(Outline("text"), paragraphs)] == [0, 30, 60]
    assert len(checked(Outline("text"), ["word " * 200] * 10)) == 5
    assert checked(Outline("text"), ["", " "]) == checked(Outline("markdown"), []) == []
