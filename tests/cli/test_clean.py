from ifly_ls.core import shelf
from ifly_ls.core.folders import cache_folder, config_file, data_folder
from tests.support.workspace import cli, cli_json, write


def test_clean_deletes_only_what_was_made_here(tmp_path, monkeypatch):
    config_file().write_text("embedding.model = 'none'")
    monkeypatch.setenv("IFLY_LS_MODELS", str(models := tmp_path / "models"))
    write(tmp_path / "app", {"a.py": "x = 1\n", "guide.md": "Refunds take a week.\n"})
    cli_json("index", "--root", tmp_path / "app")
    assert cli("docs", "add", "guides", tmp_path / "app/guide.md").returncode == 0
    stored = shelf.keep("a/b", ["w"], lambda folder: (folder / "w").write_bytes(bytes(2_000_000)))
    own = [cache_folder() / "workspaces/notes/a", cache_folder() / "b", models / "mine/checksum"]
    for file in own:
        write(file.parent, {file.name: "mine"})

    assert cli_json("clean")["freedBytes"] > 0
    assert [each.name for each in (cache_folder() / "workspaces").iterdir()] == ["notes"]
    assert stored.exists()
    assert cli("clean", "--models").stdout == "Freed 2.0 MB.\n"
    assert not stored.exists()
    assert all(file.exists() for file in own)
    assert any(data_folder().iterdir())
    assert (
        "a week"
        in cli("knowledge", "refunds", "--source", "docKnowledge", cwd=tmp_path / "app").stdout
    )
