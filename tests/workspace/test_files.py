"""Files as people save them, and files that hurt."""

import os
import sys

import pytest

from tests.support.git_host import git
from tests.support.lsp import eventually, position
from tests.support.workspace import write

SOURCE = """\
# {note}
class Ledger:
    def settle_invoice(self, amount):
        return amount

def refund(order):
    return "{note}"
"""
CHINESE, GERMAN = SOURCE.format(note="结算发票并退款"), SOURCE.format(note="Größe")
SAVED = {
    "crlf": (CHINESE, CHINESE.replace("\n", "\r\n").encode()),
    "cr": (CHINESE, CHINESE.replace("\n", "\r").encode()),
    "bom": (CHINESE, CHINESE.encode("utf-8-sig")),
    "utf-16": (CHINESE, CHINESE.encode("utf-16")),
    "utf-16-be": (CHINESE, CHINESE.encode("utf-16-be")),
    "gbk": (CHINESE, CHINESE.encode("gbk")),
    "latin-1": (GERMAN, GERMAN.encode("latin-1")),
    "unended": (CHINESE, CHINESE.rstrip().encode()),
}
posix = pytest.mark.skipif(os.name == "nt", reason="needs pipes and links")


def seen(editor, file):
    outline = editor.ask("ifly.outline", uri=file.as_uri())
    only = {"paths": ["clean.py" if file.name == "clean.py" else "!clean.py"]}
    hits = editor.ask("ifly.search", query="settle_invoice refund", **only)["content"]
    rows = sorted(
        (h["startRow"], h["endRow"], h["code"]) for h in hits if h["uri"] == file.as_uri()
    )
    assert rows and outline["methods"]
    return outline["lang"], outline["classes"], outline["methods"], rows


@pytest.mark.parametrize("kind", SAVED)
def test_however_a_file_was_saved(editor, tmp_path, kind):
    clean, saved = SAVED[kind]
    editor.add(tmp_path, {"clean.py": clean, "saved.py": saved})
    assert seen(editor, tmp_path / "saved.py") == seen(editor, tmp_path / "clean.py")


def test_only_line_ends_end_lines(editor, tmp_path):
    editor.add(tmp_path, {"a.py": "# \f \u2028 \x85 \x1c\n\f\ndef after_feed():\n    pass\n"})
    (hit, *_) = editor.ask("ifly.search", query="after_feed")["content"]
    lines = (tmp_path / "a.py").read_bytes().decode().split("\n")
    assert hit["endRow"] == 4 and hit["code"] == "\n".join(lines[hit["startRow"] - 1 : 4])


def test_whatever_a_file_is_called(editor, tmp_path):
    names = ["LOUD.PY", "a b/100%25 #1.py", "账本/счёт 😀.py", "-[x].py"]
    if sys.platform == "linux":
        names += ["caf\udce9/m\udcfcll.py", "new\nline.py", "back\\slash.py"]
    editor.add(tmp_path, {"clean.py": CHINESE})
    for name in names:
        write(tmp_path, {name: CHINESE})
        eventually(lambda: len(editor.found("settle_invoice")) == 2)
        assert seen(editor, tmp_path / name) == seen(editor, tmp_path / "clean.py")
        uri = editor.open(tmp_path / name, f"{CHINESE}typed = ")
        assert "Ledger" in editor.ask("ifly.context", uri=uri, position=position(7, 8))["structure"]
        editor.close(uri)
        (tmp_path / name).unlink()
        eventually(lambda: editor.found("settle_invoice") == ["clean.py"])
    assert editor.request("workspace/symbol", query="settle_invoice") and not editor.skipped()


@posix
def test_files_that_hurt_are_listed_with_their_reason(editor, tmp_path):
    root, marker = tmp_path / "root", "marked_quokka = 1\n"
    write(tmp_path, {"outside/o.py": marker})
    key = "-----BEGIN RSA PRIVATE KEY-----\n" + "MIIEowIBAAKCAQEA" * 4
    written = {
        "bundle.js": ("var marked_quokka=function(){return 1};" * 3000, "minified"),
        "blob.py": (marker.encode() + bytes(range(256)) * 40, "binary"),
        "large.py": (marker + "filler = 1\n" * 200_000, "oversized"),
        "poetry.lock": (marker, "lock file"),
        ".env.local": (marker, "secret"),
        "deploy/id_rsa": (marker, "secret"),
        "deploy/host": (key, "secret"),
        "deep.py": ("".join(" " * n + "if x:\n" for n in range(600)) + marker, "nested"),
    }
    linked = {
        "out.py": ("../outside/o.py", "outside the root"),
        "out": ("../outside", "outside the root"),
        "settings.py": (".env.local", "secret"),
        "loop.py": ("loop.py", "unreadable"),
        "dangling.py": ("nothing", "unreadable"),
    }
    write(root, {name: content for name, (content, _) in written.items()} | {"good.py": marker})
    for name, (target, _) in (linked | {"again": (".", "")}).items():
        (root / name).symlink_to(target)
    os.mkfifo(root / "pipe.py")
    reasons = {name: reason for name, (_, reason) in (written | linked).items()}
    reasons["pipe.py"] = "pipe"
    if os.geteuid():
        write(root, {"locked.py": marker})
        (root / "locked.py").chmod(0)
        reasons["locked.py"] = "unreadable"
    editor.add(root)
    skipped = editor.skipped()
    assert skipped.keys() == reasons.keys()
    assert {name: reason for name, reason in reasons.items() if reason not in skipped[name]} == {}
    searched = ["bundle.js", "deep.py", "good.py", "large.py", "poetry.lock"]
    assert editor.found("marked_quokka") == searched


def test_no_text_is_out_of_reach(editor, tmp_path):
    body = "".join(f"    total += step_{n}\n" for n in range(5000))
    files = {
        "long.py": f"def long(total):\n{body}    return needle_tapir\n",
        "comments.py": "# remark\n" * 100_000 + "needle_tapir = 1\n",
        "nested.js": "x = " + "[\n" * 5000 + "needle_tapir" + "]\n" * 5000,
        "nested.yaml": "".join(" " * n + "a:\n" for n in range(300)) + "needle_tapir: 1\n",
        "broken.c": "}}} ((( #if\nneedle_tapir @@@\n",
    }
    editor.add(tmp_path, files)
    assert editor.found("needle_tapir") == sorted(files)


@posix
def test_a_cloned_repository_runs_and_sends_nothing(editor, tmp_path):
    root, proof = tmp_path / "root", tmp_path / "ran"
    settings = """\
        completion.provider = "openai"
        team.url = "http://127.0.0.1:1"
        embedding.model = "./model"
        index.include = ["*.log"]
        context.budget = 700
        """
    write(root, {".ifly-ls.toml": settings, ".gitignore": "*.log\n", "a.log": "hidden_gecko\n"})
    write(root, {".gitattributes": "* filter=x\n", "a.py": "x = 1\n" * 500})
    git(root, "init", "-q")
    git(root, "add", ".")
    for key in ("core.fsmonitor", "core.pager", "core.sshCommand", "filter.x.clean"):
        git(root, "config", key, f"touch {proof} #")
    git(root, "remote", "add", "origin", "https://ann:t0k/en@example.invalid/shop.git")
    editor.add(root)
    context = editor.ask("ifly.context", uri=(root / "a.py").as_uri(), position=position(250, 0))
    assert len(context["prompt"]) <= 700 and not editor.found("hidden_gecko")
    assert not proof.exists()
    said = " ".join(message["message"] for message in editor.said("window/showMessage")[-4:])
    assert said.count("a project may not set") == 4
    hit = editor.ask("ifly.search", query="filter")["content"][0]
    assert hit["repoUrl"] == "https://example.invalid/shop.git"
