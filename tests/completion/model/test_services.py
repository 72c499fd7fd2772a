"""Hosted services, which cannot run here, with the refusals and answers that they are known for."""

import json

import pytest

from ifly_ls.completion.model.answer import Answer
from ifly_ls.completion.request import CursorText
from ifly_ls.core.positions import Position
from ifly_ls.net.model_api import Piece
from tests.completion.model.test_faults import faults_of

KNOWN = {"model", "messages", "stream", "max_completion_tokens", "reasoning_effort"}


def openai(body):
    """A reasoning model that only chats."""
    unknown = sorted(body.keys() - KNOWN - {"max_tokens", "temperature"})
    if "prompt" in body:
        return 404, "This is a chat model and not supported in the v1/completions endpoint."
    if unknown:
        return 400, f"Unknown parameter: '{unknown[0]}'."
    if "max_tokens" in body:
        return 400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead."
    if "temperature" in body:
        return 400, "Unsupported value: 'temperature' does not support 0 with this model."
    if body.get("reasoning_effort") == "none":
        return 400, "Unsupported value: 'reasoning_effort' does not support 'none'."
    return None


async def test_what_a_service_refuses_is_learnt_once(editing, model):
    model.reply, model.answer = openai, "1"
    async with editing(provider="openai", url=model.url, model="gpt") as editor:
        editor.open("new.py", "x = $0")
        assert (await editor.complete())["text"] == "1"
        model.requests.clear()
        editor.type("2 + ")
        assert (await editor.complete())["text"] == "1" and editor.messages == []
    ((path, body),) = model.requests
    assert (path, set(body), body["reasoning_effort"]) == ("/chat/completions", KNOWN, "minimal")


@pytest.mark.parametrize("format", ["auto", "complete_code"])
def test_a_request_that_is_always_refused_ends(model, format):
    model.reply = 400, "No."
    (fault,) = faults_of(provider="openai", url=model.url, format=format)
    assert "HTTP 400 (No)" in fault and len(model.requests) <= 3


def test_vllm_is_asked_to_show_control_tokens_and_not_to_think(model):
    for format in ("qwen", "complete_code"):
        assert faults_of(provider="openai", url=model.url, format=format) == []
    (_, filling), (_, chat) = model.requests
    assert filling["skip_special_tokens"] is False and "<|file_sep|>" in filling["stop"]
    assert chat["chat_template_kwargs"] == {"enable_thinking": False}


@pytest.mark.parametrize(
    "delta", [{"reasoning_content": "Hm"}, {"content": "<think>\nHm"}, {"content": ""}]
)
def test_a_model_that_only_thinks_is_a_fault(model, delta):
    events = [{"choices": [choice]} for choice in ({"delta": delta}, {"finish_reason": "length"})]
    model.reply = 200, "".join(f"data: {json.dumps(event)}\n\n" for event in events)
    (fault,) = faults_of(provider="openai", url=model.url, format="complete_code")
    assert "spent its whole answer on reasoning" in fault


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        ("return totalshop/ledger.py\nimport os\n", "return total"),
        ("return f(1)shop/unseen.py", "return f(1)"),
        ("return 1\nsetup.py\nimport os\n", "return 1"),
        ("return 1  # as in shop/ledger.py\nimport os\n", "return 1  # as in shop/ledger.py"),
        ("return open('shop/ledger.py')\nimport os\n", "return open('shop/ledger.py')"),
        ("return self.py\nimport os\n", "return self.py"),
    ],
)
def test_an_answer_ends_where_a_hidden_separator_stood(said, kept):
    answer = Answer(CursorText("python", ["def f():", "    "], Position(1, 4)))
    answer.start(is_chat=False, paths={"shop/ledger.py", "new.py"})
    all(answer.add(piece) for piece in [*map(Piece, said), Piece("", "stop")])
    assert answer.suggestion() == kept
