"""Open documents: their text, their names, and those that hurt."""

import random
import re

import psutil
import pytest

from tests.support.lsp import NO_MODEL, Editor, eventually, position, span

CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
PIECES = ["😀", "é", "汉", "\n", "\r\n", "\r", "\f", "\u2028", "\x85", " ", "(", "x", ""]
PIECES += ["def f():\n    pass\n", "class A:\n", "    def g(self, é): return '😀'\r\n"]


def place(text, offset, encoding):
    """As a client counts, written apart from the server's way."""
    *above, last = re.split(r"\r\n|\n|\r", text[:offset])
    codec, size = CODECS[encoding]
    return position(len(above), len(last.encode(codec)) // size)


def text_of(editor, uri):
    context = editor.ask("ifly.context", uri=uri, position=position(0, 0), budget=100_000)
    return context["prefixCode"] + context["suffixCode"]


@pytest.mark.parametrize("encoding", CODECS)
def test_random_edits_equal_a_fresh_open(encoding):
    chance = random.Random(encoding)
    with Editor(settings=NO_MODEL, encoding=encoding) as editor:
        assert editor.capabilities["positionEncoding"] == encoding
        text = "".join(chance.choices(PIECES, k=30))
        uri = editor.open("file:///edited/a.py", text)
        for _ in range(25):
            changes = []
            for _ in range(chance.randint(1, 8)):
                offsets = [i for i in range(len(text) + 1) if text[i - 1 : i + 1] != "\r\n"]
                first = chance.randrange(len(offsets))
                start, end = offsets[first], chance.choice(offsets[first : first + 12])
                new = "".join(chance.choices(PIECES, k=chance.randint(0, 3)))
                where = {"start": place(text, start, encoding), "end": place(text, end, encoding)}
                changes.append((where, new))
                text = text[:start] + new + text[end:]
            editor.change(uri, *changes)
            fresh = editor.open("file:///fresh/a.py", text)
            assert editor.ask("ifly.outline", uri=uri) == editor.ask("ifly.outline", uri=fresh)
            assert text_of(editor, uri) == re.sub(r"\r\n?", "\n", text)
            editor.close(fresh)

        editor.change(uri, line := "x = '😀é'; y = 1\nconst s = '😀'; function f() {}")
        context = editor.ask("ifly.context", uri=uri, position=place(line, 8, encoding))
        assert context["prefixCode"] == "x = '😀é'"
        script = editor.open("untitled:b", line, "javascript")
        (method,) = editor.ask("ifly.outline", uri=script)["methods"]
        assert method["range"]["start"] == place(line, line.index("function"), encoding)


def test_positions_past_the_end_mean_the_end(editor):
    uri = editor.open("untitled:ends", "ab\ncd", "python")
    editor.change(uri, (span(0, 99, 0, 99), "!"), (span(7, 0, 9, 0), "?"))
    assert editor.ask("ifly.context", uri=uri, position=position(0, 10**9))["prefixCode"] == "ab!"
    assert text_of(editor, uri) == "ab!\ncd?"


def test_an_edit_without_a_version_or_a_range_is_not_lost(editor):
    uri = editor.open("untitled:loose", "old", "python")
    change = {"range": None, "rangeLength": None, "text": "new \ud83d"}
    document = {"uri": uri, "version": None}
    editor.notify("textDocument/didChange", textDocument=document, contentChanges=[change])
    assert text_of(editor, uri) == "new \ufffd"


@pytest.mark.parametrize(
    ("opened", "asked"),
    [
        ("file:///c%3A/My%20Code/a.py", "file:///C:/My Code/a.py"),
        ("file:///x/%e6%b1%89%23.py", "file://localhost/x/汉%23.py"),
        ("file:/x/./y/../caf%E9.PY", "FILE:///x/caf%e9.PY"),
        ("file://server/share/a.py", "file://server/share/a.py"),
        ("vscode-vfs://github/x/a.py?ref=main", "vscode-vfs://github/x/a.py?ref=main"),
    ],
)
def test_any_spelling_of_a_uri(editor, opened, asked):
    editor.open(opened, "def spelled(): pass\n")
    assert editor.functions(asked) == ["spelled"]


def test_unsaved_text_shadows_the_disk_until_it_is_closed(editor, tmp_path):
    uri = editor.open(tmp_path / "a.py", "def unsaved_walrus(): pass\n")
    assert editor.ask("ifly.outline", uri=uri)["path"] == "a.py"
    editor.add(tmp_path, {"a.py": "def saved_narwhal(): pass\n"})
    editor.change(uri, (span(0, 4, 0, 6), "re"))
    assert (editor.found("resaved_walrus"), editor.found("saved_narwhal")) == (["a.py"], [])
    editor.close(uri)
    assert (editor.found("resaved_walrus"), editor.found("saved_narwhal")) == ([], ["a.py"])


def test_open_secrets_and_ignored_files_show_nowhere_else(editor, tmp_path):
    editor.add(tmp_path, {".gitignore": "local.py\n", "key.py": "a = 1\n"})
    line = "payment_gateway_password = 'hunter2hunter2'\n"
    key = "-----BEGIN PRIVATE KEY-----\n" + "MIIEvQIBADANBgkq" * 4
    for name in (".env", "local.py", "yarn.lock"):
        editor.open(tmp_path / name, line * 3, "python")
    editor.open(tmp_path / "key.py", f'{line}"""{key}"""')
    uri = editor.open(tmp_path / "main.py", "import local, key\npayment_gateway_password = ")
    assert "hunter2" not in editor.ask("ifly.context", uri=uri, position=position(1, 99))["prompt"]
    assert editor.found("payment_gateway_password") == ["key.py", "main.py", "yarn.lock"]


HURTFUL = {
    "huge.py": ("value = 1\n" * 450_000, "oversized"),
    "bundle.js": ("function a(b){return b+1};" * 20_000, "minified"),
    "blob.c": ("\0\1\2\3" * 50_000, "binary"),
    "deep.py": ("".join(" " * depth + "if x:\n" for depth in range(600)), "nested"),
}


@pytest.mark.parametrize("name", HURTFUL)
def test_a_hurtful_document_costs_only_itself(editor, tmp_path, name):
    text, reason = HURTFUL[name]
    editor.add(tmp_path, {"disk.py": "def stored_heron(): pass\n"})
    bad = editor.open(tmp_path / name, text)
    editor.open(tmp_path / "good.py", "def typed_egret(): pass\n")
    editor.change(bad, (span(0, 0, 0, 0), " "))
    assert reason in eventually(editor.skipped)[name]
    context = editor.ask("ifly.context", uri=bad, position=position(0, 9))
    assert context["prefixCode"] == f" {text}"[:9].partition("\n")[0]
    assert any(reason in notice for notice in context["notices"])
    assert (editor.found("stored_heron"), editor.found("typed_egret")) == (["disk.py"], ["good.py"])

    editor.change(bad, "def mended(): pass\nint mended() {}\nfunction mended() {}")
    assert "mended" in editor.functions(bad) and not editor.skipped()


def test_text_that_the_parser_refuses_keeps_the_last_outline(editor):
    uri = editor.open("untitled:kept", "def kept(): pass\n", "python")
    assert editor.functions(uri) == ["kept"]
    editor.change(uri, (span(1, 0, 1, 0), HURTFUL["deep.py"][0]))
    outline = editor.ask("ifly.outline", uri=uri)
    assert outline["methods"][0]["name"] == "kept" and "last outline" in outline["notices"][-1]


def test_a_stopped_or_killed_parser():
    with Editor(settings=NO_MODEL) as editor:
        uri = editor.open("untitled:a", "def first(): pass\n", "python")
        assert editor.functions(uri) == ["first"]
        editor.workers()[0].kill()
        editor.change(uri, "def second(): pass\n")
        eventually(lambda: editor.functions(uri) == ["second"])

        stopped = editor.workers()[0]
        stopped.suspend()
        editor.change(uri, "def third(): pass\n")
        outline = editor.ask("ifly.outline", uri=uri)
        assert outline["methods"][0]["name"] == "second" and "late" in outline["notices"][-1]
        context = editor.ask("ifly.context", uri=uri, position=position(1, 0))
        assert "third" in context["prefixCode"] and "late" in context["notices"][-1]

        other = editor.open("untitled:b", "def other(): pass\n", "python")
        assert editor.functions(other) == ["other"] and stopped.status() == psutil.STATUS_STOPPED
        eventually(lambda: editor.functions(uri) == ["third"])
        assert not stopped.is_running()
