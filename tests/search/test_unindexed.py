"""grep and read on the files that the index skips."""

import json

import pytest

from ifly_ls.commands.table import Call, execute
from ifly_ls.core.errors import InputError
from ifly_ls.workspace import blocks
from ifly_ls.workspace.document import Document
from tests.support.workspace import cli, indexed, write

SECRET = "Zq7vK2mXp9Lw4RtB"
SETTING = f'DB_PASSWORD = "{SECRET}"'
LOG = "".join(f"request {n} was served\r\n" for n in range(1, 200_001))
CELL = {"cell_type": "code", "metadata": {}, "outputs": []}
FILES = {
    "app.log": f"{LOG}needle\r\n{SETTING}\r\n",
    "app.min.js": f"{'é=1;' * 2000}needle(){';b=2' * 2000};{SETTING}",
    "big.ipynb": json.dumps({"cells": [CELL | {"source": s} for s in (LOG, "needle")]}),
    "main.py": "needle = 1\n",
    "nul.js": 'split("\0", needle);\n',
    "src/lang/settings.py": f"{SETTING}\n",
    "wide.lock": "a\nneedle\n".encode("utf-16"),
    "yarn.lock": f"needle@1\n{SETTING}\n",
    ".env": f"needle=1\n{SETTING}\n",
    "logo.png": b"\x89PNG\0\1needle",
    "film.mp4": b"needle" + bytes(range(256)) * 10_000,
    ".gitignore": "ignored.lock\n",
    "ignored.lock": "needle\n",
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("project")
    write(root, {path: t.encode() if isinstance(t, str) else t for path, t in FILES.items()})
    return root


@pytest.fixture(scope="module")
def ask(root):
    with indexed(root, embedding={"model": "none"}) as ask:
        yield ask


@pytest.fixture(scope="module")
def agent(ask):
    return lambda name, **arguments: execute(Call(ask.session, ask.session.view()), name, arguments)


def places(page):
    return [f"{match['filePath']}:{match['row']}" for match in page["matches"]]


def test_every_text_file_is_searched_and_the_rest_is_counted(ask, agent):
    rows = "app.log:200001 app.min.js:1 big.ipynb:200003 main.py:1 nul.js:1 wide.lock:2 yarn.lock:1"
    for who in (ask, agent):
        page = who("ifly.grep", pattern="needle")
        assert (" ".join(places(page)), page["total"], page["files"]) == (rows, 7, 7)
        assert page["matches"][2]["cell"] == 2
        assert page["notices"][-1] == (
            "3 files were not searched (binary: 2, secret: 1); `ifly-ls status` lists which."
        )
    second = ask("ifly.grep", pattern="needle", pageSize=3, currentPage=2)
    assert places(second) == rows.split()[3:6]
    assert "not searched" not in str(ask("ifly.grep", pattern="needle", paths=["*.js"])["notices"])


def test_a_long_row_is_cut_around_the_match(ask, root):
    (match,) = ask("ifly.grep", pattern="needle", paths=["*.min.js"])["matches"]
    assert match["text"] == f"…{'é=1;' * 25}needle(){';b=2' * 24};b…"
    assert (match["range"]["start"]["character"], match["textStart"]) == (8000, 7899)
    printed = cli("grep", "needle", "--vimgrep", "--path", "*.min.js", cwd=root).stdout
    assert printed == f"app.min.js:1:10001:{match['text']}\n"


def test_an_agent_neither_sees_nor_matches_a_hidden_value(ask, agent, root):
    assert ask("ifly.grep", pattern=SECRET)["total"] == 4
    assert agent("ifly.grep", pattern=SECRET[:6])["total"] == 0
    shown = agent("ifly.grep", pattern="DB_PASSWORD")
    assert shown["total"] == 4 and SECRET not in str(shown)
    for guess in (SECRET[0], "x"):
        assert agent("ifly.grep", pattern=f'"{guess}|"<hidden>', regex=True)["total"] == 4
    for match in shown["matches"]:
        row = agent("ifly.read", uri=match["uri"], startRow=match["row"], endRow=match["row"])
        assert row["text"].endswith('DB_PASSWORD = "<hidden>"')
    assert SECRET not in agent("ifly.map")["text"]


def test_unsaved_text_stands_for_the_disks(ask, root):
    uri = (root / "yarn.lock").as_uri()
    ask.session.workspace.update(uri, Document.of(uri, "\n\nneedle@2\n"))
    page = ask("ifly.grep", pattern="needle@")
    ask.session.workspace.update(uri, None)
    assert places(page) == ["yarn.lock:3"]


def test_rows_of_a_large_file_are_read_across_blocks(ask, agent, root):
    uri = (root / "app.log").as_uri()
    part = agent("ifly.read", uri=uri, startRow=150_000, endRow=150_001)
    assert part["text"] == "request 150000 was served\nrequest 150001 was served"
    assert (part["endRow"], part["totalRows"]) == (150_001, 200_002)
    assert ask("ifly.read", uri=uri)["text"] == FILES["app.log"].replace("\r", "")
    assert agent("ifly.read", uri=uri)["endRow"] == 5001
    assert ask("ifly.read", uri=(root / "nul.js").as_uri())["text"] == FILES["nul.js"]
    with pytest.raises(InputError, match="binary"):
        ask("ifly.read", uri=(root / "film.mp4").as_uri())


def test_a_row_too_long_to_hold_is_not_passed_over_in_silence(ask, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK", 100)
    monkeypatch.setattr(blocks, "LONGEST_ROW", 1000)
    page = ask("ifly.grep", pattern="needle", paths=["*.min.js"])
    assert "1 file was not searched (oversized: 1)" in page["notices"][-1]
