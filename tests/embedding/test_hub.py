"""The first run without a network, and models that are damaged. The hub is one of our own."""

import os
import shutil
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from model2vec import StaticModel
from tokenizers import Tokenizer, models, pre_tokenizers

from ifly_ls.embedding.choice import DEFAULT, STAND_IN
from tests.support.lsp import Editor, eventually
from tests.support.tools import free_port
from tests.support.workspace import cli, cli_json, write


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        name, _, file = urlsplit(self.path).path[1:].partition("/resolve/main/")
        data = (self.server.folder / file).read_bytes() if name in self.server.names else b""
        self.send_response(200 if data else self.server.refusal)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@pytest.fixture
def root(tmp_path, monkeypatch):
    for variable in ("HF_HOME", "HF_HUB_CACHE", "IFLY_LS_MODELS"):
        monkeypatch.setenv(variable, str(tmp_path / variable))
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{free_port()}")
    write(tmp_path / "root", {"a.py": "def parse_header(): pass\n"})
    return tmp_path / "root"


@pytest.fixture
def hub(root, tmp_path, monkeypatch):
    words = {word: number for number, word in enumerate(["[UNK]", "parse", "header"])}
    tokenizer = Tokenizer(models.WordLevel(words, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    StaticModel(np.eye(3, 8, dtype=np.float32), tokenizer).save_pretrained(tmp_path / "tiny")
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.folder, server.names, server.requests = tmp_path / "tiny", {STAND_IN}, 0
        server.refusal = 403
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        yield server
        server.shutdown()


def model_of(root):
    return cli_json("status", "--root", root)["model"]["name"]


def test_a_hub_that_is_down_leaves_keywords(root):
    page = cli_json("search", "parse header", "--root", root)
    assert page["content"][0]["codeVector"] is None and "keywords alone" in page["notices"][0]


def test_a_hub_that_never_answers_holds_up_nothing_for_long(root, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{silent.getsockname()[1]}")
        with Editor(root) as editor:
            eventually(lambda: editor.found("parse_header"))
            assert "within 10 s" in editor.ask("ifly.reindex")["notices"][0]
        assert "a moment ago" in cli_json("search", "header", "--root", root)["notices"][0]


def test_a_stand_in_is_named_and_stays_until_it_is_forced(root, hub):
    assert cli_json("status", "--root", root)["model"]["standsInFor"] == DEFAULT
    hub.names, hub.requests = {DEFAULT, STAND_IN}, 0
    for subcommand in ("status", "doctor"):
        assert f"a stand-in for {DEFAULT}" in cli(subcommand, "--root", root).stdout
    assert hub.requests == 0
    cli_json("index", "--force", "--root", root)
    model = cli_json("status", "--root", root)["model"]
    assert (model["name"], model["standsInFor"]) == (DEFAULT, None)


def test_a_passing_fault_is_not_remembered(root, hub):
    for hub.refusal in (429, 503):
        status = cli_json("status", "--root", root)
        assert status["model"] is None and f"answered {hub.refusal}" in status["notices"][0]
    hub.names = {DEFAULT, STAND_IN}
    assert model_of(root) == DEFAULT


def test_the_model_of_an_earlier_release_stays_even_if_the_hub_is_busy(root, hub, tmp_path):
    old, models = "minishlab/potion-code-16M", tmp_path / "IFLY_LS_MODELS"
    model_of(root)
    (models / STAND_IN.replace("/", "--")).rename(models / old.replace("/", "--"))
    (models / "auto").write_text(old)
    hub.refusal = 503
    cli_json("index", "--force", "--root", root)
    assert model_of(root) == old


def test_the_download_goes_through_a_proxy(root, hub, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", "http://hub.test")
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{hub.server_port}")
    monkeypatch.setenv("all_proxy", f"socks://127.0.0.1:{free_port()}")
    monkeypatch.setenv("NO_PROXY", "fd00::/8")
    assert model_of(root) == STAND_IN


def test_only_a_command_that_needs_vectors_fetches_or_reads_the_model(root, hub, monkeypatch):
    def loads(*command):
        return "model2vec" in cli(*command, "--root", root).stderr

    assert (cli_json("grep", "header", "--root", root)["notices"], hub.requests) == ([], 0)
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    assert loads("search", "parse header")
    assert not loads("status") and not loads("references", "parse_header")
    shutil.rmtree(os.environ["IFLY_LS_CACHE"])
    assert not loads("grep", "header")


def test_a_damaged_model_is_fetched_again(root, hub, tmp_path):
    right = cli_json("search", "parse header", "--root", root)
    (weights,) = (tmp_path / "IFLY_LS_MODELS").glob("*/model.safetensors")
    weights.write_bytes(weights.read_bytes()[:-40] + b"\x7f" * 40)
    cached = tmp_path / "HF_HUB_CACHE" / f"models--{STAND_IN.replace('/', '--')}"
    shutil.copytree(hub.folder, cached / "snapshots/0")
    write(cached, {"refs/main": "0", "snapshots/0/model.safetensors": "cut"})
    assert cli_json("search", "parse header", "--root", root) == right


def test_a_folder_that_is_no_model_leaves_keywords(root, hub):
    Path(os.environ["IFLY_LS_CONFIG"]).write_text(f"embedding.model = '{hub.folder}'")
    assert model_of(root) == str(hub.folder)
    (hub.folder / "tokenizer.json").write_text("{}")
    page = cli_json("search", "parse header", "--root", root)
    assert page["content"] and "not a model that model2vec loads" in page["notices"][0]


def test_a_models_folder_that_cannot_be_written(root, hub, tmp_path):
    (tmp_path / "IFLY_LS_MODELS").touch()
    page = cli_json("search", "parse header", "--root", root)
    assert page["content"] and "cannot be stored" in page["notices"][0]


def test_the_stored_words_of_a_model_are_found_again_when_damaged(root, hub):
    def hits():
        return cli_json("search", "parse the header", "--root", root)["content"]

    before = hits()
    (vectors,) = Path(os.environ["IFLY_LS_MODELS"]).glob("words-*/vectors")
    sound = vectors.read_bytes()
    vectors.write_bytes(bytes(len(sound)))
    assert (hits(), vectors.read_bytes()) == (before, sound)
