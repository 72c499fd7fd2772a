"""How much of a prompt a server has to read again while someone types."""

from os.path import commonprefix

import pytest

from tests.completion.model.conftest import until

FILLER = "".join(f"value_{number} = {number}\n" for number in range(600))
SOURCE = f"from shop.ledger import Ledger\n{FILLER}last = 1$0\n{FILLER}"


def read_again(model):
    """The share of the last prompt that follows what it has in common with the one before."""
    before, last = (body["prompt"] for _, body in model.requests[-2:])
    return 1 - len(commonprefix([before, last])) / len(last)  # noqa: RUF071


async def prompt_for(editor, model):
    """On a busy machine the repository's suggestion comes before the model has been asked."""
    await editor.request()
    typed = editor.before[-200:].rstrip()
    await until(lambda: model.requests and typed in model.requests[-1][1]["prompt"])
    return model.requests[-1][1]["prompt"]


@pytest.mark.parametrize("format", ["prefix", "qwen", "codestral"])
async def test_the_start_stays_within_a_line_and_on_most_new_lines(editing, model, format):
    within, new = [], []
    async with editing(provider="openai", url=model.url, format=format, debounceMs=0) as editor:
        editor.open("shop/new.py", SOURCE)
        await prompt_for(editor, model)
        for number in range(24):
            for shares, typed in ((new, "\norder = "), (within, f"Ledger().find_order({number})")):
                editor.type(typed)
                assert len(await prompt_for(editor, model)) <= 8000
                shares.append(read_again(model))
    assert sum(share > 0.15 for share in within) <= 1  # where the budget ran out
    assert 0 < sum(share > 0.3 for share in new + within) <= 6


async def test_a_local_server_reads_ahead_and_never_gets_deleted_code(editing, model, shop):
    async with editing(provider="llama.cpp", url=model.url) as editor:
        editor.open("shop/new.py", "from shop.ledger import Ledger\n\nledger = Ledger()$0")
        editor.type("\n")
        await until(lambda: model.warm_ups)
        (shop / "shop/new.py").write_text(editor.before)
        await editor.execute("ifly.reindex")
        editor.type("ledger.")
        await editor.request()
        (_, first), (_, second) = *model.warm_ups, *model.requests
        assert second["prompt"] == first["prompt"] + "ledger."
        assert "shop/ledger.py" in second["prompt"]

        (shop / "shop/ledger.py").unlink()
        await editor.execute("ifly.reindex")
        editor.type("f")
        await editor.request()
        assert "shop/ledger.py" not in model.requests[-1][1]["prompt"]
