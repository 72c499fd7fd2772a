"""Every kind of secret is planted, and every way out is tried. Every value here is invented."""

import base64
import json
import os

import pytest
from mcp import Client, StdioServerParameters

from tests.support.git_host import GitHost, git
from tests.support.lsp import Editor, position, span
from tests.support.scripted_model import ScriptedModel
from tests.support.team_server import API, OWN, REST, TeamServer
from tests.support.workspace import PROGRAM, cli, configure, write

SECRET = "zqx"  # in every value that must stay, and in nothing else
KEY = f"-----BEGIN RSA PRIVATE KEY-----\n{SECRET}{'q7Zr2LmX9vKp4TnB' * 4}\n"
ENCODED_KEY = base64.b64encode(KEY.encode()).decode()
LINE = f"warehouse_login = {SECRET}7Marmalade\n"  # no rule for single values knows this one
CREDENTIAL_FILES = [
    *(".env~", ".npmrc.bak", "kubeconfig.yaml", "terraform.tfvars.json", "secrets.prod.yaml"),
    *("terraform.tfstate.1700000000.backup", "secrets/db.txt", "appsettings.Production.json"),
]
KEPT_OUT = ["private/dump.sql", "customer/list.py", "customer/notes.md", "contracts/terms.md"]
SETTINGS = f"""\
def warehouse_login():
    warehouse_host = "db.internal"
    warehouse_password = "{SECRET}-Plum-77"
    warehouse_url = "postgres://ann:{SECRET}Quince7@db.internal/shop"
    warehouse_note = "ghp_{SECRET}{"q7Zr2LmX9vK" * 3}"
    return connect(warehouse_host, warehouse_password, warehouse_url)
"""
EDITED = """\
from settings import warehouse_login

def second_warehouse_login():
    warehouse_host = "db.internal"
    warehouse_password = \""""
FILES = {
    **dict.fromkeys([*CREDENTIAL_FILES, *KEPT_OUT], LINE),
    "private/dump.sql": f"CREATE TABLE warehouse_{SECRET} (login int);\n",
    "customer/dump.sql": f"CREATE TABLE warehouse_{SECRET} (login int);\n",
    "deploy/warehouse.txt": f"warehouse login\n{KEY}",
    "deploy/values.yaml": f"warehouse_login: {ENCODED_KEY}\n",
    "README.md": f"# Shop\n\nThe warehouse is at db.internal. Its password: {SECRET}-Tree-77\n",
    "settings.py": SETTINGS,
    "edited.py": EDITED,
    ".gitignore": "private/\n",
    ".iflyignore": "contracts/\n",
    ".ifly-ls.toml": 'index.exclude = ["./customer/"]\n',
}
WITHHELD = [*CREDENTIAL_FILES, *KEPT_OUT, "deploy/warehouse.txt", "deploy/values.yaml", "link.py"]
QUESTION = "warehouse login password"
SOURCES = ["gitDiff", "gitHistory", "overview", "file:.", "database:customer/dump.sql"]
SOURCES += [f"file:{path}" for path in [*WITHHELD, "settings.py"]]
CURSOR = position(4, len(EDITED.rpartition("\n")[2]))


@pytest.fixture
def root(tmp_path):
    """With secrets in its history, in its last commit and in its uncommitted changes."""
    root = tmp_path / "shop"
    write(root, {**FILES, "gone.py": SETTINGS, "../outside.py": LINE})
    (root / "link.py").symlink_to(tmp_path / "outside.py")
    git(root, "init", "-q")
    git(root, "add", "--force", "--", ".", ":!private")
    git(root, "commit", "-qm", "Add the warehouse login and password")
    git(root, "rm", "-q", "gone.py")
    git(root, "commit", "-qm", "Remove the warehouse password")
    write(root, {path: FILES[path].replace("7", "8") for path in ("settings.py", ".env~")})
    return root


def check(*answers):
    """Nothing secret is in them, though the ordinary text beside a secret is."""
    text = json.dumps(answers)
    assert SECRET not in text.lower() and ENCODED_KEY[40:80] not in text
    assert "db.internal" in text


def test_the_command_line(root):
    def output(*words):
        done = cli(*words, "--json", cwd=root)
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    prompt = output("context", "edited.py:5")
    check(prompt, output("complete", "edited.py:5"), output("map"))
    assert "<hidden>" not in prompt
    check(output("knowledge", QUESTION))
    for sources in (SOURCES[:1], SOURCES[1:2], SOURCES[2:]):
        check(output("knowledge", QUESTION, *(f"--source={source}" for source in sources)))
    assert f"{SECRET}-Plum" in output("search", "warehouse_password")  # the person's own search


def test_an_editor_with_a_model_server(root):
    with ScriptedModel("pass") as model:
        settings = {
            "completion": {"provider": "openai", "url": model.url, "model": "any"},
            "chat": {"url": model.url, "model": "any"},
        }
        with Editor(root, settings=settings) as editor:
            editor.ask("ifly.reindex")
            for path in [*WITHHELD, "settings.py"]:  # open, unsaved and just edited
                text = (root / path).read_text()
                uri = editor.open(root / path, text)
                typed = LINE if path in WITHHELD else f'warehouse_password = "{SECRET}-Typed-9"\n'
                editor.change(uri, (span(0, 0, 0, 0), typed))
            at = {"uri": editor.open(root / "edited.py", EDITED), "position": CURSOR}
            answers = [
                editor.ask(f"ifly.{name}", **at) for name in ("context", "complete", "nextEdit")
            ]
            for sources in (["openFileList"], ["gitDiff"], []):
                answers.append(editor.ask("ifly.ask", question=QUESTION, sources=sources))
            editor.configure(completion={"provider": "repository", "minConfidence": 0})
            answers.append(editor.ask("ifly.complete", **at))
    assert {path for path, _ in model.requests} == {"/completions", "/chat/completions"}
    check(answers, model.requests, model.warm_ups)
    assert "<hidden>" not in answers[-1]["text"]


@pytest.mark.parametrize("start", ["", "customer"])
async def test_an_agent(root, start):
    words = [*PROGRAM[1:], "mcp", "--root", str(root / start)]
    server = StdioServerParameters(command=PROGRAM[0], args=words, env=dict(os.environ))
    async with Client(server) as client:

        async def use(tool, **arguments):
            return (await client.call_tool(tool, arguments)).content[0].text

        answers = [
            await use("search", query=QUESTION, pageSize=100),
            await use("grep", pattern="warehouse"),
            await use("references", symbol="warehouse_password"),
            await use("map"),
            await use("knowledge", question=QUESTION, sources=SOURCES),
            await use("knowledge", question=QUESTION, sources=["database:private/dump.sql"]),
            await use("context", uri=(root / "edited.py").as_uri(), position=CURSOR),
        ]
        for path in [*WITHHELD, "settings.py", "../outside.py"]:
            uri = (root / path).as_uri()
            answers += [await use(tool, uri=uri) for tool in ("read", "outline")]
            answers.append(await use("context", uri=uri, position=position(1, 0)))
            answers.append(await use("similar", uri=uri, range=span(0, 0, 1, 0)))
        check(answers, "db.internal" * bool(start))  # an excluded root shows nothing at all
        assert "settings.py" not in await use("grep", pattern=f"{SECRET}-Plum")
        assert "settings.py" not in await use("search", query=f'"{SECRET}Quince8"')


def test_the_team_server(root, tmp_path, monkeypatch):
    with TeamServer(tmp_path / "team") as server, GitHost(tmp_path / "host") as host:
        client = server.user("ann")
        monkeypatch.setenv("IFLY_LS_TEAM_TOKEN", client.token)
        configure(f'team.url = "{server.url}"')
        assert cli("push", cwd=root / "customer").returncode == 0
        cli("push", "--root", root / "customer")
        assert "Added" in cli("docs", "add", "all", tmp_path / "shop").stdout
        client.clone(host.commit("team/shop", {p: t for p, t in FILES.items() if p != KEPT_OUT[0]}))
        client.upload("old-client", {"settings.py": SETTINGS, ".env": LINE})

        repositories = client.call(f"{API}/code/getUserRepos", {})["content"]
        assert len(repositories) == 3
        for id in (repository["id"] for repository in repositories):
            read = [
                client.send(f"{OWN}/collections/read", {"id": id, "path": path})
                for path in [*FILES, ".env"]
            ]
            check(read, client.search(QUESTION, repoIds=[id], pageSize=100))
        check(client.call(f"{OWN}/documents/search", {"searchContent": QUESTION}))
        check(client.call(f"{REST}/doc/search", {"searchContent": QUESTION}))
