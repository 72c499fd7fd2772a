"""What the model takes of the machine, and when it gives that back."""

import psutil
import pytest

from ifly_ls.completion.builtin import model
from tests.support.language_model import BUILTIN
from tests.support.lsp import Editor, eventually, span
from tests.support.workspace import indexed, write

TEXT = "".join(f"width_{n} = {n}\n" for n in range(60))


def has_model(process):
    try:
        return "onnxruntime" in str(process.memory_maps())
    except psutil.Error:
        return False


def runs_model():
    return any(map(has_model, psutil.Process().children()))


@pytest.fixture
def complete(tmp_path, hub):
    cursor = write(tmp_path, {"a.py": TEXT + "wid$0"})
    completion = BUILTIN | {"model": str(hub.folder)}
    with indexed(tmp_path, embedding={"model": "none"}, completion=completion) as ask:
        yield lambda: ask("ifly.complete", **cursor)


def test_memory_goes_back_when_idle(complete, monkeypatch):
    monkeypatch.setattr(model, "_IDLE_SECONDS", 5)
    assert complete()["provider"] == "builtin"
    eventually(lambda: not runs_model())
    assert complete()["provider"] == "builtin"


def test_it_stands_down_on_a_slow_machine(complete, monkeypatch):
    assert complete()["provider"] == "builtin" and runs_model()
    monkeypatch.setattr(model, "_READING_SECONDS", 1e-9)
    result = complete()
    assert result["provider"] == "repository" and "too slow" in result["notices"][0]
    assert not runs_model()


def test_it_starts_when_the_cursor_arrives(tmp_path, hub):
    write(tmp_path, {"a.py": TEXT})
    completion = BUILTIN | {"model": str(hub.folder), "disabledLanguages": ["markdown"]}
    settings = {"embedding": {"model": "none"}, "completion": completion}
    with Editor(tmp_path, settings=settings) as editor:
        editor.open(tmp_path / "a.py", TEXT)
        editor.open("untitled:off", "", "markdown")  # only the last one is prepared for
        document = {"uri": (tmp_path / "a.py").as_uri()}

        def arrives_and_is_read():
            place = {"textDocument": document, "range": span(9, 0, 9, 0)}
            editor.request("textDocument/codeAction", **place, context={"diagnostics": []})
            return any(map(has_model, editor.workers()))

        assert eventually(arrives_and_is_read)
