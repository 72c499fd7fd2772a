"""Folders and settings that change while the server runs."""

from tests.support.lsp import eventually, position
from tests.support.workspace import write


def test_folders_come_and_go(editor, tmp_path):
    one, two = tmp_path / "one", tmp_path / "two"
    editor.add(one, {"a.py": "def shared_otter(): pass\n"})
    assert editor.add(two, {"b.py": "def shared_otter(): pass\n"})["added"] == 1
    assert editor.found("shared_otter") == ["a.py", "b.py"]
    editor.change_folders(removed=[one])
    assert editor.found("shared_otter") == ["b.py"]
    write(one, {"c.py": "shared_otter()\n"})
    editor.change_folders(added=[one])
    eventually(lambda: editor.found("shared_otter") == ["a.py", "b.py", "c.py"])


def test_a_folder_inside_another_gives_each_hit_once(editor, tmp_path):
    editor.add(tmp_path, {"top.py": "nested_ibis = 1\n", "inner/a.py": "nested_ibis = 2\n"})
    editor.add(tmp_path / "inner")
    assert editor.found("nested_ibis") == ["a.py", "top.py"]
    editor.open(tmp_path / "inner/a.py", "other = 2\n")
    assert editor.found("nested_ibis") == ["top.py"]


def test_a_folder_removed_while_it_is_indexed(editor, tmp_path):
    write(tmp_path, {f"m{n}.py": f"def f{n}(): pass\n" * 40 for n in range(200)})
    editor.change_folders(added=[tmp_path])
    asked = editor.begin_command("ifly.reindex")
    editor.change_folders(removed=[tmp_path])
    editor.result(asked)
    assert editor.add(tmp_path)["files"] == 200


def test_requests_saves_and_reindexing_at_once(editor, tmp_path):
    editor.add(tmp_path, {f"m{n}.py": f"def racing_{n}(): pass\n" for n in range(20)})
    asked = []
    for turn in range(20):
        write(tmp_path, {f"m{turn}.py": f"def raced_puffin(): return {turn}\n"})
        cursor = {"uri": (tmp_path / "m0.py").as_uri(), "position": position(0, 0)}
        asked += [
            editor.begin_command("ifly.reindex", force=turn == 10),
            editor.begin_command("ifly.search", query="racing"),
            editor.begin_command("ifly.context", **cursor),
        ]
    for number in asked:
        editor.result(number)
    assert editor.ask("ifly.reindex")["files"] == len(editor.found("raced_puffin")) == 20


def test_settings_apply_at_once_and_faults_are_named(editor, tmp_path):
    files = {"a.py": "kept_lynx = 1\n", "gen/b.py": "kept_lynx = 2\n"}
    editor.add(tmp_path, files | {".ifly-ls.toml": '[context]\ntemplate = "en"\n'})
    cursor = {"uri": (tmp_path / "a.py").as_uri(), "position": position(0, 0)}
    assert editor.ask("ifly.context", **cursor)["prompt"].isascii()

    editor.configure(
        index={"exclude": ["gen/"], "maxFileByts": 1},
        context={"template": "zh"},
        search={"workspaceSymbols": False},
    )
    assert not editor.ask("ifly.context", **cursor)["prompt"].isascii()
    assert editor.request("workspace/symbol", query="kept_lynx") == []
    assert "index.maxFileBytes" in editor.said("window/showMessage")[-1]["message"]
    eventually(lambda: editor.found("kept_lynx") == ["a.py"])


def test_a_changed_model_rebuilds_the_index(editor, tmp_path):
    def cosine():
        return editor.ask("ifly.search", query="swap the model")["content"][0]["codeVector"]

    editor.add(tmp_path, {"a.py": "def swap_model(): pass\n"})
    before = cosine()
    editor.configure(embedding={"model": "none"})
    assert any("rebuilt" in notice for notice in editor.ask("ifly.reindex")["notices"])
    assert cosine() is None and editor.ask("ifly.status")["model"] is None
    editor.configure()
    editor.ask("ifly.reindex")
    assert cosine() == before > 0
