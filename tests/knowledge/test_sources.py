import sqlite3
import threading
import time
from argparse import ArgumentParser
from contextlib import closing

import pytest

from ifly_ls.cli.subcommands import knowledge
from ifly_ls.core.errors import IflyError, InputError
from ifly_ls.knowledge import express
from tests.knowledge.user import SHOP
from tests.readers.samples import pdf
from tests.support import web
from tests.support.git_host import GitHost

QUESTION = "Where do we validate refresh tokens?"
INSTRUCTION = (
    "请仔细分析上面提供的内容是否包含问题所需的信息，如果包含，请参考提供的信息回答用户问题。"
    "如果不包含，请独立分析用户问题并回答。请使用与用户问题相同的语言回答。"
)
PAGE = web.article("RFC", ("Refresh", "A refresh token is exchanged for an access token."))


def collected(result):
    return result["prompt"].partition(INSTRUCTION)[0].removesuffix("\n")


def rows(start, end):
    return {"start": {"line": start, "character": 0}, "end": {"line": end, "character": 0}}


def test_the_templates_to_the_letter(user, site):
    site.routes["/rfc"] = web.page("# RFC\n\nTokens expire.", "text/markdown")
    user.write({"a.md": "```sh\nls\n```\n", "schema.sql": "CREATE TABLE tokens (id INT);"})
    with user.commands() as ifly:
        for source, text in {
            "file:cart/totals.py": f"cart/totals.py\n```python\n{SHOP['cart/totals.py']}```",
            "file:a.md": "a.md\n````markdown\n```sh\nls\n```\n````",
            "schema.sql": "【数据表结构】：\n```sql\nCREATE TABLE tokens (\n  id INT\n);\n```",
            f"webDoc:{site.url}/rfc": "RFC\nTokens expire.",
        }.items():
            result = ifly("knowledge", question="Why?", assistant="iFlyDBA", sources=[source])
            assert (result["prompt"], result["notices"]) == (f"{text}\n{INSTRUCTION}\nWhy?", [])


def test_the_cli_in_english_from_another_folder(user):
    user.write(
        {".ifly-ls.toml": 'context.template = "en"', "s.sql": "CREATE TABLE tokens (id INT)"}
    )
    words = ["knowledge", QUESTION, "--source", "database:s.sql", "--root", user.root]
    user.root = user.home
    prompt = user.run(*words, "--assistant", "iFlyDBA").stdout
    assert prompt.isascii() and "CREATE TABLE tokens" in prompt and prompt.endswith(f"{QUESTION}\n")
    assert "def validate" not in prompt and "def validate" in user.run(*words).stdout


def test_every_source_in_one_question(user, site):
    site.routes["/rfc"] = web.page(PAGE)
    site.routes["/search"] = web.searxng([("OAuth", "https://oauth.test/", "Rotate tokens.")])
    user.configure(web={"searchUrl": site.url})
    user.write(
        {"design.md": "# Tokens\nRefresh tokens live for a week.", "a.pdf": pdf("", "Paper")},
        user.home,
    )
    with closing(sqlite3.connect(user.home / "app.db")) as database:
        database.execute("CREATE TABLE refresh_tokens (id INTEGER PRIMARY KEY)")
    sources = [
        "codeKnowledge",
        "docKnowledge",
        "webSearch",
        f"webDoc:{site.url}/rfc",
        "file:../a.pdf",
    ]
    with GitHost(user.home / "host") as host, user.commands() as ifly:
        gateway = {"check.go": "package gate\n\nfunc CheckRefreshToken() {}\n"}
        ifly("repo.add", url=host.commit("team/gateway", gateway))
        ifly("docs.add", name="design", paths=["../design.md"])
        database = f"database:sqlite:///{user.home / 'app.db'}"
        result = ifly("knowledge", question=QUESTION, sources=[*sources, database])
    assert result["notices"] == []
    items = {item["source"]: item for item in reversed(result["items"])}
    assert (items["localRepo"]["path"], items["localRepo"]["endRow"]) == ("auth/tokens.py", 6)
    assert (items["codeKnowledge"]["collection"], items["codeKnowledge"]["path"]) == (
        "gateway",
        "check.go",
    )
    assert (items["database"]["tables"], items["file"]["page"]) == (["refresh_tokens"], 2)
    for fact in ("func CheckRefreshToken", "live for a week", "Rotate tokens.", "is exchanged for"):
        assert result["prompt"].count(fact) == 1
    assert "hunter2" not in str(result)


def test_what_each_assistant_adds(user, site):
    site.routes["/search"] = web.searxng([("OAuth", "https://oauth.test/", "Rotate tokens.")])
    user.configure(web={"searchUrl": site.url})
    with user.commands() as ifly:
        for assistant, added in [
            ("iFlyDev", {"localRepo"}),
            ("iFlyDBA", set()),
            ("iFlyOps", {"webSearch"}),
        ]:
            assert site.seen == []
            items = ifly("knowledge", question=QUESTION, assistant=assistant)["items"]
            assert {item["source"] for item in items} == added


def test_sources_are_asked_at_once(user, site):
    all_there = threading.Barrier(3, timeout=10)

    def page(exchange):
        all_there.wait()
        web.page(f"The text at {exchange.path}.", "text/plain")(exchange)

    site.routes |= dict.fromkeys(["/a", "/b", "/c"], page)
    with user.commands() as ifly:
        sources = [f"webDoc:{site.url}{path}" for path in site.routes]
        result = ifly("knowledge", question="?", assistant="iFlyDBA", sources=sources)
    assert (len(result["items"]), result["notices"]) == (3, [])


def test_each_failing_source_is_named_and_the_others_answer(user, site, monkeypatch):
    monkeypatch.setattr(express, "SOURCE_SECONDS", 4)
    site.routes |= {"/never": web.silent, "/search": web.searxng([])}
    user.configure(web={"searchUrl": site.url})
    user.write({"outside.txt": "hunter2"}, user.home)
    (user.root / "link.txt").symlink_to(user.home / "outside.txt")
    causes = {
        f"webDoc:http://ann:hunter2@127.0.0.1:{site.port}/never": "more than 4 s",
        "webSearch": "found no page",
        "database:mysql://ann:hunter2@db.test": "names no database",
        "database:ann:hunter2@db/shop": "not a database URL",
        "database:typo.db": "no database at",
        "docKnowledge:typo": "no collection typo",
        "codeKnowledge:typo": "no repository typo",
        "codeKnowledge": "found nothing",
        "currentOpenFile": "no file is open",
        "file:typo.py": "no such file",
        "file:.env": "never sent",
        "file:private/notes.md": "never sent",
        "file:private": "no file that can be sent",
        "file:link.txt": "never sent",
    }
    with user.commands() as ifly:
        result = ifly("knowledge", question=QUESTION, sources=list(causes))
    notices = dict(notice.split(" was left out: ") for notice in result["notices"])
    for source, cause in causes.items():
        assert cause in notices[source.replace("ann:hunter2@", "")]
    assert "def validate_refresh_token" in result["prompt"]
    assert "hunter2" not in str(result)


@pytest.mark.parametrize(("assistant", "limit"), [("iFlyDev", 15_000), ("iFlyDBA", 5_000)])
def test_large_sources_give_their_best_parts_within_the_limit(user, site, assistant, limit):
    def long(shape, needle):
        parts = [shape.format(number) for number in range(1500)]
        return "\n\n".join([*parts[:900], needle, *parts[900:]])

    needles = [
        "def revoke_refresh_token(): ...",
        "Revoke a refresh token at logout.",
        "# to revoke tokens",
    ]
    site.routes["/long"] = web.page(long("```\nparagraph {}\n```", needles[1]), "text/plain")
    user.write({"big.py": long("def filler_{}():\n    return 0", needles[0])})
    user.write({f"lib/m{n}.py": f"def other_{n}():\n" + f"    step({n})\n" * 99 for n in range(60)})
    user.write({"lib/z.py": needles[2]})
    with user.commands() as ifly:
        sources = ["file:big.py", f"webDoc:{site.url}/long", "file:lib"]
        result = ifly(
            "knowledge", question="revoke a refresh token", assistant=assistant, sources=sources
        )
    assert 0.9 * limit < len(collected(result)) <= limit
    assert [result["prompt"].count(needle) for needle in needles] == [1, 1, 1]
    assert result["prompt"].count("```") % 2 == 0
    assert "big.py" in result["notices"][-1]


def test_a_passage_that_three_sources_have_stands_once(user):
    sentence = "Refresh tokens are validated against the revocation list before every single use."
    user.write({"design.md": f"# Design\n\n{sentence}\n"})
    with user.commands() as ifly:
        ifly("docs.add", name="design", paths=["design.md"])
        result = ifly("knowledge", question=QUESTION, sources=["docKnowledge", "file:design.md"])
    assert result["prompt"].count(sentence) == 1


def test_bad_arguments_name_their_field(user):
    with user.commands() as ifly:
        for argument, cause in [
            ({"question": " "}, "question: it is empty"),
            ({"assistant": "dev"}, "assistant"),
            ({"sources": ["websearch"]}, "did you mean webSearch"),
            ({"sources": ["webDoc"]}, "written as webDoc:URL"),
            ({"sources": ["postgresql://ann:hunter2@db/x"]}, "no source 'postgresql';"),
            ({"sources": "localRepo"}, "sources"),
            ({"range": rows(0, 1)}, "uri"),
            ({"uri": user.uri("typo.py")}, "unknown document"),
        ]:
            with pytest.raises(InputError, match=cause):
                ifly("knowledge", **{"question": "Why?"} | argument)


async def test_an_editor_gives_unsaved_text_and_the_names_in_a_selection(user):
    async with user.editor() as editor:
        editor.open("cart/totals.py", "# draft\nage = seconds_since(start)\n# unsaved end\n")
        editor.open("new.py", "never_saved = 1\n")
        editor.open(".env", "KEY=hunter2\n")
        about = {"question": "Explain this", "uri": user.uri("cart/totals.py")}

        result = await editor.ifly("knowledge", **about, range=rows(1, 2))
        assert (
            result["items"][0].items()
            >= {"source": "selection", "startRow": 2, "endRow": 2}.items()
        )
        assert "def seconds_since" in result["prompt"]
        result = await editor.ifly(
            "knowledge", **about, range=rows(1, 2), sources=["currentOpenFile"]
        )
        assert result["prompt"].count("age = ") == 1 and "unsaved end" in result["prompt"]

        about["assistant"] = "iFlyDBA"
        prompt = (await editor.ifly("knowledge", **about, sources=["currentOpenFile"]))["prompt"]
        assert "unsaved end" in prompt and "never_saved" not in prompt

        about["uri"] = user.uri(".env")
        result = await editor.ifly("knowledge", **about, range=rows(0, 1), sources=["openFileList"])
        assert {item["path"] for item in result["items"]} == {"cart/totals.py", "new.py"}
        assert "hunter2" not in str(result) and ".env" in result["notices"][0]


def test_the_constant_that_the_best_passage_names_comes_with_it(user):
    fetch = "from net.limits import GRACE\n\n\ndef wait_for_slow_server(socket):\n"
    fetch += '    """Give up on a server that does not answer."""\n    socket.settimeout(GRACE)\n'
    limits = "".join(f"def knob_{n}():\n    return {n}\n\n\n" for n in range(200)) + "GRACE = 180\n"
    user.write({"net/fetch.py": fetch, "net/limits.py": limits})
    user.write({"pyproject.toml": '[project]\nname = "shop"\nrequires-python = ">=3.10"\n'})
    with user.commands() as ifly:
        asked = ifly("knowledge", question="How long until it gives up on a slow server?")
        assert "GRACE = 180" in asked["prompt"]
        assert asked["items"][0]["path"] == "net/fetch.py"
        assert (
            ">=3.10" in ifly("knowledge", question="What's the oldest Python I can use?")["prompt"]
        )


def test_a_question_finds_the_projects_own_word_and_the_default(user):
    knobs = {
        f"app/part_{n}.py": f"def request_{n}(job):\n    return job.go()\n" for n in range(150)
    }
    user.write(knobs | {"app/conf.py": "TIMEOUT = 180\n"})
    user.write({"app/send.py": "def set_request(job, timeout):\n    return job.go(timeout)\n"})
    result = user.knowledge("If I don't set anything, how long before a request just gives up?")
    assert "TIMEOUT = 180" in result["prompt"]


def test_the_command_line_outwaits_the_rerankers_download(user, monkeypatch, capsys):
    def slow_download():
        time.sleep(1)
        raise IflyError("it has ended")

    monkeypatch.setattr("ifly_ls.commands.session.Reranker", slow_download)
    monkeypatch.setattr("ifly_ls.knowledge.request._RERANKER_SECONDS", 0)
    user.json("index")
    knowledge.configure(parser := ArgumentParser())
    knowledge.run(parser.parse_args([QUESTION, "--root", str(user.root)]))
    assert "without the reranker: it has ended" in capsys.readouterr().err
