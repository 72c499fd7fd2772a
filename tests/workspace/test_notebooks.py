"""A notebook is the text of its cells, wherever it is shown."""

import json

import pytest

from ifly_ls.syntax import notebooks
from ifly_ls.workspace.document import Document
from tests.support.lsp import Editor, eventually, position
from tests.support.workspace import indexed, write

PICTURE = "iVBORw0KGgo" + "QUJD" * 600_000  # more than index.maxFileBytes
CELLS = [
    ("markdown", f"# Tides (it's a draft\n![plot](data:image/png;base64,{PICTURE[:999]})"),
    ("code", ["%pip install gauges\n", "import gauges\r\n", "# %%\n"]),
    ("code", "def highest_tide(levels):\n    return max(levels)"),
    ("code", []),
]
TEXT = """\
# %% [markdown]
# Tides (it's a draft
![plot](data:image/png;base64,…)
# %%
%pip install gauges
import gauges
# %%\x20
# %%
def highest_tide(levels):
    return max(levels)
# %%

"""


def notebook(cells=CELLS, **metadata):
    outputs = [{"output_type": "display_data", "data": {"image/png": PICTURE}}]
    listed = [{"cell_type": kind, "source": source} for kind, source in cells]
    listed[-1]["outputs"] = outputs
    return json.dumps({"cells": listed, "metadata": metadata, "nbformat": 4}, indent=1).encode()


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("notebooks")
    files = {
        "lab/tides.ipynb": notebook(),
        "lab/gauges.py": "class Gauge:\n    def calibrate_sensor(self): ...\n",
        "lab/moon.ipynb": notebook([("code", "phase <- 1")], kernelspec={"language": "R"}),
        "lab/merged.ipynb": "<<<<<<< HEAD\n{}",
        "lab/private.ipynb": notebook(),
        ".iflyignore": "private.ipynb",
    }
    write(root, files)
    return root


@pytest.fixture(scope="module")
def ask(root):
    with indexed(root) as ask:
        yield ask


def test_search_grep_and_read_count_the_same_rows(ask, root):
    assert ask("ifly.read", uri=(root / "lab/tides.ipynb").as_uri())["text"] == TEXT
    hit = ask("ifly.search", query="highest_tide")["content"][0]
    assert (hit["symbol"], hit["language"], hit["cell"]) == ("highest_tide", "python", 3)
    assert hit["code"].split("\n") == TEXT.split("\n")[hit["startRow"] - 1 : hit["endRow"]]
    (match,) = ask("ifly.grep", pattern="max(levels)")["matches"]
    assert (match["row"], match["cell"]) == (10, 3)


def test_references_say_their_cells(tmp_path):
    cells = [
        "class Gauge:\n    def read_level(self): ...",
        "class Buoy(Gauge):\n    def read_level(self): ...",
        "Gauge().read_level()",
        "def poll(thing):\n    thing.read_level()",
    ]
    write(tmp_path, {"a.ipynb": notebook([("code", cell) for cell in cells])})
    with indexed(tmp_path) as ask:
        page = ask("ifly.references", symbol="Gauge.read_level")
    assert [match["cell"] for match in page["definitions"] + page["implementations"]] == [1, 2]
    assert [(match["cell"], match["sure"]) for match in page["matches"]] == [(3, True), (4, False)]


def test_another_kernel_is_not_python_and_a_broken_file_says_why(ask):
    assert ask("ifly.search", query="phase")["content"][0]["language"] == "notebook"
    (skipped,) = ask("ifly.status")["skipped"]
    assert skipped["filePath"] == "lab/merged.ipynb" and "not a notebook" in skipped["reason"]


def test_its_text_stays_the_same_on_a_server():
    assert notebooks.text_of(TEXT) == TEXT


def test_json_that_is_open_in_an_editor_reaches_neither_search_nor_chat(ask, root):
    uri = (root / "lab/tides.ipynb").as_uri()
    ask.session.workspace.update(uri, Document.of(uri, notebook().decode()))
    assert ask("ifly.search", query="highest_tide")["content"][0]["cell"] == 3
    assert ask("ifly.read", uri=uri)["text"] == TEXT
    prompt = ask("ifly.knowledge", question="tides", uri=uri, sources=["currentOpenFile"])["prompt"]
    assert "def highest_tide(levels):" in prompt and "QUJD" not in prompt
    ask.session.workspace.update(uri, None)


def test_a_cell_knows_the_cells_above_it(root):
    def suggested(name):
        first, second = (f"vscode-notebook-cell:{root}/lab/{name}#W{n}sZmlsZQ%3D%3D" for n in "01")
        editor.open(second, "gauge.calib", "python")
        editor.open(first, "from gauges import Gauge\ngauge = Gauge()", "python")
        place = {"textDocument": {"uri": second}, "position": position(0, 11)}
        return editor.request("textDocument/inlineCompletion", context={"triggerKind": 2}, **place)

    with Editor(root) as editor:
        eventually(lambda: editor.ask("ifly.status")["ready"])
        (item,) = eventually(lambda: suggested("tides.ipynb"))
        assert item["insertText"].startswith("rate_sensor")
        assert item["range"]["start"] == position(0, 11)
        assert editor.ask("ifly.search", query="highest_tide")["content"][0]["cell"] == 3
        assert not suggested("private.ipynb")
