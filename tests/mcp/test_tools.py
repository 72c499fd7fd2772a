import json
import os
import re
from contextlib import asynccontextmanager

from mcp import Client, StdioServerParameters

from ifly_ls.mcp.tools import LONGEST_ANSWER
from ifly_ls.workspace.blocks import BLOCK
from tests.editors.shop import CARRIERS
from tests.support.git_host import GitHost
from tests.support.workspace import PROGRAM, write

CURSOR = {"line": 5, "character": 11}


@asynccontextmanager
async def agent(user, **options):
    words = [*PROGRAM[1:], "mcp", "--root", str(user.root)]
    server = StdioServerParameters(command=PROGRAM[0], args=words, env=dict(os.environ))
    async with Client(server, **options) as client:

        async def use(tool, fails=False, **arguments):
            result = await client.call_tool(tool, arguments)
            assert result.is_error == fails, result.content
            return result.content[0].text

        yield client, use


async def test_an_agent_searches_outlines_and_gathers(user):
    with GitHost(user.home / "host") as host:
        user.run(
            "repo", "add", host.commit("team/mail", {"send.py": "def send_newsletter(): ...\n"})
        )
    async with agent(user) as (client, use):
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert tools["search"].input_schema["required"] == ["query"]
        assert {"pageSize", "repoIds"} < tools["search"].input_schema["properties"].keys()
        assert all(
            t.description and "$ref" not in json.dumps(t.input_schema) for t in tools.values()
        )

        hits = await use("search", query="reject an expired refresh token", pageSize=1)
        assert hits.startswith("auth/tokens.py:4-6 validate_refresh_token\n```python\n4: def vali")

        outline = await use("outline", uri="auth/tokens.py")
        assert "Imports: auth/clock.py\nRows: validate_refresh_token 4-6" in outline
        assert "604800" not in outline
        assert "seconds_since" in await use(
            "context", uri=user.uri("auth/tokens.py"), position=CURSOR
        )
        span = {"start": {"line": 3, "character": 0}, "end": CURSOR}
        assert "auth/" in await use("similar", uri="auth/tokens.py", range=span)

        assert await use("knowledgeList") == "codeKnowledge:mail (1 files, ready)"
        assert "def send_news" in await use(
            "knowledge", question="newsletter", sources=["codeKnowledge"]
        )
        uri = (
            (await use("search", query="newsletter", repoIds=["mail"]))
            .split()[1]
            .rpartition(":")[0]
        )
        assert "def send_newsletter" in await use("read", uri=uri)

        for number in range(5):  # at the very next call, in a new folder too
            user.write({f"new{number}/fresh.py": f"def written_by_the_agent{number}(): ...\n"})
            found = await use("grep", pattern="written_by_the_agent", locationsOnly=True)
            assert f"new{number}/fresh.py:1 written_by_the_agent{number}" in found


async def test_references_come_in_groups(user):
    user.write(CARRIERS)
    async with agent(user) as (_, use):
        assert await use("references", symbol="Carrier.dispatch", locationsOnly=True) == (
            "Definitions:\nshop/carriers.py:2 Carrier.dispatch\n\n"
            "Implementations:\nshop/carriers.py:6 Ferry.dispatch\n\n"
            "Uses:\nshop/carriers.py:10 send\n\n"
            "Possible uses:\nshop/carriers.py:11 send\n\nUses 1-2 of 2."
        )
        second = await use("references", symbol="Carrier.dispatch", pageSize=1, currentPage=2)
        assert second.startswith("Possible uses:\n")


async def test_answers_fit_and_say_how_to_get_the_rest(user):
    calls = "".join(f"    step({number}, '{'wide ' * 50}')\n" for number in range(400))
    picture = f"# Logo\n\nThe zebra logo: ![logo](data:image/png;base64,{'iVBORw0K' * 25_000})\n"
    user.write({"long.py": f"def frobnicate():\n{calls}", "logo.md": picture})
    async with agent(user) as (_, use):
        for tool, arguments in [
            ("search", {"query": "zebra logo"}),
            ("search", {"query": "step wide", "pageSize": 200}),
            ("grep", {"pattern": "zebra"}),
            ("read", {"uri": "logo.md"}),
            ("map", {"budget": 10**6}),
            ("knowledge", {"question": "zebra logo"}),
        ]:
            assert len(await use(tool, **arguments)) <= LONGEST_ANSWER

        for tool, arguments in [
            ("grep", {"pattern": "step("}),
            ("references", {"symbol": "step"}),
            ("read", {"uri": "long.py"}),
        ]:
            seen, more = [], {}
            while not seen or more:
                answer = await use(tool, **arguments, **more)
                assert len(answer) <= LONGEST_ANSWER
                seen += map(int, re.findall(r"step\((\d+)", answer))
                more = dict(re.findall(r"(\w+) (\d+)", answer.partition("For more:")[2]))
            assert seen == list(range(400))


async def test_arguments_as_agents_send_them(user):
    async with agent(user) as (_, use):
        plain = await use("grep", pattern="token", paths=["auth"], pageSize=2, ignoreCase=True)
        assert plain.startswith("auth/tokens.py\n") and "Rows 1-2 of" in plain
        for paths, size, flag in [
            ('["auth"]', "2", "true"),
            ("auth/*.{py,pyi}", 2.0, "True"),
            ([str(user.root / "auth")], "2.0", True),
        ]:
            assert plain == await use(
                "grep", pattern="token", paths=paths, pageSize=size, ignoreCase=flag
            )
        everywhere = await use("grep", pattern="token")
        for whole in (".", "./", str(user.root), user.root.as_uri()):
            assert await use("grep", pattern="token", paths=[whole]) == everywhere
        assert "seconds_since" in await use(
            "context", uri="auth/tokens.py", position=json.dumps(CURSOR)
        )
        assert "pageSize" in await use("grep", fails=True, pattern="token", pageSize=2.5)


async def test_secrets_and_what_is_outside_the_root_stay_unseen(user):
    user.write(
        {"other.py": "KEY = 'hunter2'\n", "other.sql": "CREATE TABLE hunter2 (a INT)"}, user.home
    )
    (user.root / "link.py").symlink_to(user.home / "other.py")
    async with agent(user, mode="legacy") as (_, use):
        outside = ["../other.py", "link.py", (user.home / "other.py").as_uri()]
        for uri in [".env", "private/notes.md", *outside]:
            for tool, more in [("context", {"position": CURSOR}), ("outline", {}), ("read", {})]:
                refusal = await use(tool, fails=True, uri=uri, **more)
                assert ("outside the root" if uri in outside else "never sent") in refusal
        for source in ["file:../other.py", "file:..", "../other.sql", "database:sqlite:///../a.db"]:
            assert "outside" in await use("knowledge", fails=True, question="?", sources=[source])
        assert "hunter2" not in await use(
            "knowledge", question="key", sources=["file:.", "file:.env"]
        )
        assert "hunter2" not in await use("search", query="refresh token key admin")

        assert "query" in await use("search", fails=True, query=[3])
        assert "did you mean search" in await use("serch", fails=True)
        assert "no tool repo.remove" in await use("repo.remove", fails=True, repo="x")


async def test_an_agent_needs_no_shell(user):
    library = '''class Session:
    def send(
        self, url, retries=3
    ):
        """Send it.

        Again if need be."""
        return url

    def close(self): ...
'''
    main = "import webby\n\n\ndef main():\n    session = webby.Session()\n    session.send('x')\n"
    main += "password = 'xK9$mQ2vL8pZ'\n"
    packages = ".venv/lib/python3.11/site-packages"
    files = {".venv/pyvenv.cfg": "", f"{packages}/webby/__init__.py": library, "app/main.py": main}
    write(user.root, files | {"app/views/home.py": "def main(): ...\n", "app/.env": "A=1\n"})
    write(user.root, {"app/keys/.env": "A=1\n", "app/views/.env": "A=1\n"})
    async with agent(user) as (_, use):
        assert "\n 4- def main():\n 5:     session = webby" in await use(
            "grep", pattern="Session", context=1
        )
        entries = await use("read", uri="app")
        assert "\n1: main.py\n2: views/\n```\nNote: Withheld entries are left out (2)" in entries
        assert ": app/\n" in await use("read", uri=".")
        definition = await use("read", symbol="main")
        assert definition.startswith("app/main.py:4-6 of 7 rows")
        assert "Also defined: main at app/views/home.py:1." in definition

        for asked in (
            {"symbol": "Session.send"},
            {"symbol": "send"},
            {"uri": "app/main.py", "row": 6, "column": 13},
        ):
            found = await use("references", **asked)
            assert (
                "webby/__init__.py\n in Session.send\n  2: def send(self, url, retries=3)" in found
            )
            assert "No definition" not in found
        assert "\n1: def close(self)\n```" in await use("read", symbol="webby.Session.close")
        send = await use("read", symbol="Session.send", endRow=99)
        assert send.split("\n")[2:7] == [
            "1: def send(self, url, retries=3)",
            '2:     """Send it.',
            "3: ",
            '4:     Again if need be."""',
            "```",
        ]
        assert "no definition" in await use("read", symbol="Session.open", fails=True)
        assert "row" in await use("context", uri="app/main.py", row=0, fails=True)
        assert "session.send('x')" in await use("context", uri="app/main.py", row=6)


async def test_rows_around_a_match_cross_blocks_and_hide_credentials(user):
    filler = "." * 99 + "\n"
    secret = "password = 'xK9$mQ2vL8pZ'".ljust(150)
    write(user.root, {"wide.txt": f"{'so ' * 300}it failed there\n"})
    write(user.root, {"server.txt": f"{filler * (BLOCK // len(filler))}{secret}\nit failed\n"})
    async with agent(user) as (_, use):
        found = await use("grep", pattern="it failed", context=2)
    assert re.search(r"\d- \.+\n \d+- password = '<hidden>' *\n \d+: it failed", found)
    assert "so it failed there" in found


async def test_an_agent_is_told_of_every_implementation(user):
    heirs = "".join(f"class Heir{n}(Base):\n    def run(self): ...\n" for n in range(23))
    write(user.root, {"jobs.py": f"class Base:\n    def run(self): ...\n{heirs}"})
    async with agent(user) as (_, use):
        found = await use("references", symbol="Base.run")
    assert "Heir19.run\n  42: def run(self): ...\njobs.py:44,46,48\n" in found
