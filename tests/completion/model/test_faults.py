import json

import pytest

from ifly_ls.completion.model import health
from ifly_ls.core.settings import CompletionSettings, Settings
from tests.completion.model.conftest import until
from tests.completion.model.test_typing import REFUND
from tests.editors.shop import SUGGESTED
from tests.support.tools import free_port

KEY = "sk-very-secret-0123"
REPLIES = {
    "loading": (
        (503, '{"error": {"message": "Loading model"}}'),
        "loading or busy (Loading model)",
    ),
    "refused key": ((401, f'{{"error": "bad key {KEY}"}}'), "check the key in $MODEL_KEY"),
    "key in an error": ((500, f"<h1>Bearer {KEY} failed</h1>"), "HTTP 500 (Bearer … failed)"),
    "no such model": ((404, '{"error": "model not found"}'), "completion.model"),
    "redirect": ((302, ""), "HTTP 302"),
    "error in the stream": (
        (200, 'data: {"error": {"message": "out of memory"}}'),
        "out of memory",
    ),
    "a web page": ((200, "<html>Welcome</html>"), "did not answer as a model"),
    "nothing": ((200, ""), "did not answer as a model"),
    "other JSON": ((200, '{"choices": [{"text": 7}]}'), "did not answer as a model"),
    "half of it": ((200, 'data: {"choices": [{"te'), "did not answer as a model"),
    "deep JSON": ((200, '{"a":' * 50_000 + "1" + "}" * 50_000), "did not answer as a model"),
    "a flood": ((200, "{" + " " * 5_000_000), "did not answer as a model"),
}


def faults_of(**completion):
    return health.check(Settings(completion=CompletionSettings(**completion)))


@pytest.mark.parametrize("provider", ["llama.cpp", "ollama", "openai"])
def test_each_bad_reply_gets_its_sentence(model, monkeypatch, provider):
    monkeypatch.setenv("MODEL_KEY", KEY)
    settings = {"provider": provider, "url": model.url, "model": "m", "api_key_env": "MODEL_KEY"}
    assert faults_of(**settings) == []
    assert model.authorization == f"Bearer {KEY}"
    for name, (model.reply, wanted) in REPLIES.items():
        (fault,) = faults_of(**settings)
        assert wanted in fault and KEY not in fault, name


@pytest.mark.parametrize(
    ("settings", "wanted"),
    [
        ({"url": ""}, "Set completion.url"),
        ({"url": "localhost:8080"}, "Set completion.url"),
        ({"url": "http://127.0.0.1:99999"}, "Set completion.url"),
        ({"api_key_env": "UNSET_KEY"}, "$UNSET_KEY, named by completion.apiKeyEnv"),
        ({"api_key_env": KEY}, "The variable, named by completion.apiKeyEnv"),
        ({"provider": "ollama"}, "Set completion.model"),
        ({}, "cannot be reached"),
    ],
)
def test_bad_settings_are_named(settings, wanted):
    url = f"http://me:{KEY}@127.0.0.1:{free_port()}/v1"
    (fault,) = faults_of(**{"provider": "openai", "url": url} | settings)
    assert wanted in fault and KEY not in fault


def test_an_answer_need_not_be_streamed(model):
    model.reply = 200, json.dumps({"choices": [{"message": {"content": "a\u2028b"}}]}, indent=2)
    assert faults_of(provider="openai", url=model.url) == []


async def test_a_fault_is_told_once_and_the_repository_goes_on(editing, model):
    async with editing(provider="openai", url=model.url, timeoutMs=2500) as editor:
        model.reply = 503, "Loading"
        for number in range(4):
            editor.open("shop/refund.py", REFUND + "\n" * number)
            assert await editor.ghost_text() == SUGGESTED
        result = await editor.complete()
        assert (result["text"], result["provider"]) == (SUGGESTED, "repository")
        assert "loading" in result["notices"][0]
        assert len(editor.messages) == 1 and "loading" in editor.messages[0]

        model.reply, model.answer = None, "upError()"
        assert (await editor.complete())["text"] == "upError()"

        # A slow model does not hold the repository's suggestion back until it times out.
        model.go.clear()
        editor.open("shop/refund.py", REFUND)
        assert await editor.ghost_text() == SUGGESTED
        await until(lambda: len(editor.messages) == 2)
        assert "no answer within 2500 ms" in editor.messages[1]


async def test_what_is_cut_off_ends_at_a_whole_line(editing, model):
    model.answer, model.ending = "a = 1\n    b = 2\n    c = call(", "length"
    async with editing(provider="ollama", url=model.url, model="m", timeoutMs=2500) as editor:
        editor.open("new.py", "def f():\n    $0\n")
        assert (await editor.complete())["text"] == "a = 1\n    b = 2"
        model.ending = None
        assert (await editor.complete())["text"] == "a = 1\n    b = 2"
        assert editor.messages == []
