import asyncio
import json
import os
from contextlib import asynccontextmanager

from mcp import Client, StdioServerParameters

from tests.support.git_host import GitHost
from tests.support.workspace import PROGRAM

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
    user.write({"long.py": "def frobnicate():\n" + "    step()\n" * 60})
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
        assert hits.startswith("auth/tokens.py:4-6 validate_refresh_token\n```python\ndef validate")
        assert "… 31 more lines" in await use("search", query="frobnicate")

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

        user.write({"fresh.py": "def written_by_the_agent(): ...\n"})
        while "fresh.py" not in await use("search", query="written_by_the_agent"):
            await asyncio.sleep(0.1)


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

        assert "query" in await use("search", fails=True, query=3)
        assert "did you mean search" in await use("serch", fails=True)
        assert "no tool repo.remove" in await use("repo.remove", fails=True, repo="x")
