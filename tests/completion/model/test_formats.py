import json
from dataclasses import replace
from typing import get_args

import pytest

from ifly_ls.completion.prompt.families import FAMILIES, family_named
from ifly_ls.completion.prompt.formats import CHAT, render
from ifly_ls.completion.prompt.prompt import Excerpt, Prompt
from ifly_ls.core.settings import Format
from tests.completion.model.test_typing import REFUND
from tests.editors.shop import FILES, SUGGESTED, TYPED
from tests.support.workspace import cli

PROMPT = Prompt(
    path="b.py",
    language="python",
    wording="en",
    prefix="x = ",
    suffix="\ny",
    structure="",
    imports="",
    outlines=[],
    excerpts=[Excerpt("a.py", ["one"], 0), Excerpt("a.py", ["two"], 5)],
    cached=False,
)
COMMENTS = "# Path: a.py\none\n…\ntwo\n\n# Path: b.py\n"
RENDERED = {
    "prefix": f"{COMMENTS}x =",
    "qwen": "<|repo_name|>workspace\n<|file_sep|>a.py\none\n…\ntwo\n<|file_sep|>b.py\n"
    "<|fim_prefix|>x = <|fim_suffix|>\ny<|fim_middle|>",
    "starcoder": "<repo_name>workspace<file_sep>a.py\none\n…\ntwo\n"
    "<file_sep><fim_prefix>b.py\nx = <fim_suffix>\ny<fim_middle>",
    "deepseek": f"<｜fim▁begin｜>{COMMENTS}x = <｜fim▁hole｜>\ny<｜fim▁end｜>",
    "codellama": f"<PRE> {COMMENTS}x =  <SUF>\ny <MID>",
    "codestral": f"[SUFFIX]\ny[PREFIX]{COMMENTS}x = ",
    "codeqwen": "<reponame>workspace\n<file_sep>a.py\none\n…\ntwo\n<file_sep>b.py\n"
    "<fim_prefix>x = <fim_suffix>\ny<fim_middle>",
    "starcoder1": f"<fim_prefix>{COMMENTS}x = <fim_suffix>\ny<fim_middle>",
    "codegemma": "a.py\none\n…\ntwo\n<|file_separator|>b.py\n"
    "<|fim_prefix|>x = <|fim_suffix|>\ny<|fim_middle|>",
    "qwen3-coder": "<|im_start|>system\nYou are a code completion assistant.<|im_end|>\n"
    f"<|im_start|>user\n<|fim_prefix|>{COMMENTS}x = <|fim_suffix|>\ny<|fim_middle|><|im_end|>\n"
    "<|im_start|>assistant\n",
    "granite4": f"<|start_of_role|>user<|end_of_role|><|fim_prefix|>{COMMENTS}x = <|fim_suffix|>"
    "\ny<|fim_middle|><|end_of_text|>\n<|start_of_role|>assistant<|end_of_role|>",
    "mellum": "<filename>a.py\none\n…\ntwo\n<filename>b.py\n"
    "<fim_suffix>\ny<fim_prefix>x = <fim_middle>",
    "seed-coder": f"<[fim-suffix]>\ny<[fim-prefix]>{COMMENTS}x = <[fim-middle]>",
    "codegeex4": "<|user|>\n###REFERENCE:\n###PATH:a.py\none\n…\ntwo\n###PATH:b.py\n"
    "###LANGUAGE:Python\n###MODE:BLOCK\n"
    "<|code_suffix|>\ny<|code_prefix|>x = <|code_middle|><|assistant|>\n",
    "complete_code": PROMPT.text,
}
TOKENS = [
    *("<|fim_middle|>", "<|im_start|>", "<fim_suffix>", "<repo_name>", "<｜fim▁hole｜>"),
    *("<MID>", "<PRE>", "[PREFIX]", "[/INST]", "<s>"),
    *(stop for family in FAMILIES.values() for stop in family.stops),
]


def test_every_format_can_be_set():
    assert set(get_args(Format)) == {"auto", *RENDERED} == {"auto", "prefix", CHAT, *FAMILIES}


@pytest.mark.parametrize("format", RENDERED)
def test_layout(format):
    assert render(PROMPT, format) == RENDERED[format]


@pytest.mark.parametrize("format", RENDERED)
def test_control_tokens_in_code_are_broken_up(format):
    code = "{prefix}" + "".join(TOKENS)
    hostile = replace(PROMPT, path=code, prefix=code, suffix=code, excerpts=[Excerpt(code, [code])])
    text = render(hostile, format)
    assert [text.count(t) for t in TOKENS] == [RENDERED[format].count(t) for t in TOKENS]
    assert code in text.replace("\u200b", "")


@pytest.mark.parametrize(
    ("name", "family"),
    [
        ("qwen2.5-coder:1.5b-base", "qwen"),
        ("bigcode/StarCoder2-3b", "starcoder"),
        ("deepseek-coder-v2:16b", "deepseek"),
        ("/models/CodeLlama-7b.Q4_K_M.gguf", "codellama"),
        ("codestral-latest", "codestral"),
        ("deepseek-r1-distill-qwen-7b", None),
        ("llama3.2", None),
        ("Qwen/CodeQwen1.5-7B", "codeqwen"),
        ("qwen3-coder:30b", "qwen3-coder"),
        ("Qwen3-Coder-Next-Base", "qwen"),
        ("starcoder:3b", "starcoder1"),
        ("stable-code:3b", "starcoder1"),
        ("ibm-granite/granite-34b-code-base", "starcoder1"),
        ("granite-4.0-h-tiny", "granite4"),
        ("codegemma:2b", "codegemma"),
        ("JetBrains/Mellum-4b-base", "mellum"),
        ("Seed-Coder-8B-Base", "seed-coder"),
        ("codegeex4:9b", "codegeex4"),
        ("codellama:34b-code", "prefix"),
        ("codellama/CodeLlama-7b-Python-hf", "prefix"),
        ("/home/python/codellama-13b.gguf", "codellama"),
        ("/srv/qwen/models/starcoder2-3b.gguf", "starcoder"),
        (r"C:\qwen2.5-coder\starcoder2-3b\model.gguf", "starcoder"),
    ],
)
def test_family_from_the_name(name, family):
    assert family_named(name) == family


async def test_context_shows_what_each_server_is_sent(editing, model):
    model.facts = {
        "/props": {"default_generation_settings": {"n_ctx": 700}},
        "/tokenize": {
            "tokens": [{"piece": "<|"}, {"piece": "<fim_prefix>"}, {"piece": "<file_sep>"}]
        },
        "/api/show": {
            "template": "<|fim_prefix|>",
            "model_info": {"general.architecture": "qwen2"},
        },
        "/v1/models": {"data": [{"id": "m", "root": "codellama/7b", "max_model_len": 900}]},
    }
    cases = [
        ({"provider": "llama.cpp"}, "/completion", "<repo_name>"),
        ({"provider": "ollama"}, "/api/generate", "<|repo_name|>"),
        ({"provider": "openai", "url": f"{model.url}/v1"}, "/v1/completions", "<PRE>"),
        ({"provider": "ollama", "format": "complete_code"}, "/api/chat", "<文件依赖"),
        ({"provider": "openai", "format": "complete_code"}, "/chat/completions", "<文件依赖"),
        ({"provider": "openai"}, "/completions", "# Path:"),
    ]
    async with editing(url=model.url, model="m") as editor:
        editor.open("shop/refund.py", REFUND)
        for settings, route, start in cases:
            editor.configure(**settings)
            shown = (await editor.execute("ifly.context", **editor.place, format="auto"))["prompt"]
            await editor.complete()
            path, body = model.requests.pop()
            assert (path, body.get("prompt") or body["messages"][1]["content"]) == (route, shown)
            assert shown.startswith(start) and "find_order(self" in shown and "suffix" not in body
            if path == "/api/generate":
                assert body["raw"] and body["keep_alive"] and "num_ctx" not in body["options"]

        for base, name in (("/v1/fim", "any"), ("/beta", "any"), ("/v1", "deepseek-flash")):
            editor.configure(provider="openai", url=model.url + base, model=name)
            await editor.complete()
            path, body = model.requests.pop()
            assert (path, body["suffix"]) == (f"{base}/completions", "\n")
            assert body["prompt"].startswith("# Path:") and body["prompt"].endswith(TYPED)


async def test_an_unknown_window_is_found_by_trying(editing, model):
    overflow = 400, "This model's maximum context length is 1024 tokens"
    model.answer, model.reply = "1", lambda body: len(body["prompt"]) > 2500 and overflow
    async with editing(provider="openai", url=model.url) as editor:
        editor.open("new.py", "".join(f"value_{n} = compute({n})\n" for n in range(500)) + "x = $0")
        assert (await editor.complete())["text"] == "1"
        assert len(model.requests) > 1
        editor.configure(contextTokens=60)
        assert "smallest prompt needs" in (await editor.complete())["notices"][0]


def test_the_command_line_and_its_batches(shop):
    def run(*arguments, lines=()):
        given = "".join(json.dumps(line) + "\n" for line in lines)
        return cli("complete", *arguments, input=given, cwd=shop)

    (shop / "shop/refund.py").write_text(FILES["shop/refund.py"] + f"        {TYPED}")
    assert run("shop/refund.py:7").stdout == SUGGESTED + "\n"
    assert run().returncode == run("shop/gone.py:1").returncode == 2

    hole = {"path": "shop/refund.py", "line": 7, "budget": 900}
    blind = hole | {"exclude": ["shop/cancel.py", "shop/ship.py", "shop/invoice.py"]}
    batch = run("--batch", "-", lines=[hole, blind, {"id": 3}, hole])
    results = [json.loads(line) for line in batch.stdout.splitlines()]
    assert [result.get("text") for result in results] == [SUGGESTED, "", None, SUGGESTED]
    assert batch.returncode == 2
