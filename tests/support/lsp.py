"""The real server under a client that can also send what no well-behaved one would."""

import itertools
import json
import os
import subprocess
import tempfile
import threading
import time
from collections import defaultdict

import psutil
import pytest

from tests.support.workspace import PROGRAM, write

NO_MODEL = {"embedding": {"model": "none"}}
PATIENCE = 60


class Refused(Exception):
    def __init__(self, error):
        super().__init__(error["message"])
        self.code = error["code"]


def eventually(check):
    """The first true value of `check()`."""
    deadline = time.monotonic() + PATIENCE
    while not (value := check()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.05)
    return value


def position(line, character):
    return {"line": line, "character": character}


def span(line, character, end_line, end_character):
    return {"start": position(line, character), "end": position(end_line, end_character)}


def framed(message):
    body = message if isinstance(message, bytes) else json.dumps(message).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def folder(root):
    return {"uri": root.as_uri(), "name": root.name}


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Editor:
    def __init__(self, *roots, settings=None, encoding="utf-16", env=None, greet=True, cwd=None):
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            PROGRAM,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=os.environ | (env or {}),
            cwd=cwd,
        )
        self.answers = defaultdict(list)
        self.heard = []  # the server's notifications and requests
        self.uris, self.roots = set(), list(roots)
        self.reading = threading.Event()
        self.reading.set()
        self._numbers, self._arrived = itertools.count(1), threading.Condition()
        self._writing = threading.Lock()
        threading.Thread(target=self._read, daemon=True).start()
        if greet:
            capabilities = {
                "general": {"positionEncodings": [encoding]},
                "window": {"workDoneProgress": True},
            }
            self.greet(
                workspaceFolders=list(map(folder, roots)),
                initializationOptions=settings,
                capabilities=capabilities,
            )

    def greet(self, **params):
        self.capabilities = self.request("initialize", **params)["capabilities"]
        self.notify("initialized")

    # Messages

    def write(self, data):
        with self._writing:
            self.process.stdin.write(data)
            self.process.stdin.flush()

    def send(self, **message):
        self.write(framed({"jsonrpc": "2.0", **message}))

    def notify(self, method, **params):
        self.send(method=method, params=params)

    def begin(self, method, **params):
        self.send(id=(number := next(self._numbers)), method=method, params=params)
        return number

    def answer(self, number, count=1):
        with self._arrived:
            arrived = self._arrived.wait_for(lambda: len(self.answers[number]) >= count, PATIENCE)
        assert arrived, f"no answer to {number}\n{self.log}"
        return self.answers[number][count - 1]

    def result(self, number):
        if "error" in (answer := self.answer(number)):
            raise Refused(answer["error"])
        return answer["result"]

    def request(self, method, **params):
        return self.result(self.begin(method, **params))

    def begin_command(self, command, **argument):
        return self.begin("workspace/executeCommand", command=command, arguments=[argument])

    def ask(self, command, **argument):
        return self.result(self.begin_command(command, **argument))

    def said(self, method):
        return [message["params"] for message in self.heard if message["method"] == method]

    @property
    def log(self):
        self._log.seek(0)
        return self._log.read().decode(errors="replace")

    # What editors do

    def open(self, uri, text, language=""):
        uri = uri if isinstance(uri, str) else uri.as_uri()
        document = {"uri": uri, "languageId": language, "version": 1, "text": text}
        self.notify("textDocument/didOpen", textDocument=document)
        self.uris.add(uri)
        return uri

    def change(self, uri, *changes):
        """Each change is a range and a text, or a whole text."""
        changes = [
            {"text": c} if isinstance(c, str) else {"range": c[0], "text": c[1]} for c in changes
        ]
        document = {"uri": uri, "version": next(self._numbers)}
        self.notify("textDocument/didChange", textDocument=document, contentChanges=changes)

    def close(self, uri):
        self.notify("textDocument/didClose", textDocument={"uri": uri})
        self.uris.discard(uri)

    def change_folders(self, added=(), removed=()):
        event = {"added": list(map(folder, added)), "removed": list(map(folder, removed))}
        self.notify("workspace/didChangeWorkspaceFolders", event=event)
        self.roots = [root for root in (*self.roots, *added) if root not in removed]

    def configure(self, **settings):
        self.notify("workspace/didChangeConfiguration", settings={"ifly": settings})

    def add(self, root, files=None):
        """Write a project, add it as a folder and wait for its index."""
        root.mkdir(exist_ok=True)
        write(root, files or {})
        self.change_folders(added=[root])
        return self.ask("ifly.reindex")

    def found(self, word):
        """The files in which grep finds this word. A search would show one of equal files."""
        matches = self.ask("ifly.grep", pattern=word, pageSize=1000)["matches"]
        return sorted({match["filePath"] for match in matches})

    def functions(self, uri):
        return [method["name"] for method in self.ask("ifly.outline", uri=uri)["methods"]]

    def skipped(self):
        return {entry["filePath"]: entry["reason"] for entry in self.ask("ifly.status")["skipped"]}

    def workers(self):
        """The oldest first: that is the one for open documents."""
        children = psutil.Process(self.process.pid).children()
        return sorted((c for c in children if not has_ended(c)), key=psutil.Process.create_time)

    def reset(self):
        for uri in list(self.uris):
            self.close(uri)
        self.change_folders(removed=self.roots)
        self.configure()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self._log.close()

    def _read(self):
        output, length = self.process.stdout, 0
        while self.reading.wait() and (line := output.readline()):
            if line.startswith(b"Content-Length:"):
                length = int(line.partition(b":")[2])
            elif line == b"\r\n":
                message = json.loads(output.read(length))
                if "method" in message and "id" in message:
                    self.send(id=message["id"], result=None)
                with self._arrived:
                    (self.heard if "method" in message else self.answers[message["id"]]).append(
                        message
                    )
                    self._arrived.notify_all()


@pytest.fixture(scope="session")
def shared_editor():
    with Editor() as editor:
        yield editor


@pytest.fixture
def editor(shared_editor):
    """A running server without folders or documents. It must survive the test without a fault."""
    logged = len(shared_editor.log)
    yield shared_editor
    shared_editor.reset()
    assert shared_editor.ask("ifly.status")["folders"] == []
    assert "Traceback" not in shared_editor.log[logged:]
