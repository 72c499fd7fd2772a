import pytest
from hypothesis import given
from hypothesis import strategies as st

from ifly_ls.completion.local.stopping import tokens_to_show

SURE = [("request", 0.99), (".", 0.99), ("headers", 0.99)]


@pytest.mark.parametrize(
    ("tokens", "count"),
    [
        (SURE, 3),
        ([*SURE, (".", 0.9), ("get", 0.55)], 3),  # a doubtful end would spoil a sure beginning
        ([("request", 0.7), *SURE[1:]], 0),  # one more key settles it
        ([("urn", 0.999)], 0),  # typed sooner than read
        ([("", 0.6), *SURE[1:]], 0),  # the typed name may go on
        ([], 0),
    ],
)
def test_how_much_is_shown(tokens, count):
    assert tokens_to_show(tokens, 0.8) == count


@given(
    st.lists(st.tuples(st.sampled_from(["a", " name", "("]), st.floats(0.01, 0.999)), max_size=8)
)
def test_full_confidence_shows_nothing_that_is_in_doubt(tokens):
    assert tokens_to_show(tokens, 1) == 0
    assert 0 <= tokens_to_show(tokens, 0) <= len(tokens)
