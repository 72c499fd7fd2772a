from hypothesis import given
from hypothesis import strategies as st

from ifly_ls.completion.prompt.budget import Shares, Window
from ifly_ls.core.positions import Position


@st.composite
def cursors(draw):
    lines = draw(st.lists(st.text("ab 中\f\u2028😀", max_size=30), min_size=1, max_size=25))
    row = draw(st.integers(0, len(lines) - 1))
    return lines, Position(row, draw(st.integers(0, len(lines[row]))))


def halves(lines, cursor):
    offset = sum(len(line) + 1 for line in lines[: cursor.line]) + cursor.character
    text = "\n".join(lines)
    return text[:offset], text[offset:]


def test_shares():
    assert Shares.of(1000) == (380, 120, 180, 320)
    assert sum(Shares.of(777)) == 777


@given(cursors(), st.integers(0, 200), st.integers(0, 200))
def test_a_window_is_the_most_whole_lines_that_fit(cursor, above, below):
    window = Window.around(*cursor, above, below)
    before, after = halves(*cursor)
    starts = [0, *(i + 1 for i, c in enumerate(before) if c == "\n")]
    prefixes = [before[i:] for i in starts if len(before) - i <= above]
    assert window.prefix == (prefixes[0] if prefixes else before[len(before) - above :])
    ends = [*(i for i, c in enumerate(after) if c == "\n"), len(after)]
    suffixes = [after[:i] for i in ends if i <= below]
    assert window.suffix == (suffixes[-1] if suffixes else after[:below])
    assert window.last - window.first == (window.prefix + window.suffix).count("\n")


@given(cursors(), st.integers(0, 100), st.integers(0, 100), st.integers(0, 200))
def test_widening_takes_nothing_away_and_no_more_than_is_spare(cursor, above, below, spare):
    window = Window.around(*cursor, above, below)
    wider = window.widened(*cursor, spare, spare // 4)
    assert wider.prefix.endswith(window.prefix) and wider.suffix.startswith(window.suffix)
    assert wider.size <= window.size + spare
