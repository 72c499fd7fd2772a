import asyncio

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcRequestCancelled

from tests.completion.model.conftest import INVOKED, until
from tests.editors.shop import FILES, SUGGESTED, TYPED

REFUND = FILES["shop/refund.py"] + f"        {TYPED}$0\n"


async def test_the_repository_suggests_without_a_model(editing):
    async with editing() as editor:
        assert editor.capabilities.completion_provider is None
        editor.open("shop/refund.py", REFUND)
        (item,) = await editor.request()
        assert (item.insert_text, item.range.start) == (SUGGESTED, editor.position)
        assert (await editor.complete())["provider"] == "repository"
        editor.type("up")
        assert await editor.ghost_text() == SUGGESTED[2:]
        editor.type("zebra")
        assert not await editor.request()


async def test_typing_through_needs_no_request(editing, model):
    model.answer = '\n    n = "😀" + a\n    return n\nf()\n'
    async with editing(provider="llama.cpp", url=model.url) as editor:
        editor.open("new.py", "import os\r\ndef f(a):$0\r\n")
        rest = '\r\n    n = "😀" + a\r\n    return n'
        for typed in ("", "\r\n    ", 'n = "😀', '" + a\r\n    ret'):
            editor.type(typed) if typed else None
            rest = rest.removeprefix(typed)
            assert await editor.ghost_text() == rest
        assert (len(model.requests), model.warm_ups) == (1, [])


async def test_a_burst_of_keys_makes_one_request(editing, model):
    model.answer = " = 1"
    async with editing(provider="openai", url=model.url, debounceMs=1500) as editor:
        editor.open("new.py", "$0")
        requests = []
        for key in "counter":
            editor.type(key)
            requests.append(editor.request())
        *outdated, (last,) = await asyncio.gather(*requests)
        assert not any(outdated) and last.insert_text == " = 1"
        assert [body["prompt"][-8:] for _, body in model.requests] == ["\ncounter"]


async def test_requests_are_aborted(editing, model):
    model.answer = "stale"
    model.go.clear()
    async with editing(provider="openai", url=model.url) as editor:
        editor.open("new.py", "x = $0")
        outdated = editor.request()
        await until(lambda: model.requests)
        editor.type("1")
        assert not await outdated
        await until(lambda: model.aborted == 1)

        cancelled = editor.request(number="mine")
        await until(lambda: len(model.requests) == 2)
        editor.client.protocol.notify(types.CANCEL_REQUEST, types.CancelParams("mine"))
        with pytest.raises(JsonRpcRequestCancelled):
            await cancelled
        await until(lambda: model.aborted == 2)

        # A model that would go on for ever is stopped when the line is whole.
        model.answer, model.ending = " + 2\ny = 3\n", None
        model.go.set()
        assert await editor.ghost_text() == " + 2"
        await until(lambda: model.aborted == 3)
        assert editor.messages == []


async def test_switches_and_secrets_send_nothing(editing, model):
    model.answer = "1"
    async with editing(provider="llama.cpp", url=model.url, debounceMs=0) as editor:
        for path in (".env", "private/notes.py"):
            editor.open(path, "PASSWORD=$0")
            editor.type("x\nKEY=")
            assert not await editor.request(INVOKED)
            assert "secret or ignored" in (await editor.complete())["notices"][0]

        editor.open("view.tsx", "const a = $0")
        for switch in ({"disabledLanguages": ["typescriptreact"]}, {"provider": "none"}):
            editor.configure(**switch)
            editor.type("1;\nconst b = ")
            assert not await editor.request(INVOKED)
        editor.configure(trigger="manual")
        editor.type("2;\nconst c = ")
        assert not await editor.request()
        await editor.execute("ifly.pause", paused=True)
        editor.configure()
        editor.type("3;\nconst d = ")
        assert not await editor.request()
        assert model.requests == model.warm_ups == []

        assert await editor.ghost_text(INVOKED) == "1"
        await editor.execute("ifly.pause", paused=False)
        assert await editor.ghost_text() == "1"


async def test_the_menu_never_waits_for_the_model(editing, model):
    model.answer = "er_id, 7)"
    model.go.clear()
    async with editing(ghost_text=False, provider="openai", url=model.url) as editor:
        editor.open("new.py", "print('😀', ord$0)")
        early = await editor.menu()
        assert early.is_incomplete and not early.items
        await until(lambda: model.requests)
        model.go.set()
        while not (menu := await editor.menu()).items:
            pass
        (entry,) = menu.items
        assert (entry.text_edit.new_text, entry.filter_text) == ("order_id, 7", "order_id, 7")
        assert (entry.text_edit.range.start.character, entry.text_edit.range.end.character) == (
            12,
            15,
        )
        assert len(model.requests) == 1
