import pytest

from tests.support.workspace import indexed, write

START = (
    "def {}(ledger, order_id):\n    order = ledger.find_order(order_id)\n    if order is None:\n"
)
RAISE = 'raise LookupError(f"There is no order {order_id}")'


def suggestion(root, others, typed):
    files = {
        f"f{n}.py": f"{START.format(f'f{n}')}        {line}\n" for n, line in enumerate(others)
    }
    cursor = write(root, files | {"new.py": f"{START.format('refund')}        {typed}$0"})
    with indexed(root) as ask:
        return ask("ifly.complete", **cursor)["text"]


@pytest.mark.parametrize("copies", [2, 5])
@pytest.mark.parametrize("typed", ["", "raise Look", "raise LookupError("])
def test_what_follows_the_same_code_elsewhere_is_offered(tmp_path, copies, typed):
    assert suggestion(tmp_path, [RAISE] * copies, typed) == RAISE.removeprefix(typed)


def test_silent_when_the_places_disagree(tmp_path):
    others = [
        RAISE,
        "return make_blank_order(order_id)",
        "order = ledger.restore(order_id)",
        "log_miss(ledger)",
    ]
    assert suggestion(tmp_path, others, "") == ""


def test_typing_settles_a_disagreement(tmp_path):
    assert (
        suggestion(tmp_path, [RAISE, "return make_blank_order(order_id)"], "ret")
        == "urn make_blank_order(order_id)"
    )


def test_silent_when_nothing_begins_as_typed(tmp_path):
    assert suggestion(tmp_path, [RAISE] * 3, "print(") == ""
