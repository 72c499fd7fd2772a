"""Every request gets exactly one answer, whatever is sent."""

import subprocess
import sys

import pytest

from tests.support.lsp import (
    NO_MODEL,
    Editor,
    Refused,
    eventually,
    framed,
    has_ended,
    position,
    span,
)

INVALID_PARAMS, INVALID_REQUEST, NOT_FOUND, CANCELLED = -32602, -32600, -32601, -32800
URI, START = "untitled:bad-input", position(0, 0)


@pytest.mark.parametrize(
    ("command", "argument", "cause"),
    [
        ("ifly.context", {"uri": "file:///no/such.py", "position": START}, "unknown document"),
        ("ifly.context", {"uri": "untitled:closed", "position": START}, "unknown document"),
        ("ifly.context", {"uri": "file:///a%00b.py", "position": START}, "unknown document"),
        ("ifly.context", {"uri": "file:///" + "x" * 5000, "position": START}, "unknown document"),
        ("ifly.context", {"uri": URI}, "position"),
        ("ifly.context", {"position": START}, "uri"),
        ("ifly.context", {"uri": 7, "position": START}, "uri"),
        ("ifly.context", {"uri": URI, "position": position(-1, 0)}, "position.line"),
        ("ifly.context", {"uri": URI, "position": position("0", 0)}, "position.line"),
        ("ifly.context", {"uri": URI, "position": position(10**30, 0)}, "position"),
        ("ifly.context", {"uri": URI, "position": position(9, 0)}, "past the end"),
        ("ifly.context", {"uri": URI, "position": START, "budget": 499}, "budget"),
        ("ifly.context", {"uri": URI, "position": START, "budget": True}, "budget"),
        ("ifly.context", {"uri": URI, "position": START, "format": "x"}, "format"),
        ("ifly.search", {}, "query"),
        ("ifly.search", {"query": " \n"}, "query"),
        ("ifly.search", {"query": "a", "currentPage": 0}, "currentPage"),
        ("ifly.search", {"query": "a", "pageSize": 0}, "pageSize"),
        ("ifly.search", {"query": "a", "pagesize": 1}, "did you mean pageSize"),
        ("ifly.search", {"query": "a", "languages": "go"}, "languages"),
        ("ifly.similar", {"uri": URI, "range": span(1, 0, 0, 0)}, "range"),
        ("ifly.similar", {"uri": URI, "range": span(0, 0, 0, 0)}, "range"),
        ("ifly.reindex", {"force": "yes"}, "force"),
        ("ifly.outline", {"uri": "file:///"}, "a folder"),
        ("ifly.serch", {}, "did you mean ifly.search"),
    ],
)
def test_bad_input_names_its_cause(editor, command, argument, cause):
    editor.open(URI, "x = 1\n", "python")
    with pytest.raises(Refused, match=cause) as refusal:
        editor.ask(command, **argument)
    assert refusal.value.code == INVALID_PARAMS


@pytest.mark.parametrize(
    ("message", "code"),
    [
        ({"method": "workspace/executeCommand"}, INVALID_PARAMS),
        ({"method": "workspace/executeCommand", "params": []}, INVALID_PARAMS),
        ({"method": "workspace/executeCommand", "params": {"arguments": []}}, INVALID_PARAMS),
        ({"method": "workspace/executeCommand", "params": {"command": 5}}, INVALID_PARAMS),
        ({"method": "workspace/symbol", "params": None}, INVALID_PARAMS),
        ({"method": "workspace/symbol", "params": {"query": None}}, INVALID_PARAMS),
        ({"method": "textDocument/inlineCompletion", "params": {"position": 1}}, INVALID_PARAMS),
        ({"method": "textDocument/hover", "params": {}}, NOT_FOUND),
        ({"method": "$/\ud800", "params": {}}, NOT_FOUND),
        ({"method": "initialize", "params": {"capabilities": {}}}, INVALID_REQUEST),
        (
            {"method": "textDocument/didClose", "params": {"textDocument": {"uri": URI}}},
            INVALID_REQUEST,
        ),
        ({"method": "$/cancelRequest", "params": {"id": 1}}, INVALID_REQUEST),
        ({"method": ["x"]}, INVALID_REQUEST),
        ({}, INVALID_REQUEST),
    ],
)
def test_a_malformed_request_gets_one_error(editor, message, code):
    number = repr(message)
    editor.send(id=number, **message)
    assert editor.answer(number)["error"]["code"] == code
    editor.ask("ifly.languages")
    assert len(editor.answers[number]) == 1


@pytest.mark.parametrize(
    "body",
    [b"", b"{", b"[]", b"\xff\xfe", b"[" * 100_000, b'{"id":[1],"method":"a"}'],
    ids=lambda body: repr(body[:9]),
)
def test_what_is_no_request_is_refused_without_an_id(editor, body):
    count = len(editor.answers[None]) + 1
    editor.write(framed(body))
    assert editor.answer(None, count)["error"]["code"] in (-32700, INVALID_REQUEST)


def test_malformed_notifications_and_stray_answers_change_nothing(editor):
    uri = editor.open("untitled:steady", "def steady(): pass\n", "python")
    editor.change("file:///never/opened.py", (span(0, 0, 0, 0), "x"))
    editor.close("file:///never/opened.py")
    for method in ("didOpen", "didChange", "didSave", "didClose"):
        for params in (None, [], {"textDocument": 1}, {"textDocument": {}, "contentChanges": 3}):
            editor.send(method=f"textDocument/{method}", params=params)
    for method in ("$/cancelRequest", "$/setTrace", "workspace/didChangeWorkspaceFolders", "x"):
        editor.send(method=method, params={})
    editor.notify("workspace/didChangeConfiguration", settings=None)
    editor.send(id="nobody asked", result=None)
    editor.write(b"stray output\r\n\r\n")
    assert editor.functions(uri) == ["steady"]


def test_a_flood_from_a_client_that_is_not_reading(editor):
    uri = editor.open("untitled:flood", "def f(): pass\n", "python")
    editor.reading.clear()
    numbers = []
    for count in range(1500):
        editor.change(uri, (span(0, 5, 0, 5), "x"))
        numbers.append(editor.begin_command("ifly.outline", uri=uri))
        if count % 50:
            editor.notify("$/cancelRequest", id=numbers[-1])
    editor.reading.set()
    assert editor.functions(uri) == ["f" + "x" * 1500]
    for count, number in enumerate(numbers):
        answer = editor.answer(number)
        if "error" in answer:
            assert answer["error"]["code"] == CANCELLED and count % 50
        elif not answer["result"]["notices"]:  # it saw the text as it was when it arrived
            assert answer["result"]["methods"][0]["name"] == "f" + "x" * (count + 1)
    assert {len(editor.answers[number]) for number in numbers} == {1}


def test_the_order_of_a_session_is_kept():
    with Editor(greet=False) as editor:
        with pytest.raises(Refused, match="not initialized"):
            editor.ask("ifly.status")
        unknown = {"symbol": {"symbolKind": {"valueSet": [99]}}, "workspaceEdit": 3}
        capabilities = {
            "workspace": unknown,
            "window": [],
            "general": {"positionEncodings": ["utf-8"]},
        }
        editor.greet(
            capabilities=capabilities, rootUri="vscode-vfs://host/x", initializationOptions=NO_MODEL
        )
        assert editor.capabilities["positionEncoding"] == "utf-8"
        assert editor.ask("ifly.search", query="anything")["content"] == []
        workers = editor.workers()
        assert editor.request("shutdown") is None
        with pytest.raises(Refused, match="shutting down"):
            editor.ask("ifly.status")
        editor.notify("exit")
        assert editor.process.wait(30) == 0
        assert workers and eventually(lambda: all(map(has_ended, workers)))


@pytest.mark.parametrize("end", ["exit unasked", "closed input", "dead editor", "kill"])
def test_nothing_outlives_the_editor(end):
    with (
        subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as parent,
        Editor(greet=False) as editor,
    ):
        editor.greet(processId=parent.pid, initializationOptions=NO_MODEL)
        assert editor.functions(editor.open("untitled:a", "def f(): pass", "python")) == ["f"]
        workers = editor.workers()
        {
            "exit unasked": lambda: editor.notify("exit"),
            "closed input": editor.process.stdin.close,
            "dead editor": parent.kill,
            "kill": editor.process.kill,
        }[end]()
        assert (editor.process.wait(30) == 0) == (end == "closed input")
        assert workers and eventually(lambda: all(map(has_ended, workers)))
        parent.kill()
