"""Getting the model, and all that can go wrong with that. The hub is one of our own."""

import socket
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from ifly_ls.transformer.config import CONVERTED
from ifly_ls.transformer.store import DEFAULT
from tests.support.language_model import write_tiny
from tests.support.lsp import Editor, eventually, position, span
from tests.support.workspace import cli, cli_json, configure, write

TEXT = "done = reconcile_ledger(day)\n" * 4 + "done = recon"


def choose(model=""):
    others = "embedding.model = 'none'\ncompletion.minConfidence = 0.1"
    configure(f"{others}\ncompletion.model = '{model}'", provider="builtin")


@pytest.fixture
def root(tmp_path, hub):
    write(tmp_path, {"a.py": TEXT})
    choose()
    return tmp_path


def complete(root, **options):
    return cli_json("complete", root / "a.py:5", "--root", root, **options)


def asker(editor, root):
    uri = editor.open(root / "a.py", TEXT)
    editor.ask("ifly.reindex")
    return partial(editor.ask, "ifly.complete", uri=uri, position=position(4, 12))


def messages(editor):
    return [said["message"] for said in editor.said("window/showMessage")]


def assert_stood_in(result, cause):
    assert result["provider"] == "repository" and result["text"].startswith("cile_ledger")
    assert [cause in notice for notice in result["notices"] if "built-in" in notice] == [True]


def stored(hub):
    return sorted(f.name for f in hub.models.rglob("*") if f.is_file() and f.suffix != ".lock")


def test_only_a_suggestion_fetches_it_and_only_once(root, hub):
    assert cli_json("search", "ledger", "--root", root)["content"]
    for subcommand in ("status", "doctor"):
        assert "downloaded at the first suggestion" in cli(subcommand, "--root", root).stdout
    assert hub.asked == []
    assert complete(root)["provider"] == "builtin"
    assert stored(hub) == sorted([*CONVERTED, "checksum"])
    hub.asked.clear()
    assert complete(root)["provider"] == "builtin" and hub.asked == []
    for subcommand in ("status", "doctor"):
        assert f"builtin, {DEFAULT}" in cli(subcommand, "--root", root).stdout


def test_an_editor_goes_on_while_it_comes_and_sees_its_size(root, hub):
    write_tiny(hub.folder, inner=2048)
    hub.goes_on.clear()
    with Editor(root) as editor:
        ask = asker(editor, root)
        assert hub.asked == []
        assert_stood_in(ask(), "still being downloaded")
        assert editor.ask("ifly.status")["suggestions"]["provider"] == "repository"
        hub.goes_on.set()
        eventually(lambda: ask()["provider"] == "builtin")
        titles = [said["value"].get("title") for said in editor.said("$/progress")]
        assert f"Downloading {DEFAULT} (3 MB)" in titles and messages(editor) == []


def test_shards(root, hub):
    (hub.folder / "model.safetensors").unlink()
    write_tiny(hub.folder, "qwen2", shards=2)
    choose("acme/coder")
    assert complete(root)["provider"] == "builtin"


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [(lambda data: data[:999], "could not be downloaded"), (lambda data: data[::-1], "damaged")],
    ids=["cut off", "garbled"],
)
def test_a_spoilt_download(root, hub, spoil, cause):
    hub.spoil = spoil
    assert_stood_in(complete(root), cause)
    assert stored(hub) == []
    hub.spoil = bytes
    assert complete(root)["provider"] == "builtin"


def test_a_refusal_is_told_once_and_a_reindex_tries_again(root, hub):
    hub.refusal = 403
    with Editor(root) as editor:
        ask = asker(editor, root)
        eventually(lambda: ask() and messages(editor))
        assert_stood_in(ask(), "answered 403")
        assert ["answered 403" in message for message in messages(editor)] == [True]
        assert hub.asked == ["config.json"]
        hub.refusal = None
        editor.ask("ifly.reindex")
        eventually(lambda: ask()["provider"] == "builtin")


def test_a_hub_that_never_answers(root, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent, monkeypatch.context() as patch:
        patch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{silent.getsockname()[1]}")
        assert_stood_in(complete(root), "within 10 s")
    assert complete(root)["provider"] == "builtin"


@pytest.mark.parametrize("is_download", [True, False], ids=["downloading", "converting"])
def test_a_full_disk(root, hub, is_download):
    resource = pytest.importorskip("resource")
    choose("" if is_download else hub.folder)
    no_room = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (100_000, 100_000))
    assert_stood_in(complete(root, preexec_fn=no_room), "File too large")
    assert stored(hub) == []
    assert complete(root)["provider"] == "builtin"


def test_a_damaged_model_is_fetched_again(root, hub):
    complete(root)
    (weights,) = hub.models.glob("*/weights.bin")
    sound = weights.read_bytes()
    weights.write_bytes(sound[:-40] + b"\x7f" * 40)
    assert "damaged" in cli("doctor", "--root", root).stdout
    assert complete(root)["provider"] == "builtin" and weights.read_bytes() == sound


def test_a_folder_is_only_read_and_is_converted_after_each_change(root, hub):
    choose(hub.folder)
    files = sorted(hub.folder.iterdir())
    assert complete(root)["provider"] == "builtin"
    write_tiny(hub.folder, "gpt2")
    assert_stood_in(complete(root), "architecture is gpt2")
    assert "architecture is gpt2" in cli("doctor", "--root", root).stdout
    write_tiny(hub.folder)
    (hub.folder / "tokenizer.json").write_text("{")
    assert_stood_in(complete(root), "tokenizer.json is damaged")
    assert (sorted(hub.folder.iterdir()), hub.asked) == (files, [])


def test_another_architecture_is_known_before_its_weights_come(root, hub):
    write_tiny(hub.folder, "gpt2")
    assert_stood_in(complete(root), "architecture is gpt2")
    assert hub.asked == ["config.json"]


def test_a_servers_model_that_was_left_in_the_settings(root, hub):
    choose("qwen2.5-coder:1.5b-base")
    assert_stood_in(complete(root), "no folder and no hub id")


def test_two_windows_download_it_once(root, hub):
    with ThreadPoolExecutor() as pool:
        assert [done["provider"] for done in pool.map(complete, [root, root])] == ["builtin"] * 2
    assert hub.asked.count("model.safetensors") == 1


def test_a_window_that_is_killed_while_it_downloads(root, hub):
    hub.goes_on.clear()
    with Editor(root) as editor:
        asker(editor, root)()
        eventually(lambda: "model.safetensors" in hub.asked)
    hub.goes_on.set()
    assert complete(root)["provider"] == "builtin"
    assert stored(hub) == sorted([*CONVERTED, "checksum"])


def test_a_killed_worker_is_told_once_and_started_again(root, hub):
    choose(hub.folder)
    with Editor(root) as editor:
        ask = asker(editor, root)
        for _ in range(2):
            eventually(lambda: ask()["provider"] == "builtin")
            (worker,) = (w for w in editor.workers() if "onnxruntime" in str(w.memory_maps()))
            worker.kill()
            assert_stood_in(ask(), "crashed")
        assert ["crashed" in message for message in messages(editor)] == [True]


def test_the_repository_answers_a_key_for_which_the_model_is_late(root, hub):
    choose(hub.folder)
    with Editor(root) as editor:
        ask = asker(editor, root)
        eventually(lambda: ask()["provider"] == "builtin")
        (worker,) = (w for w in editor.workers() if "onnxruntime" in str(w.memory_maps()))
        worker.suspend()
        document, typing = {"uri": (root / "a.py").as_uri()}, {"triggerKind": 2}
        for end in (11, 10):  # the second finds the first one's question still open
            editor.change(document["uri"], (span(4, end, 4, end + 1), ""))
            place = {"textDocument": document, "position": position(4, end), "context": typing}
            [item] = editor.request("textDocument/inlineCompletion", **place)
            assert item["insertText"] == "done = reconcile_ledger(day)"[end:]
        worker.resume()
        assert ask()["provider"] == "builtin" and messages(editor) == []
