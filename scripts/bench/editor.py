"""Makes a commit's edits over LSP the way an editor reports them."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from client import Client, serve
from clones import check_out
from history import Commit, Edit, History


class Editor:
    """A file is opened for its first edit, and saved when the person turns to the next."""

    def __init__(self, history: History, root: Path, client: Client) -> None:
        self.history, self.root, self.client = history, root, client
        self.rows: dict[str, list[str]] = {}
        self._commit: Commit | None = None
        self._path = ""
        self._version = 1

    def begin(self, commit: Commit) -> None:
        self._save()
        for path in self.rows:
            self.client.close(self.uri(path))
        self.rows, self._commit, self._path = {}, commit, ""
        if commit.parent:
            check_out(self.history.clone, commit.parent, self.root)
        self.client.command("ifly.reindex")

    def apply(self, edit: Edit) -> None:
        """Make the edit at once. A changed line is sent as the part that differs."""
        self._turn_to(edit.path)
        if edit.old is None:
            self.add_line(edit, edit.new or "")
        elif edit.new is None:
            del self.rows[edit.path][edit.line]
            self._change((edit.line, 0), (edit.line + 1, 0), "")
        else:
            self.rows[edit.path][edit.line] = edit.new
            head = len(os.path.commonprefix([edit.old, edit.new]))  # noqa: RUF071
            tail = len(os.path.commonprefix([edit.old[head:][::-1], edit.new[head:][::-1]]))  # noqa: RUF071
            text = edit.new[head : len(edit.new) - tail]
            self._change((edit.line, head), (edit.line, len(edit.old) - tail), text)

    def add_line(self, edit: Edit, start: str) -> None:
        """Open the edit's new line, holding only `start`."""
        self._turn_to(edit.path)
        rows = self.rows[edit.path]
        if edit.line:
            at = (edit.line - 1, len(rows[edit.line - 1]))
            self._change(at, at, "\n" + start)
        else:
            self._change((0, 0), (0, 0), start + "\n")
        rows.insert(edit.line, start)

    def type(self, edit: Edit, text: str) -> None:
        rows = self.rows[edit.path]
        at = (edit.line, len(rows[edit.line]))
        rows[edit.line] += text
        self._change(at, at, text)

    def ask(self, command: str, edit: Edit, **more: Any) -> Any:
        """Run a command with the cursor at the end of the edit's line."""
        rows = self.rows[edit.path]
        line = min(edit.line, len(rows) - 1)
        position = {"line": line, "character": len(rows[line])}
        return self.client.command(command, uri=self.uri(edit.path), position=position, **more)

    def grey_text(self, edit: Edit) -> str:
        """What an editor shows by itself, with the cursor at the end of the edit's line."""
        column = len(self.rows[edit.path][edit.line])
        answer = self.client.request(
            "textDocument/inlineCompletion",
            textDocument={"uri": self.uri(edit.path)},
            position={"line": edit.line, "character": column},
            context={"triggerKind": 2},
        )
        for item in (answer["items"] if isinstance(answer, dict) else answer or [])[:1]:
            start = item["range"]["start"]["character"] if "range" in item else column
            return str(item["insertText"][column - start :])
        return ""

    def uri(self, path: str) -> str:
        return (self.root / path).as_uri()

    def _turn_to(self, path: str) -> None:
        if path != self._path:
            self._save()
            assert self._commit
            self._path, self.rows[path] = path, list(self._commit.before[path])
            self.client.open(self.uri(path), self.history.language, "\n".join(self.rows[path]))

    def _save(self) -> None:
        if self._path:
            (self.root / self._path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / self._path).write_text("\n".join(self.rows[self._path]), "utf-8")
            self.client.notify("textDocument/didSave", textDocument={"uri": self.uri(self._path)})
            self.client.command("ifly.reindex")  # a person is slower than the file watcher

    def _change(self, start: tuple[int, int], end: tuple[int, int], text: str) -> None:
        self._version += 1
        span = [{"line": line, "character": column} for line, column in (start, end)]
        self.client.notify(
            "textDocument/didChange",
            textDocument={"uri": self.uri(self._path), "version": self._version},
            contentChanges=[{"range": {"start": span[0], "end": span[1]}, "text": text}],
        )


@contextmanager
def editing(
    history: History, first: Commit, settings: dict[str, Any] | None = None
) -> Iterator[Editor]:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        check_out(history.clone, first.parent, root)
        with serve(root, settings=settings, encoding="utf-32") as client:
            yield Editor(history, root, client)
