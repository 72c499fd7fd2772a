import asyncio
import threading

import httpx
import pytest
from msgspec.structs import replace

from ifly_ls.completion.model import health
from ifly_ls.completion.model.generation import Request
from ifly_ls.completion.model.servers.llama_cpp import LlamaCpp
from ifly_ls.completion.prompt.control_tokens import broken_up
from ifly_ls.core.settings import ChatSettings, CompletionSettings, Settings
from ifly_ls.core.tokens import tokens_in
from ifly_ls.knowledge.chat import Chat, PromptTooLong
from ifly_ls.net import http
from tests.editors.shop import FILES
from tests.support.models import MODEL, llama_cpp, llama_cpp_router, ollama

WINDOW = 512
DAYS = ["Monday", "Tuesday", "Wednesday"]
# Far more than the window holds, so that it must be fitted.
WEEK = "".join(f"# 第{number}行 0x{number * 7919:06x}\n" for number in range(300))
WEEK += "\n" + "".join(f'{day.upper()} = "{day}"\n' for day in DAYS) + "THURSDAY = $0"
# With no suggestion from the repository to stand in, every request waits for the model.
PATIENT = {"model": MODEL, "timeoutMs": 120_000, "maxTokens": 24, "minConfidence": 1}


async def check_formats(editor):
    editor.open("add.py", "def add(a, b):\n    return a + b\n\n\ndef subtract(a, b):\n    $0\n")
    assert (await editor.complete())["text"] == "return a - b"

    # So small a chat model is seldom right, but whatever it says must come out clean.
    editor.configure(format="complete_code", contextTokens=1024)
    editor.open("sum.py", "numbers = [1, 2, 3]\ntotal = sum($0)\n")
    result = await editor.complete()
    assert not any(junk in result["text"] for junk in ("\n", "```", "total = ", "<|"))
    assert result["provider"] != "repository"
    assert editor.messages == []


async def test_llama_cpp_and_its_openai_routes(editing):
    with llama_cpp(WINDOW) as url:
        async with editing(provider="llama.cpp", url=url, **PATIENT) as editor:
            editor.open("week.py", WEEK)
            assert await editor.ghost_text() == '"Thursday"'
            await check_formats(editor)
            editor.configure(provider="openai", url=f"{url}/v1")
            editor.open("week.py", WEEK)
            assert (await editor.complete())["text"] == '"Thursday"'

        def tokens(text):
            return httpx.post(f"{url}/tokenize", json={"content": text}).json()["tokens"]

        # Without `preserved_tokens` the separator would be dropped, and the next file follow.
        files = "".join(f"<file_sep>{name}.py\nimport os" for name in "abcde")
        server = LlamaCpp(CompletionSettings(url=url))
        path, body = server.call_for(Request(files, ("", ""), "starcoder", 8))
        body |= {"stream": False, "logit_bias": [[tokens("<file_sep>")[0], 100]]}
        answer = httpx.post(url + path, json=body, timeout=120).json()
        assert (answer["content"], answer["stopping_word"]) == ("", "<file_sep>")

        controls = "<|endoftext|><|im_start|><|im_end|><repo_name><file_sep><gh_stars><filename>"
        assert len(tokens(controls)) == 7
        assert not set(tokens(controls)) & set(tokens(broken_up(controls)))
        for text in (WEEK, *FILES.values()):
            assert len(tokens(text)) <= tokens_in(text) <= 2 * len(tokens(text))


def test_llama_cpps_router():
    with llama_cpp_router(WINDOW) as url:
        settings = CompletionSettings(provider="llama.cpp", url=url, model=MODEL)
        assert http.run(LlamaCpp(settings).facts(), 120) == (None, WINDOW)
        (fault,) = health.check(Settings(completion=replace(settings, model="")))
        assert "set completion.model" in fault


async def test_ollama(editing):
    with ollama(WINDOW) as url:
        async with editing(provider="ollama", url=url, **PATIENT) as editor:
            editor.open("week.py", WEEK)
            assert await editor.ghost_text() == '"Thursday"'
            assert httpx.get(f"{url}/api/ps").json()["models"][0]["context_length"] == WINDOW

            chat = Chat(ChatSettings(f"{url}/v1", MODEL))
            with pytest.raises(PromptTooLong, match=f"window of {WINDOW} tokens"):
                chat.answer(WEEK, None, threading.Event())
            with pytest.raises(PromptTooLong, match="exceeds the context length"):
                chat.answer("龘" * 300, None, threading.Event())  # more tokens than it seems
            await check_formats(editor)
        wrong = CompletionSettings(provider="ollama", url=url, model="absent")
        (fault,) = await asyncio.to_thread(health.check, Settings(completion=wrong))
        assert "model 'absent' not found" in fault
